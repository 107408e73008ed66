"""What the review page shows of one record."""

from typing import Any

from corank_tools.checks.reasons import describe_all
from corank_tools.checks.rules.runaway import is_past_limit
from corank_tools.checks.terms.fields import FLAW_FIELDS, terms_of
from corank_tools.checks.verdict import verdict
from corank_tools.core.lineage import trace_lineage
from corank_tools.core.normalization import canonical
from corank_tools.core.records import (
    Record,
    as_number,
    candidates_of,
    check_shared_fields,
    field,
    is_from_scratch,
    is_segment,
    is_usable,
    label_of,
    selection_of,
    strings_in,
    text_field,
)
from corank_tools.pages.reasons import Contender, deciding_rules, displaced, explain, runner_up
from corank_tools.text.languages import language_of
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.ter import Ter
from corank_tools.text.tokenizers import TerOptions, looks_unsegmented

MAX_CHARACTERS = 5_000


def shortened(text: str | None) -> str | None:
    if text is None or len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[:MAX_CHARACTERS]} [… {len(text) - MAX_CHARACTERS:,} more characters]"


def heading_of(record: Record) -> Record:
    """The source, and the languages, by which a browser chooses its fonts."""
    languages = {key: language_of(record.get(key)) for key in ("source_lang", "target_lang")}
    tags = {key: language and language.tag for key, language in languages.items()}
    return _known({"source": shortened(record.get("source")), **tags})


def card_of(record: Record) -> Record:
    check_shared_fields(record)
    body = _segment(record) if is_segment(record) else _pair(record)
    body |= _verdict(record)
    body["terms"] = [*terms_of(record).required.items()] or None
    return (
        _known({"id": _name(record.get("id")), "doc": _name(record.get("doc"))})
        | heading_of(record)
        | _known(body)
    )


def _known(fields: Record) -> Record:
    return {key: value for key, value in fields.items() if value is not None}


def _name(value: Any) -> str | None:
    return None if value in (None, "") else shortened(str(value))


def _number(item: Record, path: str, owner: str = "") -> float | None:
    value = field(item, path, None)
    return None if value is None else as_number(value, owner + path)


def _findings(item: Record, owner: str = "") -> Record:
    """What the checks, the terms and the judge found in a candidate or a pair."""
    unrepaired = item.get("unrepaired")
    return {
        **{key: strings_in(item.get(key)) or None for key in FLAW_FIELDS},
        "unrepaired": shortened(unrepaired) if type(unrepaired) is str else None,
        "judge": _number(item, "signals.judge", owner),
        "machine_edit": _machine_edit(item),
    }


def _verdict(record: Record) -> Record:
    """On the text that an export would write. A segment has none until it is selected."""
    if is_segment(record) and "selected" not in record:
        return {}
    found = verdict(record)
    why = describe_all(record, found.text, [*found.faults, *found.warnings])
    return {"status": found.status, "why": list(map(shortened, why)) or None}


def _machine_edit(item: Record) -> Record | None:
    if "machine_edit" not in item:
        return None
    errors = strings_in(field(item, "machine_edit.errors", None))
    return {"errors": list(map(shortened, errors))}


def _inherited(edit: Record, original: Record) -> list[str]:
    """An editor is not to blame for what the translation already had."""
    return [
        name for key in FLAW_FIELDS for name in edit.get(key, ()) if name in original.get(key, ())
    ]


def _segment(record: Record) -> Record:
    candidates = candidates_of(record)
    winner = selection_of(record).get("index") if "selected" in record else None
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
            contenders[index] = Contender(because, canonical(text), is_edit, judge)
    for each, is_edit, original in zip(shown, lineage.is_edit, lineage.originals):
        if is_edit:
            each["inherited"] = [] if original is None else _inherited(each, shown[original])
        if original is not None and "machine_edit" in each and "text" in shown[original]:
            each["draft"] = shown[original]["text"]
            winner = original if "won" in each else winner  # the reasons are about its draft
    rules = _add_reasons(shown, contenders, winner)
    shown.sort(
        key=lambda x: (*(key not in x for key in ("won", "displaced", "score")), -x.get("score", 0))
    )
    return {
        "confidence": _number(record, "selected.confidence"),
        "judge": next((each.get("judge") for each in shown if "won" in each), None),
        "decided_by": rules or None,
        "candidates": shown,
    }


def _add_reasons(shown: list[Record], by_index: dict[int, Contender], index: object) -> list[str]:
    """Returns the rules that decided the segment."""
    competing, contenders = [shown[index] for index in by_index], [*by_index.values()]
    winner = next((place for place, own in enumerate(by_index) if own == index), None)
    if winner is None:
        return []
    for each, (parts, sentence) in zip(competing, explain(contenders, winner)):
        each |= {"reason": sentence, "parts": parts} if parts else {"reason": sentence}
    second, won = runner_up(contenders, winner), competing[winner]
    if second is not None:
        competing[second]["runner_up"] = True
    if (other := displaced(contenders, winner)) is not None:
        competing[other]["displaced"] = True
    if all("faults" in each for each in competing):
        comparison = "" if second is None else f"; {won['reason']}"
        won["reason"] = f"no text that competed passed the checks{comparison}"
    elif (
        second is None
        and "faults" not in won
        and any({"faults", "score"} <= {*each} for each in shown)
    ):
        won["reason"] = "no other text that competed passed the checks"
    return deciding_rules(contenders, winner)


def _pair(record: Record) -> Record:
    from_scratch = is_from_scratch(record)
    mt = "" if from_scratch else text_field(record, "mt")
    post_edit = None if record.get("post_edit") is None else text_field(record, "post_edit")
    labels = [key for key in ("label", "predicted") if record.get(key) is not None]
    return {
        "mt": shortened(mt),
        "post_edit": shortened(post_edit),
        "from_scratch": from_scratch or None,
        "hter": None if post_edit is None or from_scratch else _hter(record, mt, post_edit),
        **{key: label_of(record, key) for key in labels},
        **{key: _number(record, key) for key in ("confidence", "predicted_score", "pair_score")},
        "audit": record.get("audit") is True or None,
        "inherited": [name for key in FLAW_FIELDS for name in strings_in(record.get(key))] or None,
        **{key: _name(record.get(key)) for key in ("translator", "editor", "route")},
        **_findings(record),
    }


def _hter(record: Record, mt: str, post_edit: str) -> float | None:
    """ter-score's default. A pair's own `ter` or `features` may have been measured otherwise."""
    texts = list(map(tag_remover(record), (mt, post_edit)))
    if any(map(is_past_limit, texts)):
        return None
    options = TerOptions(split_unspaced=any(map(looks_unsegmented, texts)))
    return Ter(options).compare(*texts).score
