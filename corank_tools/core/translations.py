"""The translations in a record of either kind: a segment's candidates, or a pair's ``mt``."""

from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import (
    Record,
    candidates_of,
    check_shared_fields,
    is_segment,
    is_usable,
    text_field,
)


class Translations(NamedTuple):
    holders: list[Record]  # the candidates, or the pair itself
    key: str  # of the text in each

    @property
    def is_pair(self) -> bool:
        return self.key == "mt"

    @property
    def texts(self) -> list[str]:
        return [holder[self.key] for holder in self.holders]


def translations_in(record: Record) -> Translations:
    """A blank candidate is no candidate, but a pair's blank translation is one to find fault in."""
    if is_segment(record):
        return Translations([c for c in candidates_of(record) if is_usable(c["text"])], "text")
    if "mt" not in record:
        raise RecordError("expected a pair, with mt, or a segment, with candidates")
    check_shared_fields(record)
    text_field(record, "mt")
    return Translations([record], "mt")


def winner_in(record: Record) -> Record | None:
    """The candidate that ``selected`` is a copy of."""
    selected, candidates = record.get("selected"), record.get("candidates")
    if type(selected) is not dict or not candidates or type(selected.get("index")) is not int:
        return None
    same_place: list[Record] = candidates[selected["index"] : selected["index"] + 1]
    return next((c for c in same_place if c["text"] == selected.get("text")), None)
