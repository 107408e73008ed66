"""What Trados adds to XLIFF 1.2 in its .sdlxliff files. They do not keep the MT's own text."""

from corank_tools.core.records import Record
from corank_tools.formats.xml.elements import Element
from corank_tools.formats.xml.inline import by_id

_SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
DEFINITIONS = _SDL + "seg-defs"
_MACHINE_ORIGINS = ("mt", "nmt", "amt")


def is_locked(definition: Element) -> bool:
    return definition.get("locked") == "true"


def forget_match(definition: Element) -> None:
    if definition.get("origin") not in (*_MACHINE_ORIGINS, "interactive"):
        for name in ("origin", "origin-system", "percent", "text-match", "struct-match"):
            definition.attrib.pop(name, "")


def fields_of(definition: Element) -> Record:
    """An edit's origin is "interactive", with that of the text it replaced nested within."""
    history = [definition, *definition.iter(_SDL + "prev-origin")]
    by_machine = [step for step in history if step.get("origin") in _MACHINE_ORIGINS]
    origin = (by_machine or history)[0]
    values = {value.get("key"): value.text for value in definition.iterchildren(_SDL + "value")}
    fields = {
        "editor": values.get("last_modified_by"),
        "origin": (by_machine and origin.get("origin-system")) or origin.get("origin"),
        "state": definition.get("conf"),
    }
    return {name: value for name, value in fields.items() if value}


def native_codes(header: Element) -> dict[str | None, str]:
    """What each inline tag stands for, as `inline.pieces_of` looks them up."""
    return {
        by_id(tag.get("id"), code.tag == _SDL + "ept"): code.text or ""
        for tag in header.iter(_SDL + "tag")
        for code in tag.iterchildren(_SDL + "bpt", _SDL + "ept", _SDL + "ph")
    }
