"""Dotted paths into a row, in which * stands for each item of a list or value of an object.

A path may continue into a list or an object that is packed in a string.
"""

from collections import Counter
from typing import Any, NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.json.chats import is_reasoning
from corank_tools.formats.packed import unpacked

_ANSWER_FIELDS = frozenset({"text", "content", "message"})  # such an object is a single answer


class PathMatch(NamedTuple):
    trail: list[Any]  # every value on the path, from the row to the match
    items: tuple[Any, ...]  # the item that each * stood for
    key: str = ""  # the item's key, where a * ranged over an object


def value_at(row: Any, path: str) -> Any:
    """A path with a * gives a list."""
    if type(row) is dict and path in row:
        return row[path]
    start, has_star, rest = ("", "*", path[1:]) if path[:1] == "*" else path.partition(".*")
    if (trail := _trail(row, start)) is None:
        raise _missing(path, row)
    if not has_star or trail[-1] is None:
        return trail[-1]
    return [value_at(item, rest.removeprefix(".")) for _, item in _items(trail[-1], start)]


def find_all(row: Record, path: str, left_out: Counter[str]) -> list[PathMatch]:
    """Find every answer on a path. Items that have none are counted in `left_out`."""
    start, *parts = [path] if path in row else path.split(".*")
    if (trail := _trail(row, start)) is None:
        raise _missing(path, row)
    found = [PathMatch(trail, ())]
    for part in parts:
        deeper, lacking = [], []
        for above, items, outer_key in found:
            for key, item in _items(above[-1], start):
                if not is_answer(item, left_out):
                    continue
                if (trail := _trail(item, part.removeprefix("."))) is None:
                    lacking.append(item)
                else:
                    keys = ".".join(filter(None, (outer_key, key)))
                    deeper.append(PathMatch(above + trail, (*items, item), keys))
        if lacking and not deeper:  # the path is more likely misspelt
            raise _missing(path, lacking[0])
        left_out["items of a list that lack the field, left out"] += len(lacking)
        found, start = deeper, f"{start}.*{part}"
    return found


def is_answer(item: Any, left_out: Counter[str]) -> bool:
    """False for a model's reasoning, and for a draft that was skipped in Label Studio."""
    if type(item) is dict and item.get("was_cancelled") is True:
        left_out["annotations that were skipped, left out"] += 1
        return False
    return not is_reasoning(item)


def _trail(value: Any, path: str) -> list[Any] | None:
    """The values along a path that has no *, from `value` on. None if it leads nowhere."""
    trail = [value]
    while path:
        value = trail[-1] = unpacked(trail[-1])
        key = path
        # A key may contain dots, so the longest that the object has is taken.
        while "." in key and not (type(value) is dict and key in value):
            key = key.rpartition(".")[0]
        path = path[len(key) + 1 :]
        if type(value) is dict and key in value:
            trail.append(value[key])
        elif type(value) is list and key.isdecimal() and int(key) < len(value):
            trail.append(value[int(key)])
        else:
            return None
    return trail


def _items(value: Any, path: str) -> list[tuple[str, Any]]:
    """Return each key and item. A list's keys are empty."""
    items = [] if value is None else unpacked(value)
    if type(items) is list:
        return [("", item) for item in items]
    if type(items) is not dict or not _ANSWER_FIELDS.isdisjoint(items):
        raise RecordError(f"{path}: expected a list, or an object keyed by system")
    return list(items.items())


def _missing(path: str, owner: Any) -> RecordError:
    owner = unpacked(owner)
    names = ", ".join(map(repr, list(owner)[:30])) if type(owner) is dict else ""
    return RecordError(f"{path}: missing; the fields are {names}" if names else f"{path}: missing")
