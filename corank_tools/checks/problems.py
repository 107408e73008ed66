"""The list that fails a build, and that a reviewer works through."""

from typing import NamedTuple

from corank_tools.checks.causes import causes
from corank_tools.checks.verdict import Verdicts
from corank_tools.core.records import Record, check_shared_fields, is_segment, name_of, text_field
from corank_tools.core.translations import checked_translations

_LACKS_TAGS = "lacks a tag of the source; import it with --tags keep to see which"


class Problem(NamedTuple):
    place: str
    source: str
    text: str
    reasons: list[str]

    def line(self) -> str:
        return f"{self.place}: {'; '.join(self.reasons)} | {self.source} -> {self.text}"


def _place(record: Record, number: int) -> str:
    """A catalogue's line, or else the id, which for XLIFF has the file and the unit."""
    if record.get("file") and record.get("line"):
        return f"{record['file']}:{record['line']}"
    return name_of(record.get("id")) or f"record {number}"


def problems_in(record: Record, number: int, is_checked: bool = False) -> list[Problem]:
    """One for each text with a fault or a breach. Of an edited pair, the post-edit is what ships.

    `number` counts the records, from 1.
    """
    verdicts, problems = Verdicts(record, runs_checks=not is_checked), []
    if record.get("post_edit") is not None and not is_segment(record):
        check_shared_fields(record)
        text = text_field(record, "post_edit")
        found = [("", text, verdicts.on_text(text).faults, dict[str, object]())]
    elif (translations := checked_translations(record).usable()).is_pair:
        found = [("", record["mt"], verdicts.on_mt().faults, record)]
    else:
        found = [
            (f", {_author(record, each)}", each["text"], verdicts.on_candidate(each).faults, each)
            for each in translations.holders
        ]
    for whose, text, faults, holder in found:
        reasons = [f"{x} ({fault})" for fault, x in zip(faults, causes(record, text, faults))]
        reasons += [_LACKS_TAGS] * (record.get("lacks_tags") is True)
        if reasons := reasons + verdicts.breaches(text, holder):
            place = _place(record, number) + whose
            problems.append(Problem(place, record.get("source") or "", text, reasons))
    return problems


def _author(record: Record, candidate: Record) -> str:
    name = name_of(candidate.get("editor")) or name_of(candidate.get("translator"))
    return name or f"candidate {record['candidates'].index(candidate) + 1}"
