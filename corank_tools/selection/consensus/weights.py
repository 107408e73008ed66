"""The weights that ship with the package. ``make weights`` fits them; none is set by hand."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import ClassVar

from corank_tools.core.stream.models import SavedModel, load_model
from corank_tools.selection.signals.catalogue import ESTIMATE, REPUTATION, SignalName, tasks_among

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Weights = dict[SignalName, float]


def summed(first: Weights, second: Weights) -> Weights:
    return first | {name: round(first.get(name, 0) + x, 4) for name, x in second.items()}


class FittedWeights(SavedModel):
    COMMAND: ClassVar[str] = "weights"

    credit: str
    text: Weights  # needs nothing but the texts
    estimate: float  # beside those, for a quality estimate, and for its author's reputation on it
    estimate_record: float
    neural: dict[str, Weights] = {}  # to add to `text`, by the `tasks_among`, joined with "+"

    def with_estimates(self, weights: Weights, fields: list[str]) -> Weights:
        """Several estimates share the weight that one would have."""
        added = {}
        for field in fields:
            added[ESTIMATE + field] = self.estimate / len(fields)
            added[REPUTATION + ESTIMATE + field] = self.estimate_record / len(fields)
        return weights | added

    def with_neural(self, weights: Weights, signals: Iterable[SignalName]) -> Weights:
        return summed(weights, self.neural.get("+".join(tasks_among(signals)), {}))


@cache
def fitted_weights() -> FittedWeights:
    return load_model(str(WEIGHTS_FILE), FittedWeights.COMMAND, FittedWeights)
