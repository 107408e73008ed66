"""Stage 1: find the candidates that are junk, so that they neither vote nor win."""

from corank_tools.checks.faults import Faults, Findings, check_texts
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.records import Record
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.pool import Pool


def check(model: ConsensusModel, record: Record, pool: Pool) -> Findings:
    if not model.checks:
        return Findings()
    return check_texts(record, pool.as_written(record).texts).given(model.stock_answers)


def contenders(pool: Pool, faults: Faults) -> Pool:
    """The candidates that pass the checks or, if none does, all that have not run away."""
    if not faults:
        return pool
    places = range(len(pool.texts))
    kept = [place for place in places if place not in faults]
    kept = kept or [place for place in places if "too-long" not in faults[place]]
    return pool.only(kept) if kept else pool._replace(texts=list(map(within_limit, pool.texts)))
