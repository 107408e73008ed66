"""What a program asks of a string besides its meaning: that it fits, and keeps its names."""

import re
from collections import Counter
from collections.abc import Collection

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import canonical, squeezed
from corank_tools.core.records import Record, strings_in

_FLAG = re.compile(r"max-length: ?([0-9]{1,9})")  # Weblate's
_WAIVERS = frozenset({"ignore-max-length", "ignore-all-checks"})
SHORT_NAME = 3  # a longer one may take an ending


def limit_in(flags: Collection[str]) -> int | None:
    limits = (int(found[1]) for found in map(_FLAG.fullmatch, flags) if found)
    return next(limits, None) if _WAIVERS.isdisjoint(flags) else None


def max_length_of(record: Record) -> int | None:
    if (limit := record.get("max_length")) is None:
        return limit_in(strings_in(record.get("flags")))
    if type(limit) is not int or limit < 0:
        raise RecordError("max_length: expected a whole number of characters")
    return limit if _WAIVERS.isdisjoint(strings_in(record.get("flags"))) else None


def overrun(text: str, limit: int | None) -> str | None:
    """The reason, if a text without its tags is too long."""
    length = 0 if limit is None else len(canonical(text))
    return f"has {length} characters where {limit} fit" if length > (limit or 0) else None


def pattern_for(span: str, is_whole: bool) -> re.Pattern[str]:
    """It does not find "Go" in "Google"."""
    end = "(?![A-Za-z])" if is_whole else ""
    return re.compile("(?<![A-Za-z])" + re.escape(span) + end)


def lost_spans(record: Record, text: str) -> list[str]:
    """A reason for each protected span that a text, without its tags, has too seldom."""
    wanted, text = Counter(map(squeezed, strings_in(record.get("protected")))), squeezed(text)
    return [
        f"lacks {span}, which is not to be translated"
        for span, times in wanted.items()
        if len(pattern_for(span, len(span) <= SHORT_NAME).findall(text)) < times
    ]
