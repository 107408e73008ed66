"""What consensus learns from a corpus, as it is saved."""

from typing import Any, ClassVar, Literal

import msgspec

from corank_tools.core.stream.models import SavedModel
from corank_tools.selection.consensus.weights import Weights, fitted_weights
from corank_tools.selection.signals.catalogue import ESTIMATE, SignalName, check_names
from corank_tools.selection.signals.statistics import SignalStatistics
from corank_tools.selection.workers.reliability import Quality, WorkerQualities
from corank_tools.text.similarity import SimilarityName, TfIdf

PLAIN_WEIGHTS: Weights = {"agreement": 1, "prior": 1}
DEFAULT_WEIGHTS: Weights = fitted_weights().text | {"prior": 1, "translator_among_few": 2}
# What a model of format version 1 means where it is silent.
_VERSION_1 = {
    "weights": {"agreement": 1, "translator": 0.75, "editor": 0.25, "revision": 1, "prior": 1},
    "checks": False,
    "caseless_confidence": False,
}


class ConsensusModel(SavedModel):
    """All that selection needs besides the segment. With no `workers` every vote is equal."""

    COMMAND: ClassVar[str] = "consensus"
    VERSION: ClassVar[int] = 2

    similarity: SimilarityName = "ngram"
    workers: WorkerQualities | None = None
    weights: dict[SignalName, Quality] = msgspec.field(default_factory=DEFAULT_WEIGHTS.copy)
    corrections: WorkerQualities | None = None  # what gold showed that agreement did not
    prior: str | None = None
    tfidf: TfIdf | None = None
    checks: bool = True
    caseless_confidence: bool = True
    estimates: dict[str, Literal[1, -1]] = {}  # by field: -1 where lower is better
    habits: dict[SignalName, SignalStatistics] = {}  # the saved format fixes this field's name
    stock_answers: dict[str, bool] = {}  # digests, as a set that keeps its order

    def __post_init__(self) -> None:
        if (self.similarity == "tfidf") != (self.tfidf is not None):
            raise ValueError("document frequencies go with the tfidf similarity, and no other")
        check_names(self.weights)
        for name in self.weights:
            if ESTIMATE in name and name.partition(ESTIMATE)[2] not in self.estimates:
                raise ValueError(f"it has a weight for {name!r}, which is not among its estimates")

    @property
    def unwraps(self) -> bool:
        """Unless the user turned the checks off. Version 1 merely predates them."""
        return self.checks or not self.caseless_confidence

    @classmethod
    def upgraded(cls, version: int, fields: dict[str, Any]) -> dict[str, Any]:
        return _VERSION_1 | fields
