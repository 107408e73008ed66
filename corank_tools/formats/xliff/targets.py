"""A record's text as a segment's target, with the file's own inline elements for its tags."""

import re
from collections import Counter
from copy import deepcopy
from itertools import pairwise, product
from typing import Any, NamedTuple

from lxml import etree

from corank_tools.core.constraints import SHORT_NAME, pattern_for
from corank_tools.core.errors import RecordError
from corank_tools.formats.xliff import vendors
from corank_tools.formats.xliff.document import FROM_STAND_INS, STAND_IN, TO_STAND_INS, add_after
from corank_tools.formats.xliff.segments import UnitReader, UnitSegment
from corank_tools.formats.xliff.units import XML_SPACE, is_protected, segment_marks, words_in
from corank_tools.formats.xml import inline
from corank_tools.formats.xml.elements import Element, local_name
from corank_tools.formats.xml.inline import Code, Piece, collapsed, nested, pieces_of

_NOT_XML = re.compile("[\0\ufdd0-\ufdef\ufffe\uffff]")
_CONTROL = re.compile("[\1-\x08\x0b\x0c\x0e-\x1f]")
_SPACE = " \t\r\n"
_TAG_FORMS = {"open": '<g id="{}">', "alone": '<x id="{}"/>'}

_Name = tuple[str, str | None]  # a tag as records have it: its kind and its id


class _FileTags(NamedTuple):
    """The tags of one text in the file."""

    originals: dict[_Name, Code] = {}
    counts: Counter[_Name] = Counter()
    codes: Any = {}


def parsed(text: str, is_markup: bool, what: str = "target") -> list[Piece]:
    """With stand-ins for any control characters."""
    if found := _NOT_XML.search(text):
        raise RecordError(f"{what}: XML cannot hold the character U+{ord(found[0]):04X}")
    text = text.translate(TO_STAND_INS) if _CONTROL.search(text) else text
    if not is_markup or not ("<" in text or "&" in text):
        return [text]
    element = inline.parsed_markup(text, what)
    for tag in element.iterdescendants():
        if tag.tag not in ("g", "x") or (tag.tag == "x" and (tag.text or len(tag))):
            shown = etree.tostring(tag, encoding="unicode", with_tail=False)[:40]
            raise RecordError(f"{what}: its markup has {shown!r}; the only tags are <g> and <x/>")
    return nested(list(pieces_of(element, {})))


def refuse_controls(pieces: list[Piece], what: str = "target") -> None:
    for piece in pieces:
        if isinstance(piece, str) and (found := STAND_IN.search(piece)):
            code = FROM_STAND_INS[ord(found[0])]
            raise RecordError(f"{what}: XML cannot hold the character U+{code:04X}")


def _names(pieces: list[Piece]) -> list[_Name]:
    return [(piece.kind, piece.id) for piece in pieces if isinstance(piece, Code)]


def _tags_of(element: Element | None, segment: UnitSegment) -> _FileTags:
    if element is None or not segment.reader.may_have_tags(element):
        return _FileTags()
    codes = [x for x in segment.reader.pieces(element, segment.natives) if isinstance(x, Code)]
    imported = inline.as_markup([*codes])
    names = _names(parsed(imported.text, True))
    return _FileTags(dict(zip(names, codes)), Counter(names), imported.codes)


def content_for(text: str, is_markup: bool, codes: Any, segment: UnitSegment) -> list[Piece]:
    """The text, with each tag as the file has it. Nothing in the file changes yet.

    It must have the source's tags, and may have more only if the present target has them.
    """
    pieces = parsed(text, is_markup)
    if not segment.reader.is_xml_1_1 and not segment.is_version_2:
        refuse_controls(pieces)
    if segment.reader.is_phrase and ("{" in text or "}" in text):  # Phrase takes them for tags
        pieces = nested(vendors.with_phrase_codes(pieces, segment.source))
    source, target = _tags_of(segment.source, segment), _tags_of(segment.target, segment)
    if len(pieces) > 1 or source.counts:
        given = Counter(_names(pieces))
        missing, extra = source.counts - given, given - (source.counts | target.counts)
        if missing and not is_markup:
            raise RecordError("the source has inline tags; import the job with --tags keep")
        sides = ("lacks", missing), ("adds", extra)
        if cause := " and ".join(f"{verb} {_serialized(tags)}" for verb, tags in sides if tags):
            raise RecordError(f"the tags do not match the source's: the target {cause}")

    def original(tag: Code) -> Code:
        # memoQ numbers a target's tags afresh, so the same id may stand for another code there.
        name, own = (tag.kind, tag.id), codes.get(tag.id) if type(codes) is dict else None
        is_targets = name in target.originals and own and own == target.codes.get(tag.id)
        code = (target if is_targets or name not in source.originals else source).originals[name]
        return _with_flows(code, own[-(tag.kind == "close")]) if type(own) is list and own else code

    content = [piece if isinstance(piece, str) else original(piece) for piece in pieces]
    _check_nesting(content)
    _check_order(content, list(source.originals.values()))
    return content


