"""Text that a program has damaged: by a wrong encoding, or by what it left in."""

import re
from collections.abc import Iterator
from functools import lru_cache

from corank_tools.checks.rules.code_pages import is_cyrillic_in_georgian, rereadings
from corank_tools.checks.rules.context import CheckContext
from corank_tools.checks.rules.leftovers import has_leftovers, is_zawgyi, unescaped_source
from corank_tools.checks.rules.mojibake import is_mojibake, without_mojibake
from corank_tools.text.languages import Language
from corank_tools.text.scripts import letters_of

_LOST = "\ufffd"
_LOST_IN_A_WORD = re.compile(rf"[^\W\d]{_LOST}|{_LOST}[^\W\d]")


@lru_cache(4)  # the repair and the check both ask, of each side
def is_garbled(text: str, other: str = "", language: Language | None = None) -> bool:
    """`other` is the pair's other side. Both may be about a sign, and then both have it."""
    if text.isascii():
        return False
    return (
        (_LOST in text and (_LOST not in other or bool(_LOST_IN_A_WORD.search(text))))
        or is_mojibake(text, other, language)
        or bool(rereadings(text, other, language))
        or is_zawgyi(text, language.base if language else None)
        or is_cyrillic_in_georgian(text)
    )


def ungarbled(text: str, other: str, language: Language | None) -> str:
    """The right text or, where any of it is in doubt, the same one."""
    if not is_garbled(text, other, language):
        return text
    repairs = set(rereadings(text, other, language))
    if (decoded := without_mojibake(text, other, language)) != text:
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
            or has_leftovers(context.texts[index], context.source)
        ):
            yield index
