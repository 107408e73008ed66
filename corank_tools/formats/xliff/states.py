"""The states of XLIFF 1.2 and 2.x, and the states that each tool has in their place."""

from typing import get_args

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

_FINISHED = frozenset(
    {"translated", "signed-off", "reviewed", "final"}
    | {"Translated", "ApprovedTranslation", "ApprovedSignOff"}
    | {"ManuallyConfirmed", "Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread"}
)
_BY_MACHINE = ("mt-suggestion", "leveraged-mt")


def is_version_2(unit: Element) -> bool:
    return not unit.tag.endswith("trans-unit")


def whole_target(unit: Element) -> Element | None:
    return next(unit.iterchildren(namespace_of(unit) + "target"), None)


def is_finished(place: Place) -> bool:
    """Whether the file says that the segment's target needs no more work."""
    unit, holder = place.unit, place.holder
    if holder is not None:
        return (holder.get("state") or holder.get("conf")) in _FINISHED
    if unit.get("approved") == "yes" or unit.get(memoq.STATUS) in _FINISHED:
        return True
    if unit.get(phrase.CONFIRMED) not in (None, "0", "false"):
        return True
    if (target := whole_target(unit)) is None or (state := target.get("state")) not in _FINISHED:
        return False
    return state != "translated" or target.get("state-qualifier") not in _BY_MACHINE


def _put(element: Element, name: str, value: str | None) -> None:
    if value is not None:
        element.set(name, value)
    elif name in element.attrib:
        del element.attrib[name]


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
