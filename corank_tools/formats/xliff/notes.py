"""The note that tells a translator what was found in a segment."""

from corank_tools.formats.delivery import AUTHOR
from corank_tools.formats.xliff.states import is_version_2
from corank_tools.formats.xliff.tree import add_after, add_at
from corank_tools.formats.xml.elements import Element, namespace_of


def set_note(unit: Element, label: str, text: str) -> None:
    """It replaces an earlier run's. `label` names the segment, where the unit has several."""
    prefix, author = namespace_of(unit), "category" if is_version_2(unit) else "from"
    for note in unit.iter(prefix + "note"):
        if note.get(author) == AUTHOR and (note.text or "").startswith(label):
            note.text = label + (text or "route: none")
            return
    if text:
        note = _added_in_version_2(unit, prefix) if is_version_2(unit) else _added(unit, prefix)
        note.set(author, AUTHOR)
        note.text = label + text


def _added(unit: Element, prefix: str) -> Element:
    """The schema wants it after the texts, and before any other tool's elements."""
    tags = (prefix + name for name in ("source", "seg-source", "target", "note"))
    *_, last = unit.iterchildren(*tags)
    return add_after(last, prefix + "note")


def _added_in_version_2(unit: Element, prefix: str) -> Element:
    """Here the notes come after any other tool's elements, and before the texts."""
    tags = (prefix + name for name in ("notes", "originalData", "segment", "ignorable"))
    notes = next(unit.iterchildren(*tags))
    if notes.tag != prefix + "notes":
        notes = add_at(unit, unit.index(notes), prefix + "notes")
    return add_at(notes, len(notes), prefix + "note")
