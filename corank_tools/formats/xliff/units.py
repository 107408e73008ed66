"""Parse the units of XLIFF 1.2 and 2.x into segments, with their constraints and proposals."""

import re
from collections.abc import Iterable, Iterator

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Json
from corank_tools.core.states import FUZZY, REJECTED
from corank_tools.formats.lines import Reject, refuse
from corank_tools.formats.xliff import vendors
from corank_tools.formats.xliff.segments import ReadOptions, UnitReader, UnitSegment, is_ours
from corank_tools.formats.xml import elements
from corank_tools.formats.xml.elements import XML_LANG, Element, all_text, local_name
from corank_tools.formats.xml.inline import collapsed, pieces_of, without_codes
from corank_tools.text.languages import base_of

XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
WANTED = ("trans-unit", "unit", "header")
_REMEMBERED_IDS = 100_000  # ids must not repeat within a <file>, but some tools' do
_MATCHES = "{urn:oasis:names:tc:xliff:matches:2.0}matches"
_SIZES = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"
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
        lineage, line = [unit, *unit.iterancestors()], elements.line_of(unit)
        if len(lineage) < 3:
            refuse(name, line, "a unit lies outside any <file>")
        if lineage[-2] is not file:
            file, part = lineage[-2], part + 1
            reader, natives = UnitReader(file, lineage[-1], options, natives), {}
            seen.clear()
        try:
            parse = _segments_in_1 if unit.tag.endswith("trans-unit") else _segments_in_2
            segments = parse(unit, lineage, reader)
            for each in segments:
                if options.reads_texts and not each.is_locked:
                    each.source_text = reader.text(each.source, each.spaces[0], each.natives)
                    each.target_text = reader.text(each.target, each.spaces[1], each.natives)
        except RecordError as error:
            reject(name, line, str(error), elements.as_text(unit))
            continue
        if len(seen) >= _REMEMBERED_IDS:
            seen.clear()
        for each in segments:
            times = seen[each.key] = seen.get(each.key, 0) + 1
            each.key += "" if times == 1 else f"~{times}"
            each.part, each.line = part, line
            yield each


def _inherited(lineage: list[Element], name: str) -> str | None:
    """An attribute of the first element that has it."""
    for element in lineage:
        if value := element.get(name):
            return value
    return None


def _preserves(element: Element | None, inherited: bool) -> bool:
    space = None if element is None else element.get(XML_SPACE)
    return inherited if space is None else space == "preserve"


def _segments_in_1(unit: Element, lineage: list[Element], reader: UnitReader) -> list[UnitSegment]:
    name, preserve = unit.get("id", ""), _inherited(lineage, XML_SPACE) == "preserve"
    is_locked = (reader.is_phrase or reader.is_memoq) and vendors.is_locked(unit)
    if is_locked or _inherited(lineage, "translate") == "no":
        return [UnitSegment(name, reader, unit, unit, is_locked=True)]
    if unit.get("restype") == "x-gettext-domain-header":
        return []
    children = {child.tag: child for child in unit}
    source, target = children.get(reader.source_tag), children.get(reader.target_tag)
    if source is None:
        raise RecordError("<trans-unit> has no <source>")
    notes = unit.iterchildren(note) if (note := reader.prefix + "note") in children else ()
    fields = _unit_fields(lineage, children, notes, reader)
    if target is not None and (state := _state_of(target)):
        fields["state"] = state
    if reader.is_phrase:
        fields |= vendors.phrase_fields(unit, children.get(vendors.STATISTICS))
    if reader.is_memoq:
        fields |= vendors.memoq_fields(unit, children.get(vendors.COMMITS))
    offers = _offers_in(unit, children, reader) if reader.options.reads_texts else []

    segmented = children.get(reader.prefix + "seg-source")
    sources, targets = segment_marks(segmented), segment_marks(target)
    if not sources or (len(sources) > 1 and not targets and _has_text(target)):
        sources, segmented = {None: source}, source
        targets = {} if target is None else {None: target}
    elif len(sources) == 1 and not targets and target is not None:
        targets = dict.fromkeys(sources, target)
    elif stray := [mid for mid in targets.keys() - sources.keys() if _has_text(targets[mid])]:
        raise RecordError(f"the target's segment {min(map(str, stray))!r} is not in <seg-source>")
    definitions = {each.get("id"): each for each in children.get(vendors.DEFINITIONS, ())}
    spaces = _preserves(segmented, preserve), _preserves(target, preserve)

    segments = []
    for mid, element in sources.items():
        own = definitions.get((mid or "").replace("_x0020_", " "))
        key = name if mid is None else f"{name}:{mid}"
        each = UnitSegment(key, reader, unit, element, targets.get(mid), own, spaces)
        each.is_locked = own is not None and own.get("locked") == "true"
        each.fields = fields | ({} if own is None else vendors.trados_fields(own))
        _propose_alt_trans(each, offers, mid, len(sources) == 1, preserve)
        each.fields |= _protected_in(element)
        segments.append(each)
    return segments


