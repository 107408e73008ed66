"""Dotted paths into a row, in which * stands for each item of a list or value of an object.

A path may continue into a list or an object that is packed in a string.
"""

from collections import Counter
from typing import Any

from msgspec import Struct

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.json.chats import cut_off_reason, is_reasoning
from corank_tools.formats.packed import unpacked

_ANSWER_FIELDS = frozenset({"text", "content", "message"})  # such an object is a single answer


class PathMatch(Struct):
    path: str
    value: Any
    items: tuple[Any, ...] = ()  # the item that each * stood for
    key: str = ""  # the item's key, where a * ranged over an object
    is_cut_off: bool = False  # according to an object on the path, other than the row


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
    found = [PathMatch(path, trail[-1], is_cut_off=any(map(cut_off_reason, trail[1:])))]
    for part in parts:
        deeper, lacking = [], []
        for above in found:
            for key, item in _items(above.value, start):
                if not is_answer(item, left_out):
                    continue
                if (trail := _trail(item, part.removeprefix("."))) is None:
                    lacking.append(item)
                    continue
                keys = ".".join(filter(None, (above.key, key)))
                is_cut_off = above.is_cut_off or any(map(cut_off_reason, trail))
                deeper.append(PathMatch(path, trail[-1], (*above.items, item), keys, is_cut_off))
        if lacking and not deeper:  # the path is more likely misspelt
            raise _missing(path, lacking[0])
        left_out["items of a list that lack the field, left out"] += len(lacking)
        found, start = deeper, f"{start}.*{part}"
    return found


def parallel_values(row: Record, path: str, texts: list[PathMatch]) -> list[Any] | None:
    """Match a field's items to the texts: by the item that holds both, by key, or in order.

    Returns None if the field is a single value, and raises an error if its items do not match.
    """
    shared, has_star, rest = path.rpartition(".*")
    depth = shared.count(".*")
    are_within = (len(x.items) > depth and f"{x.path}.*".startswith(f"{shared}.*") for x in texts)
    if has_star and all(are_within):
        return [value_at(text.items[depth], rest.removeprefix(".")) for text in texts]
    if not has_star and type(unpacked(value_at(row, path))) not in (list, dict):
        return None
    matches = find_all(row, path if has_star else f"{path}.*", Counter())
    if by_key := {match.key: match.value for match in matches if match.key}:
        if len(by_key) < len(matches) or not any(text.key in by_key for text in texts):
            raise RecordError(f"{path}: its keys are not those of the texts")
        return [by_key.get(text.key) for text in texts]
    if len(matches) != len(texts):
        raise RecordError(f"{path}: {len(matches)} values for {len(texts)} texts")
    return [match.value for match in matches]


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
