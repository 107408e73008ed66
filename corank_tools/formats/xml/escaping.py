"""Escape text and language codes for XML output."""

import re
from html import escape

from corank_tools.core.errors import RecordError
from corank_tools.text.languages import language_of

NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def language_code(code: str | None, side: str, kind: str = "TMX") -> str:
    if not code:
        raise RecordError(f"{side}_lang: missing; {kind} needs it, so give --{side}-lang")
    if not re.fullmatch("[A-Za-z]{1,8}([-_][A-Za-z0-9]{1,8})*", code):
        raise RecordError(f"{side}_lang: {code!r} is not a language code such as en or pt-BR")
    # TMX wants BCP 47, where "deu_Latn" is "de-Latn". A code in that form is left as it is spelt.
    language = language_of(code) if re.match("[A-Za-z]{3}(?:$|[-_])", code) else None
    return code.replace("_", "-") if language is None else language.tag


def escaped(text: str, what: str) -> str:
    if found := NOT_XML.search(text):
        raise RecordError(f"{what}: XML cannot hold the character U+{ord(found[0]):04X}")
    return escape(text, quote=False).replace("\r", "&#13;")  # a parser would read a raw CR as LF


def quoted(text: str, what: str) -> str:
    """Escape and quote an attribute's value."""
    inside = escaped(text, what).replace('"', "&quot;")
    return '"{}"'.format(inside.replace("\n", "&#10;").replace("\t", "&#9;"))
