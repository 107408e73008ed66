"""A record's translations (a segment's candidates, or a pair's ``mt``), and their signals."""

from msgspec import Struct

from corank_tools.core.errors import RecordError
from corank_tools.core.records import (
    Record,
    as_number,
    candidates_of,
    check_shared_fields,
    is_segment,
    is_usable,
    text_field,
)

JUDGE = "judge"  # the signal that mt-judge adds


class Translations(Struct, frozen=True):
    items: list[Record]  # the candidates, or the pair itself
    key: str  # of the text in each

    @property
    def is_pair(self) -> bool:
        return self.key == "mt"

    @property
    def texts(self) -> list[str]:
        return [item[self.key] for item in self.items]

    def present(self) -> "Translations":
        """Without those that are null or absent."""
        return Translations([x for x in self.items if type(x.get(self.key)) is str], self.key)

    def usable(self) -> "Translations":
        """Without blank candidates. A pair's blank ``mt`` stays, to be marked as empty."""
        if self.key == "mt":
            return self
        return Translations([each for each in self.items if is_usable(each["text"])], self.key)

    def check_signals(self) -> None:
        for index, item in enumerate(self.items):
            if item.get("signals") is not None and type(item["signals"]) is not dict:
                place = "" if self.is_pair else f"candidates[{index}]."
                raise RecordError(f"{place}signals: expected an object")


def translations_of(record: Record) -> Translations:
    """Of a record that has been checked."""
    if is_segment(record):
        return Translations(record["candidates"], "text")
    return Translations([record], "mt")


def checked_translations(record: Record) -> Translations:
    if is_segment(record):
        return Translations(candidates_of(record), "text")
    if "mt" not in record:
        name = "target" if "target" in record else "FIELD"
        advice = f"pipe through mt-import json --mt {name}"
        if "post_edit" in record:
            advice = "to take these texts for mt, import with --unedited"
        raise RecordError(f"expected a pair, with mt, or a segment, with candidates; {advice}")
    check_shared_fields(record)
    text_field(record, "mt")
    return Translations([record], "mt")


def is_monolingual(record: Record) -> bool:
    """Whether it is a source with no translation, as `mt-import text --source` writes one."""
    return record.get("candidates") == [] and "selected" not in record and "source" in record


def winner_in(record: Record) -> Record | None:
    """The candidate that ``selected`` is a copy of."""
    selected, candidates = record.get("selected"), record.get("candidates")
    if type(selected) is not dict or not candidates or type(selected.get("index")) is not int:
        return None
    same_place: list[Record] = candidates[selected["index"] : selected["index"] + 1]
    return next((c for c in same_place if c["text"] == selected.get("text")), None)


def signals_of(record: Record) -> dict[str, float]:
    signals = record.get("signals")
    named = signals.items() if type(signals) is dict else ()
    return {name: as_number(x, f"signals.{name}") for name, x in named if x is not None}


def judge_score(signals: dict[str, float]) -> float | None:
    score = signals.get(JUDGE)
    if score is not None and not 0 <= score <= 100:
        raise RecordError(f"signals.{JUDGE}: expected a score from 0 to 100, not {score:g}")
    return score
