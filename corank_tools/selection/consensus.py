"""Selection by a weighted sum of signals. corank-methods(7) gives the reasons."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec
import numpy as np

from corank_tools._moved import moved_names
from corank_tools.errors import RecordError
from corank_tools.markup import comparer
from corank_tools.metrics.arrays import Floats
from corank_tools.records import Record, as_number, field, is_usable
from corank_tools.selection.fitted import Weights, fitted_weights
from corank_tools.selection.pool import Pool, rounded, select
from corank_tools.selection.similarity import SIMILARITIES, SimilarityName, TfIdf
from corank_tools.signals.agreement import confidence
from corank_tools.signals.checks.faults import Faults, Inspection, with_stock_answers, write_faults
from corank_tools.signals.checks.runaway import within_limit
from corank_tools.signals.contest import Contest
from corank_tools.signals.registry import ESTIMATE, SIGNALS, SignalName, check_names, signal
from corank_tools.signals.supplied import NEURAL
from corank_tools.stream.lockstep import Steps, finished
from corank_tools.stream.models import SavedModel
from corank_tools.workers.habits import Habit
from corank_tools.workers.reliability import Quality, WorkerQualities

__getattr__ = moved_names(__name__)

PLAIN_WEIGHTS: Weights = {"agreement": 1, "prior": 1}
DEFAULT_WEIGHTS: Weights = fitted_weights().text | {"prior": 1}
# What a model of format version 1 means where it is silent.
_VERSION_1 = {
    "weights": {"agreement": 1, "translator": 0.75, "editor": 0.25, "revision": 1, "prior": 1},
    "checks": False,
    "caseless_confidence": False,
}


class Reading(NamedTuple):
    """One segment's signals and confidences, each with a value for every candidate."""

    signals: dict[SignalName, Floats]
    confidence: Floats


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
    habits: dict[SignalName, Habit] = {}
    stock_answers: dict[str, bool] = {}  # digests, as a set that keeps its order

    def __post_init__(self) -> None:
        if (self.similarity == "tfidf") != (self.tfidf is not None):
            raise ValueError("document frequencies go with the tfidf similarity, and no other")
        check_names(self.weights)
        for name in self.weights:
            if ESTIMATE in name and name.partition(ESTIMATE)[2] not in self.estimates:
                raise ValueError(f"it has a weight for {name!r}, which is not among its estimates")

    @classmethod
    def upgraded(cls, version: int, fields: dict[str, Any]) -> dict[str, Any]:
        return _VERSION_1 | fields

    def checking(self, record: Record, pool: Pool) -> Steps[Faults]:
        if not self.checks:
            return {}
        inspection = Inspection(record, pool.as_written(record).texts)
        faults = yield from inspection.checking()
        strays = inspection.strays() if self.stock_answers else {}
        return with_stock_answers(faults, strays, self.stock_answers)

    def contest(self, record: Record, pool: Pool) -> Contest:
        supplied = _neural_signals(record, pool)
        if self.prior is not None:
            supplied["prior"] = priors_of(record, pool, self.prior)
        for path, sign in self.estimates.items():
            numbers = priors_of(record, pool, path)
            supplied[ESTIMATE + path] = [None if x is None else sign * x for x in numbers]
        compare = self.tfidf or SIMILARITIES[self.similarity]
        source = comparer(record)(within_limit(record.get("source") or ""))
        language = record.get("target_lang")
        return Contest(pool, source, language, compare, self.workers, supplied, self.habits)

    def reading(self, record: Record, pool: Pool, names: Iterable[SignalName]) -> Steps[Reading]:
        contest, signals = self.contest(record, pool), {}
        for name in names:
            yield
            signals[name] = signal(contest, name)
        yield
        return Reading(signals, confidence(contest, self.caseless_confidence))

    def tally(self, record: Record, pool: Pool, wording: bool = False) -> Reading:
        """The weighted signals or, with `wording`, all of them."""
        return finished(self.reading(record, pool, self.weights | (SIGNALS if wording else {})))

    def parts(self, pool: Pool, reading: Reading) -> dict[str, Floats]:
        """What each signal adds to each candidate's score."""
        parts = {name: weight * reading.signals[name] for name, weight in self.weights.items()}
        if self.corrections is not None:
            parts["corrections"] = np.add(*self.corrections.of(pool))
        return parts

    def scores(self, pool: Pool, tally: Reading) -> Floats:
        """The sum of the `parts`."""
        signals = np.array([tally.signals[name] for name in self.weights])
        weights = np.array([*self.weights.values()], float)[:, None]
        # Not a matrix product, which may round equal candidates differently.
        scores: Floats = (weights * signals.reshape(len(weights), len(pool.texts))).sum(axis=0)
        return scores if self.corrections is None else scores + np.add(*self.corrections.of(pool))

    def select(
        self, record: Record, pool: Pool, by: str = "consensus", explain: bool = False
    ) -> Record:
        """Write the scores and ``selected`` into the record whose pool this is."""
        return finished(self.selecting(record, pool, by, explain))

    def selecting(
        self, record: Record, pool: Pool, by: str, explain: bool, faults: Faults | None = None
    ) -> Steps[Record]:
        """`faults` spares running the checks again, where they were run while learning."""
        if faults is None:
            faults = yield from self.checking(record, pool)
        if self.checks:
            _mark_faults(record, pool, faults)
        if not pool.texts:
            select(record, [], [], by)["selected"]["confidence"] = 0.0
            return record
        rivals = contenders(pool, faults)
        yield
        reading = yield from self.reading(record, rivals, self.weights)
        yield
        scores = dict(zip(rivals.indices, self.scores(rivals, reading).tolist()))
        yield
        beneath_all = math.floor(min(scores.values())) - 1.0
        reasons = None
        if explain:
            told = dict(zip(rivals.indices, _reasons(self.parts(rivals, reading), len(scores))))
            reasons = [told.get(index, {"faults": beneath_all}) for index in pool.indices]
        final = [scores.get(index, beneath_all) for index in pool.indices]
        selected = select(record, pool.indices, final, by, reasons)["selected"]
        support = reading.confidence[rivals.indices.index(selected["index"])]
        selected["confidence"] = round(float(support), 4) if len(faults) < len(pool.texts) else 0.0
        return record


