"""Each segment's state, in XLIFF's words or a vendor's, and our note on it."""

from corank_tools.core.states import (
    APPROVED,
    FINISHED_STATES,
    REJECTED,
    UNREVIEWED,
    Review,
    is_unfinished,
)
from corank_tools.formats.delivery import AUTHOR, ROUTES, Route, UnitText
from corank_tools.formats.xliff import vendors
from corank_tools.formats.xliff.document import add_after, add_at
from corank_tools.formats.xliff.segments import UnitSegment
from corank_tools.formats.xml.elements import Element

VERSION_1 = {
    "accept": "translated",
    "edit": "needs-review-translation",
    "retranslate": "needs-translation",
}
_TRADOS = {"accept": "Translated", "edit": "Draft", "retranslate": None}
_MEMOQ = {"accept": "ManuallyConfirmed", "edit": "MachineTranslated", "retranslate": "NotStarted"}
_NEEDS_REVIEW = f"{AUTHOR}:needs-review"  # XLIFF 2 has no such state, but lets a tool refine one

_BY_MACHINE = ("mt-suggestion", "leveraged-mt")
_STATE_ATTRIBUTES = ("state", "subState", "state-qualifier", "conf", vendors.STATUS)


def _of_target(segment: UnitSegment, attribute: str) -> str:
    return "" if (target := segment.whole_target) is None else target.get(attribute, "")


def _state(segment: UnitSegment) -> str | None:
    """In the words of the tool that made the file."""
    unit, own = segment.unit, segment.state_element
    if own is not None:
        return own.get("state") or own.get("conf")
    vendors_own = unit.get(vendors.STATUS) or (unit.get(vendors.CONFIRMED) and "unconfirmed")
    return vendors_own or _of_target(segment, "state")


def is_finished(segment: UnitSegment) -> bool:
    """Whether the file says that the segment's target needs no more work."""
    if segment.state_element is not None:
        return _state(segment) in FINISHED_STATES
    states = segment.unit.get(vendors.STATUS), _of_target(segment, "state")
    return (
        not FINISHED_STATES.isdisjoint(states)
        or segment.unit.get("approved") == "yes"
        or segment.unit.get(vendors.CONFIRMED) not in (None, "0", "false")
    )


def _all_states(segment: UnitSegment) -> list[str]:
    """The values of all its attributes that can hold a state."""
    elements = segment.unit, segment.state_element, segment.whole_target
    attributes = (each for x in elements if x is not None for each in x.items())
    return [str(value) for name, value in attributes if name in _STATE_ATTRIBUTES]


def asks_for_translation(segment: UnitSegment) -> bool:
    return VERSION_1["retranslate"] in _all_states(segment)


def review_by_state(segment: UnitSegment) -> Review:
    """Its review status, leaving our mark aside."""
    if REJECTED in " ".join(_all_states(segment)).lower():
        return REJECTED
    is_suggested = _of_target(segment, "state-qualifier") in _BY_MACHINE
    is_raw = is_suggested and _state(segment) == "translated" and not segment.unit.get("approved")
    return APPROVED if is_finished(segment) and not is_raw else UNREVIEWED


def unit_text(segment: UnitSegment) -> UnitText:
    source, text = segment.exact_text(segment.source), segment.exact_text(segment.target)
    state: Route = "accept" if is_finished(segment) else "edit"
    if not text.strip() or asks_for_translation(segment):
        state = "retranslate"
    review = review_by_state(segment)
    return UnitText(source, text, state, review, note_on(segment), _is_by_machine(segment))


def _is_match(qualifier: str) -> bool:
    return qualifier.endswith(("-match", "-suggestion")) or qualifier.startswith("leveraged")


def _is_by_machine(segment: UnitSegment) -> bool:
    """Whether the file says that an engine or a memory filled the target."""
    if segment.state_element is not None and not segment.is_version_2:
        return segment.state_element.get("origin") not in (None, "interactive")
    is_untouched = segment.unit.get(vendors.STATUS) in vendors.UNTOUCHED
    return is_untouched or _is_match(_of_target(segment, "state-qualifier"))


