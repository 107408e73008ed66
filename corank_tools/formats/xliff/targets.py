"""A record's text as a segment's target, with the file's own inline elements for its tags."""

import re
from collections import Counter
from copy import deepcopy
from typing import Any, NamedTuple

from lxml import etree

from corank_tools.core.errors import RecordError
from corank_tools.formats.xliff import phrase
from corank_tools.formats.xliff.marks import check_order, with_flows, with_marks
from corank_tools.formats.xliff.packaging import FROM_STAND_INS, STAND_IN, TO_STAND_INS
from corank_tools.formats.xliff.segments import Place, UnitReader
from corank_tools.formats.xliff.states import is_version_2, whole_target
from corank_tools.formats.xliff.tree import add_after, add_like, add_text, empty
from corank_tools.formats.xml.elements import XML_SPACE, Element, local_name, namespace_of
from corank_tools.formats.xml.inline import (
    Code,
    Piece,
    as_markup,
    collapsed,
    nested,
    parsed_markup,
    pieces_of,
)

_NOT_XML = re.compile("[\0\ufdd0-\ufdef\ufffe\uffff]")
_CONTROL = re.compile("[\1-\x08\x0b\x0c\x0e-\x1f]")
_SPACE = " \t\r\n"
_SPELT = {"open": '<g id="{}">', "alone": '<x id="{}"/>'}

_Name = tuple[str, str | None]  # a tag as records have it: its kind and its id


class _Tags(NamedTuple):
    """Those of one text in the file."""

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
    element = parsed_markup(text, what)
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


def _tags_of(element: Element | None, place: Place, reader: UnitReader) -> _Tags:
    if element is None or not reader.may_have_tags(element):
        return _Tags()
    codes = [piece for piece in reader.pieces(element, place.natives) if isinstance(piece, Code)]
    imported = as_markup([*codes])
    names = _names(parsed(imported.text, True))
    return _Tags(dict(zip(names, codes)), Counter(names), imported.codes)


def content_for(
    text: str, is_markup: bool, codes: Any, place: Place, reader: UnitReader
) -> list[Piece]:
    """The text, with each tag as the file has it. Nothing in the file changes yet.

    It must have the source's tags, and may have more only if the present target has them.
    """
    pieces = parsed(text, is_markup)
    if not reader.is_xml_1_1 and not is_version_2(place.unit):
        refuse_controls(pieces)
    if reader.is_phrase and ("{" in text or "}" in text):  # Phrase would take them for tags
        pieces = nested(phrase.with_codes(pieces, place.source))
    source, target = _tags_of(place.source, place, reader), _tags_of(place.target, place, reader)
    if len(pieces) > 1 or source.counts:
        _check_tags(Counter(_names(pieces)), source, target, is_markup)

    def original(tag: Code) -> Code:
        # memoQ numbers a target's tags afresh, so the same id may stand for another code there.
        name, own = (tag.kind, tag.id), codes.get(tag.id) if type(codes) is dict else None
        is_targets = name in target.originals and own and own == target.codes.get(tag.id)
        code = (target if is_targets or name not in source.originals else source).originals[name]
        return with_flows(code, own[-(tag.kind == "close")]) if type(own) is list and own else code

    content = [piece if isinstance(piece, str) else original(piece) for piece in pieces]
    _check_nesting(content)
    check_order(content, list(source.originals.values()))
    return content


def _check_tags(given: Counter[_Name], source: _Tags, target: _Tags, is_markup: bool) -> None:
    missing, extra = source.counts - given, given - (source.counts | target.counts)
    if missing and not is_markup:
        raise RecordError("the source has inline tags; import the job with --tags keep")
    if missing or extra:
        causes = [f"lacks {_spelt(missing)}"] * bool(missing)
        causes += [f"adds {_spelt(extra)}"] * bool(extra)
        raise RecordError(f"the tags do not match the source's: the target {' and '.join(causes)}")


def _spelt(tags: Counter[_Name]) -> str:
    return " ".join(_SPELT[kind].format(name) for kind, name in tags if kind in _SPELT)


def _encloses(code: Code) -> bool:
    return code.pair is code.origin


def _check_nesting(content: list[Piece]) -> None:
    """A <g> that crosses another pair of tags is two lone ones in a record."""
    opened = []
    for code in content:
        if isinstance(code, Code) and _encloses(code):
            if code.kind == "open":
                opened.append(code.origin)
            elif not opened or opened.pop() is not code.origin:
                raise RecordError(f"the target ends the tag {code.id!r} out of order")


