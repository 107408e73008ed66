"""How many texts have each fault, with the first few as examples."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from corank_tools.core.records import Json, Record
from corank_tools.core.stream.corpus import Tally

MAX_EXAMPLES, _SHOWN_STRETCHES = 3, 10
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
    fault: str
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
    examples: Counter[_Example] = field(default_factory=Counter)  # in the order of the records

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
                example = _Example(fault, record.get("id"), source, _cut(text, _SAVED_CHARACTERS))
                self.examples[example] += 1

    def add(self, other: Tally) -> None:
        super().add(other)
        self.examples = Counter(each for fault in self.faults for each in self._examples_of(fault))

    def _examples_of(self, fault: str) -> list[_Example]:
        return [each for each in self.examples if each.fault == fault][:MAX_EXAMPLES]

    def report(self) -> Json:
        commonest = sorted(self.faults, key=lambda fault: (-self.faults[fault], fault))
        return {
            **{name: getattr(self, name) for name in ("records", "texts", "faulty", "repaired")},
            "faults": {fault: self.faults[fault] for fault in commonest},
            "examples": {
                fault: [
                    {"id": x.id, "source": x.source, "text": x.text}
                    for x in self._examples_of(fault)
                ]
                for fault in commonest
            },
        }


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
        yield from (f"    {shown(example)}" for example in examples[kind])


def shown(example: Json) -> str:
    name = "" if example["id"] is None else f"[{_cut(str(example['id']), 20)}] "
    source, text = (_cut(example[key] or "", _SHOWN_CHARACTERS) for key in ("source", "text"))
    return f"{name}{source} -> {text}"
