"""What the signals are shown of a record. Nothing else in it can reach a score."""

from collections.abc import Sequence

from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number, field
from corank_tools.core.signals import JUDGE
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals.catalogue import ESTIMATE, NEURAL
from corank_tools.selection.signals.context import SignalContext
from corank_tools.text.markup import comparer
from corank_tools.text.similarity import SIMILARITIES


def signal_context(model: ConsensusModel, record: Record, pool: Pool) -> SignalContext:
    return SignalContext(
        pool,
        source=comparer(record)(within_limit(record.get("source") or "")),
        target_lang=record.get("target_lang"),
        compare=model.tfidf or SIMILARITIES[model.similarity],
        workers=model.workers,
        supplied=_supplied(model, record, pool),
        statistics=model.habits,
    )


def _supplied(model: ConsensusModel, record: Record, pool: Pool) -> dict[str, list[float | None]]:
    """The numbers that earlier programs put on the candidates, by the name of their signal."""
    supplied = _signals(record, pool, (*NEURAL, JUDGE) if model.weights.get(JUDGE) else NEURAL)
    if model.prior is not None:
        supplied["prior"] = priors_of(record, pool, model.prior)
    for path, sign in model.estimates.items():
        numbers = priors_of(record, pool, path, may_lack=True)
        if any(x is not None for x in numbers):
            supplied[ESTIMATE + path] = [None if x is None else sign * x for x in numbers]
    return supplied


def _signals(record: Record, pool: Pool, names: Sequence[str]) -> dict[str, list[float | None]]:
    """Those of these that any candidate in the pool has in its ``signals``."""
    found: dict[str, list[float | None]] = {}
    for place, index in enumerate(pool.indices):
        signals = record["candidates"][index].get("signals")
        for name in names if type(signals) is dict else ():
            if (value := signals.get(name)) is not None:
                column = found.setdefault(name, [None] * len(pool.indices))
                column[place] = as_number(value, f"candidates[{index}].signals.{name}")
    return found


def priors_of(record: Record, pool: Pool, path: str, may_lack: bool = False) -> list[float | None]:
    """A number of each candidate in the pool. It may be null and, with `may_lack`, absent."""
    priors = []
    for index in pool.indices:
        try:
            candidate = record["candidates"][index]
            value = field(candidate, path, None) if may_lack else field(candidate, path)
            priors.append(None if value is None else as_number(value, path))
        except RecordError as error:
            raise RecordError(f"candidates[{index}].{error}") from None
    return priors