def _serialized(tags: Counter[_Name]) -> str:
    return " ".join(_TAG_FORMS[kind].format(name) for kind, name in tags if kind in _TAG_FORMS)


def _encloses(code: Code) -> bool:
    return code.pair is code.origin


def _check_nesting(content: list[Piece]) -> None:
    """In a record, a <g> that crosses another pair is two <x/> tags, which may be swapped."""
    opened = []
    for code in content:
        if isinstance(code, Code) and _encloses(code):
            if code.kind == "open":
                opened.append(code.origin)
            elif not opened or opened.pop() is not code.origin:
                raise RecordError(f"the target ends the tag {code.id!r} out of order")


def write(content: list[Piece], segment: UnitSegment) -> None:
    """Fill the target, making one if need be. No content empties it."""
    if segment.target is None and not content and segment.is_version_2:
        return
    content = _with_marks(content, segment)
    old = segment.target if segment.exact_text(segment.target).strip() else None
    before, after = _margins(segment.source if old is None else old)
    target = segment.target = _target_for(segment, has_words=old is not None)
    starts, ends = _markers_of_neighbours(target)
    _empty(target)
    target.extend(ends)
    # A tag counts as a character, but a <mrk> that only annotates does not.
    text = "".join(x if isinstance(x, str) else "" if x.id is None else "x" for x in content)
    if not segment.spaces[1] and text == text.strip(_SPACE) != "":
        content = [before, *content, after]  # this white space may separate two sentences
    if not segment.spaces[1] and text != collapsed(text) and local_name(target) == "target":
        target.set(XML_SPACE, "preserve")
    _fill(target, content, segment.reader)
    target.extend(starts)


def _margins(element: Element) -> tuple[str, str]:
    first, last = element.text or "", (element[-1].tail if len(element) else element.text) or ""
    return first[: len(first) - len(first.lstrip(_SPACE))], last[len(last.rstrip(_SPACE)) :]


def _markers_of_neighbours(target: Element) -> tuple[list[Element], list[Element]]:
    """XLIFF 2's <sm/> and <em/>, where the other half is in another segment."""
    if not len(target):
        return [], []
    starts = {each.get("id"): each for each in target.iter("{*}sm")}
    ends = [each for each in target.iter("{*}em") if starts.pop(each.get("startRef"), None) is None]
    return [_copy(each) for each in starts.values()], list(map(_copy, ends))


def _copy(element: Element) -> Element:
    copied = deepcopy(element)
    copied.tail = None
    return copied


def _fill(target: Element, content: list[Piece], reader: UnitReader) -> None:
    opened = [target]
    for piece in content:
        if isinstance(piece, str):
            _add_words(opened[-1], piece, reader)
        elif isinstance(piece.origin, str):
            _add_text(opened[-1], piece.origin)
        elif piece.origin is not None and not _encloses(piece):
            opened[-1].append(_copy(piece.origin))
        elif piece.origin is not None and piece.kind == "open":
            opened.append(_add_like(opened[-1], piece.origin))
        else:
            opened.pop()


def _add_words(element: Element, text: str, reader: UnitReader) -> None:
    """XLIFF 2 has an element for the characters that XML 1.0 cannot hold."""
    first, *rest = [text] if reader.is_xml_1_1 else re.split(f"({STAND_IN.pattern})", text)
    if first:
        _add_text(element, first)
    for stand_in, words in zip(rest[::2], rest[1::2]):
        code = f"{FROM_STAND_INS[ord(stand_in)]:04X}"
        etree.SubElement(element, reader.prefix + "cp", hex=code).tail = words


def _target_for(segment: UnitSegment, has_words: bool) -> Element:
    """The element that holds the segment's translation, which is made if there is none."""
    prefix, target = segment.reader.prefix, segment.target
    is_marked = local_name(segment.source) == "mrk"
    if target is not None and (has_words or not is_marked or local_name(target) == "mrk"):
        marks = list(segment_marks(target).values()) if len(target) == 1 else []
        is_one_mark = bool(marks) and marks[0] is target[0]
        is_all_in_mark = is_one_mark and not f"{target.text or ''}{target[0].tail or ''}".strip()
        return target[0] if is_all_in_mark else target
    if segment.is_version_2:
        target = add_after(segment.source, prefix + "target")
        if (space := segment.source.get(XML_SPACE)) is not None:
            target.set(XML_SPACE, space)
        return target
    *_, source = segment.unit.iterchildren(prefix + "source", prefix + "seg-source")
    if (target := segment.whole_target) is None:
        target = add_after(source, prefix + "target")
    return _mark_in(target, source, segment.source) if is_marked else target


