"""The totals above the review page's cards. They count every record, even in a sampled page."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, get_args

from corank_tools.core.records import Record
from corank_tools.formats.delivery import Route
from corank_tools.pages.cards import AuditResult, LineShift, struct_field
from corank_tools.text.markup import comparer
from corank_tools.text.tokenizers import count_words

_CUTS = [step / 100 for step in range(101)]  # the slider's positions


class Measured(NamedTuple):
    """A record's card, with what only the totals need."""

    card: Record
    words: int
    audit: AuditResult | None
    shift: LineShift | None

    @classmethod
    def of(cls, record: Record, card: Record) -> "Measured":
        source = record.get("source") if "route" in card else None
        return cls(
            card,
            count_words(comparer(record)(source)) if source else 0,
            struct_field(record, "audit_result", AuditResult),
            struct_field(record, "line_shift", LineShift),
        )


@dataclass
class Stretch:
    """Consecutive pairs of the same languages, shifted by one offset."""

    first: int
    last: int
    offset: int
    rows: int = 0
    repaired: int = 0


class Overview:
    def __init__(self) -> None:
        self.total = self.drawn = self.unscored = 0
        self.rows: Counter[str] = Counter()  # by route
        self.words: Counter[str] = Counter()
        self.audits: Counter[AuditResult] = Counter()
        self.stretches: list[Stretch] = []
        self._open: dict[object, Stretch] = {}  # by languages
        self.has_pair_scores = False
        # For each cut, how many records score at least that and less than the next.
        self.cut = {"total": [0] * len(_CUTS), "exported": [0] * len(_CUTS)}

    def add(self, measured: Measured) -> None:
        card = measured.card
        self.total += 1
        self.drawn += "audit" in card
        if (route := card.get("route")) in get_args(Route):
            self.rows[str(route)] += 1
            self.words[str(route)] += measured.words
        if measured.audit is not None:
            self.audits[measured.audit] += 1
        if "mt" in card:
            self._add_shift(measured.shift, (card.get("source_lang"), card.get("target_lang")))
        self.has_pair_scores |= "pair_score" in card
        if "cut_score" not in card:
            self.unscored += 1
        elif reached := bisect_right(_CUTS, card["cut_score"]):
            self.cut["total"][reached - 1] += 1
            self.cut["exported"][reached - 1] += card.get("is_exported", False)

    def _add_shift(self, shift: LineShift | None, languages: object) -> None:
        stretch = self._open.pop(languages, None)
        if shift is None or not shift.offset:
            return
        if stretch is None or stretch.offset != shift.offset:
            self.stretches.append(stretch := Stretch(self.total, self.total, shift.offset))
        stretch.last = self.total
        stretch.rows += 1
        stretch.repaired += shift.status == "repaired"
        self._open[languages] = stretch

    def routes(self) -> list[tuple[str, int, int]]:
        return [(route, self.rows[route], self.words[route]) for route in get_args(Route)]
