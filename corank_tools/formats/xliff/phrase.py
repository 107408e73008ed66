"""What Phrase (formerly Memsource) adds to XLIFF 1.2 in its .mxliff files."""

import re

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.xml.elements import Element
from corank_tools.formats.xml.inline import Code, Piece

NAMESPACE = "http://www.memsource.com/mxlf/2.0"
_M = f"{{{NAMESPACE}}}"
STATISTICS, LOCKED, ORIGIN = _M + "editing-stats", _M + "locked", _M + "trans-origin"
_EDITOR, CONFIRMED, LEVEL = _M + "modified-by", _M + "confirmed", _M + "level"
NO_MATCH = {ORIGIN: "null", _M + "score": "0.0", _M + "gross-score": "0.0"}
EDITING_TIME = _M + "editing-time"
_TIMES = {EDITING_TIME: "seconds", _M + "thinking-time": "thinking_seconds"}
# Its tags are text: {1>bold<1}, {2}, {b>bold<b}, and {j} where two segments were joined.
_TAG = re.compile(r"\{(\d+|[biu^_]{1,4})>|<(\d+|[biu^_]{1,4})\}|\{(\d+|j)\}")


def fields_of(unit: Element, statistics: Element | None) -> Record:
    fields: Record = {}
    if editor := unit.get(_EDITOR):
        fields["editor"] = editor
    if unit.get(CONFIRMED) in ("0", "false"):
        fields["state"] = "unconfirmed"
    for time in () if statistics is None else statistics:
        if (name := _TIMES.get(time.tag)) and (milliseconds := time.text):
            fields[name] = seconds_in(milliseconds)
    return fields


def seconds_in(milliseconds: str) -> float:
    try:
        return int(milliseconds) / 1000
    except (ValueError, OverflowError):
        raise RecordError(f"expected milliseconds, not {milliseconds[:40]!r}") from None


def with_codes(pieces: list[Piece], element: Element) -> list[Piece]:
    unit = next(element.iterancestors("{*}trans-unit"))
    natives = {
        mark.get("id"): mark.findtext(_M + "content") or "" for mark in unit.iter(_M + "mark")
    }
    found: list[Piece] = []
    for piece in pieces:
        if not isinstance(piece, str):
            found.append(piece)
            continue
        first, *rest = _TAG.split(piece)
        found.append(first)
        for opening, closing, alone, text in zip(*[iter(rest)] * 4):
            # For a pair the file has only the opening code, so neither is kept.
            name = opening or closing
            if alone:
                code = Code("alone", alone, natives.get(alone, ""), origin=f"{{{alone}}}")
            elif opening:
                code = Code("open", name, "", name, f"{{{name}>")
            else:
                code = Code("close", name, "", name, f"<{name}}}")
            found += [code, text]
    return found
