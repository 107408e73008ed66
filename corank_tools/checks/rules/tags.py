"""Inline tags, which a translation may move but must keep, with their links and their nesting."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*|\d{1,2})((?:\s[^<>]*)?/?)>", re.ASCII)
# A title or an alt is for people, and is translated.
_FIXED_ATTRIBUTE = re.compile(r"""(?<![\w-])(?:id|href|src)\s*=\s*["']?([^\s"'>]+?)/?(?![^\s"'])""")
# A transcript's <laugh/> is a word for people, and is translated too.
_REMARK = re.compile(r"<[^\W\d]{5,} ?/>")
# Translators link to the same page in their own language.
_LANGUAGE_FOLDER = re.compile(r"(?<=[a-z])/[a-z]{2}(?:[-_][A-Za-z]{2,4})?(?=/)")
_VOID = ("br", "hr", "img", "input", "wbr")


class Tag(NamedTuple):
    name: str
    closes: bool
    is_paired: bool
    attributes: tuple[str, ...]


def tags_in(text: str) -> Iterator[Tag]:
    """Not a key such as <Enter>, which is never closed and may well be translated."""
    found = [(bool(slash), name.lower(), rest) for slash, name, rest in TAG.findall(text)]
    closed = {name for closes, name, _ in found if closes}
    for closes, name, rest in found:
        is_lone = name in _VOID or rest.endswith("/")
        if name in closed or is_lone or "=" in rest:
            # One that is a format field may be numbered, and is checked as a field.
            attributes = tuple(
                sorted(
                    _LANGUAGE_FOLDER.sub("", x)
                    for x in _FIXED_ATTRIBUTE.findall(rest)
                    if "%" not in x[:2]
                )
            )
            yield Tag(name, closes, name in closed and not is_lone, attributes)


def _is_well_nested(tags: list[Tag]) -> bool:
    opened: list[str] = []
    for tag in tags:
        if tag.is_paired and not tag.closes:
            opened.append(tag.name)
        elif tag.is_paired and (not opened or opened.pop() != tag.name):
            return False
    return not opened


def keeps_tags(source: str, text: str) -> bool:
    if "<" not in source or not (wanted := list(tags_in(source))):
        return True
    if len(_REMARK.findall(source)) == len(_REMARK.findall(text)) > 0:
        wanted, text = list(tags_in(_REMARK.sub("", source))), _REMARK.sub("", text)
    found = list(tags_in(text))
    is_nested_as_well = _is_well_nested(found) or not _is_well_nested(wanted)
    return Counter(found) == Counter(wanted) and is_nested_as_well
