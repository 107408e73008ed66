"""How many texts have each fault, with the first few as examples."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from corank_tools.core.records import Record

_EXAMPLES = 3
_SAVED_CHARACTERS, _SHOWN_CHARACTERS = 500, 60


class _Example(NamedTuple):
    fault: str
    id: str | int | None
    source: str | None
    text: str


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


class Summary:
    """Counts in a corpus's tally, which is how other processes report."""

    def __init__(self) -> None:
        # Each process offers only its first few, and those include the corpus's first few.
        self._offered: dict[str, set[_Example]] = defaultdict(set)

    def count(self, tally: Counter[Any], record: Record, text: str, faults: list[str]) -> None:
        tally["texts"] += 1
        if not faults:
            return
        tally["faulty"] += 1
        for fault in faults:
            tally["fault", fault] += 1
            if len(self._offered[fault]) < _EXAMPLES:
                source = record.get("source") and _cut(record["source"], _SAVED_CHARACTERS)
                example = _Example(fault, record.get("id"), source, _cut(text, _SAVED_CHARACTERS))
                self._offered[fault].add(example)
                tally[example] += 1


def report_of(tally: Counter[Any]) -> Record:
    examples: dict[str, list[Record]] = defaultdict(list)
    for key in tally:
        if type(key) is _Example and len(examples[key.fault]) < _EXAMPLES:
            examples[key.fault].append({"id": key.id, "source": key.source, "text": key.text})
    commonest = sorted(examples, key=lambda fault: (-tally["fault", fault], fault))
    return {
        **{name: tally[name] for name in ("records", "texts", "faulty", "repaired")},
        "faults": {fault: tally["fault", fault] for fault in commonest},
        "examples": {fault: examples[fault] for fault in commonest},
    }


def lines_of(report: Record) -> Iterator[str]:
    """The report, for a terminal."""
    if not (texts := report["texts"]):
        return
    if report["repaired"]:
        yield f"repaired {report['repaired']:,} of {texts:,} texts"
    yield f"texts with a fault: {report['faulty']:,} of {texts:,} ({report['faulty'] / texts:.1%})"
    for fault, count in report["faults"].items():
        yield f"  {fault}: {count:,}"
        for example in report["examples"][fault]:
            name = "" if example["id"] is None else f"[{_cut(str(example['id']), 20)}] "
            source, text = (_cut(example[k] or "", _SHOWN_CHARACTERS) for k in ("source", "text"))
            yield f"    {name}{source} -> {text}"
