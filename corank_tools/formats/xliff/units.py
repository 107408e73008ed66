"""Parse the units of XLIFF 1.2 and 2.x into segments, with their proposals."""

import re
from collections.abc import Iterable, Iterator

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.core.states import FUZZY, REJECTED
from corank_tools.formats.lines import Reject, refuse
from corank_tools.formats.xliff import vendors
from corank_tools.formats.xliff.segments import (
    ReadOptions,
    UnitReader,
    UnitSegment,
    preserves,
    protected_in,
    unit_fields,
)
from corank_tools.formats.xml.elements import XML_LANG, Element, as_text, line_of, local_name
from corank_tools.formats.xml.inline import Text, pieces_of, without_codes
from corank_tools.text.languages import base_of

WANTED = ("trans-unit", "unit", "header")
_REMEMBERED_IDS = 100_000  # ids must not repeat within a <file>, but some tools' do
_MATCHES = "{urn:oasis:names:tc:xliff:matches:2.0}matches"
_BY_MACHINE = re.compile(r"(?i)(?<![a-z])n?mt(?![a-z])|machine|deepl|google|microsoft|modernmt")
_BY_MEMORY = re.compile(r"(?i)(?<![a-z])tm(?![a-z])|memory")
# A target's state-qualifier, and Phrase's origin, where it was filled from the memory or by rule.
_FROM_MEMORY = frozenset({"exact-match", "fuzzy-match", "id-match", "leveraged-tm", "tm", "nt"})


def segments_in(
    name: str, units: Iterable[Element], options: ReadOptions, reject: Reject
) -> Iterator[UnitSegment]:
    """`units` are the elements that are `WANTED`, in order."""
    file: Element | None = None
    part, natives, seen = 0, {}, dict[str, int]()
    for unit in units:
        if unit.tag.endswith("header"):
            natives = vendors.trados_codes(unit) if options.keeps_tags else {}
            continue
        lineage, line = [unit, *unit.iterancestors()], line_of(unit)
        if len(lineage) < 3:
            refuse(name, line, "a unit lies outside any <file>", "")
        if lineage[-2] is not file:
            file, part = lineage[-2], part + 1
            reader, natives = UnitReader(file, lineage[-1], options, natives), {}
            seen.clear()
        translate, preserve = True, False
        for element in reversed(lineage):  # both attributes are inherited
            if (stated := element.get("translate")) is not None:
                translate = stated != "no"
            preserve = preserves(element, preserve)
        try:
            parse = _segments_in_1 if unit.tag.endswith("trans-unit") else _segments_in_2
            segments = parse(unit, translate, preserve, reader)
            for each in segments:
                if options.reads_texts and not each.is_locked:
                    each.source_text = reader.text(each.source, each.spaces[0], each.natives)
                    each.target_text = reader.text(each.target, each.spaces[1], each.natives)
        except RecordError as error:
            reject(name, line, str(error), as_text(unit))
            continue
        if len(seen) >= _REMEMBERED_IDS:
            seen.clear()
        for each in segments:
            times = seen[each.key] = seen.get(each.key, 0) + 1
            each.key += "" if times == 1 else f"~{times}"
            each.part, each.line = part, line
            yield each


