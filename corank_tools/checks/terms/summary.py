"""How many of the terms that a corpus called for are missing, and which."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from corank_tools.checks.terms.fields import Lapses, terms_of
from corank_tools.core.records import Record
from corank_tools.core.stream.tally import Tally

_SHOWN = 5


@dataclass
class TermCounts(Tally):
    required: int = 0
    missing_terms: Counter[str] = field(default_factory=Counter)
    forbidden_used: Counter[str] = field(default_factory=Counter)

    def count(self, record: Record, items: list[Record]) -> None:
        """For the candidates, or the pair, that `mark_lapses` has marked."""
        self.required += len(terms_of(record).required) * len(items)
        for name in Lapses._fields:
            getattr(self, name).update(term for each in items for term in each.get(name, ()))

    def report(self) -> Record:
        """Empty where no record had terms. The commonest terms come first."""
        report: Record = {"terms": self.required}
        for name in Lapses._fields:
            report[name] = dict(sorted(getattr(self, name).items(), key=lambda x: (-x[1], x[0])))
        return report if any(report.values()) else {}


def terms_lines(report: Record) -> Iterator[str]:
    """The same, for a terminal."""
    if report.get("terms"):
        yield f"missing terms: {sum(report['missing_terms'].values()):,} of {report['terms']:,}"
        yield from _commonest(report["missing_terms"])
    if report.get("forbidden_used"):
        yield f"forbidden terms used: {sum(report['forbidden_used'].values()):,}"
        yield from _commonest(report["forbidden_used"])


def _commonest(counts: dict[str, int]) -> list[str]:
    return [f"  {term}: {count:,}" for term, count in list(counts.items())[:_SHOWN]]
