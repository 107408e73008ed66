"""The states of XLIFF 1.2 and 2.x, and the states that each tool has in their place."""

from corank_tools.core.states import (
    APPROVED,
    FINISHED_STATES,
    REJECTED,
    UNREVIEWED,
    Review,
    is_unfinished,
)
from corank_tools.formats.delivery import AUTHOR, ROUTES, Route, UnitText
from corank_tools.formats.xliff import memoq, phrase, trados
from corank_tools.formats.xliff.segments import Location, UnitReader
from corank_tools.formats.xml.elements import Element, namespace_of

VERSION_1 = {
    "accept": "translated",
    "edit": "needs-review-translation",
    "retranslate": "needs-translation",
}
_TRADOS = {"accept": "Translated", "edit": "Draft", "retranslate": None}
_MEMOQ = {"accept": "ManuallyConfirmed", "edit": "MachineTranslated", "retranslate": "NotStarted"}
_NEEDS_REVIEW = f"{AUTHOR}:needs-review"  # XLIFF 2 has no such state, but lets a tool refine one

_BY_MACHINE = ("mt-suggestion", "leveraged-mt")
_STATE_ATTRIBUTES = ("state", "subState", "state-qualifier", "conf", memoq.STATUS)


def is_version_2(unit: Element) -> bool:
    return not unit.tag.endswith("trans-unit")


def whole_target(unit: Element) -> Element | None:
    return next(unit.iterchildren(namespace_of(unit) + "target"), None)


def is_finished(location: Location) -> bool:
    """Whether the file says that the segment's target needs no more work."""
    unit, state_element = location.unit, location.state_element
    if state_element is not None:
        return (state_element.get("state") or state_element.get("conf")) in FINISHED_STATES
    if unit.get("approved") == "yes" or unit.get(memoq.STATUS) in FINISHED_STATES:
        return True
    if unit.get(phrase.CONFIRMED) not in (None, "0", "false"):
        return True
    return (target := whole_target(unit)) is not None and target.get("state") in FINISHED_STATES


def is_rejected(location: Location) -> bool:
    """Any of the attributes that hold a state may say so."""
    elements = [
        x
        for x in (location.unit, location.state_element, whole_target(location.unit))
        if x is not None
    ]
    return any(REJECTED in x.get(name, "").lower() for x in elements for name in _STATE_ATTRIBUTES)


def asks_for_translation(location: Location) -> bool:
    elements = (x for x in (location.state_element, whole_target(location.unit)) if x is not None)
    return any(each.get("state") == VERSION_1["retranslate"] for each in elements)


def state_of(location: Location, has_text: bool) -> Route:
    """The segment's state, as the route that would have written it."""
    if not has_text or asks_for_translation(location):
        return "retranslate"
    return "accept" if is_finished(location) else "edit"


def plain_texts(location: Location, reader: UnitReader) -> tuple[str, str]:
    """The source and the target, without their tags."""
    source, target = (
        "" if each is None else reader.exact_text(each, False, {}).text
        for each in (location.source, location.target)
    )
    return source, target


def unit_text(location: Location, reader: UnitReader, note: str) -> UnitText:
    """`note` is ours on the segment, if it has one."""
    source, text = plain_texts(location, reader)
    state = state_of(location, bool(text.strip()))
    return UnitText(source, text, state, review_by_state(location), note, is_by_machine(location))


def review_by_state(location: Location) -> Review:
    """Of a target that we have not marked."""
    if is_rejected(location):
        return REJECTED
    if not is_finished(location):
        return UNREVIEWED
    target = None if location.state_element is not None else whole_target(location.unit)
    is_suggested = target is not None and target.get("state-qualifier") in _BY_MACHINE
    is_raw = is_suggested and _state(location) == "translated" and not location.unit.get("approved")
    return UNREVIEWED if is_raw else APPROVED


def _state(location: Location) -> str | None:
    """In the words of the tool that made the file."""
    unit, state_element, target = location.unit, location.state_element, whole_target(location.unit)
    if state_element is not None:
        return state_element.get("state") or state_element.get("conf")
    own = unit.get(memoq.STATUS) or (unit.get(phrase.CONFIRMED) and "unconfirmed")
    return own or (None if target is None else target.get("state"))


def is_by_machine(location: Location) -> bool:
    """Whether the file says that an engine or a memory filled the target."""
    unit, state_element, target = location.unit, location.state_element, whole_target(location.unit)
    if state_element is not None and not is_version_2(unit):
        return state_element.get("origin") not in (None, "interactive")
    qualifier = "" if target is None else target.get("state-qualifier", "")
    is_filled = qualifier.endswith(("-match", "-suggestion")) or qualifier.startswith("leveraged")
    return is_filled or unit.get(memoq.STATUS) in memoq.UNTOUCHED


def may_be_a_persons(location: Location) -> bool:
    """Of a target that is not finished. A state is optional, so to have none proves nothing."""
    if is_by_machine(location):
        return False
    state = _state(location)
    is_typed = (
        location.state_element is not None and location.state_element.get("origin") == "interactive"
    )
    is_timed = any((x.text or "0") != "0" for x in location.unit.iter(phrase.EDITING_TIME))
    return is_typed or is_timed or state == "PartiallyEdited" or not is_unfinished({"state": state})


def _put(element: Element, name: str, value: str | None) -> None:
    if value is not None:
        element.set(name, value)
    elif name in element.attrib:
        del element.attrib[name]


def forget_match(location: Location) -> None:
    """A new text is not the match from a memory that the old one was."""
    unit, state_element, target = location.unit, location.state_element, whole_target(location.unit)
    if state_element is not None and not is_version_2(unit):
        trados.forget_match(state_element)
    for name, nothing in (phrase.NO_MATCH | memoq.NO_MATCH).items():
        if name in unit.attrib:
            unit.set(name, nothing)
    if target is not None and target.get("state-qualifier") not in _BY_MACHINE:
        qualifier = target.get("state-qualifier", "")
        if qualifier.endswith(("-match", "-suggestion")) or qualifier.startswith("leveraged"):
            _put(target, "state-qualifier", None)


def mark_segment(location: Location, route: Route) -> None:
    """Where each segment has a state of its own."""
    if location.state_element is None:
        return
    if is_version_2(location.unit):
        location.state_element.set("state", "translated" if route == "accept" else "initial")
        _put(location.state_element, "subState", _NEEDS_REVIEW if route == "edit" else None)
    else:
        _put(location.state_element, "conf", _TRADOS[route])


def mark_unit(unit: Element, routes: list[Route], is_phrase: bool, is_memoq: bool) -> None:
    """In XLIFF 1.2, a unit has one state: that of its least finished segment."""
    route = max(routes, key=ROUTES.index)
    if is_phrase:  # it gives the step of the workflow at which the unit was confirmed
        level = unit.getroottree().getroot().get(phrase.LEVEL, "1")
        unit.set(phrase.CONFIRMED, level if route == "accept" else "0")
    elif is_memoq:
        unit.set(memoq.STATUS, _MEMOQ[route])
    if unit.get("approved") == "yes":
        unit.set("approved", "no")
    has_own_states = is_phrase or is_memoq or any(c.tag == trados.DEFINITIONS for c in unit)
    target = whole_target(unit)
    if target is not None and (not has_own_states or "state" in target.attrib):
        target.set("state", VERSION_1[route])
