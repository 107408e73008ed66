"""Collect numbers by worker, and shrink each worker's mean toward the overall mean."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio

DIGITS = 9  # of a learnt number; those beyond depend on the order of a sum
# A prior of this many observations, so that a handful cannot show that workers never vary.
_PRIOR_OBSERVATIONS = 2
_PRIOR_SEGMENTS = 5  # in which `author_effects` takes each author to be average
_ITERATIONS = 100


class Numbering(dict[str | None, int]):
    """Numbers workers from 1 as they are looked up. An anonymous worker is 0."""

    def __init__(self) -> None:
        super().__init__({None: 0})

    def __missing__(self, name: str | None) -> int:
        return self.setdefault(name, len(self)) if name else 0

    def of(self, names: Iterable[str | None]) -> Iterable[int]:
        return map(self.__getitem__, names)

    def by_name(self, values: Floats) -> dict[str, float]:
        """Each named worker's rounded value, unless it is 0."""
        return {name: x for name, x in zip(self, values.round(DIGITS).tolist()) if name and x}


class WorkerValues:
    """A number for each candidate in a corpus, with its worker and its segment."""

    def __init__(self, numbers: Numbering | None = None) -> None:
        self.numbers = numbers or Numbering()
        self._values, self._workers, self.sizes = array("d"), array("i"), array("i")

    def add(self, names: Sequence[str | None], values: Iterable[float]) -> None:
        """One segment's candidates."""
        self._values.extend(values)
        self._workers.extend(self.numbers.of(names))
        self.sizes.append(len(names))

    def columns(self) -> tuple[Floats, Ints, Ints]:
        """Each candidate's value, worker and segment."""
        segments = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return np.asarray(self._values), np.asarray(self._workers), segments


class Effects(NamedTuple):
    means: Floats
    errors: Floats  # the standard error of each worker's own mean
    counts: Ints


def shrunk_means(values: Floats, workers: Ints, size: int, caution: float = 0) -> Effects:
    """Empirical Bayes in a one-way random-effects model. Worker 0 is unnamed, and gets the mean.

    Where workers differ no more than their own items do, all get the common mean. `caution` is
    the number of standard errors by which their variance must exceed what chance would give.
    """
    overall = float(values.mean()) if len(values) else 0.0
    values, workers = values[workers > 0], workers[workers > 0]
    counts = np.bincount(workers, minlength=size)
    items, people = len(values), np.count_nonzero(counts)
    if not people:
        return Effects(np.full(size, overall), np.zeros(size), counts)
    own = ratio(np.bincount(workers, values, size), counts)
    within = (((values - own[workers]) ** 2).sum() + _PRIOR_OBSERVATIONS * values.var()) / (
        items - people + _PRIOR_OBSERVATIONS
    )
    by_chance = within * (people - 1 + caution * np.sqrt(2 * (people - 1)))
    excess = (counts * (own - values.mean()) ** 2).sum() - by_chance
    between = max(0.0, float(ratio(excess, items - (counts**2).sum() / items)))
    trust = ratio(between * counts, between * counts + within)
    return Effects(overall + trust * (own - overall), np.sqrt(ratio(within, counts)), counts)


def group_means(values: Floats, group: Ints) -> Floats:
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
        residuals = z - group_means(z - qualities[author], segment)[segment]
        qualities = is_named * np.bincount(author, residuals, size) / (counts + within / between)
        variances = is_named * within / (evidence + within / between)
        between = float(np.mean((qualities**2 + variances)[1:]))
        noise = residuals - qualities[author]
        within = float((noise @ noise + evidence @ variances + 1) / (free.sum() + 1))
    return qualities * evidence / (evidence + _PRIOR_SEGMENTS), np.sqrt(variances)
