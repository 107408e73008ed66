"""A segment of either version of XLIFF: its texts, its state, and our note on it."""

import re
from collections.abc import Mapping
from html import escape

from msgspec import Struct

from corank_tools.core import states
from corank_tools.core.records import Json
from corank_tools.core.states import APPROVED, FINISHED_STATES, REJECTED, UNREVIEWED, Review
from corank_tools.formats.delivery import AUTHOR, ROUTES, Route, UnitText
from corank_tools.formats.xliff import vendors
from corank_tools.formats.xliff.document import FROM_STAND_INS, add_after, add_at
from corank_tools.formats.xml.elements import Element, namespace_of
from corank_tools.formats.xml.inline import Piece, Text, as_markup, as_plain, collapsed, pieces_of

NO_TEXT = Text("")
# Where the next line is indented, a break is only layout.
_LINE_BREAK = re.compile(r"(?<=\S) *(\n+)(?=\S)")

VERSION_1 = {
    "accept": "translated",
    "edit": "needs-review-translation",
    "retranslate": "needs-translation",
}
_NEEDS_REVIEW = f"{AUTHOR}:needs-review"  # XLIFF 2 has no such state, but lets a tool refine one
_BY_MACHINE = ("mt-suggestion", "leveraged-mt")
_STATE_ATTRIBUTES = frozenset({"state", "subState", "state-qualifier", "conf", vendors.STATUS})

Natives = Mapping[str | None, str]  # the original format's codes, as `pieces_of` looks them up


class ReadOptions(Struct):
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
        read = self.exact_text(element, self.options.keeps_tags, natives)
        if preserve or self.options.keeps_space:
            return read
        return Text(without_layout(read.text), read.codes, read.lost_tags)

    def exact_text(self, element: Element | None, keeps_tags: bool, natives: Natives) -> Text:
        """With all its white space."""
        if element is None:
            return NO_TEXT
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


