"""Dotted paths into a row, in which * stands for each item of a list.

A path may lead on into a list or an object that is packed in a text.
"""

from collections import Counter
from typing import Any, NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.json.chats import is_aside
from corank_tools.formats.packed import unpacked

_LACKING = "items of a list that lack the field, left out"
_SKIPPED = "annotations that were skipped, left out"


class Found(NamedTuple):
    trail: list[Any]  # every value on the way, from the row to what the path names
    items: tuple[Any, ...]  # what each * stood for


def value_at(row: Any, path: str) -> Any:
    """With a *, a list."""
    if type(row) is dict and path in row:
        return row[path]
    start, is_each, rest = ("", "*", path[1:]) if path[:1] == "*" else path.partition(".*")
    if (trail := _trail(row, start)) is None:
        raise _missing(path, row)
    if not is_each or trail[-1] is None:
        return trail[-1]
    return [value_at(item, rest.removeprefix(".")) for item in _items(trail[-1], start)]


def each_at(row: Record, path: str, left_out: Counter[str]) -> list[Found]:
    """Every answer that a path leads to. An item that holds none costs only itself."""
    start, *parts = [path] if path in row else path.split(".*")
    if (trail := _trail(row, start)) is None:
        raise _missing(path, row)
    found = [Found(trail, ())]
    for part in parts:
        deeper, lacking = [], []
        for above, items in found:
            for item in answers_among(_items(above[-1], start), left_out):
                if (trail := _trail(item, part.removeprefix("."))) is None:
                    lacking.append(item)
                else:
                    deeper.append(Found(above + trail, (*items, item)))
        if lacking and not deeper:  # the path is more likely misspelt
            raise _missing(path, lacking[0])
        left_out[_LACKING] += len(lacking)
        found, start = deeper, f"{start}.*{part}"
    return found


def answers_among(items: list[Any], left_out: Counter[str]) -> list[Any]:
    """Not a model's reasoning, nor the draft of a task that was skipped in Label Studio."""
    kept = []
    for item in items:
        if type(item) is dict and item.get("was_cancelled") is True:
            left_out[_SKIPPED] += 1
        elif type(item) is not dict or not is_aside(item):
            kept.append(item)
    return kept


def _trail(value: Any, path: str) -> list[Any] | None:
    """The values along a path that has no *, from `value` on. None if it leads nowhere."""
    if type(value) is dict and path in value:
        return [value, value[path]]
    trail = [value]
    for key in path.split(".") if path else ():
        value = trail[-1] = unpacked(trail[-1])
        if type(value) is dict and key in value:
            trail.append(value[key])
        elif type(value) is list and key.isdecimal() and int(key) < len(value):
            trail.append(value[int(key)])
        else:
            return None
    return trail


def _items(value: Any, path: str) -> list[Any]:
    items = [] if value is None else unpacked(value)
    if type(items) is not list:
        raise RecordError(f"{path}: expected a list")
    return items


def _missing(path: str, owner: Any) -> RecordError:
    owner = unpacked(owner)
    names = ", ".join(map(repr, list(owner)[:30])) if type(owner) is dict else ""
    return RecordError(f"{path}: missing{'; the fields are ' * bool(names)}{names}")
