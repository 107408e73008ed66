"""Each worker's mean, shrunk toward the overall mean by empirical Bayes."""

from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio

# A prior of this many observations, so that a handful cannot show that workers never vary.
_PRIOR_OBSERVATIONS = 2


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