def _segments_in_1(
    unit: Element, translate: bool, preserve: bool, reader: UnitReader
) -> list[UnitSegment]:
    name = unit.get("id", "")
    if not translate or ((reader.is_phrase or reader.is_memoq) and vendors.is_locked(unit)):
        return [UnitSegment(name, reader, unit, unit, is_locked=True)]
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
    notes = unit.iterchildren(note_tag) if note_tag in children else ()
    fields = reader.own_languages(source, target) | unit_fields(unit, notes)
    if target is not None and (state := _state_of(target)):
        fields["state"] = state
    if reader.is_phrase:
        fields |= vendors.phrase_fields(unit, children.get(vendors.STATISTICS))
    if reader.is_memoq:
        fields |= vendors.memoq_fields(unit, children.get(vendors.COMMITS))
    if not reader.options.reads_texts:
        offers = []
    elif (inserted := children.get(vendors.INSERTED_MATCH)) is not None:
        offers = [inserted]
    elif offers:
        offers = _of_the_kind_used(offers, unit, target)

    segmented = children.get(reader.prefix + "seg-source")
    sources, targets = _marked(segmented, reader), _marked(target, reader)
    if not sources or (len(sources) > 1 and not targets and _has_text(target)):
        sources, targets, segmented = (
            {None: source},
            {} if target is None else {None: target},
            source,
        )
    elif len(sources) == 1 and not targets and target is not None:
        targets = dict.fromkeys(sources, target)
    elif stray := [mid for mid in targets.keys() - sources.keys() if _has_text(targets[mid])]:
        raise RecordError(f"the target's segment {min(map(str, stray))!r} is not in <seg-source>")
    definitions = {each.get("id"): each for each in children.get(vendors.DEFINITIONS, ())}
    spaces = preserves(segmented, preserve), preserves(target, preserve)

    segments = []
    for mid, element in sources.items():
        own = definitions.get((mid or "").replace("_x0020_", " ")) if definitions else None
        key = name if mid is None else f"{name}:{mid}"
        segments.append(
            each := UnitSegment(key, reader, unit, element, targets.get(mid), own, spaces)
        )
        each.is_locked = own is not None and own.get("locked") == "true"
        each.fields = fields | ({} if own is None else vendors.trados_fields(own))
        if offers and (best := _best_alt_trans(offers, mid, len(sources) == 1, preserve, reader)):
            each.proposal, each.fields = best[0], each.fields | best[1]
        each.fields |= protected_in(element)
    return segments


def _state_of(target: Element) -> str | None:
    """A qualifier can mark a rejection or, if there is no state, a fuzzy match."""
    state, qualifier = target.get("state"), target.get("state-qualifier", "")
    if qualifier.startswith(REJECTED):
        return qualifier
    return state or (FUZZY if qualifier == "fuzzy-match" else None)


def _of_the_kind_used(
    offers: list[Element], unit: Element, target: Element | None
) -> list[Element]:
    """Where the file says what filled the target, a suggestion of the other kind went unused."""
    used = unit.get(vendors.ORIGIN) or ("" if target is None else target.get("state-qualifier", ""))
    if used.lower() in _FROM_MEMORY:
        return [offer for offer in offers if not _is_by_machine(offer)]
    if _BY_MACHINE.search(used):
        return [offer for offer in offers if not _BY_MEMORY.search(offer.get("origin", ""))]
    return offers


def _is_by_machine(offer: Element) -> bool:
    qualifiers = (target.get("state-qualifier") or "" for target in offer)
    return bool(_BY_MACHINE.search(" ".join([offer.get("origin", ""), *qualifiers])))


def _marked(element: Element | None, reader: UnitReader) -> dict[str | None, Element]:
    """Segments may lie within inline tags, and in another order in the target."""
    if element is None or not len(element):
        return {}
    marks = [mark for mark in element.iter(reader.prefix + "mrk") if mark.get("mtype") == "seg"]
    found: dict[str | None, Element] = {x.get("mid", str(i)): x for i, x in enumerate(marks)}
    if len(found) < len(marks):
        raise RecordError("two segments of the unit have one mid")
    return found


def _has_text(element: Element | None) -> bool:
    return element is not None and any(text.strip() for text in element.itertext())