def _mark_in(target: Element, segmented: Element, wanted: Element) -> Element:
    """Find or add the target's <mrk> for `wanted`. An unmarked target copies the source's."""
    if not segment_marks(target):
        _empty(target)
        target.text = segmented.text
        target.extend(map(deepcopy, segmented))
        for mark in segment_marks(target).values():
            _empty(mark)
    sources, marks = segment_marks(segmented), segment_marks(target)
    mids, index = list(sources), list(sources.values()).index(wanted)
    if mids[index] in marks:
        return marks[mids[index]]
    earlier = [marks[mid] for mid in mids[:index] if mid in marks]
    added = _add_like(target, wanted)
    if earlier:
        added.tail, earlier[-1].tail = earlier[-1].tail, _space_beside(wanted.getprevious())
        earlier[-1].addnext(added)
    else:
        added.tail = _space_beside(wanted)
        next(iter(marks.values())).addprevious(added)
    return added


def _space_beside(mark: Element | None) -> str | None:
    return None if mark is None or (mark.tail or "").strip() else mark.tail


def _wrapped(content: list[Piece], mark: Element) -> list[Piece] | None:
    """Put the <mrk> around the first unmarked occurrence of its words."""
    words = words_in(mark)
    for is_whole, (at, piece) in product((True, False), enumerate(content)) if words else ():
        before = content[at - 1] if at else None
        is_marked = isinstance(before, Code) and before.id is None and piece == words
        found = isinstance(piece, str) and pattern_for(words, is_whole).search(piece)
        if found and not is_marked and (is_whole or len(words) > SHORT_NAME):
            start, end = found.string[: found.start()], found.string[found.end() :]
            return [*content[:at], start, *_enclosed([words], mark), end, *content[at + 1 :]]
    return None


def _enclosed(content: list[Piece], mark: Element) -> list[Piece]:
    return [Code("open", None, "", mark, mark), *content, Code("close", None, "", mark, mark)]


def _with_marks(content: list[Piece], segment: UnitSegment) -> list[Piece]:
    """The source's protected spans, and the comments that are anchored in the old target."""
    for mark in filter(is_protected, segment.source.iterdescendants("{*}mrk")):
        content = _wrapped(content, mark) or content
    for mark in () if segment.target is None else segment.target.iterdescendants("{*}mrk"):
        if "comment" in (mark.get("mtype") or mark.get("type") or ""):
            content = _wrapped(content, mark) or _enclosed(content, mark)
    return content


def _check_order(content: list[Piece], source: list[Code]) -> None:
    """In XLIFF 2, a code with canReorder="no" must follow the one that it follows in the source."""
    given = [piece for piece in content if isinstance(piece, Code) and piece.kind != "close"]
    before = {later.id: earlier.id for earlier, later in pairwise(given)}
    for earlier, later in pairwise(code for code in source if code.kind != "close"):
        is_fixed = isinstance(later.origin, Element) and later.origin.get("canReorder") == "no"
        if is_fixed and before.get(later.id) != earlier.id:
            raise RecordError(f"the target moves the tag {later.id!r}, which has canReorder='no'")


def _flows(code: Piece) -> list[Element]:
    origin = code.origin if isinstance(code, Code) and code.pair is not code.origin else None
    return list(origin.iterchildren("{*}sub")) if isinstance(origin, Element) else []


def _with_flows(code: Code, native: object) -> Code:
    """Fill the code's <sub> elements with their translations from the record."""
    flows, origin = _flows(code), code.origin
    if not flows or type(native) is not str or not isinstance(origin, Element):
        return code
    around = [origin.text or "", *(flow.tail or "" for flow in flows)]
    found = re.fullmatch("(.*)".join(map(re.escape, around)), native, re.S)
    if found is None or any(map(len, flows)) or not native.replace("\n", "").isprintable():
        return code
    copy = deepcopy(origin)
    for flow, text in zip(copy.iterchildren("{*}sub"), found.groups()):
        flow.text = text
    return code._replace(origin=copy)


def untranslated_flows(content: list[Piece], segment: UnitSegment) -> list[str]:
    theirs = {words_in(flow) for flow in segment.source.iter("{*}sub")} - {""}
    left = (words_in(flow) for piece in content for flow in _flows(piece)) if theirs else ()
    return [f"the text within a tag is not translated: {text}" for text in left if text in theirs]


def _add_like(parent: Element, model: Element) -> Element:
    """A last child with the name and the attributes of `model`, but nothing in it."""
    return etree.SubElement(parent, model.tag, {str(k): str(v) for k, v in model.attrib.items()})


def _add_text(element: Element, text: str) -> None:
    if len(element):
        element[-1].tail = (element[-1].tail or "") + text
    else:
        element.text = (element.text or "") + text


def _empty(element: Element) -> None:
    element.text = None
    del element[:]