def write(content: list[Piece], place: Place, reader: UnitReader) -> Element | None:
    """No content empties the target. It returns the target, if there is one."""
    if place.target is None and not content and is_version_2(place.unit):
        return None
    content = with_marks(content, place)
    has_words = place.target is not None and reader.exact_text(place.target, False, {}).text.strip()
    before, after = _margins(place.target if has_words else place.source)
    target = _target_for(place, bool(has_words))
    starts, ends = _markers_of_neighbours(target)
    empty(target)
    target.extend(ends)
    text = "".join(
        piece if isinstance(piece, str) else "x" * (piece.id is not None) for piece in content
    )
    if not place.spaces[1] and text == text.strip(_SPACE) != "":
        content = [before, *content, after]  # these may be all that parts two sentences
    if not place.spaces[1] and text != collapsed(text) and local_name(target) == "target":
        target.set(XML_SPACE, "preserve")
    _fill(target, content, reader)
    target.extend(starts)
    return target


def _margins(element: Element | None) -> tuple[str, str]:
    assert element is not None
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
            add_text(opened[-1], piece.origin)
        elif piece.origin is not None and not _encloses(piece):
            opened[-1].append(_copy(piece.origin))
        elif piece.origin is not None and piece.kind == "open":
            opened.append(add_like(opened[-1], piece.origin))
        else:
            opened.pop()


def _add_words(element: Element, text: str, reader: UnitReader) -> None:
    """XLIFF 2 has an element for the characters that XML 1.0 cannot hold."""
    first, *rest = [text] if reader.is_xml_1_1 else re.split(f"({STAND_IN.pattern})", text)
    if first:
        add_text(element, first)
    for stand_in, words in zip(rest[::2], rest[1::2]):
        code = f"{FROM_STAND_INS[ord(stand_in)]:04X}"
        etree.SubElement(element, reader.prefix + "cp", hex=code).tail = words


def _segment_marks(element: Element) -> list[Element]:
    return [mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"]


def _target_for(place: Place, has_words: bool) -> Element:
    """The element that holds the segment's translation, which is made if there is none."""
    prefix, target = namespace_of(place.unit), place.target
    is_marked = local_name(place.source) == "mrk"
    if target is not None and (has_words or not is_marked or local_name(target) == "mrk"):
        marks = _segment_marks(target) if len(target) == 1 else []
        is_all_in_mark = marks[:1] == [*target] != [] and not (
            f"{target.text or ''}{marks[0].tail or ''}".strip()
        )
        return marks[0] if is_all_in_mark else target
    if is_version_2(place.unit):
        target = add_after(place.source, prefix + "target")
        if (space := place.source.get(XML_SPACE)) is not None:
            target.set(XML_SPACE, space)
        return target
    *_, source = place.unit.iterchildren(prefix + "source", prefix + "seg-source")
    if (target := whole_target(place.unit)) is None:
        target = add_after(source, prefix + "target")
    return _mark_in(target, source, place.source) if is_marked else target


def _mark_in(target: Element, segmented: Element, wanted: Element) -> Element:
    """The target's <mrk> for this one. A target with none gets all that lies around them too."""
    if not _segment_marks(target):
        empty(target)
        target.text = segmented.text
        target.extend(map(deepcopy, segmented))
        for mark in _segment_marks(target):
            empty(mark)
    order = {mark: mark.get("mid", str(i)) for i, mark in enumerate(_segment_marks(segmented))}
    marks = {mark.get("mid", str(i)): mark for i, mark in enumerate(_segment_marks(target))}
    if order[wanted] in marks:
        return marks[order[wanted]]
    mids = list(order.values())
    earlier = [marks[mid] for mid in mids[: mids.index(order[wanted])] if mid in marks]
    added = add_like(target, wanted)
    if earlier:
        added.tail, earlier[-1].tail = earlier[-1].tail, _space_beside(wanted.getprevious())
        earlier[-1].addnext(added)
    else:
        added.tail = _space_beside(wanted)
        next(iter(marks.values())).addprevious(added)
    return added


def _space_beside(mark: Element | None) -> str | None:
    return None if mark is None or (mark.tail or "").strip() else mark.tail
