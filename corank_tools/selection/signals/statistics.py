"""Each signal's spread over a corpus, and each translator's mean on it.

A *lead* is a candidate's value less the mean of its segment.
"""

from array import array
from collections.abc import Container
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Flags, Floats, Ints, ratio
from corank_tools.core.stream.models import Stored
from corank_tools.selection.workers.reliability import DIGITS
from corank_tools.selection.workers.shrinkage import shrunk_means

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

_OUTLIER = 10  # times the upper quartile of the segments' spreads; such a segment is ignored
_MOST_LEAD = 3  # spreads, so that one disaster does not decide an author's quality
_PRIOR_SEGMENTS = 5  # in which each author is taken to be average
_ITERATIONS = 100
_DRAWS, _CONTENDERS = 4_000, 50


class SignalStatistics(Stored):
    spread: Annotated[float, msgspec.Meta(ge=0)]  # within a segment, in the signal's own unit
    translators: dict[str, float] = {}  # each one's mean lead over the others, in spreads
    trust: Share = 1.0  # the share of its weight that the signal earned


class Leads(NamedTuple):
    """One segment's signals, each less its mean there."""

    translators: list[str | None]
    leads: dict[str, bytes]  # doubles, which are cheap to pass between processes as bytes


class LeadLog:
    """Collects each segment's `Leads`. Authors are numbered, and 0 is anonymous."""

    def __init__(self) -> None:
        self.numbers: dict[str | None, int] = {None: 0}
        self.sizes = array("i")  # the number of candidates in each addition
        self.columns: dict[str, tuple[array[int], array[float]]] = {}  # authors and leads

    def add(self, translators: list[str | None], leads: dict[str, bytes]) -> None:
        numbers = self.numbers
        who = array("i", [numbers.setdefault(name, len(numbers)) for name in translators])
        self.sizes.append(len(who))
        for name, values in leads.items():
            if name not in self.columns:
                self.columns[name] = array("i"), array("d")
            self.columns[name][0].extend(who)
            self.columns[name][1].frombytes(values)

    def by_author(self, values: Floats) -> dict[str, float]:
        listed = zip(self.numbers, (values.round(DIGITS) + 0.0).tolist())
        return {author: value for author, value in listed if author and value}


def spread_of(leads: Floats) -> float:
    return float(f"{np.sqrt(np.mean(leads**2)):.{DIGITS}g}")


def signal_statistics(
    log: LeadLog, with_reputations: Container[str]
) -> dict[str, SignalStatistics]:
    statistics = {}
    for name, columns in sorted(log.columns.items()):
        translator, leads = map(np.asarray, columns)
        statistics[name] = SignalStatistics(spread := spread_of(leads))
        if name in with_reputations:
            means = shrunk_means(leads / (spread or 1), translator, len(log.numbers)).means
            statistics[name].translators = log.by_author(means)
    return statistics


class BestAuthor(NamedTuple):
    name: str
    runner_up: str
    chance: float  # that the same scores on every segment would put this author first


class LearntEstimate(NamedTuple):
    statistics: SignalStatistics
    segments: int
    best: BestAuthor | None  # None where fewer than two authors are named


def learn_estimate(log: LeadLog) -> LearntEstimate:
    """From one judge's or estimator's scores, which may cover only a sample or a shortlist."""
    segment = np.repeat(np.arange(len(log.sizes)), log.sizes)
    author, leads = map(np.asarray, *log.columns.values())
    kept = ~_is_outlier(np.sqrt(_means(leads**2, segment)))[segment]
    segment, author, leads = segment[kept], author[kept], leads[kept]
    spread = spread_of(leads)
    z = (leads / (spread or 1)).clip(-_MOST_LEAD, _MOST_LEAD)
    qualities, errors = author_effects(z, segment, author, len(log.numbers))
    statistics = SignalStatistics(spread, log.by_author(qualities))
    names = [name for name in log.numbers if name is not None]
    return LearntEstimate(statistics, len(log.sizes), _best(names, qualities[1:], errors[1:]))


def _means(values: Floats, group: Ints) -> Floats:
    return ratio(np.bincount(group, values), np.bincount(group))


def _is_outlier(spreads: Floats) -> Flags:
    varied = spreads[spreads > 0]
    usual = np.quantile(varied, 0.75, method="lower") if len(varied) else 0
    is_outlier: Flags = spreads > _OUTLIER * usual
    return is_outlier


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
        leads = z - _means(z - qualities[author], segment)[segment]
        qualities = is_named * np.bincount(author, leads, size) / (counts + within / between)
        variances = is_named * within / (evidence + within / between)
        between = float(np.mean((qualities**2 + variances)[1:]))
        noise = leads - qualities[author]
        within = float((noise @ noise + evidence @ variances + 1) / (free.sum() + 1))
    return qualities * evidence / (evidence + _PRIOR_SEGMENTS), np.sqrt(variances)


def _best(names: list[str], qualities: Floats, errors: Floats) -> BestAuthor | None:
    if len(names) < 2:
        return None
    top = np.argsort(-qualities, kind="stable")[:_CONTENDERS]
    draws = np.random.default_rng(0).normal(qualities[top], errors[top], (_DRAWS, len(top)))
    return BestAuthor(names[top[0]], names[top[1]], float(np.mean(draws.argmax(axis=1) == 0)))
