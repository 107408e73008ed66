"""The numbers that models and other programs have put on a text."""

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number

JUDGE = "judge"  # the signal that mt-judge adds


def signals_of(record: Record) -> dict[str, float]:
    signals = record.get("signals")
    named = signals.items() if type(signals) is dict else ()
    return {name: as_number(x, f"signals.{name}") for name, x in named if x is not None}


def judge_score(signals: dict[str, float]) -> float | None:
    score = signals.get(JUDGE)
    if score is not None and not 0 <= score <= 100:
        raise RecordError(f"signals.{JUDGE}: expected a score from 0 to 100, not {score:g}")
    return score
