"""Thresholds for accepting and retranslating, set on out-of-fold scores with a guarantee.

The guarantee comes from exact binomial tests (Learn then Test: Angelopoulos et al.).
"""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from corank_tools.core.arrays import Flags, Floats, Ints
from corank_tools.core.stream.models import Stored
from corank_tools.formats.delivery import Route

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

ERROR_LEVEL = 0.1  # the significance level: the chance that a guarantee is false
_STEPS = 256  # thresholds that are tried
_STARTS = 6
_MIN_START = 30  # rows; fewer seldom prove anything


def binomial_cdf(events: ArrayLike, trials: ArrayLike, chance: float) -> Floats:
    """The counts may be fractional."""
    from scipy.special import betainc

    others = np.subtract(trials, events)
    return np.where(others > 0, betainc(others, np.add(events, 1), 1 - chance), 1.0)


def last_to_pass(p_values: Floats, levels: Floats) -> int | None:
    """The index of the last test to pass the fallback procedure (Wiens 2003).

    A test that passes hands its level to the next, and one that fails loses it. So the chance of
    any false pass is at most the sum of the levels, however many tests there are.
    """
    last, held = None, 0.0
    for index, (p_value, level) in enumerate(zip(p_values, levels)):
        held += level
        if held and p_value <= held:
            last = index
        else:
            held = 0.0
    return last


def _independent_rows(sources: Ints) -> Floats:
    """Kish's effective sample size of each prefix, taking rows of one source as a cluster."""
    seen, squares = Counter[int](), []
    for source in sources.tolist():
        squares.append(2 * seen[source] + 1)
        seen[source] += 1
    return np.asarray(np.arange(1, len(sources) + 1) ** 2 / np.cumsum(squares))


def safe_cut(
    scores: Floats,
    is_bad: Flags,
    risk: float,
    level: float = ERROR_LEVEL,
    sources: Ints | None = None,
) -> float | None:
    """The lowest threshold above which at most `risk` of rows are bad, at the error `level`.

    Every row counts in that share, but rows with one of the `sources` prove less than others.
    """
    if not len(scores):
        return None
    order = np.argsort(-scores, kind="stable")
    falling, bad_so_far = scores[order], np.cumsum(is_bad[order])

    def with_ties(rows: Ints) -> Ints:
        return np.searchsorted(-falling, -falling[rows - 1], side="right")

    # A run from the very top would fail at once for want of rows. So runs start at all the rows,
    # at half of them, at a quarter and so on.
    halves = len(scores) >> np.arange(_STARTS)
    starts = with_ties(halves[halves >= min(_MIN_START, len(scores))])
    steps = with_ties(np.ceil(np.linspace(1, len(scores), _STEPS)).astype(int))
    sizes = np.union1d(starts, steps)
    trials = sizes if sources is None else _independent_rows(sources[order])[sizes - 1]
    p_values = binomial_cdf(bad_so_far[sizes - 1] * trials / sizes, trials, risk)
    last = last_to_pass(p_values, level * np.mean(starts == sizes[:, None], axis=1))
    return None if last is None else float(falling[sizes[last] - 1])


def majority_cut(scores: Floats, is_bad: Flags) -> float | None:
    """The score up to which bad rows most outnumber good ones, unless that could be chance."""
    if not len(scores):
        return None
    order = np.argsort(scores, kind="stable")
    rising = scores[order]
    sizes = np.unique(np.searchsorted(rising, rising, side="right"))
    good = sizes - np.cumsum(is_bad[order])[sizes - 1]
    best = np.argmax(sizes - 2 * good)
    # The best of many cuts looks better than it is, so the test is a strict one.
    is_clear = binomial_cdf(good[best], sizes[best], 0.5) <= ERROR_LEVEL / 10
    return float(rising[sizes[best] - 1]) if is_clear else None


def quantile_bound(values: Floats, share: float) -> float | None:
    """The highest value below which, with confidence, at most `share` of new ones will fall."""
    chances = binomial_cdf(np.arange(len(values)), len(values), share)
    rank = int(np.sum(chances <= ERROR_LEVEL))
    return float(np.sort(values)[rank - 1]) if rank else None


class Outcome(Stored, array_like=True):
    """One training row: its scores from models that never saw it, and what its editor did."""

    score: float
    judged_score: float | None  # with the judge's help, where the judge read it
    hter: Share
    is_useless: bool
    is_junk: bool  # it has a fault, or seems unrelated to its source
    source: int | None = None  # shared by rows with one source; None is unique
    is_by_machine: bool = False  # edited by a model, so no evidence for the risk


class Thresholds(Stored):
    """On the classifier's scale, where higher is better. None sends no row that way."""

    accept: float | None = None  # this much or more
    retranslate: float | None = None  # this much or less
    accepted_share: Share = 0.0  # of the held-out rows

    def accepts(self, score: float) -> bool:
        return self.accept is not None and score >= self.accept

    def rejects(self, score: float) -> bool:
        return self.retranslate is not None and score <= self.retranslate


class Routing(Stored):
    risk: Share
    accept_hter: Share
    plain: Thresholds
    judged: Thresholds | None = None  # for rows that the judge has read

    @classmethod
    def of(
        cls, outcomes: Sequence[Outcome], risk: float, accept_hter: float, checks: bool
    ) -> "Routing":
        """A new job may have any share of judged rows, so each kind gets its own guarantee."""
        judged = [outcome for outcome in outcomes if outcome.judged_score is not None]
        level = ERROR_LEVEL / 2 if judged else ERROR_LEVEL

        def thresholds(rows: Sequence[Outcome], score_field: str) -> Thresholds:
            passed = [row for row in rows if not (checks and row.is_junk)]
            scores = np.array([getattr(row, score_field) for row in passed])
            retranslate = majority_cut(scores, np.array([row.is_useless for row in passed]))
            is_bad = np.array([row.hter > accept_hter for row in passed])
            by_people = np.array([not row.is_by_machine for row in passed], bool)
            sources = sources_of(passed)[by_people]
            cut = safe_cut(scores[by_people], is_bad[by_people], risk, level, sources)
            accepted = 0 if cut is None else int(np.sum(scores >= cut))
            return Thresholds(cut, retranslate, round(accepted / len(rows), 6))

        with_judge = thresholds(judged, "judged_score") if judged else None
        return cls(risk, accept_hter, thresholds(outcomes, "score"), with_judge)

    @property
    def accepts_by_judge(self) -> bool:
        """A few judged rows can prove less than many unjudged ones, however good the judge."""
        return self.judged is not None and self.judged.accepted_share > self.plain.accepted_share

    @property
    def accepts_any(self) -> bool:
        return self.plain.accept is not None or self.accepts_by_judge

    def route(self, score: float, judged_score: float | None) -> Route:
        """For a pair that passed the checks."""
        if judged_score is None or self.judged is None:
            is_accepted, is_useless = self.plain.accepts(score), self.plain.rejects(score)
        else:
            is_useless = self.judged.rejects(judged_score)
            if self.accepts_by_judge:
                is_accepted = self.judged.accepts(judged_score)
            else:
                is_accepted = self.plain.accepts(score) and judged_score > 0
        return "accept" if is_accepted else "retranslate" if is_useless else "edit"


def sources_of(outcomes: Sequence[Outcome]) -> Ints:
    return np.array([-i if row.source is None else row.source for i, row in enumerate(outcomes, 1)])
