"""Text that was read in the wrong encoding, such as "cafÃ©" for "café"."""

import re
from collections.abc import Iterator

from corank_tools.checks.rules.context import CheckContext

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


def _decoded(text: str) -> str:
    import ftfy

    mended = ftfy.fix_encoding(text, fix_c1_controls=False)
    if mended == text and _CERTAIN.search(text):
        try:
            return text.encode("latin-1" if max(text) <= "\xff" else "sloppy-windows-1252").decode()
        except UnicodeError:
            return text
    return mended


def ungarbled(text: str, source: str = "") -> str:
    """A text that only repeats its source's mojibake may be about that, and is left alone."""
    if text.isascii() or all(found in source for found in _SUSPECT.findall(text)):
        return text
    return _decoded(text)


def garbled(context: CheckContext) -> Iterator[int]:
    source = context.tagged_source
    for place, text in enumerate(context.tagged_texts):
        if (_LOST in text and _LOST not in source) or ungarbled(text, source) != text:
            yield place
