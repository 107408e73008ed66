"""How many of the terms that a corpus called for are missing, and which."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from corank_tools.checks.terms.fields import Lapses, terms_of
from corank_tools.core.records import Record

_SHOWN = 5
_REQUIRED = "terms required"


def count_terms(tally: Counter[Any], record: Record, holders: list[Record]) -> None:
    """For the candidates, or the pair, that `mark_lapses` has marked."""
    tally[_REQUIRED] += len(terms_of(record).required) * len(holders)
    for name in Lapses._fields:
        tally.update((name, term) for holder in holders for term in holder.get(name, ()))


def terms_report(tally: Counter[Any]) -> Record:
    """Empty where no record had terms. The commonest lapses come first."""
    report: Record = {"terms": tally[_REQUIRED]}
    for name in Lapses._fields:
        counts = {key[1]: n for key, n in tally.items() if type(key) is tuple and key[0] == name}
        report[name] = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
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
