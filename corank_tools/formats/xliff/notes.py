"""The note that tells a translator what was found in a segment."""

from corank_tools.formats.delivery import AUTHOR
from corank_tools.formats.xliff.document import add_after, add_at
from corank_tools.formats.xliff.states import is_version_2
from corank_tools.formats.xml.elements import Element, namespace_of


def _ours(unit: Element) -> list[Element]:
    notes = unit.iter(namespace_of(unit) + "note")
    return [note for note in notes if AUTHOR in (note.get("from"), note.get("category"))]


def label_of(key: str) -> str:
    """It starts a segment's note, where the unit has several segments."""
    return f"segment {key.rpartition(':')[2].partition('~')[0]}: "


def note_on(unit: Element, key: str) -> str:
    """Our note on the segment with this key, or an empty string."""
    for note in _ours(unit):
        if (text := (note.text or "").lstrip().removeprefix(label_of(key))).startswith("route: "):
            return text
    return ""


def set_note(unit: Element, label: str, text: str) -> None:
    """It replaces an earlier run's."""
    note = next((x for x in _ours(unit) if (x.text or "").lstrip().startswith(label)), None)
    if note is None:
        prefix, is_new = namespace_of(unit), is_version_2(unit)
        note = _added_in_version_2(unit, prefix) if is_new else _added(unit, prefix)
        note.set("category" if is_new else "from", AUTHOR)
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