def contenders(pool: Pool, faults: Faults) -> Pool:
    """The candidates that pass the checks or, if none does, all that have not run away."""
    if not faults:
        return pool
    places = range(len(pool.texts))
    kept = [place for place in places if place not in faults]
    kept = kept or [place for place in places if "too-long" not in faults[place]]
    return pool.only(kept) if kept else pool._replace(texts=list(map(within_limit, pool.texts)))


def _mark_faults(record: Record, pool: Pool, faults: Faults) -> None:
    by_index = {pool.indices[place]: names for place, names in faults.items()}
    usable = set(pool.indices)
    for index, candidate in enumerate(record["candidates"]):
        if index not in usable and not is_usable(candidate["text"]):
            write_faults(candidate, ["empty"])
        elif index in by_index or "faults" in candidate:
            write_faults(candidate, by_index.get(index))


def _reasons(parts: dict[str, Floats], size: int) -> list[Record]:
    """For each candidate, its parts. Those that are 0 for all are left out."""
    columns = {name: part.tolist() for name, part in parts.items() if part.any()}
    return [{name: rounded(part[i]) for name, part in columns.items()} for i in range(size)]


def _neural_signals(record: Record, pool: Pool) -> dict[str, list[float | None]]:
    """Those of mt-signals' own that any candidate in the pool has."""
    found: dict[str, list[float | None]] = {}
    for place, index in enumerate(pool.indices):
        signals = record["candidates"][index].get("signals")
        for name in NEURAL if type(signals) is dict else ():
            if (value := signals.get(name)) is not None:
                column = found.setdefault(name, [None] * len(pool.indices))
                column[place] = as_number(value, f"candidates[{index}].signals.{name}")
    return found


def priors_of(record: Record, pool: Pool, path: str) -> list[float | None]:
    """A number that every candidate in the pool must have, though it may be null."""
    priors = []
    for index in pool.indices:
        try:
            value = field(record["candidates"][index], path)
            priors.append(None if value is None else as_number(value, path))
        except RecordError as error:
            raise RecordError(f"candidates[{index}].{error}") from None
    return priors
