"""The rating of workers that worker-report shows and mt-ask invites by.

It is consensus's estimate of quality, with each *failed* answer counted as agreeing with nobody.
An answer fails if it is blank, rejected, has a fault, or was shared with another translator.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from corank_tools.checks.faults import faults_of
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.lineage import is_edit
from corank_tools.core.records import Record, is_usable, name_of
from corank_tools.core.states import is_rejected
from corank_tools.selection.pool import Pool, pool_of
from corank_tools.selection.workers.reliability import Evidence, QualityLearner, evidence_in
from corank_tools.selection.workers.sharing import Sharing
from corank_tools.selection.workers.shrinkage import shrunk_means

_POOR = -1.0  # in standard deviations of the translators' ratings


class SegmentWork(NamedTuple):
    """One segment's part of the ratings."""

    evidence: Evidence | None  # from the answers that did not fail
    answers: list[tuple[str, bool]]  # each translation's author, and whether it failed


def _has_failed(candidate: Record) -> bool:
    return not is_usable(candidate["text"]) or is_rejected(candidate) or bool(faults_of(candidate))


def human_pool(record: Record) -> Pool:
    """A segment's texts, without a language model's edits."""
    pool = pool_of(record)
    pool = pool.where("machine_edit" not in each for each in pool.candidates(record))
    return pool._replace(texts=list(map(within_limit, pool.texts)))


def work_in(record: Record, pool: Pool) -> SegmentWork:
    """`pool` is the record's `human_pool`."""
    valid = pool.where(not _has_failed(each) for each in pool.candidates(record))
    translations = [c for c in record["candidates"] if not is_edit(c) and "machine_edit" not in c]
    answers = [
        (name, _has_failed(c)) for c in translations if (name := name_of(c.get("translator")))
    ]
    return SegmentWork(evidence_in(valid), answers)


class Rating(NamedTuple):
    """A worker's rating, in units of agreement."""

    mean: float  # shrunk toward the average
    error: float  # the standard error; infinite if nothing is known


class Ratings(NamedTuple):
    translators: dict[str, Rating]
    editors: dict[str, Rating]
    average: float  # the rating of an unknown translator
    upper_quartile: float  # of the translators' ratings
    spread: float  # of agreement within a segment
    sharers: dict[str, Sharing]

    def of(self, translator: str | None) -> Rating:
        return self.translators.get(translator or "", Rating(self.average, math.inf))

    def invited(self) -> list[str]:
        """Best first, by the lower end of the rating. Those clearly below average are left out."""
        spread = float(np.std([self.average, *(x.mean for x in self.translators.values())])) or 1.0
        lower = {}
        for name, (mean, error) in self.translators.items():
            deviation = (spread**-2 + max(error, 1e-6) ** -2) ** -0.5  # of the posterior
            if mean + deviation >= self.average + _POOR * spread:
                lower[name] = round(mean - deviation, 6)
        return sorted(lower, key=lambda name: -lower[name])


class RatingLearner:
    """Collects each segment's `work_in`."""

    def __init__(self) -> None:
        self._qualities = QualityLearner()
        self._answers, self._failed = Counter[str](), Counter[str]()

    def add(self, work: SegmentWork) -> None:
        self._qualities.add(work.evidence)
        for name, has_failed in work.answers:
            self._answers[name] += 1
            self._failed[name] += has_failed

    def ratings(self) -> Ratings:
        qualities, errors, editor_errors, sharers, agreement = self._qualities.estimate()
        failed = self._failed + Counter({name: each.shared for name, each in sharers.items()})
        counts = list(self._answers.values())
        outcomes = [i < failed[name] for name, count in self._answers.items() for i in range(count)]
        authors = np.repeat(np.arange(1, len(counts) + 1), np.array(counts, int))
        rates, rate_errors, _ = shrunk_means(np.array(outcomes, float), authors, len(counts) + 1)
        translators = {}
        for name, rate, rate_error in zip(self._answers, rates[1:].tolist(), rate_errors[1:]):
            # Valid answers with nothing to compare them with are taken to be average.
            quality = qualities.translators.get(name, 0.0)
            error = errors.get(name, qualities.spread if failed[name] else math.inf)
            translators[name] = Rating(
                (1 - rate) * quality - rate * agreement,
                math.hypot(error * max(1 - rate, 1e-6), agreement * rate_error),
            )
        editors = {name: Rating(x, editor_errors[name]) for name, x in qualities.editors.items()}
        means = np.repeat([each.mean for each in translators.values()], np.array(counts, int))
        quartile = float(np.quantile(means, 0.75)) if counts else 0.0
        average = -float(rates[0]) * agreement
        return Ratings(translators, editors, average, quartile, qualities.spread, sharers)
