"""The segments of an XLIFF 1.2 <trans-unit>."""

import re

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.core.states import FUZZY, REJECTED
from corank_tools.formats.xliff import constraints, memoq, phrase, trados
from corank_tools.formats.xliff.segments import (
    Location,
    Scope,
    UnitReader,
    UnitSegment,
    percent,
    preserves,
)
from corank_tools.formats.xml.elements import XML_LANG, Element
from corank_tools.formats.xml.inline import Text
from corank_tools.text.languages import base_of

_BY_MACHINE = re.compile(r"(?i)(?<![a-z])n?mt(?![a-z])|machine|deepl|google|microsoft|modernmt")
_BY_MEMORY = re.compile(r"(?i)(?<![a-z])tm(?![a-z])|memory")
# A target's state-qualifier, and Phrase's origin, where it was filled from the memory or by rule.
_FROM_MEMORY = frozenset({"exact-match", "fuzzy-match", "id-match", "leveraged-tm", "tm", "nt"})


def segments_of(unit: Element, scope: Scope, reader: UnitReader) -> list[UnitSegment]:
    name, preserve = unit.get("id", ""), scope.preserve
    if not scope.translate or _is_locked(unit, reader):
        return [UnitSegment(name, is_translatable=False)]
    if unit.get("restype") == "x-gettext-domain-header":
        return []
    children: dict[str, Element] = {}
    offers, offer_tag, note_tag = [], reader.prefix + "alt-trans", reader.prefix + "note"
    for child in unit:
        if (tag := child.tag) == offer_tag:
            offers.append(child)
        else:
            children[tag] = child
    source, target = children.get(reader.source_tag), children.get(reader.target_tag)
    if source is None:
        raise RecordError("<trans-unit> has no <source>")
    fields = reader.own_languages(source, target)
    fields |= constraints.fields_of(
        unit, unit.iterchildren(note_tag) if note_tag in children else ()
    )
    if target is not None and (state := _state_of(target)):
        fields["state"] = state
    if reader.is_phrase:
        fields |= phrase.fields_of(unit, children.get(phrase.STATISTICS))
    if reader.is_memoq:
        fields |= memoq.fields_of(unit, children.get(memoq.COMMITS))
    if reader.options.is_lazy:
        offers = []
    elif (inserted := children.get(memoq.INSERTED_MATCH)) is not None:
        offers = [inserted]
    elif offers:
        offers = _of_the_kind_used(offers, unit, target)

    segmented = children.get(reader.prefix + "seg-source")
    sources, targets = _marked(segmented, reader), _marked(target, reader)
    if not sources or (len(sources) > 1 and not targets and _has_text(target)):
        sources, targets, segmented = {None: source}, {None: target}, source
    elif len(sources) == 1 and not targets:
        targets = dict.fromkeys(sources, target)
    elif stray := [mid for mid in targets.keys() - sources.keys() if _has_text(targets[mid])]:
        raise RecordError(f"the target's segment {min(map(str, stray))!r} is not in <seg-source>")
    definitions = {each.get("id"): each for each in children.get(trados.DEFINITIONS, ())}
    spaces = preserves(segmented, preserve), preserves(target, preserve)

    segments = []
    for mid, element in sources.items():
        key, own = name if mid is None else f"{name}:{mid}", fields
        definition = definitions.get((mid or "").replace("_x0020_", " ")) if definitions else None
        if definition is not None:
            if trados.is_locked(definition):
                segments.append(UnitSegment(key, is_translatable=False))
                continue
            own = fields | trados.fields_of(definition)
        proposal = None
        if offers and (best := _proposal(offers, mid, len(sources) == 1, preserve, reader)):
            proposal, own = best[0], own | best[1]
        texts = reader.text(element, spaces[0]), reader.text(targets.get(mid), spaces[1])
        assert element is not None
        location = Location(unit, element, targets.get(mid), definition, spaces)
        segments.append(
            UnitSegment(
                key, *texts, proposal, own | constraints.protected_in(element), True, location
            )
        )
    return segments


