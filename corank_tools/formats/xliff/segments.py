"""What both versions of XLIFF come to: segments, each within the scope of its file and groups."""

from collections.abc import Mapping
from typing import NamedTuple

from corank_tools.formats.inline import Piece, Text, as_markup, as_plain, collapsed, pieces_of
from corank_tools.formats.xliff import phrase
from corank_tools.formats.xml_stream import XML_LANG, XML_SPACE, Element
from corank_tools.records import Record

NO_TEXT = Text("")


class Scope(NamedTuple):
    """What an element takes from those around it."""

    translate: bool = True
    preserve: bool = False

    def within(self, element: Element) -> "Scope":
        translate, space = element.get("translate"), element.get(XML_SPACE)
        if translate is None and space is None:
            return self
        return Scope(
            self.translate if translate is None else translate != "no",
            self.preserve if space is None else space == "preserve",
        )


class Segment(NamedTuple):
    key: str  # the unit's id and, where it is segmented, the segment's
    source: Text = NO_TEXT
    target: Text = NO_TEXT
    proposal: Text | None = None
    fields: Record = {}
    is_translatable: bool = True


class UnitReader:
    """Reads the texts of one file's units."""

    def __init__(self, prefix: str, keeps_tags: bool, is_phrase: bool, languages: Record) -> None:
        self.prefix, self.is_phrase, self.languages = prefix, is_phrase, languages
        self.source_tag, self.target_tag = prefix + "source", prefix + "target"
        self.natives: Mapping[str | None, str] = {}  # of the whole file
        self._keeps_tags = keeps_tags

    def text(
        self, element: Element | None, preserve: bool, natives: Mapping[str | None, str] = {}
    ) -> Text:
        if element is None:
            return NO_TEXT
        text = element.text or ""
        has_braces = self.is_phrase and ("{" in text or "}" in text)
        if not (len(element) or has_braces or self._keeps_tags):
            return Text(text if preserve else collapsed(text))
        pieces: list[Piece] = list(pieces_of(element, natives or self.natives))
        if self.is_phrase:
            pieces = phrase.with_codes(pieces, element)
        read = as_markup(pieces, {}) if self._keeps_tags else as_plain(pieces)
        return read if preserve else read._replace(text=collapsed(read.text))

    def own_languages(self, source: Element | None, target: Element | None) -> Record:
        """Those that the texts state, where the file states none or another language."""
        stated = {}
        for key, element in (("source_lang", source), ("target_lang", target)):
            code = None if element is None else element.get(XML_LANG)
            if code and code[:2].lower() != self.languages.get(key, "")[:2].lower():
                stated[key] = code
        return stated


def preserves(element: Element | None, inherited: bool) -> bool:
    space = None if element is None else element.get(XML_SPACE)
    return inherited if space is None else space == "preserve"


def percent(value: str | None) -> float:
    try:
        return float((value or "0").rstrip("% "))
    except ValueError:  # XLIFF 1.2 allows any text here
        return 0
