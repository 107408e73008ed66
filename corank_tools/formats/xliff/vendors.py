"""What Phrase (.mxliff), memoQ (.mqxliff) and Trados (.sdlxliff) add to XLIFF 1.2."""

import re

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.xml.elements import Element
from corank_tools.formats.xml.inline import Code, Piece, by_id

PHRASE = "http://www.memsource.com/mxlf/2.0"
_M = f"{{{PHRASE}}}"
STATISTICS, ORIGIN = _M + "editing-stats", _M + "trans-origin"
_EDITOR, CONFIRMED, LEVEL = _M + "modified-by", _M + "confirmed", _M + "level"
EDITING_TIME = _M + "editing-time"
_TIMES = {EDITING_TIME: "seconds", _M + "thinking-time": "thinking_seconds"}
# Phrase's tags are text: {1>bold<1}, {2}, {b>bold<b}, and {j} where two segments were joined.
_TAG = re.compile(r"\{(\d+|[biu^_]{1,4})>|<(\d+|[biu^_]{1,4})\}|\{(\d+|j)\}")

MEMOQ = "MQXliff"
_MQ = f"{{{MEMOQ}}}"
STATUS, INSERTED_MATCH, COMMITS = _MQ + "status", _MQ + "insertedmatch", _MQ + "commitinfos"
# The statuses of a target that memoQ filled in, and that no person has touched since.
UNTOUCHED = frozenset({"PreTranslated", "MachineTranslated", "AssembledFromFragments"})
STATUSES = {"accept": "ManuallyConfirmed", "edit": "MachineTranslated", "retranslate": "NotStarted"}
_TRANSLATOR = "1000"  # a commit's role; reviewers have others

_SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
DEFINITIONS = _SDL + "seg-defs"
TRADOS_STATES = {"accept": "Translated", "edit": "Draft", "retranslate": None}
_MACHINE_ORIGINS = ("mt", "nmt", "amt")

_NO_MATCH = {ORIGIN: "null", _M + "score": "0.0", _M + "gross-score": "0.0", _MQ + "percent": "0"}


def phrase_fields(unit: Element, statistics: Element | None) -> Record:
    fields: Record = {}
    if editor := unit.get(_EDITOR):
        fields["editor"] = editor
    if unit.get(CONFIRMED) in ("0", "false"):
        fields["state"] = "unconfirmed"
    for time in () if statistics is None else statistics:
        if (name := _TIMES.get(time.tag)) and (milliseconds := time.text):
            fields[name] = _seconds_in(milliseconds)
    return fields


def _seconds_in(milliseconds: str) -> float:
    try:
        return int(milliseconds) / 1000
    except (ValueError, OverflowError):
        raise RecordError(f"expected milliseconds, not {milliseconds[:40]!r}") from None


def with_phrase_codes(pieces: list[Piece], element: Element) -> list[Piece]:
    unit = next(element.iterancestors("{*}trans-unit"))
    natives = {x.get("id"): x.findtext(_M + "content") or "" for x in unit.iter(_M + "mark")}
    found: list[Piece] = []
    for piece in pieces:
        if not isinstance(piece, str):
            found.append(piece)
            continue
        first, *rest = _TAG.split(piece)
        found.append(first)
        for opening, closing, alone, text in zip(*[iter(rest)] * 4):
            if alone:
                code = Code("alone", alone, natives.get(alone, ""), origin=f"{{{alone}}}")
            elif opening:  # for a pair the file has only the opening code, so neither is kept
                code = Code("open", opening, "", opening, f"{{{opening}>")
            else:
                code = Code("close", closing, "", closing, f"<{closing}}}")
            found += [code, text]
    return found


def memoq_fields(unit: Element, commits: Element | None) -> Record:
    stated = {"editor": unit.get(_MQ + "lastchanginguser"), "state": unit.get(STATUS)}
    fields: Record = {name: value for name, value in stated.items() if value}
    times = [
        _seconds_in(time)
        for commit in (() if commits is None else commits.iterchildren("{*}commitinfo"))
        if commit.get("role", _TRANSLATOR) == _TRANSLATOR and (time := commit.get("editingtime"))
    ]
    return fields | {"seconds": round(sum(times), 3)} if times else fields


def is_locked(unit: Element) -> bool:
    """In Phrase or memoQ. Trados locks each segment in its definition."""
    return unit.get(_M + "locked") == "true" or unit.get(_MQ + "locked") not in (None, "false", "0")


def forget_match(unit: Element, definition: Element | None) -> None:
    for name, nothing in _NO_MATCH.items():
        if name in unit.attrib:
            unit.set(name, nothing)
    not_from_memory = (*_MACHINE_ORIGINS, "interactive")
    if definition is not None and definition.get("origin") not in not_from_memory:
        for name in ("origin", "origin-system", "percent", "text-match", "struct-match"):
            definition.attrib.pop(name, "")


def trados_fields(definition: Element) -> Record:
    """An edit's origin is "interactive", with that of the text it replaced nested within."""
    history = [definition, *definition.iter(_SDL + "prev-origin")]
    by_machine = [step for step in history if step.get("origin") in _MACHINE_ORIGINS]
    origin = (by_machine or history)[0]
    values = {value.get("key"): value.text for value in definition.iterchildren(_SDL + "value")}
    fields = {
        "editor": values.get("last_modified_by"),
        "origin": (by_machine and origin.get("origin-system")) or origin.get("origin"),
        "state": definition.get("conf"),
    }
    return {name: value for name, value in fields.items() if value}


def trados_codes(header: Element) -> dict[str | None, str]:
    """What each inline tag stands for, as `inline.pieces_of` looks them up."""
    return {
        by_id(tag.get("id"), code.tag == _SDL + "ept"): code.text or ""
        for tag in header.iter(_SDL + "tag")
        for code in tag.iterchildren(_SDL + "bpt", _SDL + "ept", _SDL + "ph")
    }
