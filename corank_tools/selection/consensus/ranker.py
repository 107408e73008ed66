"""A linear ranker over whatever columns it is given, fitted by ridge regression."""

from collections.abc import Sequence

import numpy as np

from corank_tools.core.arrays import Floats, ratio

_LEAST_SPREAD = 1e-3  # a column that varies less would get a wild weight
_LOG_ODDS_AGAINST = 2  # each step toward a weaker ridge


def _standardised(columns: Floats, row_weights: Floats) -> tuple[Floats, Floats]:
    unit = np.sqrt(row_weights @ columns**2 / row_weights.sum())
    unit[unit < _LEAST_SPREAD] = 0
    return ratio(columns, unit), unit


def ridge_weights(columns: Floats, target: Floats, row_weights: Floats, ridge: float) -> Floats:
    """The weights that best predict `target`, each pulled toward 0.

    Only differences within a segment rank its candidates, so rows must be centred within theirs.
    Columns are standardised, so `ridge` is in the unit of `row_weights` whatever their own.
    """
    Z, unit = _standardised(columns, row_weights)
    weighted = Z.T * row_weights
    return ratio(np.linalg.solve(weighted @ Z + ridge * np.eye(len(unit)), weighted @ target), unit)


def likeliest_ridge(
    columns: Floats, target: Floats, row_weights: Floats, ridges: Sequence[float]
) -> float:
    """By the marginal likelihood of `target`. The first is presumed, and the rest must earn it."""
    Z, _ = _standardised(columns, row_weights)
    variances, axes = np.linalg.eigh((Z.T * row_weights) @ Z)
    pulls, total = (row_weights * target) @ Z @ axes, row_weights @ target**2
    if not total:
        return ridges[0]
    evidence = [
        -row_weights.sum() / 2 * np.log(total - (pulls**2 / (variances + ridge)).sum())
        - np.log1p(variances / ridge).sum() / 2
        - _LOG_ODDS_AGAINST * step
        for step, ridge in enumerate(ridges)
    ]
    return ridges[int(np.argmax(evidence))]