def may_be_human(segment: UnitSegment) -> bool:
    """For a target that is not finished. States are optional, so a missing one proves nothing."""
    if _is_by_machine(segment):
        return False
    state, own = _state(segment), segment.state_element
    is_typed = own is not None and own.get("origin") == "interactive"
    is_timed = any((x.text or "0") != "0" for x in segment.unit.iter(vendors.EDITING_TIME))
    return is_typed or is_timed or state == "PartiallyEdited" or not is_unfinished({"state": state})


def _put(element: Element, name: str, value: str | None) -> None:
    if value is not None:
        element.set(name, value)
    elif name in element.attrib:
        del element.attrib[name]


def forget_match(segment: UnitSegment) -> None:
    """A new text is not the memory match that the old one was."""
    vendors.forget_match(segment.unit, None if segment.is_version_2 else segment.state_element)
    qualifier = _of_target(segment, "state-qualifier")
    if segment.whole_target is not None and _is_match(qualifier) and qualifier not in _BY_MACHINE:
        _put(segment.whole_target, "state-qualifier", None)


def set_segment_state(segment: UnitSegment, route: Route) -> None:
    """Where each segment has a state of its own."""
    if (own := segment.state_element) is not None and segment.is_version_2:
        own.set("state", "translated" if route == "accept" else "initial")
        _put(own, "subState", _NEEDS_REVIEW if route == "edit" else None)
    elif own is not None:
        _put(own, "conf", _TRADOS[route])


def set_unit_state(segment: UnitSegment, routes: list[Route]) -> None:
    """In XLIFF 1.2, a unit has one state: that of its least finished segment."""
    unit, reader, route = segment.unit, segment.reader, max(routes, key=ROUTES.index)
    if reader.is_phrase:  # it gives the step of the workflow at which the unit was confirmed
        level = unit.getroottree().getroot().get(vendors.LEVEL, "1")
        unit.set(vendors.CONFIRMED, level if route == "accept" else "0")
    elif reader.is_memoq:
        unit.set(vendors.STATUS, _MEMOQ[route])
    if unit.get("approved") == "yes":
        unit.set("approved", "no")
    is_vendors = reader.is_phrase or reader.is_memoq or unit.find(vendors.DEFINITIONS) is not None
    if (target := segment.whole_target) is not None and (
        not is_vendors or "state" in target.attrib
    ):
        target.set("state", VERSION_1[route])


def _our_notes(segment: UnitSegment) -> list[Element]:
    notes = segment.unit.iter(segment.reader.prefix + "note")
    return [note for note in notes if AUTHOR in (note.get("from"), note.get("category"))]


def _label(segment: UnitSegment) -> str:
    """It starts a segment's note, where the unit has several segments."""
    return f"segment {segment.key.rpartition(':')[2].partition('~')[0]}: "


def note_on(segment: UnitSegment) -> str:
    """Our note on the segment, or an empty string."""
    texts = ((x.text or "").lstrip().removeprefix(_label(segment)) for x in _our_notes(segment))
    return next((text for text in texts if text.startswith("route: ")), "")


def set_note(segment: UnitSegment, text: str, is_alone: bool) -> None:
    """It replaces an earlier run's."""
    label, unit, prefix = "" if is_alone else _label(segment), segment.unit, segment.reader.prefix
    note = next((x for x in _our_notes(segment) if (x.text or "").lstrip().startswith(label)), None)
    if note is None and segment.is_version_2:  # after other tools' elements, and before the texts
        tags = (prefix + name for name in ("notes", "originalData", "segment", "ignorable"))
        if (notes := next(unit.iterchildren(*tags))).tag != prefix + "notes":
            notes = add_at(unit, unit.index(notes), prefix + "notes")
        (note := add_at(notes, len(notes), prefix + "note")).set("category", AUTHOR)
    elif note is None:  # after the texts, and before other tools' elements
        tags = (prefix + name for name in ("source", "seg-source", "target", "note"))
        *_, last = unit.iterchildren(*tags)
        (note := add_after(last, prefix + "note")).set("from", AUTHOR)
    note.text = label + text
