"""Whether a text is finished, needs review or is junk, and why. Nothing else decides that."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec

from corank_tools.checks.faults import (
    CHECKS,
    TERMS,
    check_source,
    check_text,
    check_texts,
    faults_of,
    ignored_faults,
    is_checked,
    own_faults,
)
from corank_tools.checks.rules.garbled import is_garbled
from corank_tools.checks.terms.fields import TermWarnings, term_warnings, terms_of
from corank_tools.core.constraints import max_length_of, overrun
from corank_tools.core.errors import RecordError
from corank_tools.core.records import (
    Record,
    as_number,
    field,
    is_segment,
    is_usable,
    selection_of,
    strings_in,
    text_field,
)
from corank_tools.core.states import (
    ACCEPTED,
    APPROVED,
    FUZZY,
    REJECTED,
    UNREVIEWED,
    Review,
    has_draft_state,
    is_unfinished,
    review_of,
    review_of_mt,
)
from corank_tools.core.translations import is_monolingual, translations_of, winner_in
from corank_tools.text.languages import language_of
from corank_tools.text.markup import tag_remover

Status = Literal["finished", "needs review", "junk"]
# Why a text needs review. `checks.reasons` has the words for each.
Code = Literal[
    "missing-term",
    "forbidden-term",
    "max-length",
    "lacks-tags",
    "possible-fault",
    "rejected",
    "fuzzy",
    "draft",
    "machine-edit",
    "unreviewed",
    "no-confidence",
    "low-confidence",
]
REVIEW_BELOW = 0.33  # two of three that agree have more confidence, and a lone winner less
UNFINISHED = "unfinished"

_VIOLATIONS = frozenset({"missing-term", "forbidden-term", "max-length", "lacks-tags"})
_CONSTRAINTS = frozenset(
    {"terms", "forbidden_terms", *TermWarnings._fields, "max_length", "flags", "lacks_tags"}
)
_CONSTRAINTS_AND_HISTORY = _CONSTRAINTS | {"review", "state", "route", "post_edit", "machine_edit"}


class Reason(NamedTuple):
    """A warning. `detail` is the term, state, fault or model that it is about."""

    code: Code
    detail: str = ""


_UNREVIEWED = Reason("unreviewed")


class Verdict(msgspec.Struct, frozen=True):
    """A fault makes a text junk, and a warning asks for review."""

    text: str
    review: Review
    faults: list[str]
    warnings: list[Reason]

    @property
    def status(self) -> Status:
        return "junk" if self.faults else "needs review" if self.warnings else "finished"

    def has(self, code: Code) -> bool:
        for each in self.warnings:  # noqa: SIM110 - a third of the time that `any` takes
            if each.code == code:
                return True
        return False

    @property
    def violations(self) -> list[Reason]:
        """The warnings about the glossary, the length limit and the tags."""
        return [each for each in self.warnings if each.code in _VIOLATIONS]

    @property
    def problems(self) -> list[str | Reason]:
        """What fails a build. A fuzzy text has none, since no program shows it."""
        if self.has("fuzzy"):
            return []
        possible = [each.detail for each in self.warnings if each.code == "possible-fault"]
        return [*self.faults, *possible, *self.violations]

    def exclusions(self, with_drafts: bool = False) -> tuple[str, ...]:
        """What keeps the text out of a corpus: its faults, or else `UNFINISHED`."""
        if self.faults:
            return tuple(self.faults)
        for each in self.warnings:
            if each.code in ("rejected", "fuzzy") or (each.code == "draft" and not with_drafts):
                return (UNFINISHED,)
        return ()

    @property
    def is_exported(self) -> bool:
        return not self.exclusions()


def verdict(
    record: Record,
    text: str | Record | None = None,
    review_below: float = REVIEW_BELOW,
    faults: list[str] | None = None,
) -> Verdict:
    """The verdict on one of a record's texts: a candidate, a field such as "mt", or the target.

    The target is a segment's winner, or a pair's post-edit, or else its mt. The checks are run
    unless the record's digest shows that they were, or the caller has them as `faults`.
    """
    if text is None:
        if "candidates" in record or "selected" in record:
            return _on_winner(record, review_below)
        text = "mt" if record.get("post_edit") is None else "post_edit"
    elif isinstance(text, dict):
        return next(verdicts(record, [text], None if faults is None else {text["text"]: faults}))
    if text == "mt":
        return _on_mt(record, faults)
    return _on_post_edit(record) if text == "post_edit" else _on_field(record, text)


def verdicts(
    record: Record, candidates: Iterable[Record], unmarked: dict[str, list[str]] | None = None
) -> Iterator[Verdict]:
    """The verdict on each candidate. The checks run at most once, and only if one is needed."""
    for candidate in candidates:
        review, text = review_of(candidate), candidate.get("text")
        if text is None or not is_usable(text):
            yield Verdict(text or "", review, ["empty"], [])
            continue
        if not (faults := faults_of(candidate) or own_faults(record)):
            unmarked = unmarked or _unmarked_faults(record)
            faults = unmarked[text] if text in unmarked else check_text(record, text)
        warnings = _violations(record, text, candidate)
        warnings += _origin(candidate, review, "machine_edit" in candidate)
        yield Verdict(text, review, faults, warnings)


def _unmarked_faults(record: Record) -> dict[str, list[str]]:
    """By text, what the checks find in a segment beyond the faults that it is marked with."""
    texts = translations_of(record).usable().texts if is_segment(record) else []
    found = {} if is_checked(record) else check_texts(record, texts, with_outliers=False).faults
    return {text: found.get(index, []) for index, text in enumerate(texts)}


def _on_winner(record: Record, review_below: float) -> Verdict:
    selected, winner = selection_of(record), winner_in(record) or {}
    faults = faults_of(selected) or faults_of(winner)
    found = verdict(record, winner | selected | {"faults": faults, "route": record.get("route")})
    if selected["text"] is None or record.get("route") == "accept":
        return found
    if found.review == APPROVED and _is_alone_among_drafts(record):
        return found
    if selected.get("confidence") is None:
        found.warnings.append(Reason("no-confidence"))
    elif as_number(selected["confidence"], "confidence") < review_below:
        found.warnings.append(Reason("low-confidence"))
    return found


def _is_alone_among_drafts(record: Record) -> bool:
    """Drafts have no vote, so the only finished candidate can get no confidence from them."""
    items = translations_of(record).usable().items if is_segment(record) else []
    unfinished = list(map(is_unfinished, items))
    return any(unfinished) and unfinished.count(False) == 1


def _on_mt(record: Record, faults: list[str] | None) -> Verdict:
    text = record.get("mt") or ""
    if faults is None:
        faults = faults_of(record) if "faults" in record else []
        if not faults and not is_checked(record):
            faults = check_text(record, text)
    if _CONSTRAINTS_AND_HISTORY.isdisjoint(record):  # as in a crawl, where speed matters
        return Verdict(text, UNREVIEWED, faults, [_UNREVIEWED])
    review = review_of_mt(record)
    is_by_model = "machine_edit" in record and record.get("post_edit") is None
    warnings = [*_violations(record, text, record), *_origin(record, review, is_by_model)]
    if review == UNREVIEWED:
        warnings.append(_UNREVIEWED)
    return Verdict(text, review, faults, warnings)


def _on_post_edit(record: Record) -> Verdict:
    text, review = text_field(record, "post_edit"), review_of(record)
    item = record if text == record.get("mt", text) else {}  # a pair's faults are about its mt
    is_by_model = "machine_edit" in record
    # A model's edit does not remove the user's own faults, since it was not told of them.
    marked = faults_of(item) or (own_faults(record) if is_by_model else [])
    faults = marked or check_text(record, text)
    warnings = [*_violations(record, text, item), *_origin(record, review, is_by_model)]
    if review == UNREVIEWED and not is_by_model:
        warnings.append(_UNREVIEWED)
    if faults and not marked and not is_by_model and _may_be_meant(record, text, faults):
        faults, warnings = [], [*(Reason("possible-fault", x) for x in faults), *warnings]
    return Verdict(text, review, faults, warnings)


def _may_be_meant(record: Record, text: str, faults: list[str]) -> bool:
    """Whether a person may have meant these faults. They may type an escape, but not mojibake."""
    source = record.get("source") or ""
    sides = (text, source, "target_lang"), (source, text, "source_lang")
    if "garbled" in faults and any(
        is_garbled(one, other, language_of(record.get(code))) for one, other, code in sides
    ):
        return False
    return all(fault in CHECKS and CHECKS[fault].may_be_meant for fault in faults)


def _on_field(record: Record, path: str) -> Verdict:
    """Nothing is known of who wrote a monolingual source, or a text in the user's own field."""
    if (text := field(record, path) or "") and type(text) is not str:
        raise RecordError(f"{path}: expected a string")
    if path == "source" and is_monolingual(record):
        faults = faults_of(record) or ([] if is_checked(record) else check_source(record))
        return Verdict(text, UNREVIEWED, faults, [])
    warnings = [*_violations(record, text, {}), _UNREVIEWED]
    return Verdict(text, UNREVIEWED, check_text(record, text), warnings)


