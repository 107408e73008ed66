"""Inline tags in a record's texts. They are not words, so the measures look past them."""

import re
from collections.abc import Callable
from html import unescape
from unicodedata import category

from corank_tools.core.normalization import canonical
from corank_tools.core.records import Record
from corank_tools.text._tokenize import has_unspaced

XLIFF = "xliff"

_ATTRIBUTES = r"""(?:\s+[\w:.-]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>=]+))?)*+"""
# These hold the original format's code, which is no more text than they are.
_CODE = rf"<(bpt|ept|ph|it){_ATTRIBUTES}\s*>[^<]*</\1>"
_TAG = rf"</?[A-Za-z][\w:.-]*+{_ATTRIBUTES}\s*/?>"
_PHRASE_TAG = r"\{(?:\d{1,3}|[biu^_]{1,4})>|<(?:\d{1,3}|[biu^_]{1,4})\}"
_TAGS = re.compile(f"(?:{_CODE}|{_TAG}|{_PHRASE_TAG})+")
_BLOCK = re.compile(r"(?i)</?(?:br|hr|p|h\d|li|[ou]l|t[dhr]|div)\b")
_LONE = re.compile(r"<(?:x|ph)\b|/>")
_WORD_ENDS, _WORD_STARTS = '.,;:!?)]"”»।۔؟', "([“„«¿¡"
_ENTITY = re.compile(r"&#?\w+;")


def has_markup(record: Record) -> bool:
    """Any other value of the field is the user's own."""
    return record.get("markup") == XLIFF


def _is_of_a_spaced_word(character: str) -> bool:
    return category(character)[0] in "LMN" and not has_unspaced(character)


def parts_words(before: str, after: str) -> bool:
    """Whether a break between these two characters needs a space to stand for it."""
    if not before or not after:
        return False
    has_ended = _is_of_a_spaced_word(before) or before in _WORD_ENDS
    return has_ended and (_is_of_a_spaced_word(after) or after in _WORD_STARTS)


def _gap(tags: re.Match[str]) -> str:
    """A line break or a picture parts the words on either side of it. Bold type does not."""
    text, (start, end) = tags.string, tags.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    if _BLOCK.search(tags[0]):
        return " " if before.strip() and after.strip() else ""
    return " " if _LONE.search(tags[0]) and parts_words(before, after) else ""


def without_tags(text: str) -> str:
    if "<" in text or ">" in text:
        text = _TAGS.sub(_gap, text)
    return unescaped(text)


def unescaped(text: str) -> str:
    """Only whole entities, so the "&copy=1" of an address stays."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text


def tag_remover(record: Record, strip_tags: bool = False) -> Callable[[str], str]:
    """The function that removes inline tags from this record's texts, if they have any."""
    return without_tags if strip_tags or has_markup(record) else str


def normalizer(record: Record, strip_tags: bool = False) -> Callable[[str], str]:
    """The function that removes tags from this record's texts and makes them canonical."""
    if strip_tags or has_markup(record):
        return lambda text: canonical(without_tags(text))
    return canonical
