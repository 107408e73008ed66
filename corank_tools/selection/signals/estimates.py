"""What a judge's or an estimator's scores show of their own scale, and of each author.

They may cover every candidate, a sample of the segments, or a shortlist in each.
"""

from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Flags, Floats, Ints, ratio
from corank_tools.selection.signals.statistics import LeadLog, SignalStatistics, spread_of

_WILD = 10  # times the upper quartile of the segments' spreads; such a segment teaches nothing
_MOST_LEAD = 3  # spreads, so that one disaster does not decide an author's quality
_DOUBT = 5  # imagined segments in which each author was average
_ROUNDS = 100
_DRAWS, _CONTENDERS = 4_000, 50


class BestAuthor(NamedTuple):
    name: str
    runner_up: str
    chance: float  # that the same scores on every segment would put this author first


class LearntEstimate(NamedTuple):
    statistics: SignalStatistics
    segments: int
    best: BestAuthor | None  # None where fewer than two authors are named


def learn_estimate(log: LeadLog) -> LearntEstimate:
    """From a log of one estimate's scores, and of nothing else."""
    segment = np.repeat(np.arange(len(log.sizes)), log.sizes)
    author, leads = map(np.asarray, *log.columns.values())
    kept = ~_is_wild(np.sqrt(_means(leads**2, segment)))[segment]
    segment, author, leads = segment[kept], author[kept], leads[kept]
    spread = spread_of(leads)
    z = (leads / (spread or 1)).clip(-_MOST_LEAD, _MOST_LEAD)
    qualities, errors = author_effects(z, segment, author, len(log.numbers))
    statistics = SignalStatistics(spread, log.by_author(qualities))
    names = [name for name in log.numbers if name is not None]
    return LearntEstimate(statistics, len(log.sizes), _best(names, qualities[1:], errors[1:]))


def _means(values: Floats, group: Ints) -> Floats:
    return ratio(np.bincount(group, values), np.bincount(group))


def _is_wild(spreads: Floats) -> Flags:
    varied = spreads[spreads > 0]
    usual = np.quantile(varied, 0.75, method="lower") if len(varied) else 0
    wild: Flags = spreads > _WILD * usual
    return wild


def author_effects(z: Floats, segment: Ints, author: Ints, size: int) -> tuple[Floats, Floats]:
    """Fit z = segment's level + author's quality + noise, by EM. Author 0 is nobody.

    The two are fitted together, so that an author gains nothing by meeting weak rivals.
    Returns each quality, and its standard error.
    """
    is_named = np.arange(size) > 0
    # A segment's level uses up one of its scores.
    free = 1 - 1 / np.bincount(segment)[segment]
    counts, evidence = np.bincount(author, minlength=size), np.bincount(author, free, size)
    qualities, within, between = np.zeros(size), 0.8, 0.2
    if size == 1 or not z.any():
        return qualities, np.ones(size)
    for _ in range(_ROUNDS):
        leads = z - _means(z - qualities[author], segment)[segment]
        qualities = is_named * np.bincount(author, leads, size) / (counts + within / between)
        variances = is_named * within / (evidence + within / between)
        between = float(np.mean((qualities**2 + variances)[1:]))
        noise = leads - qualities[author]
        within = float((noise @ noise + evidence @ variances + 1) / (free.sum() + 1))
    return qualities * evidence / (evidence + _DOUBT), np.sqrt(variances)


def _best(names: list[str], qualities: Floats, errors: Floats) -> BestAuthor | None:
    if len(names) < 2:
        return None
    top = np.argsort(-qualities, kind="stable")[:_CONTENDERS]
    draws = np.random.default_rng(0).normal(qualities[top], errors[top], (_DRAWS, len(top)))
    return BestAuthor(names[top[0]], names[top[1]], float(np.mean(draws.argmax(axis=1) == 0)))
