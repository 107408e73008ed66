"""The weights under which the winners have the most merit.

Regression spends its effort on telling bad candidates from worse. Here each candidate wins with a
probability that grows with its score (a softmax), and the expected gain is maximised.
"""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize

from corank_tools.core.arrays import Floats, ratio
from corank_tools.research.fitting.sample import MeasuredCorpus
from corank_tools.selection.consensus.model import Weights
from corank_tools.selection.signals.catalogue import SignalName

PENALTY = 0.0005  # on the square of each standardised weight

Signs = Mapping[SignalName, int]  # which way each signal may count: 1 or -1


def best_weights(samples: list[MeasuredCorpus], signs: Signs, penalty: float = PENALTY) -> Weights:
    """A weight keeps its sign, so that no quirk of one corpus can make a flaw a virtue."""
    blocks, merits, shares, sizes = [], [], [], []
    for sample in samples:
        rows = sample.is_fitted[sample.segment]
        blocks.append(
            np.column_stack([sign * sample.columns[n][rows] for n, sign in signs.items()])
        )
        merits.append(sample.weight * sample.merit[rows] / sample.is_fitted.mean())
        shares.append(np.full(rows.sum(), sample.weight / rows.sum()))
        sizes.append(np.bincount(sample.segment)[sample.is_fitted])
    X, merit, share, size = map(np.concatenate, (blocks, merits, shares, sizes))
    unit = np.sqrt(share @ X**2 / share.sum())
    Z, merit, starts = ratio(X, unit), merit / share.sum(), np.cumsum(size) - size

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = Z @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(size))
        chance = odds / np.add.reduceat(odds, starts).repeat(size)
        expected = np.add.reduceat(chance * merit, starts)
        slope = (chance * (merit - expected.repeat(size))) @ Z
        return penalty * weights @ weights - expected.sum(), 2 * penalty * weights - slope

    found = minimize(
        loss,
        np.zeros(len(unit)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * len(unit),
        tol=1e-10,
    )
    return {name: sign * x for (name, sign), x in zip(signs.items(), ratio(found.x, unit).tolist())}
