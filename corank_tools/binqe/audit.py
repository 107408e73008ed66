"""Prove a risk on the job itself: draw rows for its editors, and test what they did to them.

The pool is the job's better-scored rows, and a row's rank is its place there, from 0 for the best.
"""

import random

import numpy as np

from corank_tools.binqe.risk import ERROR_LEVEL, Bools, last_to_pass
from corank_tools.core.arrays import Floats, Ints

AUDIT_ROWS = 400
_STEPS = 20  # the cuts that are tested, at even steps down the pool
# The best few rows are too few to prove anything, so runs of tests start lower down.
_LEVELS = ERROR_LEVEL * np.bincount([4, 9, 9, 14], minlength=_STEPS) / 4
_MIN_POOL = 0.5  # of the rows; the job may be better than the training rows
_REACH = 1.25  # the pool goes down to where the training rows have this many times the risk
_TRIALS, _NEIGHBOURS = 25, 50


def pool_size(rows: int, drawn: int, is_bad: Bools, risk: float) -> int:
    """A wide pool could free more rows, but spreads the audit thin.

    `is_bad` is for the training rows, the best first.
    """
    sizes = np.arange(1, len(is_bad) + 1)
    reach = sizes[np.cumsum(is_bad) <= _REACH * risk * sizes].max(initial=0) / max(len(is_bad), 1)
    return min(rows, max(2 * drawn, round(max(reach, _MIN_POOL) * rows)))


def draw(pool: int, size: int, seed: int) -> Ints:
    """A random sample of the pool's ranks, in order."""
    return np.array(sorted(random.Random(seed).sample(range(pool), min(size, pool))), int)


def proven_cut(ranks: Ints, is_bad: Bools, pool: int, risk: float) -> int:
    """The rank above which the unread rows keep to the risk, at the level `ERROR_LEVEL`.

    The test is hypergeometric. Its null hypothesis is that one bad row too many is left unread.
    """
    from scipy.stats import hypergeom

    cuts = np.ceil(pool * np.arange(1, _STEPS + 1) / _STEPS).astype(int)
    read = np.searchsorted(ranks, cuts)
    bad = np.cumsum([0, *is_bad])[read]
    too_many = bad + np.floor(risk * (cuts - read) + 1e-9) + 1
    p_values = hypergeom.cdf(bad, cuts, np.minimum(too_many, cuts), read)
    last = last_to_pass(np.where(read < cuts, p_values, 1), _LEVELS)
    return 0 if last is None else int(cuts[last])


def expected_freed(scores: Floats, ranks: Ints, usual: Floats, is_bad: Bools, risk: float) -> int:
    """The number of rows that the audit should accept, simulated from similar training rows.

    `scores` are the pool's, and `usual` the training rows', both the best first.
    """
    if not len(ranks) or not len(usual):
        return 0
    rng, nearest = np.random.default_rng(0), np.searchsorted(-usual, -scores[ranks])
    least, most = (
        np.maximum(nearest - _NEIGHBOURS, 0),
        np.minimum(nearest + _NEIGHBOURS, len(usual)),
    )
    cuts = [
        proven_cut(ranks, is_bad[rng.integers(least, most)], len(scores), risk)
        for _ in range(_TRIALS)
    ]
    return round(float(np.mean(cuts - np.searchsorted(ranks, cuts))))
