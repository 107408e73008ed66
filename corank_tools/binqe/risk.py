"""Thresholds with a guarantee, by exact binomial tests (Learn then Test: Angelopoulos et al.)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corank_tools.core.arrays import Floats

Bools = NDArray[np.bool_]

ERROR_LEVEL = 0.1  # the chance that a guarantee is false: one less the confidence
_STEPS = 256  # thresholds that are tried
_STARTS = 6
_LEAST_START = 30  # rows; fewer seldom prove anything


class Cut(NamedTuple):
    score: float
    rows: int  # that score as much or more


def binomial_cdf(events: object, trials: object, chance: float) -> Floats:
    from scipy.special import bdtr

    return np.asarray(bdtr(events, trials, chance))


def safe_cut(scores: Floats, is_bad: Bools, risk: float, level: float = ERROR_LEVEL) -> Cut | None:
    """The lowest score from which up, but for a chance of `level`, at most `risk` of rows are bad.

    Thresholds are tested from the highest down by the fallback procedure (Wiens 2003): a few
    starts share `level`, a test that passes hands its level to the next, and one that fails loses
    it. So the chance of any false pass is at most `level`, however many thresholds are tried.
    """
    if not len(scores):
        return None
    order = np.argsort(-scores, kind="stable")
    falling, bad_so_far = scores[order], np.cumsum(is_bad[order])

    def with_ties(rows: NDArray[np.int_]) -> NDArray[np.int_]:
        return np.searchsorted(-falling, -falling[rows - 1], side="right")

    # A run from the very top would fail at once for want of rows. So runs start at all the rows,
    # at half of them, at a quarter and so on.
    halves = len(scores) >> np.arange(_STARTS)
    starts = with_ties(halves[halves >= min(_LEAST_START, len(scores))])
    steps = with_ties(np.ceil(np.linspace(1, len(scores), _STEPS)).astype(int))
    sizes = np.union1d(starts, steps)
    p_values = binomial_cdf(bad_so_far[sizes - 1], sizes, risk)

    cut, held = None, 0.0
    for size, p_value in zip(sizes.tolist(), p_values):
        held += level * np.mean(starts == size)
        if held and p_value <= held:
            cut = Cut(float(falling[size - 1]), size)
        else:
            held = 0.0
    return cut


def majority_cut(scores: Floats, is_bad: Bools) -> float | None:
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
