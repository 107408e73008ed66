"""Check a segment's candidates, and score the valid ones by a weighted sum of their signals."""

from dataclasses import dataclass

import numpy as np

from corank_tools.checks.faults import Faults, Findings, check_texts
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.arrays import Floats
from corank_tools.core.errors import RecordError
from corank_tools.core.records import Json, Record, as_number, field
from corank_tools.core.translations import JUDGE
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals.catalogue import ESTIMATE, NEURAL, SignalTable, signal_table
from corank_tools.selection.signals.context import SignalContext
from corank_tools.text.markup import normalizer
from corank_tools.text.similarity import SIMILARITIES


def check(model: ConsensusModel, record: Record, pool: Pool) -> Findings:
    if not model.checks:
        return Findings()
    return check_texts(record, pool.as_written(record).texts).given(model.stock_answers)


def contenders(pool: Pool, faults: Faults) -> Pool:
    """The candidates without faults or, if there are none, those that are not too long."""
    indices = range(len(pool.texts))
    if len(faults) < len(indices):
        return pool.where(i not in faults for i in indices) if faults else pool
    short = pool.where("too-long" not in faults[i] for i in indices)
    return short if short.texts else pool._replace(texts=list(map(within_limit, pool.texts)))


def signal_context(model: ConsensusModel, record: Record, pool: Pool) -> SignalContext:
    """All that the signals may see of the record."""
    return SignalContext(
        pool,
        source=normalizer(record)(within_limit(record.get("source") or "")),
        target_lang=record.get("target_lang"),
        compare=model.tfidf or SIMILARITIES[model.similarity],
        workers=model.workers,
        supplied=_supplied(model, record, pool),
        learnt=model.habits,
    )


def _supplied(model: ConsensusModel, record: Record, pool: Pool) -> dict[str, list[float | None]]:
    """The numbers that earlier programs put on the candidates, by the name of their signal."""
    supplied: dict[str, list[float | None]] = {}
    names = (*NEURAL, JUDGE) if model.weights.get(JUDGE) else NEURAL
    for i, index in enumerate(pool.indices):
        signals: Json = record["candidates"][index].get("signals")
        for name in names if type(signals) is dict else ():
            if (value := signals.get(name)) is not None:
                column = supplied.setdefault(name, [None] * len(pool.indices))
                column[i] = as_number(value, f"candidates[{index}].signals.{name}")
    if model.prior is not None:
        supplied["prior"] = _numbers(record, pool, model.prior)
    for path, sign in model.estimates.items():
        numbers = _numbers(record, pool, path, may_lack=True)
        if any(x is not None for x in numbers):
            supplied[ESTIMATE + path] = [None if x is None else sign * x for x in numbers]
    return supplied


def _numbers(record: Record, pool: Pool, path: str, may_lack: bool = False) -> list[float | None]:
    """A numeric field of each candidate. It may be null and, with `may_lack`, absent."""
    numbers = []
    for index in pool.indices:
        try:
            candidate = record["candidates"][index]
            value = field(candidate, path, None) if may_lack else field(candidate, path)
            numbers.append(None if value is None else as_number(value, path))
        except RecordError as error:
            raise RecordError(f"candidates[{index}].{error}") from None
    return numbers


@dataclass
class ScoredSegment:
    record: Record
    pool: Pool
    faults: Faults | None  # None where the checks were not run
    contenders: Pool
    parts: SignalTable  # what each signal adds to each contender's score
    confidence: Floats

    def add_part(self, rule: str, part: Floats) -> None:
        self.parts = self.parts.with_column(rule, part)


def score(model: ConsensusModel, record: Record, pool: Pool, faults: Faults) -> ScoredSegment:
    valid, checked = contenders(pool, faults), faults if model.checks else None
    if not valid.texts:
        nothing = SignalTable([], np.zeros((0, 0)))
        return ScoredSegment(record, pool, checked, valid, nothing, np.zeros(0))
    context = signal_context(model, record, valid)
    parts = weighted(model, valid, signal_table(context, model.weights))
    confidence = context.confidence(model.caseless_confidence)
    return ScoredSegment(record, pool, checked, valid, parts, confidence)


def weighted(model: ConsensusModel, pool: Pool, signals: SignalTable) -> SignalTable:
    """Each signal times its weight, and then the corrections for the authors."""
    weights = np.array([model.weights.get(name, 0) for name in signals.names])
    parts = SignalTable(signals.names, signals.values * weights)
    if model.corrections is None:
        return parts
    return parts.with_column("corrections", np.add(*model.corrections.of(pool)))
