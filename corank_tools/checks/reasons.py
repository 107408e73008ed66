"""A verdict's faults and warnings in words, and the list of problems that fails a build."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from corank_tools.checks.faults import CHECKS, DESCRIPTIONS, context_of
from corank_tools.checks.terms.fields import terms_of
from corank_tools.checks.verdict import Code, Reason, Verdict, verdict, verdicts
from corank_tools.core.constraints import max_length_of, overrun
from corank_tools.core.records import Record, check_shared_fields, is_segment, is_usable, name_of
from corank_tools.core.translations import checked_translations
from corank_tools.text.markup import tag_remover

_WARNINGS: dict[Code, str] = {
    "missing-term": "lacks the term for {}",
    "forbidden-term": "uses the forbidden term {}",
    "lacks-tags": "lacks a tag of the source; import it with --tags keep to see which",
    "possible-fault": "may have faults: {}",
    "rejected": "a person rejected it",
    "fuzzy": "its own file has it as fuzzy",
    "draft": "its own file has it as {}",
    "machine-edit": "edited by {}",
    "unreviewed": "raw MT whose risk is not proven",
    "no-confidence": "its selector gives no confidence",
    "low-confidence": "too few other candidates agree",
}
_XLIFF_ID = re.compile(r"[0-9]{1,9}:")


def describe(record: Record, text: str, reason: str | Reason) -> str:
    """A warning or a fault in words. The name of a user's own fault is its description."""
    if not isinstance(reason, Reason):
        details = CHECKS[reason].details if reason in CHECKS and is_usable(text) else None
        found = [detail for _, detail in details(context_of(record, [text]))] if details else []
        return "; ".join(found) or DESCRIPTIONS.get(reason, reason)
    if reason.code == "max-length":
        return overrun(tag_remover(record)(text), max_length_of(record)) or ""
    words = _WARNINGS[reason.code].format(reason.detail)
    if reason.code == "missing-term" and (wanted := terms_of(record).required.get(reason.detail)):
        return f"{words}: {' or '.join(wanted)}"
    return words


def describe_all(record: Record, text: str, reasons: Iterable[str | Reason]) -> list[str]:
    return [describe(record, text, reason) for reason in reasons]


class Problem(NamedTuple):
    location: str
    source: str
    text: str
    reasons: list[str]

    def line(self) -> str:
        return f"{self.location}: {'; '.join(self.reasons)} | {self.source} -> {self.text}"


def shipped_texts(record: Record) -> list[tuple[str, Verdict]]:
    """What a build would ship: each candidate with its author, or a pair's target."""
    if record.get("post_edit") is not None and not is_segment(record):
        check_shared_fields(record)
    elif not (translations := checked_translations(record).usable()).is_pair:
        authors = (_author(record, each) for each in translations.items)
        return list(zip(authors, verdicts(record, translations.items)))
    return [("", verdict(record))]


def problems_in(record: Record, number: int, texts: Iterable[tuple[str, Verdict]]) -> list[Problem]:
    """One for each of the `shipped_texts` that has any. `number` counts the records from 1."""
    problems = []
    for author, found in texts:
        reasons = [
            describe(record, found.text, each) + ("" if isinstance(each, Reason) else f" ({each})")
            for each in found.problems
        ]
        if reasons:
            location = ", ".join(filter(None, (_location(record, number), author)))
            problems.append(Problem(location, record.get("source") or "", found.text, reasons))
    return problems


def _location(record: Record, number: int) -> str:
    """The file and line where they are known. One line of XLIFF may hold many units."""
    name, file = name_of(record.get("id")), record.get("file")
    if not (file and record.get("line")):
        return name or f"record {number}"
    if name and _XLIFF_ID.match(name.removeprefix(f"{file}:")):
        return f"{file}:{record['line']} ({name})"
    return f"{file}:{record['line']}"


def _author(record: Record, candidate: Record) -> str:
    name = name_of(candidate.get("editor")) or name_of(candidate.get("translator"))
    return name or f"candidate {record['candidates'].index(candidate) + 1}"
