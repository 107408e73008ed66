"""A segment of either version of XLIFF: its elements, its texts and its constraints."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import NamedTuple

import msgspec

from corank_tools.core.constraints import lost_spans, max_length_of, overrun
from corank_tools.core.records import Json, Record
from corank_tools.formats.delivery import AUTHOR
from corank_tools.formats.xliff import vendors
from corank_tools.formats.xliff.document import FROM_STAND_INS
from corank_tools.formats.xml.elements import XML_LANG, XML_SPACE, Element, namespace_of
from corank_tools.formats.xml.inline import (
    Piece,
    Text,
    as_markup,
    as_plain,
    collapsed,
    pieces_of,
    without_codes,
)

NO_TEXT = Text("")
# Where the next line is indented, a break is only layout.
_LINE_BREAK = re.compile(r"(?<=\S) *(\n+)(?=\S)")
_SIZES = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"

Natives = Mapping[str | None, str]  # the original format's codes, as `pieces_of` looks them up


class ReadOptions(NamedTuple):
    keeps_tags: bool = False
    keeps_space: bool = False
    reads_texts: bool = True  # a writer needs only the elements


class UnitReader:
    """Reads the texts of one <file>."""

    def __init__(self, file: Element, root: Element, options: ReadOptions, natives: Natives):
        self.options, self.natives, self.prefix = options, natives, namespace_of(root)
        self.source_tag, self.target_tag = self.prefix + "source", self.prefix + "target"
        stated = {
            "doc": file.get("original"),
            "source_lang": file.get("source-language") or root.get("srcLang"),
            "target_lang": file.get("target-language") or root.get("trgLang"),
        }
        self.fields: Json = {key: x for key, x in stated.items() if x}
        self.is_phrase = vendors.PHRASE in file.nsmap.values()
        self.is_memoq = vendors.MEMOQ in file.nsmap.values()
        self.is_xml_1_1 = root.getroottree().docinfo.xml_version == "1.1"

    def text(self, element: Element | None, preserve: bool, natives: Natives) -> Text:
        if element is None:
            return NO_TEXT
        read = self.exact_text(element, self.options.keeps_tags, natives)
        if preserve or self.options.keeps_space:
            return read
        return Text(without_layout(read.text), read.codes, read.lost_tags)

    def exact_text(self, element: Element, keeps_tags: bool, natives: Natives) -> Text:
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

    def pieces(self, element: Element, natives: Natives) -> list[Piece]:
        pieces = list(pieces_of(element, natives or self.natives))
        return vendors.with_phrase_codes(pieces, element) if self.is_phrase else pieces

    def own_languages(self, source: Element | None, target: Element | None) -> Json:
        """Those that the texts state, where the file states none or another language."""
        stated = {}
        for key, element in (("source_lang", source), ("target_lang", target)):
            code = None if element is None else element.get(XML_LANG)
            if code and code[:2].lower() != self.fields.get(key, "")[:2].lower():
                stated[key] = code
        return stated


class UnitSegment(msgspec.Struct, eq=False):
    key: str  # the unit's id and, where it is segmented, the segment's; unique within the <file>
    reader: UnitReader
    unit: Element
    source: Element  # a <source>, or the <mrk> of one segment
    target: Element | None = None
    state_element: Element | None = None  # a <segment>, or Trados's definition of one
    spaces: tuple[bool, bool] = (False, False)  # whether white space counts on each side
    fields: Json = {}
    proposal: Text | None = None
    natives: Natives = {}
    is_locked: bool = False
    part: int = 0  # its <file>, from 1
    line: int = 0
    source_text: Text = NO_TEXT
    target_text: Text = NO_TEXT

    @property
    def is_version_2(self) -> bool:
        return not self.unit.tag.endswith("trans-unit")

    @property
    def whole_target(self) -> Element | None:
        """In XLIFF 1.2, the one <target> of all the unit's segments."""
        if self.target is not None and self.target.getparent() is self.unit:
            return self.target  # a search is slow
        return next(self.unit.iterchildren(self.reader.target_tag), None)

    def exact_text(self, element: Element | None, keeps_tags: bool = False) -> str:
        if element is None:
            return ""
        return self.reader.exact_text(element, keeps_tags, self.natives).text


def without_layout(text: str) -> str:
    """With its white space collapsed, but for the line breaks that its writer meant."""
    if "\n" not in text:
        return collapsed(text)
    parts = _LINE_BREAK.split(text)
    return "".join(part if index % 2 else collapsed(part) for index, part in enumerate(parts))


def preserves(element: Element | None, inherited: bool) -> bool:
    space = None if element is None else element.get(XML_SPACE)
    return inherited if space is None else space == "preserve"


def unit_fields(unit: Element, notes: Iterable[Element]) -> Record:
    texts = (
        (note.text or "").strip()
        for note in notes
        if AUTHOR not in (note.get("from"), note.get("category"))
    )
    flags = [flag.strip() for flag in unit.get("weblate-flags", "").split(",") if flag.strip()]
    found = {
        "resname": unit.get("resname") or unit.get("name"),
        "comment": "\n".join(filter(None, texts)),
        "flags": flags,
        "max_length": _max_length(unit),
    }
    return {name: value for name, value in found.items() if value}


def _inherited(unit: Element, name: str) -> str | None:
    """A group's value holds for its units too."""
    return next(filter(None, (x.get(name) for x in (unit, *unit.iterancestors("{*}group")))), None)


def _max_length(unit: Element) -> int | None:
    """Only a limit in characters. XLIFF 1.2 means pixels unless it says otherwise."""
    if limit := _inherited(unit, _SIZES + "sizeRestriction"):
        limit = limit.rpartition(",")[2]
        profiles = next(unit.iterancestors("{*}file")).find(_SIZES + "profiles")
        # The importer may have dropped the profiles by now. Only this one is standard.
        is_characters = profiles is None or profiles.get("generalProfile") == "xliff:codepoints"
    else:
        limit = _inherited(unit, "maxwidth")
        is_characters = limit is not None and _inherited(unit, "size-unit") == "char"
    return int(limit) if is_characters and limit and limit.isdecimal() and len(limit) < 10 else None


def protected_marks(source: Element) -> list[Element]:
    marks = source.iterdescendants("{*}mrk") if len(source) else ()
    return [
        mark
        for mark in marks
        if (mark.get("mtype") == "protected" or mark.get("translate") == "no") and words_in(mark)
    ]


def words_in(mark: Element) -> str:
    return collapsed(without_codes(list(pieces_of(mark, {}))))


def _between_markers(source: Element) -> Iterator[str]:
    """XLIFF 2's other way to mark a span."""
    for start in (each for each in source.iter("{*}sm") if each.get("translate") == "no"):
        end = start.getnext()
        if (
            end is not None
            and end.get("startRef") == start.get("id")
            and (start.tail or "").strip()
        ):
            yield collapsed(start.tail or "")


def protected_in(source: Element) -> Record:
    spans = (
        [*map(words_in, protected_marks(source)), *_between_markers(source)] if len(source) else []
    )
    return {"protected": spans} if spans else {}


def violations_of(fields: Record, text: str, rest_of_unit: str) -> list[str]:
    """Why a text, without its tags, does not meet these `fields`. A limit is the whole unit's."""
    too_long = overrun(text + rest_of_unit, max_length_of(fields))
    return [*lost_spans(fields, text), *filter(None, [too_long])]
