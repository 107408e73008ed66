"""A routed job as a whole: its routes in rows and words, and its audit."""

from collections import Counter
from dataclasses import dataclass, field
from typing import get_args

import msgspec

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.core.stream.tally import Tally
from corank_tools.formats.delivery import Route
from corank_tools.text.markup import comparer
from corank_tools.text.tokenizers import count_words


class AuditResult(msgspec.Struct, frozen=True):
    """A record's `audit_result`."""

    risk: float
    accept_hter: float
    drawn: int
    unread: int
    needed_editing: int


@dataclass
class RouteTotals(Tally):
    """Of every record, however few of them the page holds."""

    rows: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    drawn: int = 0
    audits: Counter[AuditResult] = field(default_factory=Counter)

    def count(self, record: Record) -> None:
        if (route := record.get("route")) not in get_args(Route):
            return
        if record.get("audit_result") is not None:
            try:
                self.audits[msgspec.convert(record["audit_result"], AuditResult)] += 1
            except msgspec.ValidationError as error:
                raise RecordError(f"audit_result: {error}") from None
        self.rows[str(route)] += 1
        self.words[str(route)] += count_words(comparer(record)(record.get("source") or ""))
        self.drawn += record.get("audit") is True

    def table(self) -> list[tuple[str, int, int]]:
        return [(route, self.rows[route], self.words[route]) for route in get_args(Route)]
