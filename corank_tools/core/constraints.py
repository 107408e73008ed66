"""What a program asks of a string besides its meaning: that it fits, and keeps its names."""

import re
from collections.abc import Iterable

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, strings_in
from corank_tools.core.sameness import canonical

_FLAG = re.compile(r"max-length: ?([0-9]{1,9})")  # Weblate's


def limit_in(flags: Iterable[str]) -> int | None:
    return next((int(found[1]) for found in map(_FLAG.fullmatch, flags) if found), None)


def max_length_of(record: Record) -> int | None:
    if (limit := record.get("max_length")) is None:
        return limit_in(strings_in(record.get("flags")))
    if type(limit) is not int or limit < 0:
        raise RecordError("max_length: expected a whole number of characters")
    return limit


def overrun(text: str, limit: int | None) -> str | None:
    """The reason, if a text without its tags is too long."""
    length = 0 if limit is None else len(canonical(text))
    return f"has {length} characters where {limit} fit" if length > (limit or 0) else None
