"""What a new target keeps that a record's text cannot say: marks, sub-flows and fixed orders."""

import re
from copy import deepcopy
from itertools import pairwise, product

from corank_tools.core.constraints import SHORT_NAME, pattern_for
from corank_tools.core.errors import RecordError
from corank_tools.formats.xliff.constraints import protected_marks, words_in
from corank_tools.formats.xliff.segments import Place
from corank_tools.formats.xml.elements import Element
from corank_tools.formats.xml.inline import Code, Piece


def _wrapped(content: list[Piece], mark: Element) -> list[Piece] | None:
    """With the mark round its own words, at the first place where they are still unmarked."""
    words = words_in(mark)
    for is_whole, (at, piece) in product((True, False), enumerate(content)) if words else ():
        before = content[at - 1] if at else None
        is_marked = isinstance(before, Code) and before.id is None and piece == words
        found = isinstance(piece, str) and pattern_for(words, is_whole).search(piece)
        if found and not is_marked and (is_whole or len(words) > SHORT_NAME):
            start, end = found.string[: found.start()], found.string[found.end() :]
            return [*content[:at], start, *_round([words], mark), end, *content[at + 1 :]]
    return None


def _round(content: list[Piece], mark: Element) -> list[Piece]:
    return [Code("open", None, "", mark, mark), *content, Code("close", None, "", mark, mark)]


def with_marks(content: list[Piece], place: Place) -> list[Piece]:
    """The source's protected spans, and the comments that are anchored in the old target."""
    for mark in protected_marks(place.source):
        content = _wrapped(content, mark) or content
    for mark in () if place.target is None else place.target.iterdescendants("{*}mrk"):
        if "comment" in (mark.get("mtype") or mark.get("type") or ""):
            content = _wrapped(content, mark) or _round(content, mark)
    return content


def check_order(content: list[Piece], source: list[Code]) -> None:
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


def with_flows(code: Code, native: object) -> Code:
    """With the translations that the record's own spelling of this code has for its <sub>s."""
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


def untranslated_flows(content: list[Piece], place: Place) -> list[str]:
    theirs = {words_in(flow) for flow in place.source.iter("{*}sub")} - {""}
    left = (words_in(flow) for piece in content for flow in _flows(piece)) if theirs else ()
    return [f"the text within a tag is not translated: {text}" for text in left if text in theirs]
