"""The weights that ship with the package. ``make weights`` fits them; none is set by hand."""

from functools import cache
from pathlib import Path
from typing import ClassVar

from corank_tools.signals.registry import ESTIMATE, RECORD, SignalName
from corank_tools.stream.models import SavedModel, load_model

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Weights = dict[SignalName, float]


class FittedWeights(SavedModel):
    COMMAND: ClassVar[str] = "weights"

    credit: str
    text: Weights  # needs nothing but the texts
    estimate: float  # beside those, for a quality estimate, and for its author's record on it
    estimate_record: float

    def with_estimates(self, weights: Weights, fields: list[str]) -> Weights:
        """Several estimates share the say that one would have."""
        added = {}
        for field in fields:
            added[ESTIMATE + field] = self.estimate / len(fields)
            added[RECORD + ESTIMATE + field] = self.estimate_record / len(fields)
        return weights | added


@cache
def fitted_weights() -> FittedWeights:
    return load_model(str(WEIGHTS_FILE), FittedWeights.COMMAND, FittedWeights)
