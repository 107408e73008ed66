"""What a tool should have taken off: escapes, a decoder's marks, and Burmese in Zawgyi."""

import html
import re
from collections.abc import Callable
from functools import cache

from corank_tools.checks.rules.context import CheckContext
from corank_tools.checks.rules.fields import is_program_string
from corank_tools.core.records import Record
from corank_tools.formats.plain_text.subwords import MARKS, joined
from corank_tools.text.markup import has_markup

# Spaces and hyphens that do not show are escaped on purpose.
_ENTITY = re.compile(r"&(?!nbsp;|shy;|thinsp;|#160;|#8239;|lrm;|rlm;|zwn?j;)(?:amp;)*#?\w+;")
_HAS_MARKUP = re.compile(r"&#?\w+;|</?[A-Za-z]")
_ABOUT_ESCAPES = re.compile(r"ampersand|entit[yié]|escap(?:e|ed|ing)\b|\b(?:x?html|xml)\b", re.I)
_LANGUAGE_TAG = re.compile(
    r"^(?:__[a-z]{2,3}(?:_\w{2,4})?__|>>[a-z]{2,3}(?:_\w{2,4})?<<|[a-z]{3}_[A-Z][a-z]{3}) +"
)
_MARKS = ("<unk>", "<UNK>", "[UNK]", "\u2047", "\u2581")
_MAY_HAVE_ANY = re.compile("[&_<@\u2581\uffed\u2047]")
_BURMESE = re.compile("[\u1000-\u109f]")
_SURELY_ZAWGYI = 0.99


def may_have_leftovers(text: str) -> bool:
    return "UNK" in text or bool(_MAY_HAVE_ANY.search(text))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda x: html.unescape(re.sub(r"(?:amp;)+(?=#?\w+;)", "", x[0])), text)


def unescaped_source(record: Record, source: str, text: str) -> str:
    """A pair's source without escapes, unless it is markup, a program's string or about them."""
    if "&" not in source or has_markup(record) or (plain := _unescaped(source)) == source:
        return source
    both = f"{plain} {_unescaped(text)}"
    if "<" in both or _HAS_MARKUP.search(both) or _ABOUT_ESCAPES.search(both):
        return source
    return source if is_program_string(CheckContext(record, source, [text])) else plain


def without_leftovers(text: str, source: str) -> str:
    """Nothing that the source has too is one."""
    if not _HAS_MARKUP.search(source):
        text = _unescaped(text)
    if (
        (tag := _LANGUAGE_TAG.match(text))
        and tag[0].strip() not in source
        and not _LANGUAGE_TAG.match(source)
    ):
        text = text[tag.end() :]
    for kind, mark in MARKS.items():
        # Joining these pieces takes out every space, so a stray mark is left as a fault.
        is_stray = kind == "sentencepiece" and not text.lstrip().startswith("\u2581")
        if (found := mark.search(text)) and found[0].strip() not in source and not is_stray:
            text = joined(text, kind)
    return text


def has_leftovers(text: str, source: str) -> bool:
    if not may_have_leftovers(text):
        return False
    is_marked = any(mark in text and mark not in source for mark in _MARKS)
    return is_marked or without_leftovers(text, source) != text


@cache
def _zawgyi_probability() -> Callable[[str], float]:
    from myanmartools import ZawgyiDetector

    return ZawgyiDetector().get_zawgyi_probability  # type: ignore[no-any-return]


def is_zawgyi(text: str, language: str | None) -> bool:
    """Shan, Mon and Karen use the code points that Zawgyi took, so they would pass for it."""
    if language not in (None, "my") or text.isascii() or not _BURMESE.search(text):
        return False
    return _zawgyi_probability()(text) >= _SURELY_ZAWGYI
