"""The segments of an XLIFF 2 <unit>."""

from collections.abc import Iterator

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.xliff import constraints
from corank_tools.formats.xliff.segments import (
    Location,
    Scope,
    UnitReader,
    UnitSegment,
    percent,
    preserves,
)
from corank_tools.formats.xml.elements import Element, local_name
from corank_tools.formats.xml.inline import Text, pieces_of, without_codes

_MATCHES = "{urn:oasis:names:tc:xliff:matches:2.0}matches"


def segments_of(unit: Element, scope: Scope, reader: UnitReader) -> list[UnitSegment]:
    name, prefix = unit.get("id", ""), reader.prefix
    parts: list[tuple[Element | None, Element, Element | None]] = []  # None for an <ignorable>
    natives: dict[str | None, str] = {}
    matches: list[Element] = []
    notes: list[Element] = []
    for child in unit:
        tag = child.tag
        if (is_segment := tag == prefix + "segment") or tag == prefix + "ignorable":
            texts = {text.tag: text for text in child}
            if reader.source_tag not in texts:
                raise RecordError(f"<{local_name(child)}> has no <source>")
            parts.append(
                (
                    child if is_segment else None,
                    texts[reader.source_tag],
                    texts.get(reader.target_tag),
                )
            )
        elif tag == prefix + "notes":
            notes = list(child.iterchildren(prefix + "note"))
        elif tag == prefix + "originalData":
            natives = _natives(child)
        elif tag == _MATCHES and not reader.options.is_lazy:
            matches = [match for match in child if match.get("reference") != "yes"]

    segments: list[UnitSegment] = []
    spans: dict[str | None, bool] = {None: scope.translate}
    for segment, source, target in parts:
        is_translatable = _is_translatable(source, spans)
        if segment is None:
            continue
        key = f"{name}:{segment.get('id') or f'#{len(segments) + 1}'}"
        if not is_translatable:
            segments.append(UnitSegment(key, is_translatable=False))
            continue
        fields, proposal = reader.own_languages(source, target), None
        fields |= constraints.fields_of(unit, notes) | constraints.protected_in(source)
        if state := segment.get("state"):
            fields["state"] = state
        if matches:
            is_alone = sum(part[0] is not None for part in parts) == 1
            names = _names_of(segment) | ({f"u={name}"} if is_alone else set())
            if best := _proposal(names, matches, scope.preserve, reader):
                proposal, fields = best[0], fields | best[1]
        keeps_space = preserves(source, scope.preserve)
        spaces = keeps_space, preserves(target, keeps_space)
        read = reader.text(source, spaces[0], natives), reader.text(target, spaces[1], natives)
        location = Location(unit, source, target, segment, spaces, natives)
        segments.append(UnitSegment(key, *read, proposal, fields, True, location))
    return segments


def _natives(data: Element | None) -> dict[str | None, str]:
    found = () if data is None else data.iterchildren("{*}data")
    return {each.get("id"): without_codes(list(pieces_of(each, {}))) for each in found}


def _is_translatable(source: Element, spans: dict[str | None, bool]) -> bool:
    """Marks may overrule the unit, across segments. `spans` has those now open, innermost last."""

    def verdicts(element: Element) -> Iterator[bool]:
        if (element.text or "").strip():
            yield next(reversed(spans.values()))
        for child in element:
            if isinstance(child.tag, str):  # and not a comment
                if (translate := child.get("translate")) is not None:
                    spans[child.get("id", "")] = translate != "no"
                yield from verdicts(child)
                if local_name(child) in ("mrk", "em"):
                    spans.pop(child.get("startRef") or child.get("id", ""), None)
            if (child.tail or "").strip():
                yield next(reversed(spans.values()))

    at_start = next(reversed(spans.values()))
    found = list(verdicts(source)) if len(source) else []
    return any(found) if found else at_start


def _names_of(segment: Element) -> set[str | None]:
    """Its id, and those of the marks that span all of its source or target."""
    names = {segment.get("id")}
    for text in segment:
        whole = "".join(map(str, text.itertext())).split()
        for mark in text.iter("{*}mrk"):
            if "".join(map(str, mark.itertext())).split() == whole:
                names.add(mark.get("id"))
        if len(text) > 1 and not f"{text.text or ''}{text[-1].tail or ''}".strip():
            names |= {text[0].get("id")} & {text[-1].get("startRef")}  # <sm/> and <em/>
    return names


def _proposal(
    names: set[str | None], matches: list[Element], preserve: bool, reader: UnitReader
) -> tuple[Text, Record] | None:
    """`names` are those by which a match may refer to the whole segment."""
    for match in sorted(matches, key=_likelihood, reverse=True):
        if match.get("ref", "").split("#")[-1].split("/")[-1].removeprefix("t=") in names:
            target = match.find(reader.target_tag)
            natives = _natives(match.find(reader.prefix + "originalData"))
            if (text := reader.text(target, preserves(target, preserve), natives)).text.strip():
                origin = match.get("origin") or match.get("type")
                return text, {"origin": origin} if origin else {}
    return None


def _likelihood(match: Element) -> tuple[bool, float]:
    quality = match.get("matchSuitability") or match.get("similarity") or match.get("matchQuality")
    return match.get("type") == "mt", percent(quality)
