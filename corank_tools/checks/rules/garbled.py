"""Text that a program has damaged: by a wrong encoding, or by what it left in."""

import html
import re
from collections.abc import Callable, Iterator
from functools import cache

from corank_tools.checks.rules import encodings
from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.checks.rules.encodings import GEORGIAN, MOJIBAKE, may_be_misread
from corank_tools.checks.rules.fields import is_program_string
from corank_tools.core.records import Record
from corank_tools.formats.plain_text.subwords import MARKS, joined
from corank_tools.text._scan import Scan
from corank_tools.text.languages import Language
from corank_tools.text.markup import has_markup
from corank_tools.text.scripts import letters_of
from corank_tools.text.signs import scan, sign

# Spaces and hyphens that do not show are escaped on purpose.
_ENTITY = re.compile(r"&(?!nbsp;|shy;|thinsp;|#160;|#8239;|lrm;|rlm;|zwn?j;)(?:amp;)*#?\w+;")
_HAS_MARKUP = re.compile(r"&#?\w+;|</?[A-Za-z]")
_ABOUT_ESCAPES = re.compile(r"ampersand|entit[yié]|escap(?:e|ed|ing)\b|\b(?:x?html|xml)\b", re.I)
_LANGUAGE_TAG = re.compile(
    r"^(?:__[a-z]{2,3}(?:_\w{2,4})?__|>>[a-z]{2,3}(?:_\w{2,4})?<<|[a-z]{3}_[A-Z][a-z]{3}) +"
)
_MARKS = ("<unk>", "<UNK>", "[UNK]", "\u2047", "\u2581")
LEFTOVER = sign("[&_<@\u2581\uffed\u2047]", "UNK")
_BURMESE = "[\u1000-\u109f]"
_BURMESE_SIGN = sign(_BURMESE)
_SURELY_ZAWGYI = 0.99
_LOST = "\ufffd"
_ANY_SIGN = sign(_LOST) | MOJIBAKE | _BURMESE_SIGN | GEORGIAN | LEFTOVER
_LOST_IN_A_WORD = re.compile(rf"[^\W\d]{_LOST}|{_LOST}[^\W\d]")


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
    """Without entities, language tags and subword marks, unless the source has them too."""
    if not _HAS_MARKUP.search(source):
        text = _unescaped(text)
    tag = _LANGUAGE_TAG.match(text)
    if tag and tag[0].strip() not in source and not _LANGUAGE_TAG.match(source):
        text = text[tag.end() :]
    for kind, mark in MARKS.items():
        # Joining these pieces takes out every space, so a stray mark is left as a fault.
        is_stray = kind == "sentencepiece" and not text.lstrip().startswith("\u2581")
        if (found := mark.search(text)) and found[0].strip() not in source and not is_stray:
            text = joined(text, kind)
    return text


def _has_leftovers(text: str, source: str) -> bool:
    is_marked = any(mark in text and mark not in source for mark in _MARKS)
    return is_marked or without_leftovers(text, source) != text


@cache
def _zawgyi_probability() -> Callable[[str], float]:
    from myanmartools import ZawgyiDetector

    return ZawgyiDetector().get_zawgyi_probability  # type: ignore[no-any-return]


def _is_zawgyi(text: str, language: str | None) -> bool:
    """Shan, Mon and Karen use the code points that Zawgyi took, so they would pass for it."""
    if language not in (None, "my") or not re.search(_BURMESE, text):
        return False
    return _zawgyi_probability()(text) >= _SURELY_ZAWGYI


def is_garbled(text: str, other: str = "", language: Language | None = None) -> bool:
    """`other` is the pair's other side. A character that both sides have may be their subject."""
    if text.isascii():
        return False
    signs = scan(text).signs
    return bool(
        (_LOST in text and (_LOST not in other or bool(_LOST_IN_A_WORD.search(text))))
        or (signs & MOJIBAKE and encodings.is_mojibake(text, other, language))
        or encodings.rereadings(text, other, language)
        or (signs & _BURMESE_SIGN and _is_zawgyi(text, language.base if language else None))
        or (signs & GEORGIAN and encodings.is_cyrillic_in_georgian(text))
    )


def ungarbled(text: str, other: str, language: Language | None) -> str:
    """The right text or, where any of it is uncertain, the text unchanged."""
    if not is_garbled(text, other, language):
        return text
    repairs = set(encodings.rereadings(text, other, language))
    if (decoded := encodings.without_mojibake(text, other, language)) != text:
        new_letters = set(filter(str.isalpha, decoded.lower())).difference(text.lower())
        if not repairs or new_letters <= letters_of(language):
            repairs = {decoded}
    if len(repairs) != 1:
        return text
    repair = repairs.pop()
    return text if is_garbled(repair, text if _LOST in text else other, language) else repair


def garbled(context: CheckContext) -> Iterator[int]:
    """A pair is as useless with a garbled source as with a garbled translation."""
    source = context.tagged_source
    for index, text in enumerate(context.tagged_texts):
        is_source_garbled = context.is_pair and (
            is_garbled(source, text, context.source_lang)
            or unescaped_source(context.record, source, text) != source
        )
        if (
            is_source_garbled
            or is_garbled(text, source, context.target)
            or (context.signs & LEFTOVER and _has_leftovers(context.texts[index], context.source))
        ):
            yield index


def _may_be_garbled(context: CheckContext, _: Scan) -> bool:
    if (context.signs | context.source_signs) & _ANY_SIGN or len(context.texts) > 1:
        return True
    source, text = context.tagged_source, context.tagged_texts[0]
    return may_be_misread(source, context.source_lang) or may_be_misread(text, context.target)


GARBLED = Check(
    "garbled",
    "has garbled characters or a program's leftovers",
    70,
    garbled,
    _may_be_garbled,
    may_be_meant=True,
    is_monolingual=True,
)