class UnitSegment(Struct, eq=False):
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
        return self.reader.exact_text(element, keeps_tags, self.natives).text

    def unit_text(self) -> UnitText:
        source, text = self.exact_text(self.source), self.exact_text(self.target)
        state: Route = "accept" if self.is_finished() else "edit"
        if not text.strip() or self.asks_for_translation():
            state = "retranslate"
        return UnitText(source, text, state, self.review(), self.note(), self._is_by_machine())

    def _of_target(self, attribute: str) -> str:
        return "" if (target := self.whole_target) is None else target.get(attribute, "")

    def _state(self) -> str | None:
        """In the words of the tool that made the file."""
        unit, own = self.unit, self.state_element
        if own is not None:
            return own.get("state") or own.get("conf")
        vendors_own = unit.get(vendors.STATUS) or (unit.get(vendors.CONFIRMED) and "unconfirmed")
        return vendors_own or self._of_target("state")

    def _all_states(self) -> list[str]:
        """The values of all its attributes that can hold a state."""
        elements = [x for x in (self.unit, self.state_element, self.whole_target) if x is not None]
        return [str(word) for x in elements for key, word in x.items() if key in _STATE_ATTRIBUTES]

    def is_finished(self) -> bool:
        """Whether the file says that the target needs no more work."""
        if self.state_element is not None:
            return self._state() in FINISHED_STATES
        return (
            self.unit.get(vendors.CONFIRMED) not in (None, "0", "false")
            or self.unit.get(vendors.STATUS) in FINISHED_STATES
            or self.unit.get("approved") == "yes"
            or self._of_target("state") in FINISHED_STATES
        )

    def asks_for_translation(self) -> bool:
        return VERSION_1["retranslate"] in self._all_states()

    def review(self) -> Review:
        """Its review status by its state alone, leaving our note aside."""
        stated = " ".join(self._all_states())
        if REJECTED in stated.lower():
            return REJECTED
        is_suggested = stated and self._of_target("state-qualifier") in _BY_MACHINE
        is_raw = is_suggested and self._state() == "translated" and not self.unit.get("approved")
        return APPROVED if self.is_finished() and not is_raw else UNREVIEWED

    def _is_by_machine(self) -> bool:
        """Whether the file says that an engine or a memory filled the target."""
        if self.state_element is not None and not self.is_version_2:
            return self.state_element.get("origin") not in (None, "interactive")
        is_untouched = self.unit.get(vendors.STATUS) in vendors.UNTOUCHED
        return is_untouched or _is_match(self._of_target("state-qualifier"))

    def may_be_human(self) -> bool:
        """For an unfinished target. States are optional, so a missing one proves nothing."""
        if self._is_by_machine():
            return False
        state, own = self._state(), self.state_element
        is_typed = own is not None and own.get("origin") == "interactive"
        is_timed = any((x.text or "0") != "0" for x in self.unit.iter(vendors.EDITING_TIME))
        is_raw = state != "PartiallyEdited" and states.is_unfinished({"state": state})
        return is_typed or is_timed or not is_raw

    def forget_match(self) -> None:
        """A new text is not the memory match that the old one was."""
        vendors.forget_match(self.unit, None if self.is_version_2 else self.state_element)
        qualifier = self._of_target("state-qualifier")
        if self.whole_target is not None and _is_match(qualifier) and qualifier not in _BY_MACHINE:
            _put(self.whole_target, "state-qualifier", None)

    def set_state(self, route: Route) -> None:
        """Where each segment has a state of its own."""
        if (own := self.state_element) is not None and self.is_version_2:
            own.set("state", "translated" if route == "accept" else "initial")
            _put(own, "subState", _NEEDS_REVIEW if route == "edit" else None)
        elif own is not None:
            _put(own, "conf", vendors.TRADOS_STATES[route])

    def set_unit_state(self, routes: list[Route]) -> None:
        """In XLIFF 1.2, a unit has one state: that of its least finished segment."""
        unit, reader, route = self.unit, self.reader, max(routes, key=ROUTES.index)
        if reader.is_phrase:  # it gives the step of the workflow at which the unit was confirmed
            level = unit.getroottree().getroot().get(vendors.LEVEL, "1")
            unit.set(vendors.CONFIRMED, level if route == "accept" else "0")
        elif reader.is_memoq:
            unit.set(vendors.STATUS, vendors.STATUSES[route])
        if unit.get("approved") == "yes":
            unit.set("approved", "no")
        target, is_vendors = self.whole_target, reader.is_phrase or reader.is_memoq
        is_vendors = is_vendors or unit.find(vendors.DEFINITIONS) is not None  # Trados's
        if target is not None and (not is_vendors or "state" in target.attrib):
            target.set("state", VERSION_1[route])

    def _label(self) -> str:
        """It starts a segment's note, where the unit has several segments."""
        return f"segment {self.key.rpartition(':')[2].partition('~')[0]}: "

    def note(self) -> str:
        """Our note on the segment, or an empty string."""
        for note in filter(is_ours, self.unit.iter(self.reader.prefix + "note")):
            text = (note.text or "").lstrip().removeprefix(self._label())
            if text.startswith("route: "):
                return text
        return ""

    def set_note(self, text: str, is_alone: bool) -> None:
        """It replaces an earlier run's."""
        label, unit, prefix = "" if is_alone else self._label(), self.unit, self.reader.prefix
        ours = filter(is_ours, unit.iter(prefix + "note"))
        note = next((x for x in ours if (x.text or "").lstrip().startswith(label)), None)
        if note is None and self.is_version_2:  # after other tools' elements, and before the texts
            tags = (prefix + name for name in ("notes", "originalData", "segment", "ignorable"))
            if (notes := next(unit.iterchildren(*tags))).tag != prefix + "notes":
                notes = add_at(unit, unit.index(notes), prefix + "notes")
            (note := add_at(notes, len(notes), prefix + "note")).set("category", AUTHOR)
        elif note is None:  # after the texts, and before other tools' elements
            tags = (prefix + name for name in ("source", "seg-source", "target", "note"))
            *_, last = unit.iterchildren(*tags)
            (note := add_after(last, prefix + "note")).set("from", AUTHOR)
        note.text = label + text


def is_ours(note: Element) -> bool:
    return AUTHOR in (note.get("from"), note.get("category"))


def _is_match(qualifier: str) -> bool:
    return qualifier.endswith(("-match", "-suggestion")) or qualifier.startswith("leveraged")


def _put(element: Element, name: str, value: str | None) -> None:
    if value is None:
        element.attrib.pop(name, "")
    else:
        element.set(name, value)


def without_layout(text: str) -> str:
    """With its white space collapsed, but for the line breaks that its writer meant."""
    if "\n" not in text:
        return collapsed(text)
    parts = _LINE_BREAK.split(text)
    return "".join(part if index % 2 else collapsed(part) for index, part in enumerate(parts))