def _violations(record: Record, text: str, item: Record) -> list[Reason]:
    """Terms are checked again if the record has any. Otherwise the marks on `item` are trusted."""
    if _CONSTRAINTS.isdisjoint(record) and (item is record or _CONSTRAINTS.isdisjoint(item)):
        return []
    found = []
    if TERMS not in ignored_faults(record):
        if any(terms := terms_of(record)):
            ((missing, forbidden),) = term_warnings(record, terms, [text])
        else:
            missing, forbidden = (strings_in(item.get(name)) for name in TermWarnings._fields)
        found += [Reason("missing-term", term) for term in missing]
        found += [Reason("forbidden-term", term) for term in forbidden]
    if (limit := max_length_of(record)) is not None and overrun(tag_remover(record)(text), limit):
        found.append(Reason("max-length"))
    if record.get("lacks_tags") is True:
        found.append(Reason("lacks-tags"))
    return found


def _origin(item: Record, review: Review, is_by_model: bool) -> list[Reason]:
    """The warnings that come from a rejection, a model's edit, or the state in the text's file."""
    found = [Reason("rejected")] if review == REJECTED else []
    if is_by_model and review != APPROVED:
        errors = " ".join(strings_in(field(item, "machine_edit.errors", None)))
        model = str(field(item, "machine_edit.llm", "a model"))
        found.append(Reason("machine-edit", f"{model}: {errors}" if errors else model))
    if found or is_by_model or not has_draft_state(item):
        return found
    if item["state"] == FUZZY:  # a fuzzy match is not MT output, so accept it only after an audit
        return [] if review == ACCEPTED and "audit_result" in item else [Reason("fuzzy")]
    return [] if review == ACCEPTED else [Reason("draft", item["state"])]