def _best_alt_trans(
    offers: list[Element], mid: str | None, is_alone: bool, preserve: bool, reader: UnitReader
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
        if (text := reader.text(target, keeps_space, {})).text.strip():
            found.append((offer, text))
    if not found:
        return None
    offer, text = found[0] if len(found) == 1 else max(found, key=lambda f: _alt_trans_rank(f[0]))
    origin = offer.get("origin") or offer.get("source")  # the second is memoQ's name
    return text, {"origin": origin} if origin else {}


def _first_child(element: Element, tag: str) -> Element | None:
    """lxml's own search builds a matcher at each call, which is slow for so few children."""
    for child in element:
        if child.tag == tag:
            return child
    return None


def _is_foreign(target: Element, reader: UnitReader) -> bool:
    stated, wanted = target.get(XML_LANG), reader.fields.get("target_lang")
    return bool(stated and wanted and base_of(stated) != base_of(wanted))


def _alt_trans_rank(offer: Element) -> tuple[bool, bool, float]:
    """The highest is the proposal that was most likely edited."""
    is_accepted = offer.get("alttranstype") == "accepted"
    return is_accepted, _is_by_machine(offer), _percent(offer.get("match-quality"))


def _segments_in_2(
    unit: Element, translate: bool, preserve: bool, reader: UnitReader
) -> list[UnitSegment]:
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
            sides = texts[reader.source_tag], texts.get(reader.target_tag)
            parts.append((child if is_segment else None, *sides))
        elif tag == prefix + "notes":
            notes = list(child.iterchildren(prefix + "note"))
        elif tag == prefix + "originalData":
            natives = _natives(child)
        elif tag == _MATCHES and reader.options.reads_texts:
            matches = [match for match in child if match.get("reference") != "yes"]

    segments: list[UnitSegment] = []
    spans: dict[str | None, bool] = {None: translate}
    for segment, source, target in parts:
        is_translatable = _is_translatable(source, spans)
        if segment is None:
            continue
        key = f"{name}:{segment.get('id') or f'#{len(segments) + 1}'}"
        keeps_space = preserves(source, preserve)
        spaces = keeps_space, preserves(target, keeps_space)
        segments.append(each := UnitSegment(key, reader, unit, source, target, segment, spaces))
        each.natives, each.is_locked = natives, not is_translatable
        each.fields = reader.own_languages(source, target) | unit_fields(unit, notes)
        each.fields |= protected_in(source)
        if state := segment.get("state"):
            each.fields["state"] = state
        if matches:
            is_alone = sum(part[0] is not None for part in parts) == 1
            names = _names_of(segment) | ({f"u={name}"} if is_alone else set())
            if best := _best_match(names, matches, preserve, reader):
                each.proposal, each.fields = best[0], each.fields | best[1]
    return segments


def _natives(data: Element | None) -> dict[str | None, str]:
    found = () if data is None else data.iterchildren("{*}data")
    return {each.get("id"): without_codes(list(pieces_of(each, {}))) for each in found}


def _is_translatable(source: Element, spans: dict[str | None, bool]) -> bool:
    """Marks may overrule the unit, across segments. `spans` has those now open, innermost last."""

    def flags_of_texts(element: Element) -> Iterator[bool]:
        if (element.text or "").strip():
            yield next(reversed(spans.values()))
        for child in element:
            if isinstance(child.tag, str):  # and not a comment
                if (translate := child.get("translate")) is not None:
                    spans[child.get("id", "")] = translate != "no"
                yield from flags_of_texts(child)
                if local_name(child) in ("mrk", "em"):
                    spans.pop(child.get("startRef") or child.get("id", ""), None)
            if (child.tail or "").strip():
                yield next(reversed(spans.values()))

    at_start = next(reversed(spans.values()))
    found = list(flags_of_texts(source)) if len(source) else []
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


def _best_match(
    names: set[str | None], matches: list[Element], preserve: bool, reader: UnitReader
) -> tuple[Text, Record] | None:
    """`names` are those by which a match may refer to the whole segment."""
    for match in sorted(matches, key=_match_rank, reverse=True):
        if match.get("ref", "").split("#")[-1].split("/")[-1].removeprefix("t=") in names:
            target = match.find(reader.target_tag)
            natives = _natives(match.find(reader.prefix + "originalData"))
            if (text := reader.text(target, preserves(target, preserve), natives)).text.strip():
                origin = match.get("origin") or match.get("type")
                return text, {"origin": origin} if origin else {}
    return None


def _match_rank(match: Element) -> tuple[bool, float]:
    quality = match.get("matchSuitability") or match.get("similarity") or match.get("matchQuality")
    return match.get("type") == "mt", _percent(quality)


def _percent(value: str | None) -> float:
    try:
        return float((value or "0").rstrip("% "))
    except ValueError:  # XLIFF 1.2 allows any text here
        return 0
