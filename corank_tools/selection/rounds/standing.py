"""How each worker's answers fare beside their rivals, by the scores that consensus gave them."""

from array import array
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.selection.workers.shrinkage import Effects, shrunk_means

_ROUNDS = 10
_TELLING_POOL = 3  # two answers agree with each other equally, whoever is right
_JUNK = -2.0  # its lead, in spreads
_POOR = -1.0  # in standard deviations of the workers' ratings


class Answers(NamedTuple):
    """What one segment shows. There is an entry for each voice, the winner's first."""

    workers: list[str | None]
    scores: list[float]  # NaN for junk
    likeness: list[float]  # to the most similar rival


class Standing(NamedTuple):
    ratings: dict[str, float]  # in the spread of scores within a segment; a stranger has 0
    errors: dict[str, float]  # standard errors, by their own answers alone
    likeness: dict[str | None, float]  # to their closest rival, as a rule. None is anyone.
    best_on_offer: float  # the rating that the next answer's author can be hoped to have

    def invited(self) -> list[str]:
        """Best first, by what can be counted on. Any who is plainly poor is left out."""
        spread = float(np.std([*self.ratings.values(), 0])) or 1.0
        doubts = {who: (spread**-2 + max(x, 1e-6) ** -2) ** -0.5 for who, x in self.errors.items()}
        fit = [who for who, x in self.ratings.items() if x + doubts[who] >= _POOR * spread]
        return sorted(fit, key=lambda who: round(doubts[who] - self.ratings[who], 6))


class StandingLearner:
    def __init__(self) -> None:
        self._numbers: dict[str | None, int] = {None: 0}
        self._workers, self._sizes = array("i"), array("i")
        self._scores, self._likeness = array("d"), array("d")

    def add(self, answers: Answers) -> None:
        numbers = [self._numbers.setdefault(who, len(self._numbers)) for who in answers.workers]
        if numbers:
            self._workers.extend(numbers)
            self._sizes.append(len(numbers))
            self._scores.extend(answers.scores)
            self._likeness.extend(answers.likeness)

    def estimate(self) -> Standing:
        sizes, size = np.asarray(self._sizes), len(self._numbers)
        least = min(_TELLING_POOL, max(2, sizes.max(initial=0)))
        segment = np.repeat(np.arange(len(sizes)), sizes)
        is_telling = sizes[segment] >= least
        everyone, scores = np.asarray(self._workers), np.asarray(self._scores)
        segment, worker = segment[is_telling], everyone[is_telling]
        leads = _leads(scores[is_telling], segment)
        lone = everyone[~is_telling & np.isnan(scores)]  # junk needs no rival to show it

        def means_with(rivals: Floats | float) -> Effects:
            values = np.concatenate([leads + rivals, np.full(len(lone), _JUNK)])
            return shrunk_means(values, np.concatenate([worker, lone]), size)

        effects = means_with(0)
        for _ in range(_ROUNDS):  # to beat good rivals is worth more than to beat bad ones
            effects = means_with(_means(effects.means[worker], segment))
        ratings = np.where(effects.counts > 0, effects.means - effects.means[0], 0)
        likeness = shrunk_means(np.asarray(self._likeness)[is_telling], worker, size).means
        named = {who: i for who, i in self._numbers.items() if who is not None}
        errors = np.where(effects.counts > 0, effects.errors, np.inf)
        return Standing(
            {who: round(float(ratings[i]), 6) for who, i in named.items()},
            {who: float(errors[i]) for who, i in named.items()},
            {who: float(likeness[i]) for who, i in self._numbers.items()},
            float(np.quantile(ratings[worker], 0.75)) if len(worker) else 0.0,
        )


def _means(values: Floats, segment: Ints) -> Floats:
    """For each row, the mean of its segment's values that are not NaN."""
    is_known = np.isfinite(values)
    totals = np.bincount(segment, np.where(is_known, values, 0))
    return ratio(totals, np.bincount(segment, is_known))[segment]


def _leads(scores: Floats, segment: Ints) -> Floats:
    leads = scores - _means(scores, segment)
    spread = np.sqrt(np.mean(known**2)) if len(known := leads[np.isfinite(leads)]) else 0
    leads = np.nan_to_num(leads / (spread or 1), nan=_JUNK)
    return leads - _means(leads, segment)
