"""What the review page shows of one record."""

from typing import Any

import msgspec

from corank_tools.binqe.edit_history import edit_of
from corank_tools.checks.reasons import describe_all
from corank_tools.checks.rules.runaway import is_past_limit
from corank_tools.checks.terms.fields import FINDING_FIELDS, TermWarnings, terms_of
from corank_tools.checks.verdict import Code, Reason, Verdict, verdict
from corank_tools.core import records
from corank_tools.core.errors import RecordError
from corank_tools.core.lineage import trace_lineage
from corank_tools.core.normalization import canonical
from corank_tools.core.records import (
    Json,
    Record,
    as_number,
    field,
    is_usable,
    strings_in,
    struct_field,
    text_field,
)
from corank_tools.exports.fields import confidence_of
from corank_tools.pages.reasons import Contender, Contest
from corank_tools.text.languages import language_of
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.ter import Ter
from corank_tools.text.tokenizers import TerOptions, looks_unsegmented

MAX_CHARACTERS = 5_000
OVER_LIMIT = "over the audit's limit"


class AuditResult(msgspec.Struct, frozen=True):
    risk: float
    accept_hter: float
    drawn: int
    unread: int
    needed_editing: int


class LineShift(msgspec.Struct):
    offset: int
    status: str


def shortened(text: str | None) -> str | None:
    if text is None or len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[:MAX_CHARACTERS]} [… {len(text) - MAX_CHARACTERS:,} more characters]"


def heading_of(record: Record) -> Json:
    """The source, and the languages, by which a browser chooses its fonts."""
    languages = {key: language_of(record.get(key)) for key in ("source_lang", "target_lang")}
    tags = {key: language and language.tag for key, language in languages.items()}
    return _known({"source": shortened(record.get("source")), **tags})


def card_of(record: Record) -> Json:
    records.check_shared_fields(record)
    body = _segment(record) if records.is_segment(record) else _pair(record)
    body["cut_score"] = _cut_score(record)
    body["terms"] = [*terms_of(record).required.items()] or None
    names = {key: _name(record.get(key)) for key in ("id", "doc")}
    return _known(names | heading_of(record) | body)


