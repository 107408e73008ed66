"""Selection by a weighted sum of signals. corank-methods(7) gives the reasons."""

from collections.abc import Iterable
from typing import ClassVar, NamedTuple

import msgspec
import numpy as np

from corank_tools._moved import moved_names
from corank_tools.errors import RecordError
from corank_tools.metrics.arrays import Floats
from corank_tools.records import Record, as_number, field
from corank_tools.selection.pool import Pool, select
from corank_tools.selection.similarity import SIMILARITIES, SimilarityName, TfIdf
from corank_tools.signals.agreement import confidence
from corank_tools.signals.contest import Contest
from corank_tools.signals.registry import SIGNALS, SignalName, check_names, measure
from corank_tools.stream.models import SavedModel
from corank_tools.workers.reliability import Quality, WorkerQualities

__getattr__ = moved_names(__name__)

DEFAULT_WEIGHTS: dict[SignalName, float] = {
    "agreement": 1,
    "translator": 0.75,
    "editor": 0.25,
    "revision": 1,
    "prior": 1,
}


class Reading(NamedTuple):
    """One segment's signals and confidences, each with a value for every candidate."""

    signals: dict[SignalName, Floats]
    confidence: Floats


class ConsensusModel(SavedModel):
    """All that selection needs besides the segment. With no `workers` it is plain MBR."""

    COMMAND: ClassVar[str] = "consensus"

    similarity: SimilarityName = "ngram"
    workers: WorkerQualities | None = None
    weights: dict[SignalName, Quality] = msgspec.field(default_factory=DEFAULT_WEIGHTS.copy)
    corrections: WorkerQualities | None = None  # what gold showed that agreement did not
    prior: str | None = None
    tfidf: TfIdf | None = None

    def __post_init__(self) -> None:
        if (self.similarity == "tfidf") != (self.tfidf is not None):
            raise ValueError("document frequencies go with the tfidf similarity, and no other")
        check_names(self.weights)

    def contest(self, record: Record, pool: Pool) -> Contest:
        supplied = {} if self.prior is None else {"prior": priors_of(record, pool, self.prior)}
        compare = self.tfidf or SIMILARITIES[self.similarity]
        return Contest(pool, record.get("source"), compare, self.workers, supplied)

    def read(self, record: Record, pool: Pool, names: Iterable[SignalName]) -> Reading:
        contest = self.contest(record, pool)
        matrix = measure(contest, names)
        return Reading(dict(zip(matrix.names, matrix.values.T)), confidence(contest))

    def tally(self, record: Record, pool: Pool, wording: bool = False) -> Reading:
        """The released name for `read`: the weighted signals or, with `wording`, all of them."""
        return self.read(record, pool, SIGNALS if wording else self.weights)

    def scores(self, pool: Pool, tally: Reading) -> Floats:
        scores = np.zeros(len(pool.texts))
        for name, weight in self.weights.items():
            scores += weight * tally.signals[name]
        if self.corrections is not None:
            scores += sum(self.corrections.of(pool))
        return scores

    def select(self, record: Record, pool: Pool, by: str = "consensus") -> Record:
        """Write the scores and ``selected`` into the record whose pool this is."""
        if not pool.texts:
            select(record, [], [], by)["selected"]["confidence"] = 0.0
            return record
        reading = self.read(record, pool, self.weights)
        selected = select(record, pool.indices, self.scores(pool, reading).tolist(), by)["selected"]
        support = reading.confidence[pool.indices.index(selected["index"])]
        selected["confidence"] = round(float(support), 4)
        return record


def priors_of(record: Record, pool: Pool, path: str) -> list[float | None]:
    priors = []
    for index in pool.indices:
        try:
            value = field(record["candidates"][index], path)
            priors.append(None if value is None else as_number(value, path))
        except RecordError as error:
            raise RecordError(f"candidates[{index}].{error}") from None
    return priors