def _state_of(target: Element) -> str | None:
    """A qualifier can mark a rejection or, if there is no state, a fuzzy match."""
    state, qualifier = target.get("state"), target.get("state-qualifier", "")
    if qualifier.startswith(REJECTED):
        return qualifier
    return state or (FUZZY if qualifier == "fuzzy-match" else None)


def segment_marks(element: Element | None) -> dict[str | None, Element]:
    """By their mid. They may lie within inline tags, and in another order in the target."""
    if element is None or not len(element):
        return {}
    marks = [mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"]
    found: dict[str | None, Element] = {x.get("mid", str(i)): x for i, x in enumerate(marks)}
    if len(found) < len(marks):
        raise RecordError("two segments of the unit have one mid")
    return found


def _has_text(element: Element | None) -> bool:
    return element is not None and bool(all_text(element).strip())


def _offers_in(unit: Element, children: dict[str, Element], reader: UnitReader) -> list[Element]:
    """Where the file says what filled the target, an <alt-trans> of the other kind went unused."""
    if vendors.INSERTED_MATCH in children:
        return [children[vendors.INSERTED_MATCH]]
    tag, target = reader.prefix + "alt-trans", children.get(reader.target_tag)
    offers = list(unit.iterchildren(tag)) if tag in children else []
    used = unit.get(vendors.ORIGIN) or ("" if target is None else target.get("state-qualifier", ""))
    if used.lower() in _FROM_MEMORY:
        return [offer for offer in offers if not _is_by_machine(offer)]
    if _BY_MACHINE.search(used):
        return [offer for offer in offers if not _BY_MEMORY.search(offer.get("origin", ""))]
    return offers


def _is_by_machine(offer: Element) -> bool:
    qualifiers = (target.get("state-qualifier") or "" for target in offer)
    return bool(_BY_MACHINE.search(" ".join([offer.get("origin", ""), *qualifiers])))


def _propose_alt_trans(
    segment: UnitSegment, offers: list[Element], mid: str | None, is_alone: bool, preserve: bool
) -> None:
    """Choose among the <alt-trans> that have a text for this segment, in the target's language."""
    reader, texts = segment.reader, {}
    for offer in offers:
        target = next((child for child in offer if child.tag == reader.target_tag), None)
        if target is None or not (target.text or len(target)):
            continue
        if offer.get("alttranstype") in ("reference", "rejected") or _is_foreign(target, reader):
            continue
        keeps_space = _preserves(target, _preserves(offer, preserve))
        if (marks := segment_marks(target)) and mid is not None:
            target = marks.get(mid)
        elif (own := offer.get("mid")) != mid and not (is_alone and None in (own, mid)):
            continue
        if (text := reader.text(target, keeps_space, {})).text.strip():
            texts[offer] = text
    if texts:
        best = max(texts, key=_alt_trans_rank) if len(texts) > 1 else next(iter(texts))
        segment.proposal = texts[best]
        if origin := best.get("origin") or best.get("source"):  # the second is memoQ's name
            segment.fields["origin"] = origin


def _is_foreign(target: Element, reader: UnitReader) -> bool:
    stated, wanted = target.get(XML_LANG), reader.fields.get("target_lang")
    return bool(stated and wanted and base_of(stated) != base_of(wanted))


def _alt_trans_rank(offer: Element) -> tuple[bool, bool, float]:
    """The highest is the proposal that was most likely edited."""
    is_accepted = offer.get("alttranstype") == "accepted"
    return is_accepted, _is_by_machine(offer), _percent(offer.get("match-quality"))


def _segments_in_2(unit: Element, lineage: list[Element], reader: UnitReader) -> list[UnitSegment]:
    name, preserve = unit.get("id", ""), _inherited(lineage, XML_SPACE) == "preserve"
    prefix, children = reader.prefix, {child.tag: child for child in unit}
    parts = [child for child in unit if child.tag in (prefix + "segment", prefix + "ignorable")]
    is_alone = sum(part.tag == prefix + "segment" for part in parts) == 1
    notes = [note for note in children.get(prefix + "notes", ()) if note.tag == prefix + "note"]
    natives = _natives(children.get(prefix + "originalData"))
    matches = children.get(_MATCHES, ()) if reader.options.reads_texts else ()
    offers = sorted(matches, key=_match_rank, reverse=True)

    segments: list[UnitSegment] = []
    spans: dict[str | None, bool] = {None: _inherited(lineage, "translate") != "no"}
    for part in parts:
        texts = {text.tag: text for text in part}
        source, target = texts.get(reader.source_tag), texts.get(reader.target_tag)
        if source is None:
            raise RecordError(f"<{local_name(part)}> has no <source>")
        is_translatable = _is_translatable(source, spans)
        if part.tag == prefix + "ignorable":
            continue
        key = f"{name}:{part.get('id') or f'#{len(segments) + 1}'}"
        keeps_space = _preserves(source, preserve)
        spaces = keeps_space, _preserves(target, keeps_space)
        segments.append(each := UnitSegment(key, reader, unit, source, target, part, spaces))
        each.natives, each.is_locked = natives, not is_translatable
        each.fields = _unit_fields(lineage, texts, notes, reader) | _protected_in(source)
        if state := part.get("state"):
            each.fields["state"] = state
        if offers:
            names = _names_of(part) | ({f"u={name}"} if is_alone else set())
            _propose_match(each, offers, names, preserve)
    return segments


def _natives(data: Element | None) -> dict[str | None, str]:
    found = () if data is None else data.iterchildren("{*}data")
    return {each.get("id"): without_codes(pieces_of(each, {})) for each in found}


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
        whole = all_text(text).split()
        names |= {mark.get("id") for mark in text.iter("{*}mrk") if all_text(mark).split() == whole}
        if len(text) > 1 and not f"{text.text or ''}{text[-1].tail or ''}".strip():
            names |= {text[0].get("id")} & {text[-1].get("startRef")}  # <sm/> and <em/>
    return names


def _propose_match(
    segment: UnitSegment, matches: list[Element], names: set[str | None], preserve: bool
) -> None:
    """Take the first match that has a text, and that refers to the segment by one of `names`."""
    for match in matches:
        refers_to = match.get("ref", "").split("#")[-1].split("/")[-1].removeprefix("t=")
        if refers_to in names and match.get("reference") != "yes":
            target = match.find(segment.reader.target_tag)
            natives = _natives(match.find(segment.reader.prefix + "originalData"))
            text = segment.reader.text(target, _preserves(target, preserve), natives)
            if text.text.strip():
                segment.proposal, origin = text, match.get("origin") or match.get("type")
                segment.fields |= {"origin": origin} if origin else {}
                return


def _match_rank(match: Element) -> tuple[bool, float]:
    quality = match.get("matchSuitability") or match.get("similarity") or match.get("matchQuality")
    return match.get("type") == "mt", _percent(quality)


def _percent(value: str | None) -> float:
    try:
        return float((value or "0").rstrip("% "))
    except ValueError:  # XLIFF 1.2 allows any text here
        return 0


def _unit_fields(
    lineage: list[Element], texts: dict[str, Element], notes: Iterable[Element], reader: UnitReader
) -> Json:
    unit, fields = lineage[0], dict[str, object]()
    for key, tag in (("source_lang", reader.source_tag), ("target_lang", reader.target_tag)):
        code = texts[tag].get(XML_LANG) if tag in texts else None
        if code and code[:2].lower() != reader.fields.get(key, "")[:2].lower():
            fields[key] = code  # the file states no language, or another
    comments = [(note.text or "").strip() for note in notes if not is_ours(note)]
    fields["resname"] = unit.get("resname") or unit.get("name")
    fields["comment"] = "\n".join(filter(None, comments))
    fields["flags"] = [*filter(None, map(str.strip, unit.get("weblate-flags", "").split(",")))]
    fields["max_length"] = _max_length(lineage)
    return {name: value for name, value in fields.items() if value}


def _max_length(lineage: list[Element]) -> int | None:
    """Only a limit in characters. XLIFF 1.2 means pixels unless it says otherwise."""
    *groups, file, _ = lineage  # a group's limit holds for its units too
    if limit := _inherited(groups, _SIZES + "sizeRestriction"):
        limit, profiles = limit.rpartition(",")[2], file.find(_SIZES + "profiles")
        # The importer may have dropped the profiles by now. Only this one is standard.
        is_characters = profiles is None or profiles.get("generalProfile") == "xliff:codepoints"
    else:
        limit = _inherited(groups, "maxwidth")
        is_characters = limit is not None and _inherited(groups, "size-unit") == "char"
    return int(limit) if is_characters and limit and limit.isdecimal() and len(limit) < 10 else None


def words_in(mark: Element) -> str:
    return collapsed(without_codes(pieces_of(mark, {})))


def is_protected(mark: Element) -> bool:
    return mark.get("mtype") == "protected" or mark.get("translate") == "no"


def _protected_in(source: Element) -> Json:
    if not len(source):
        return {}
    spans = [words_in(mark) for mark in source.iterdescendants("{*}mrk") if is_protected(mark)]
    for start in source.iter("{*}sm"):  # XLIFF 2's other way to mark a span
        end = start.getnext()
        is_closed = end is not None and end.get("startRef") == start.get("id")
        if is_closed and start.get("translate") == "no" and (start.tail or "").strip():
            spans.append(collapsed(start.tail or ""))
    return {"protected": list(filter(None, spans))} if any(spans) else {}