def _known(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _name(value: Any) -> str | None:
    return None if value in (None, "") else shortened(str(value))


def _number(item: Record, path: str, owner: str = "") -> float | None:
    value = field(item, path, None)
    return None if value is None else as_number(value, owner + path)


def _findings(item: Record, owner: str = "") -> Json:
    """What the checks, the terms and the judge found in a candidate or a pair."""
    unrepaired, machine_edit = item.get("unrepaired"), None
    if "machine_edit" in item:
        errors = strings_in(field(item, "machine_edit.errors", None))
        machine_edit = {"errors": list(map(shortened, errors))}
    return {
        **{key: strings_in(item.get(key)) or None for key in FINDING_FIELDS},
        "unrepaired": shortened(unrepaired) if type(unrepaired) is str else None,
        "judge": _number(item, "signals.judge", owner),
        "machine_edit": machine_edit,
    }


def _verdict(record: Record, found: Verdict) -> Json:
    reasons: list[str | Reason] = [*found.faults, *found.warnings]
    status: str = found.status
    # Every pair of a crawl is unreviewed, so only a routed job shows that as a warning.
    if found.has("unreviewed") and "route" not in record:
        reasons.remove(Reason("unreviewed"))
        status = status if reasons else found.review
    why = [shortened(words) for words in describe_all(record, found.text, reasons)]
    return {"status": status, "is_exported": found.is_exported, "why": why or None}


def _cut_score(record: Record) -> float | None:
    """What ``mt-export tsv --min-confidence`` compares, or None if it would reject the record."""
    try:
        return None if record.get("source") is None else confidence_of(record)
    except RecordError:
        return None


def _segment(record: Record) -> Json:
    candidates = records.candidates_of(record)
    winner = records.selection_of(record).get("index") if "selected" in record else None
    lineage, shown, contenders = trace_lineage(candidates), [], {}
    for index, candidate in enumerate(candidates):
        owner, parts, text = f"candidates[{index}].", candidate.get("because"), candidate["text"]
        fields = {
            "text": shortened(text) if is_usable(text) else None,
            "translator": lineage.translators[index],
            "editor": lineage.editors[index],
            "score": _number(candidate, "score", owner),
            "won": index == winner or None,
        } | _findings(candidate, owner)
        shown.append(_known(fields))
        if type(parts) is dict and "faults" not in parts and is_usable(text):
            because = {k: as_number(x, f"{owner}because.{k}") for k, x in parts.items()}
            is_edit, judge = lineage.is_edit[index], shown[index].get("judge")
            broken = [term for key in TermWarnings._fields for term in shown[index].get(key, ())]
            contenders[index] = Contender(because, canonical(text), is_edit, judge, broken)
    for each, is_edit, original in zip(shown, lineage.is_edit, lineage.originals):
        before = {} if original is None else shown[original]
        if is_edit:  # list the faults and broken terms that its original already had
            findings = ((key, name) for key in FINDING_FIELDS for name in each.get(key, ()))
            each["inherited"] = [name for key, name in findings if name in before.get(key, ())]
        if "machine_edit" in each and "text" in before:
            each["draft"] = before["text"]
            winner = original if "won" in each else winner  # the reasons are about its draft
    rules = _add_reasons(shown, contenders, winner)
    first = ("won", "displaced", "score")
    shown.sort(key=lambda each: ([key not in each for key in first], -each.get("score", 0)))
    return {
        "confidence": _number(record, "selected.confidence"),
        "judge": next((each.get("judge") for each in shown if "won" in each), None),
        "decided_by": rules or None,
        "candidates": shown,
        **(_verdict(record, verdict(record)) if "selected" in record else {}),
    }


def _add_reasons(shown: list[Json], contenders: dict[int, Contender], won_at: Any) -> list[str]:
    """Add a reason to each candidate that competed, and return the rules that decided."""
    if (winner := next((index for index in contenders if index == won_at), None)) is None:
        return []
    contest = Contest(contenders, winner)
    for index, bars in contest.bars().items():
        shown[index] |= _known({"reason": contest.reasons[index], "parts": bars or None})
    second, won = contest.runner_up, shown[winner]
    if second is not None:
        shown[second]["runner_up"] = True
    if contest.displaced is not None:
        shown[contest.displaced]["displaced"] = True
    if all("faults" in shown[index] for index in contenders):
        comparison = "" if second is None else f"; {won['reason']}"
        won["reason"] = f"no text that competed passed the checks{comparison}"
    elif second is None and "faults" not in won and any({"faults", "score"} <= {*x} for x in shown):
        won["reason"] = "no other text that competed passed the checks"
    return contest.rules


def _pair(record: Record) -> Json:
    from_scratch = records.is_from_scratch(record)
    mt = "" if from_scratch else text_field(record, "mt")
    post_edit = None if record.get("post_edit") is None else text_field(record, "post_edit")
    labels = [key for key in ("label", "predicted") if record.get(key) is not None]
    target = verdict(record)
    original = edited = _failures(target)
    if post_edit is not None:
        original = {} if from_scratch else _failures(verdict(record, "mt"))
    return {
        "mt": shortened(mt),
        "post_edit": shortened(post_edit),
        "from_scratch": from_scratch or None,
        "hter": None if post_edit is None or from_scratch else _hter(record, mt, post_edit),
        **{key: records.label_of(record, key) for key in labels},
        **{key: _number(record, key) for key in ("confidence", "predicted_score", "pair_score")},
        **{key: _name(record.get(key)) for key in ("translator", "editor", "route")},
        **_findings(record),
        **{key: [*dict.fromkeys([*original.get(key, ()), *edited[key]])] or None for key in edited},
        "inherited": [name for names in original.values() for name in names] or None,
        "shift": _shift(record),
        **_audit(record),
        **_verdict(record, target),
    }


def _failures(found: Verdict) -> dict[str, list[str]]:
    """A text's faults and broken terms, under the names of a record's fields."""

    def details(code: Code) -> list[str]:
        return [warning.detail for warning in found.warnings if warning.code == code]

    return {
        "faults": [*found.faults, *details("possible-fault")],
        "missing_terms": details("missing-term"),
        "forbidden_used": details("forbidden-term"),
    }


def _shift(record: Record) -> str | None:
    if (shift := struct_field(record, "line_shift", LineShift)) is None:
        return None
    if shift.status == "repaired":
        return "paired again"
    return f"shifted by {shift.offset:+}" if shift.offset else "beside shifted lines"


def _audit(record: Record) -> Json:
    """An audit row's outcome, with the HTER that the audit used."""
    if record.get("audit") is not True:
        return {}
    if (result := struct_field(record, "audit_result", AuditResult)) is None:
        return {"audit": "drawn for the audit"}
    hter = _number(record, "audit_hter")
    if hter is None and "machine_edit" not in record and (edit := edit_of(record)):
        hter = edit.hter  # 0.2.0 did not store it
    if hter is None:
        return {"audit": "unread in the audit", "hter": None}
    outcome = OVER_LIMIT if hter > result.accept_hter else "within the audit's limit"
    return {"audit": outcome, "hter": hter, "is_audits_hter": True}


def _hter(record: Record, mt: str, post_edit: str) -> float | None:
    """ter-score's default. A pair's own `ter` or `features` may have been measured otherwise."""
    texts = list(map(tag_remover(record), (mt, post_edit)))
    if any(map(is_past_limit, texts)):
        return None
    options = TerOptions(split_unspaced=any(map(looks_unsegmented, texts)))
    return Ter(options).compare(*texts).score
