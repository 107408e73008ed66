"""The states of XLIFF 1.2 and 2.x, and the states that each tool has in their place."""

from typing import get_args

from corank_tools.core.states import FINISHED_STATES, is_unfinished
from corank_tools.formats.delivery import AUTHOR, Route
from corank_tools.formats.xliff import memoq, phrase, trados
from corank_tools.formats.xliff.segments import Place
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


def is_version_2(unit: Element) -> bool:
    return not unit.tag.endswith("trans-unit")


def whole_target(unit: Element) -> Element | None:
    return next(unit.iterchildren(namespace_of(unit) + "target"), None)


def is_finished(place: Place) -> bool:
    """Whether the file says that the segment's target needs no more work."""
    unit, holder = place.unit, place.holder
    if holder is not None:
        return (holder.get("state") or holder.get("conf")) in FINISHED_STATES
    if unit.get("approved") == "yes" or unit.get(memoq.STATUS) in FINISHED_STATES:
        return True
    if unit.get(phrase.CONFIRMED) not in (None, "0", "false"):
        return True
    if (target := whole_target(unit)) is None or (
        state := target.get("state")
    ) not in FINISHED_STATES:
        return False
    return state != "translated" or target.get("state-qualifier") not in _BY_MACHINE


def _state(place: Place) -> str | None:
    """In the words of the tool that made the file."""
    unit, holder, target = place.unit, place.holder, whole_target(place.unit)
    if holder is not None:
        return holder.get("state") or holder.get("conf")
    own = unit.get(memoq.STATUS) or (unit.get(phrase.CONFIRMED) and "unconfirmed")
    return own or (None if target is None else target.get("state"))


def is_by_machine(place: Place) -> bool:
    """Whether the file says that an engine or a memory filled the target."""
    unit, holder, target = place.unit, place.holder, whole_target(place.unit)
    if holder is not None and not is_version_2(unit):
        return holder.get("origin") not in (None, "interactive")
    qualifier = "" if target is None else target.get("state-qualifier", "")
    is_filled = qualifier.endswith(("-match", "-suggestion")) or qualifier.startswith("leveraged")
    return is_filled or unit.get(memoq.STATUS) in memoq.UNTOUCHED


def may_be_a_persons(place: Place) -> bool:
    """Of a target that is not finished. A state is optional, so to have none proves nothing."""
    if is_by_machine(place):
        return False
    state = _state(place)
    is_typed = place.holder is not None and place.holder.get("origin") == "interactive"
    is_timed = any((x.text or "0") != "0" for x in place.unit.iter(phrase.EDITING_TIME))
    return is_typed or is_timed or state == "PartiallyEdited" or not is_unfinished({"state": state})


def _put(element: Element, name: str, value: str | None) -> None:
    if value is not None:
        element.set(name, value)
    elif name in element.attrib:
        del element.attrib[name]


def forget_match(place: Place) -> None:
    """A new text is not the match from a memory that the old one was."""
    unit, holder, target = place.unit, place.holder, whole_target(place.unit)
    if holder is not None and not is_version_2(unit):
        trados.forget_match(holder)
    for name, nothing in (phrase.NO_MATCH | memoq.NO_MATCH).items():
        if name in unit.attrib:
            unit.set(name, nothing)
    if target is not None and target.get("state-qualifier") not in _BY_MACHINE:
        qualifier = target.get("state-qualifier", "")
        if qualifier.endswith(("-match", "-suggestion")) or qualifier.startswith("leveraged"):
            _put(target, "state-qualifier", None)


def mark_segment(place: Place, route: Route) -> None:
    """Where each segment has a state of its own."""
    if place.holder is None:
        return
    if is_version_2(place.unit):
        place.holder.set("state", "translated" if route == "accept" else "initial")
        _put(place.holder, "subState", _NEEDS_REVIEW if route == "edit" else None)
    else:
        _put(place.holder, "conf", _TRADOS[route])


def mark_unit(unit: Element, routes: list[Route], is_phrase: bool, is_memoq: bool) -> None:
    """In XLIFF 1.2, a unit has one state: that of its least finished segment."""
    route = max(routes, key=get_args(Route).index)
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
