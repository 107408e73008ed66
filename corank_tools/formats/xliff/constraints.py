"""What a unit says about its translation: notes, a name, a length limit and protected text."""

from collections.abc import Iterable, Iterator

from corank_tools.core.constraints import lost_spans, max_length_of, overrun
from corank_tools.core.records import Record
from corank_tools.formats.delivery import AUTHOR
from corank_tools.formats.xml.elements import Element
from corank_tools.formats.xml.inline import collapsed, pieces_of, without_codes

_SIZES = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"


def fields_of(unit: Element, notes: Iterable[Element]) -> Record:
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
