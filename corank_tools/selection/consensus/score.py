"""Stage 4: each contender's score, which is a weighted sum of its signals."""

from typing import NamedTuple

import numpy as np

from corank_tools.checks.faults import Faults
from corank_tools.core.arrays import Floats
from corank_tools.core.records import Record
from corank_tools.selection.consensus.check import contenders
from corank_tools.selection.consensus.inputs import signal_context
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals.catalogue import SignalTable, signal_table
from corank_tools.selection.signals.measures.agreement import confidence


class ScoredSegment(NamedTuple):
    record: Record
    pool: Pool
    faults: Faults | None  # None where the checks were not run
    contenders: Pool
    parts: SignalTable  # what each signal adds to each contender's score
    confidence: Floats


def score(model: ConsensusModel, record: Record, pool: Pool, faults: Faults) -> ScoredSegment:
    rivals, checked = contenders(pool, faults), faults if model.checks else None
    if not rivals.texts:
        nothing = SignalTable([], np.zeros((0, 0)))
        return ScoredSegment(record, pool, checked, rivals, nothing, np.zeros(0))
    context = signal_context(model, record, rivals)
    parts = weighted(model, rivals, signal_table(context, model.weights))
    support = confidence(context, model.caseless_confidence)
    return ScoredSegment(record, pool, checked, rivals, parts, support)


def weighted(model: ConsensusModel, pool: Pool, signals: SignalTable) -> SignalTable:
    """Each signal times its weight, and then the corrections for the authors."""
    weights = np.array([model.weights.get(name, 0) for name in signals.names])
    parts = SignalTable(signals.names, signals.values * weights)
    if model.corrections is None:
        return parts
    return parts.with_column("corrections", np.add(*model.corrections.of(pool)))
