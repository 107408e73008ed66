"""The segments that both versions of XLIFF are read into, and the reader of their texts."""

import re
from collections.abc import Mapping
from html import escape
from typing import NamedTuple

from corank_tools.core.records import Json, Record
from corank_tools.formats.xliff import memoq, phrase
from corank_tools.formats.xliff.packaging import FROM_STAND_INS
from corank_tools.formats.xml.elements import XML_LANG, XML_SPACE, Element, namespace_of
from corank_tools.formats.xml.inline import Piece, Text, as_markup, as_plain, collapsed, pieces_of

NO_TEXT = Text("")
# Where the next line is indented, a break is only layout.
_LINE_BREAK = re.compile(r"(?<=\S) *(\n+)(?=\S)")


class ReadOptions(NamedTuple):
    """How texts are to be read."""

    keeps_tags: bool = False
    keeps_space: bool = False
    is_lazy: bool = False  # none is read yet; the segments say where they are


class Scope(NamedTuple):
    """The attributes that an element inherits."""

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


class Location(NamedTuple):
    """Where a segment is in its document."""

    unit: Element
    source: Element  # a <source>, or the <mrk> of one segment
    target: Element | None
    state_element: (
        Element | None
    )  # what has its own state: a <segment>, or Trados's definition of one
    spaces: tuple[bool, bool]  # whether the source's white space counts, and the target's
    natives: Mapping[str | None, str] = {}


class UnitSegment(NamedTuple):
    key: str  # the unit's id and, where it is segmented, the segment's
    source: Text = NO_TEXT
    target: Text = NO_TEXT
    proposal: Text | None = None
    fields: Record = {}
    is_translatable: bool = True
    location: Location | None = None


class UnitReader:
    """Reads the texts of one file's units."""

    def __init__(self, prefix: str, keeps_tags: bool, is_phrase: bool, languages: Json) -> None:
        self.prefix, self.is_phrase, self.languages = prefix, is_phrase, languages
        self.source_tag, self.target_tag = prefix + "source", prefix + "target"
        self.natives: Mapping[str | None, str] = {}  # of the whole file
        self.options = ReadOptions(keeps_tags)
        self.is_memoq = self.is_xml_1_1 = False

    @classmethod
    def of_file(cls, file: Element, root: Element, options: ReadOptions) -> "UnitReader":
        stated = {
            "doc": file.get("original"),
            "source_lang": file.get("source-language") or root.get("srcLang"),
            "target_lang": file.get("target-language") or root.get("trgLang"),
        }
        shared, namespaces = {key: x for key, x in stated.items() if x}, file.nsmap.values()
        reader = cls(namespace_of(root), options.keeps_tags, phrase.NAMESPACE in namespaces, shared)
        reader.options, reader.is_memoq = options, memoq.NAMESPACE in namespaces
        reader.is_xml_1_1 = root.getroottree().docinfo.xml_version == "1.1"
        return reader

    def text(
        self, element: Element | None, preserve: bool, natives: Mapping[str | None, str] = {}
    ) -> Text:
        if element is None or self.options.is_lazy:
            return NO_TEXT
        read = self.exact_text(element, self.options.keeps_tags, natives)
        if preserve or self.options.keeps_space:
            return read
        return Text(without_layout(read.text), read.codes, read.lost_tags)

    def exact_text(
        self, element: Element, keeps_tags: bool, natives: Mapping[str | None, str]
    ) -> Text:
        """With all its white space."""
        if self.may_have_tags(element):
            pieces = self.pieces(element, natives)
            read = as_markup(pieces) if keeps_tags else as_plain(pieces)
        else:
            read = Text(escape(element.text or "", False) if keeps_tags else element.text or "")
        return read._replace(text=read.text.translate(FROM_STAND_INS)) if self.is_xml_1_1 else read

    def may_have_tags(self, element: Element) -> bool:
        text = element.text or ""
        return len(element) > 0 or (self.is_phrase and ("{" in text or "}" in text))

    def pieces(self, element: Element, natives: Mapping[str | None, str]) -> list[Piece]:
        pieces = list(pieces_of(element, natives or self.natives))
        return phrase.with_codes(pieces, element) if self.is_phrase else pieces

    def own_languages(self, source: Element | None, target: Element | None) -> Json:
        """Those that the texts state, where the file states none or another language."""
        stated = {}
        for key, element in (("source_lang", source), ("target_lang", target)):
            code = None if element is None else element.get(XML_LANG)
            if code and code[:2].lower() != self.languages.get(key, "")[:2].lower():
                stated[key] = code
        return stated


def without_layout(text: str) -> str:
    """With its white space collapsed, but for the line breaks that its writer meant."""
    if "\n" not in text:
        return collapsed(text)
    parts = _LINE_BREAK.split(text)
    return "".join(part if index % 2 else collapsed(part) for index, part in enumerate(parts))


def preserves(element: Element | None, inherited: bool) -> bool:
    space = None if element is None else element.get(XML_SPACE)
    return inherited if space is None else space == "preserve"


def percent(value: str | None) -> float:
    try:
        return float((value or "0").rstrip("% "))
    except ValueError:  # XLIFF 1.2 allows any text here
        return 0
