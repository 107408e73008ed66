"""A record's fields, as values, as a line of plain text, or filled into a prompt."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.records import (
    Record,
    field,
    is_segment,
    number_field,
    selection_of,
    text_field,
)
from corank_tools.text._wording import tab_separated
from corank_tools.text.languages import english_name
from corank_tools.text.wording import wording

Fields = list[str] | None  # --fields, which may be repeated

TARGET = "target"  # as a field: selected.text, or a pair's post_edit, or else its mt
JUDGE = "signals.judge"
HAS_TARGET = frozenset({"candidates", "selected", "mt", "post_edit"})
_OPTIONAL = ("score", "faults", "translator", "editor", "edit_of", "rank", JUDGE)
_LANGUAGE_NAMES = {"source_language": "source_lang", "target_language": "target_lang"}
_ABSENT: Any = object()
_SLOT = re.compile(r"\{\{|\}\}|\{([\w.]+)\}")


def paths_in(fields: Fields, *default: str) -> list[str]:
    return [path.strip() for group in fields or default for path in group.split(",")]


def columns_in(fields: Fields, *default: str) -> dict[str, str]:
    """The path for each column. NAME=FIELD gives a column a name of its own."""
    paths = paths_in(fields, *default)
    named = {path.partition("=")[0]: path.split("=", 1)[-1] for path in paths}
    if len(named) < len(paths):
        raise UsageError("--fields names a column twice")
    return named


def confidence_of(record: Record) -> float:
    for name in ("confidence", "pair_score"):
        if name in record and "selected" not in record:
            return number_field(record, name)
    return number_field(record, "selected.confidence")


def quality_of(record: Record, default: float | None = None) -> float:
    """What records are ranked by: a pair's ``pair_score``, or else the confidence."""
    if "selected" not in record and record.get("pair_score") is not None:
        return number_field(record, "pair_score")
    if field(record, "selected.confidence", record.get("confidence")) is None:
        if default is not None:
            return default
        if not is_segment(record) and "selected" not in record:
            return number_field(record, "pair_score")
    return confidence_of(record)


def target_of(record: Record) -> str | None:
    """None for a segment with no winner."""
    if "candidates" in record or "selected" in record:
        return winning_text(record)
    key = "mt" if record.get("post_edit") is None and "mt" in record else "post_edit"
    return text if type(text := record.get(key)) is str else text_field(record, key)


def winning_text(record: Record) -> str | None:
    """With its language's own quotation marks, where consensus found them elsewhere."""
    selected = selection_of(record)
    text: str | None = selected["text"]
    typeset = selected.get("typeset")
    return typeset if text and type(typeset) is str and wording(typeset) == wording(text) else text


def value_of(record: Record, path: str, candidate: Record | None = None) -> Any:
    """In a `candidate`'s row, its text is the target, and `path` may name its fields too."""
    if path == "source":
        return text if type(text := record.get(path)) is str else text_field(record, path)
    if path == TARGET:
        if candidate is not None:
            return candidate["text"]
        is_own = TARGET in record and HAS_TARGET.isdisjoint(record)
        return record[TARGET] if is_own else target_of(record)
    if path == f".{TARGET}":
        return field(record, TARGET)
    if path in _LANGUAGE_NAMES and path not in record:
        code = text_field(record, _LANGUAGE_NAMES[path])
        if (name := english_name(code)) is None:
            raise RecordError(f"{path}: no language is known by the code {code!r}")
        return name
    if path.startswith("selected.") and selection_of(record)["text"] is None:
        return field(record, path, None)
    if candidate is None or field(record, path, _ABSENT) is not _ABSENT:
        return field(record, path)
    own = path.removeprefix("candidate.")
    # A field that no candidate has is probably a typo.
    is_known = own in _OPTIONAL or any(
        field(c, own, _ABSENT) is not _ABSENT for c in record.get("candidates", ())
    )
    if not is_known:
        raise RecordError(f"{path}: missing")
    return field(candidate, own, None)


def cell_of(record: Record, path: str, candidate: Record | None = None) -> str:
    """A field as text. Where nothing was selected, all of the selection's fields are empty."""
    return _as_text(value_of(record, path, candidate))


def _as_text(value: Any) -> str:
    if type(value) is str or value is None:
        return value or ""
    if type(value) is list and all(type(item) is str for item in value):
        return " ".join(value)
    return msgspec.json.encode(value).decode()


def line_of(
    paths: Sequence[str], spreadsheet: bool, record: Record, candidate: Record | None
) -> bytes:
    """Tab-separated and never quoted, so one row is one line."""
    cells = []
    for path in paths:
        value = value_of(record, path, candidate)
        cells.append(value if type(value) is str else _as_text(value))
    if spreadsheet:
        cells = [f"'{cell}" if cell.lstrip().startswith(tuple('=+-@"')) else cell for cell in cells]
    return tab_separated(cells)


def check_template(template: str) -> None:
    if not any(_SLOT.findall(template)):
        raise UsageError("--prompt has no field in it, such as {source}")


def filled(template: str, record: Record) -> str:
    """In one pass, so that braces in a user's text stay text."""
    return _SLOT.sub(lambda slot: cell_of(record, slot[1]) if slot[1] else slot[0][0], template)


def message(role: str, text: str) -> Record:
    return {"role": role, "content": text}
