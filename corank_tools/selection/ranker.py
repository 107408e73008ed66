"""A linear ranker over whatever columns it is given, fitted by ridge regression."""

import numpy as np

from corank_tools.metrics.arrays import Floats, ratio

_LEAST_SPREAD = 1e-3  # a column that varies less would get a wild weight


def ridge_weights(columns: Floats, target: Floats, row_weights: Floats, ridge: float) -> Floats:
    """The weights that best predict `target`, each pulled toward 0.

    Only differences within a segment rank its candidates, so rows must be centred within theirs.
    Columns are standardised, so `ridge` is in the unit of `row_weights` whatever their own.
    """
    unit = np.sqrt(row_weights @ columns**2 / row_weights.sum())
    unit[unit < _LEAST_SPREAD] = 0
    Z = ratio(columns, unit)
    weighted = Z.T * row_weights
    return ratio(np.linalg.solve(weighted @ Z + ridge * np.eye(len(unit)), weighted @ target), unit)
