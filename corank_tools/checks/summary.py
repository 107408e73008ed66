"""mt-check's report: each fault's count and first few examples, and the counts of terms."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from corank_tools.checks.terms.fields import terms_of
from corank_tools.core.records import Json, Record
from corank_tools.core.stream.corpus import Tally

MAX_EXAMPLES, _SHOWN_STRETCHES, _SHOWN_TERMS = 3, 10, 5
_STRETCHES = {
    "shifts": "stretches of shifted lines",
    "unaligned": "stretches where nothing lines up",
}
_SAVED_CHARACTERS, _SHOWN_CHARACTERS = 500, 60


class Checked(Struct):
    record: Record
    texts: list[tuple[str, list[str]]]  # each usable one, with its faults
    repaired: int  # texts


class _Example(NamedTuple):
    id: str | int | None
    source: str | None
    text: str


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


@dataclass
class Summary(Tally):
    records: int = 0
    texts: int = 0
    faulty: int = 0
    repaired: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    examples: Counter[tuple[str, _Example]] = field(default_factory=Counter)  # in order
    terms: int = 0  # that were required, summed over the texts
    missing_terms: Counter[str] = field(default_factory=Counter)
    forbidden_used: Counter[str] = field(default_factory=Counter)

    def count_record(self, checked: Checked) -> None:
        self.records += 1
        self.texts += len(checked.texts)
        self.repaired += checked.repaired
        for text, faults in checked.texts:
            if faults:
                self.count(checked.record, text, faults)

    def count(self, record: Record, text: str, faults: list[str]) -> None:
        self.faulty += 1
        for fault in faults:
            self.faults[fault] += 1
            if len(self._examples_of(fault)) < MAX_EXAMPLES:
                source = record.get("source") and _cut(record["source"], _SAVED_CHARACTERS)
                example = _Example(record.get("id"), source, _cut(text, _SAVED_CHARACTERS))
                self.examples[fault, example] += 1

    def count_terms(self, record: Record, items: list[Record]) -> None:
        """For the candidates, or the pair, that `mark_terms` has marked."""
        self.terms += len(terms_of(record).required) * len(items)
        for item in items:
            self.missing_terms.update(item.get("missing_terms", ()))
            self.forbidden_used.update(item.get("forbidden_used", ()))

    def add(self, other: Tally) -> None:
        super().add(other)
        self.examples = Counter((x, each) for x in self.faults for each in self._examples_of(x))

    def _examples_of(self, fault: str) -> list[_Example]:
        return [each for its, each in self.examples if its == fault][:MAX_EXAMPLES]

    def report(self) -> Json:
        report = {name: getattr(self, name) for name in ("records", "texts", "faulty", "repaired")}
        faults = report["faults"] = _commonest_first(self.faults)
        report["examples"] = {x: [each._asdict() for each in self._examples_of(x)] for x in faults}
        if self.terms or self.forbidden_used:
            report["terms"] = self.terms
            report["missing_terms"] = _commonest_first(self.missing_terms)
            report["forbidden_used"] = _commonest_first(self.forbidden_used)
        return report


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def lines_of(report: Json) -> Iterator[str]:
    """The report, for a terminal."""
    if not (texts := report["texts"]):
        return
    if report["repaired"]:
        yield f"repaired {report['repaired']:,} of {texts:,} texts"
    yield f"texts with a fault: {report['faulty']:,} of {texts:,} ({report['faulty'] / texts:.1%})"
    yield from example_lines(report["faults"], report["examples"])
    if "shifts" in report:
        yield from _corpus_lines(report)
    if report.get("terms"):
        yield f"missing terms: {sum(report['missing_terms'].values()):,} of {report['terms']:,}"
        yield from _term_lines(report["missing_terms"])
    if report.get("forbidden_used"):
        yield f"forbidden terms used: {sum(report['forbidden_used'].values()):,}"
        yield from _term_lines(report["forbidden_used"])


def _term_lines(counts: dict[str, int]) -> list[str]:
    return [f"  {term}: {count:,}" for term, count in list(counts.items())[:_SHOWN_TERMS]]


def _corpus_lines(report: Json) -> Iterator[str]:
    for key, title in _STRETCHES.items():
        if stretches := report[key]:
            yield f"{title}: {len(stretches):,}"
        for each in stretches[:_SHOWN_STRETCHES]:
            offset = f", offset {each['offset']:+}" if "offset" in each else ""
            yield f"  records {each['first']}-{each['last']}{offset}"
    if 2 * sum(x["last"] - x["first"] + 1 for x in report["unaligned"]) > report["records"]:
        yield "warning: most sources and targets do not line up; are both files in the same order?"
    for languages, share in report["estimated_misaligned"].items():
        yield f"estimated misaligned, {languages}: {share:.1%}"
    for languages, sides in report["tokenized"].items():
        yield f"warning: {languages} looks tokenized, with spaces before marks: {', '.join(sides)}"


def example_lines(counts: dict[str, int], examples: dict[str, list[Json]]) -> Iterator[str]:
    for kind, count in counts.items():
        yield f"  {kind}: {count:,}"
        for example in examples[kind]:
            name = "" if example["id"] is None else f"[{_cut(str(example['id']), 20)}] "
            source, text = (_cut(example[x] or "", _SHOWN_CHARACTERS) for x in ("source", "text"))
            yield f"    {name}{source} -> {text}"
