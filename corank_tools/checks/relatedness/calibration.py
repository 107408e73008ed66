"""Fit ``pair_score`` to one corpus, so that its cut means the same in every language.

The trees were fitted on European crawls, and score other languages too low or too high. The corpus
supplies its own negative samples, the *controls*: its sources with other rows' targets.
"""

import math

import numpy as np

from corank_tools.checks.relatedness.pair_score import chance
from corank_tools.core.arrays import Floats
from corank_tools.core.stream.models import Stored

# Hardly any good pair scores below this quantile of the controls, so those that do are misaligned.
_LOW = 0.25
_LEAST_SHARE = 0.01  # presumed to be misaligned in any corpus
_COST_OF_LOSS = 0.35  # of a good pair, where keeping a misaligned one costs 1
_MOST_LOST = 0.048  # of all pairs, or a third as many as are misaligned if that is more
_BANDWIDTH = 0.15  # of the smoothing, in standard deviations of the controls
# In the crawls, the trees' ninth decile is at least this, and this share or more is under the cut.
_CRAWL_DECILE, _CRAWL_NEAR_MISSES = 2.7, 0.08
_CLEANNESS_WEIGHT = 1.2
_LEAST_PAIRS = 50  # to estimate a share from
_PRIOR_PAIRS = 50  # imagined pairs of a crawl, so that a small corpus changes the scores little


class Calibration(Stored):
    """For one pair of languages. A pair's log odds are the lower of two tests'."""

    offset: float = 0.0  # added to the trees' log odds, which test for a near miss
    # The test for another sentence: relatedness + tree_weight * trees + intercept.
    tree_weight: float = 0.0
    intercept: float = 1.5
    # The controls' lower quartile of pair_score, and the share of them that score no more.
    control: tuple[float, float] | None = None

    def log_odds(self, trees: float, related: float) -> float:
        """The trees find near misses, but a swapped target may show only in its words."""
        if math.isnan(related):
            return trees + self.offset
        return min(trees + self.offset, related + self.tree_weight * trees + self.intercept)


def calibrate(pairs: Floats, controls: Floats, cut: float) -> Calibration:
    """Each row has the trees' log odds, and relatedness or NaN. `cut` is on pair_score."""
    cut, found = _logit(cut), Calibration()
    sums = pairs.sum(axis=1), controls.reshape(-1, 2).sum(axis=1)
    ours, theirs = (each[~np.isnan(each)] for each in sums)
    if min(len(ours), len(theirs)) >= _LEAST_PAIRS:
        threshold = _threshold(ours, theirs)
        found.tree_weight, found.intercept = 1.0, round(cut - threshold, 4)
        pairs = pairs[~(sums[0] < threshold)]  # a pair with no relatedness stays
    found.offset = _offset(pairs, cut)
    if len(controls) >= _LEAST_PAIRS:
        scores = np.sort([chance(found.log_odds(*each)) for each in controls.tolist()])
        low = float(scores[int(_LOW * len(scores))])
        found.control = low, round(float(np.mean(scores <= low)), 4)
    return found


def _threshold(scores: Floats, controls: Floats) -> float:
    """The threshold with the least expected cost, given the share that is misaligned."""
    share = min(1.0, float(np.mean(scores < np.quantile(controls, _LOW))) / _LOW)
    grid = np.linspace(controls.min(), controls.max() + 1, 200)
    width = _BANDWIDTH * controls.std() + 0.01
    dropped, caught = (
        (1 + np.tanh((grid[:, None] - each) / (2 * width))).mean(axis=1) / 2
        for each in (scores, controls)
    )
    lost = dropped - share * caught
    gain = max(share, _LEAST_SHARE) * caught - _COST_OF_LOSS * lost
    return float(grid[np.argmax(np.where(lost <= max(_MOST_LOST, share / 3), gain, -np.inf))])


def _offset(pairs: Floats, cut: float) -> float:
    """Undo the trees' bias against a language, and raise the scores if near misses are rare.

    Where even the best pairs score low, the cause is the language and not the pairs.
    """
    if not len(pairs):
        return 0.0
    trees, related = pairs.T
    total = len(trees) + _PRIOR_PAIRS
    bias = max(0.0, _CRAWL_DECILE - float(np.quantile(trees, 0.9))) * len(trees) / total
    # The words of a near miss agree. If they do not, the lexicon may just be weak.
    is_near_miss = (trees + bias < cut) & ~(related < 0)
    near_misses = (is_near_miss.sum() + _PRIOR_PAIRS * _CRAWL_NEAR_MISSES) / total
    cleanness = max(0.0, _logit(_CRAWL_NEAR_MISSES) - _logit(near_misses))
    return round(bias + _CLEANNESS_WEIGHT * cleanness, 4)


def _logit(share: float) -> float:
    return math.log(share / (1 - share))
