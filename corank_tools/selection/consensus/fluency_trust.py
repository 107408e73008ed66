"""Fluency earns its weight from the corpus at hand.

Where people wrote the candidates, the fluent ones are also those that the other signals favour.
Among strong MT systems they are not, and a language model only rewards the bland.
"""

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.selection.consensus.weights import fitted_weights
from corank_tools.selection.signals.catalogue import signal_table
from corank_tools.selection.signals.context import SignalContext
from corank_tools.selection.signals.measures import supplied

_FULL_CORRELATION = 0.3
_PRESUMED_SEGMENTS = 20  # a few segments cannot overrule the user who asked for fluency


def products_in(context: SignalContext) -> Floats | None:
    """Of fluency and the score without it, each centred: a 2 by 2 matrix."""
    if "fluency" not in context.supplied:
        return None
    weights = fitted_weights().text
    score = signal_table(context, weights).values @ np.array([*weights.values()])
    both = np.array([supplied.centred(context, "fluency"), score - score.mean()])
    products: Floats = both @ both.T
    return products


class FluencyTrust:
    def __init__(self) -> None:
        self._products, self._segments = np.zeros((2, 2)), 0

    def add(self, products: Floats | None) -> None:
        if products is not None:
            self._products += products
            self._segments += 1

    def estimate(self) -> float:
        """From 0 to 1."""
        correlation = float(ratio(self._products[0, 1], np.sqrt(self._products.diagonal().prod())))
        earned = self._segments * correlation / _FULL_CORRELATION + _PRESUMED_SEGMENTS
        return round(min(max(earned / (self._segments + _PRESUMED_SEGMENTS), 0), 1), 4)