def _is_locked(unit: Element, reader: UnitReader) -> bool:
    if reader.is_phrase:
        return unit.get(phrase.LOCKED) == "true"
    return reader.is_memoq and memoq.is_locked(unit)


def _state_of(target: Element) -> str | None:
    """A qualifier can say that it was turned down or, with no state, that it is a guess."""
    state, qualifier = target.get("state"), target.get("state-qualifier", "")
    if qualifier.startswith(REJECTED):
        return qualifier
    return state or (FUZZY if qualifier == "fuzzy-match" else None)


def _of_the_kind_used(
    offers: list[Element], unit: Element, target: Element | None
) -> list[Element]:
    """Where the file says what filled the target, a suggestion of the other kind went unused."""
    used = unit.get(phrase.ORIGIN) or ("" if target is None else target.get("state-qualifier", ""))
    if used.lower() in _FROM_MEMORY:
        return [offer for offer in offers if not _is_by_machine(offer)]
    if _BY_MACHINE.search(used):
        return [offer for offer in offers if not _BY_MEMORY.search(offer.get("origin", ""))]
    return offers


def _is_by_machine(offer: Element) -> bool:
    qualifiers = (target.get("state-qualifier") or "" for target in offer)
    return bool(_BY_MACHINE.search(" ".join([offer.get("origin", ""), *qualifiers])))


def _marked(element: Element | None, reader: UnitReader) -> dict[str | None, Element | None]:
    """Segments may lie within inline tags, and in another order in the target."""
    if element is None or not len(element):
        return {}
    marks = [mark for mark in element.iter(reader.prefix + "mrk") if mark.get("mtype") == "seg"]
    found: dict[str | None, Element | None] = {
        mark.get("mid", str(index)): mark for index, mark in enumerate(marks)
    }
    if len(found) < len(marks):
        raise RecordError("two segments of the unit have one mid")
    return found


def _has_text(element: Element | None) -> bool:
    return element is not None and any(text.strip() for text in element.itertext())


def _proposal(
    offers: list[Element],
    mid: str | None,
    is_alone: bool,
    preserve: bool,
    reader: UnitReader,
) -> tuple[Text, Record] | None:
    """From the <alt-trans> that have a text for this segment, in the target's language."""
    found = []
    for offer in offers:
        target = _first_child(offer, reader.target_tag)
        if target is None or not (target.text or len(target)):
            continue
        if offer.get("alttranstype") in ("reference", "rejected") or _is_foreign(target, reader):
            continue
        marks, keeps_space = _marked(target, reader), preserves(target, preserves(offer, preserve))
        if marks and mid is not None:
            target = marks.get(mid)
        elif (own := offer.get("mid")) != mid and not (is_alone and None in (own, mid)):
            continue
        if (text := reader.text(target, keeps_space)).text.strip():
            found.append((offer, text))
    if not found:
        return None
    offer, text = found[0] if len(found) == 1 else max(found, key=lambda f: _likelihood(f[0]))
    origin = offer.get("origin") or offer.get("source")  # the second is memoQ's name
    return text, {"origin": origin} if origin else {}


def _first_child(element: Element, tag: str) -> Element | None:
    """lxml's own search builds a matcher at each call, which is slow for so few children."""
    for child in element:
        if child.tag == tag:
            return child
    return None


def _is_foreign(target: Element, reader: UnitReader) -> bool:
    stated, wanted = target.get(XML_LANG), reader.languages.get("target_lang")
    return bool(stated and wanted and base_of(stated) != base_of(wanted))


def _likelihood(offer: Element) -> tuple[bool, bool, float]:
    """That this is the one that was edited."""
    is_accepted = offer.get("alttranstype") == "accepted"
    return is_accepted, _is_by_machine(offer), percent(offer.get("match-quality"))
