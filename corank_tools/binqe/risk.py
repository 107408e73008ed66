"""Thresholds with a guarantee, by exact binomial tests (Learn then Test: Angelopoulos et al.)."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from corank_tools.core.arrays import Floats, Ints

Bools = NDArray[np.bool_]

ERROR_LEVEL = 0.1  # the chance that a guarantee is false: one less the confidence
_STEPS = 256  # thresholds that are tried
_STARTS = 6
_MIN_START = 30  # rows; fewer seldom prove anything


class Cut(NamedTuple):
    score: float
    rows: int  # that score as much or more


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
    is_bad: Bools,
    risk: float,
    level: float = ERROR_LEVEL,
    sources: Ints | None = None,
) -> Cut | None:
    """The lowest threshold above which at most `risk` of rows are bad, at the error `level`.

    Every row counts in that share, but rows with one of the `sources` prove less than others.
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
    starts = with_ties(halves[halves >= min(_MIN_START, len(scores))])
    steps = with_ties(np.ceil(np.linspace(1, len(scores), _STEPS)).astype(int))
    sizes = np.union1d(starts, steps)
    trials = sizes if sources is None else _independent_rows(sources[order])[sizes - 1]
    p_values = binomial_cdf(bad_so_far[sizes - 1] * trials / sizes, trials, risk)
    last = last_to_pass(p_values, level * np.mean(starts == sizes[:, None], axis=1))
    return None if last is None else Cut(float(falling[sizes[last] - 1]), int(sizes[last]))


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
