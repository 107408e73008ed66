"""The weights that ship with the package, and the model that consensus learns and saves."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec

from corank_tools.core.stream.models import SavedModel, load_model
from corank_tools.selection.signals.catalogue import ESTIMATE, REPUTATION, SIGNALS, tasks_among
from corank_tools.selection.signals.context import SpreadAndReputations
from corank_tools.selection.workers.reliability import Quality, WorkerQualities
from corank_tools.text.similarity import SimilarityName, TfIdf

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

Weights = dict[str, float]  # by signal

PLAIN_WEIGHTS: Weights = {"agreement": 1, "prior": 1}
# The defaults of a model in format version 1.
_VERSION_1 = {
    "weights": {"agreement": 1, "translator": 0.75, "editor": 0.25, "revision": 1, "prior": 1},
    "checks": False,
    "caseless_confidence": False,
}


def summed(first: Weights, second: Weights) -> Weights:
    return first | {name: round(first.get(name, 0) + x, 4) for name, x in second.items()}


class FittedWeights(SavedModel):
    """``make weights`` fits them. None is set by hand."""

    COMMAND: ClassVar[str] = "weights"

    credit: str
    text: Weights  # for the signals that need only the texts
    estimate: float  # for a quality estimate
    estimate_record: float  # for the translator's reputation on that estimate
    neural: dict[str, Weights] = {}  # added to `text`; by task, as in "fluency+adequacy"

    def with_estimates(self, weights: Weights, fields: list[str]) -> Weights:
        """Several estimates share the weight that one would have."""
        added = {}
        for field in fields:
            added[ESTIMATE + field] = self.estimate / len(fields)
            added[REPUTATION + ESTIMATE + field] = self.estimate_record / len(fields)
        return weights | added

    def with_neural(self, weights: Weights, signals: Iterable[str]) -> Weights:
        return summed(weights, self.neural.get("+".join(tasks_among(signals)), {}))


@cache
def fitted_weights() -> FittedWeights:
    return load_model(str(WEIGHTS_FILE), FittedWeights)


def default_weights() -> Weights:
    return fitted_weights().text | {"prior": 1, "translator_among_few": 2}


class ConsensusModel(SavedModel):
    """All that selection needs besides the segment. With no `workers` every vote is equal."""

    COMMAND: ClassVar[str] = "consensus"
    VERSION: ClassVar[int] = 2

    similarity: SimilarityName = "ngram"
    workers: WorkerQualities | None = None
    weights: dict[str, Quality] = msgspec.field(default_factory=default_weights)
    corrections: WorkerQualities | None = None  # from calibration
    prior: str | None = None
    tfidf: TfIdf | None = None
    checks: bool = True
    caseless_confidence: bool = True
    estimates: dict[str, Literal[1, -1]] = {}  # by field: -1 where lower is better
    habits: dict[str, SpreadAndReputations] = {}  # the saved format fixes this field's name
    stock_answers: dict[str, bool] = {}  # an ordered set of digests

    def __post_init__(self) -> None:
        if (self.similarity == "tfidf") != (self.tfidf is not None):
            raise ValueError("document frequencies go with the tfidf similarity, and no other")
        for name in self.weights:
            own = name.removeprefix(REPUTATION)
            if own not in SIGNALS and not own.startswith(ESTIMATE):
                raise ValueError(f"it has a weight for {name!r}, a signal that this release lacks")
            if ESTIMATE in name and name.partition(ESTIMATE)[2] not in self.estimates:
                raise ValueError(f"it has a weight for {name!r}, which is not among its estimates")

    @property
    def unwraps(self) -> bool:
        """Whether to strip chatter from answers. Version 1 does, though it has no checks."""
        return self.checks or not self.caseless_confidence

    @classmethod
    def upgraded(cls, version: int, fields: dict[str, Any]) -> dict[str, Any]:
        return _VERSION_1 | fields
