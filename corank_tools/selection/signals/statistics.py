"""Each signal's spread over a corpus, and each translator's mean on it.

The values here are centred: each is a candidate's value less the mean of its segment.
"""

from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.core.stream.models import Stored
from corank_tools.selection.workers.shrinkage import DIGITS, WorkerValues, shrunk_means

_OUTLIER = 10  # times the upper quartile of the segments' spreads; such a segment is ignored
_MAX_DEVIATION = 3  # spreads, so that one disaster does not decide an author's quality
_PRIOR_SEGMENTS = 5  # in which each author is taken to be average
_ITERATIONS = 100
_DRAWS, _TOP_AUTHORS = 4_000, 50  # to simulate the chance that the best author is the best


class SignalStatistics(Stored):
    spread: Annotated[float, msgspec.Meta(ge=0)]  # within a segment, in the signal's own unit
    translators: dict[str, float] = {}  # each one's mean, in units of the spread
    trust: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1.0  # the share of its weight that it gets


def _spread(values: Floats) -> float:
    return float(f"{np.sqrt(np.mean(values**2)):.{DIGITS}g}")


def signal_statistics(log: WorkerValues, has_reputations: bool) -> SignalStatistics:
    values, translator, _ = log.columns()
    statistics = SignalStatistics(spread := _spread(values))
    if has_reputations:
        means = shrunk_means(values / (spread or 1), translator, len(log.numbers)).means
        statistics.translators = log.numbers.by_name(means)
    return statistics


class LearntEstimate(NamedTuple):
    statistics: SignalStatistics
    segments: int
    best: list[str]  # the two best authors, or none if fewer are named
    chance: float  # that the first would still be first if every segment were scored


def learn_estimate(log: WorkerValues) -> LearntEstimate:
    """From one judge's or estimator's scores, which may cover only a sample or a shortlist."""
    values, author, segment = log.columns()
    spreads = np.sqrt(_means(values**2, segment))
    usual = np.quantile(spreads[spreads > 0], 0.75, method="lower") if spreads.any() else 0
    kept = (spreads <= _OUTLIER * usual)[segment]
    spread = _spread(values[kept])
    z = (values[kept] / (spread or 1)).clip(-_MAX_DEVIATION, _MAX_DEVIATION)
    qualities, errors = author_effects(z, segment[kept], author[kept], len(log.numbers))
    statistics = SignalStatistics(spread, log.numbers.by_name(qualities))
    names = [name for name in log.numbers if name is not None]
    if len(names) < 2:
        return LearntEstimate(statistics, len(log.sizes), [], 0)
    top = 1 + np.argsort(-qualities[1:], kind="stable")[:_TOP_AUTHORS]
    draws = np.random.default_rng(0).normal(qualities[top], errors[top], (_DRAWS, len(top)))
    chance = float(np.mean(draws.argmax(axis=1) == 0))
    return LearntEstimate(statistics, len(log.sizes), [names[i - 1] for i in top[:2]], chance)


def _means(values: Floats, group: Ints) -> Floats:
    return ratio(np.bincount(group, values), np.bincount(group))


def author_effects(z: Floats, segment: Ints, author: Ints, size: int) -> tuple[Floats, Floats]:
    """Fit z = segment's level + author's quality + noise, by EM. Author 0 is anonymous.

    The two are fitted together, so that an author gains nothing by competing with weak ones.
    Returns each quality, and its standard error.
    """
    is_named = np.arange(size) > 0
    # A segment's level uses up one degree of freedom.
    free = 1 - 1 / np.bincount(segment)[segment]
    counts, evidence = np.bincount(author, minlength=size), np.bincount(author, free, size)
    qualities, within, between = np.zeros(size), 0.8, 0.2
    if size == 1 or not z.any():
        return qualities, np.ones(size)
    for _ in range(_ITERATIONS):
        residuals = z - _means(z - qualities[author], segment)[segment]
        qualities = is_named * np.bincount(author, residuals, size) / (counts + within / between)
        variances = is_named * within / (evidence + within / between)
        between = float(np.mean((qualities**2 + variances)[1:]))
        noise = residuals - qualities[author]
        within = float((noise @ noise + evidence @ variances + 1) / (free.sum() + 1))
    return qualities * evidence / (evidence + _PRIOR_SEGMENTS), np.sqrt(variances)
