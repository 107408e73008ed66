"""Text that was read in the wrong encoding, such as "cafÃ©" for "café"."""

import re
from collections.abc import Iterator
from functools import lru_cache

from corank_tools.checks.rules.context import CheckContext
from corank_tools.checks.rules.leftovers import has_leftovers, is_zawgyi
from corank_tools.text.identification import identify
from corank_tools.text.languages import base_of
from corank_tools.text.word_lists import word_list

_LOST = "\ufffd"
_TRAILING_BYTES = bytes(range(0x80, 0xC0))
_TRAILING = "\x80-\xbf" + "".join(
    _TRAILING_BYTES.decode(page, "ignore") for page in ("cp1252", "cp1250", "cp1251")
)
# ftfy is slow, so it sees only a text with the first two bytes of a character in UTF-8, as these
# code pages show them, or with what Mac Roman and DOS make of the commonest.
_SUSPECT = re.compile(
    rf"[Â-ôĂĹĐŃРСв√‚├](?:(?<=[Â-ôĂĹĐŃРСв])[{_TRAILING}]+|(?<=[ÂÃ]) |(?<=[√├])\S|(?<=‚)Ä)"
)
# No word has these, though ftfy would want more evidence: a capital, or "â", and then a symbol.
_CERTAIN = re.compile("[ÂÃ][\x80-\xaa\xac-\xba\xbc-\xbf]|[a-z][ÂÃÄÅ][^\0-\x7f]|â[€\x80]|Å[’“]\\w")


# The first byte of a character whose second was dropped, or became a space.
_HALF = re.compile(r"[a-z]Ã(?![A-Z]|[^\0-\x7f])|(?<!\w)Ã(?:[a-z]| [ a-z])|â€(?![^\0-\x7f\ufffd])")
_WORD_WITH_HALF = re.compile(r"([^\W\d_Ã]*)Ã( ?)([a-z]*)(?![^\0-\x7f])")
_LOST_LETTERS = "àíÁÍÏÝ"  # their second bytes are blank or undefined in Windows-1252
_SURE_ZIPF_GAP = 1.5
_LOST_IN_A_WORD = re.compile(rf"[^\W\d]{_LOST}|{_LOST}[^\W\d]")
# One garbled letter that stands by itself, as in a text about encodings.
_SPECIMEN = re.compile(rf"(?<!\w)[ÃÄÅ][{_TRAILING}](?!\w)")


def _decoded(text: str, may_guess: bool = True) -> str:
    import ftfy

    mended = ftfy.fix_encoding(
        text, fix_c1_controls=False, restore_byte_a0=may_guess, replace_lossy_sequences=may_guess
    )
    if mended == text and _CERTAIN.search(text):
        try:
            return text.encode("latin-1" if max(text) <= "\xff" else "sloppy-windows-1252").decode()
        except UnicodeError:
            return text
    return mended


def _specimens(text: str, other: str) -> list[str]:
    return [found for found in _SPECIMEN.findall(other) if found in text]


@lru_cache(2)  # the repair and the check both ask, of each side
def may_be_mojibake(text: str) -> bool:
    return not text.isascii() and bool(
        _SUSPECT.search(text) or (("Ã" in text or "â€" in text) and _HALF.search(text))
    )


def _is_mojibake(text: str, other: str = "") -> bool:
    if not may_be_mojibake(text):
        return False
    for specimen in _specimens(text, other):
        text = text.replace(specimen, " ")
    return bool(_HALF.search(text)) or _decoded(text) != text


def is_garbled(text: str, other: str = "") -> bool:
    """`other` is the pair's other side. Both may be about a sign, and then both have it."""
    has_lost = _LOST in text and (_LOST not in other or bool(_LOST_IN_A_WORD.search(text)))
    return has_lost or _is_mojibake(text, other)


def _with_lost_bytes(text: str, language: str | None) -> str:
    """Put back a second byte where only one choice makes a word of the language."""
    known = "Ã" in text and word_list(base_of(language) or identify(text))

    def restored(found: re.Match[str]) -> str:
        start, space, end = found.groups()
        if not known:
            return "Ã\xa0" if space and not start + end else found[0]
        letters = _LOST_LETTERS[:2] if space or start else _LOST_LETTERS[1:]
        words = [start + letter + end for letter in letters]
        choices = list(zip(known.zipfs([word.lower() for word in words]), words))
        if space and end:  # two spaces became one
            choices.append((min(known.zipfs([f"{start.lower()}à", end])), f"{start}à {end}"))
        (most, best), (next_most, _), *_ = sorted(choices, reverse=True)
        return best.encode().decode("latin-1") if most - next_most >= _SURE_ZIPF_GAP else found[0]

    # Here a space can only have been a no-break space, or the second byte of Š.
    return re.sub("(?<=Â) |(?<=Å) (?=[a-z])", "\xa0", _WORD_WITH_HALF.sub(restored, text))


def ungarbled(text: str, other: str = "", language: str | None = None) -> str:
    """The right text or, where any of it is in doubt, the same one."""
    if not _is_mojibake(text, other) or _specimens(text, other):
        return text
    whole = _with_lost_bytes(text, language)
    mended = _decoded(whole, may_guess=False)
    return text if _HALF.search(whole) or is_garbled(mended, text) else mended


def garbled(context: CheckContext) -> Iterator[int]:
    """A pair is as useless with a garbled source as with a garbled translation."""
    source, (source_lang, target_lang) = context.tagged_source, context.stated_languages
    for place, text in enumerate(context.tagged_texts):
        if (
            is_garbled(text, source)
            or is_zawgyi(text, target_lang)
            or has_leftovers(context.texts[place], context.source)
            or (context.is_pair and (is_garbled(source, text) or is_zawgyi(source, source_lang)))
        ):
            yield place
