"""A record's inline tags as TMX's own elements."""

from typing import Any

from lxml import etree

from corank_tools.formats.xml.elements import Element, local_name
from corank_tools.formats.xml.escaping import escaped, quoted
from corank_tools.formats.xml.inline import (
    Code,
    Piece,
    nested,
    parsed_markup,
    partners_in,
    pieces_of,
    without_codes,
)

HIGHLIGHT = "x-hi:"  # the ctype of a <hi>, before its own type


def _pieces(text: str, what: str) -> list[Piece]:
    element = parsed_markup(text, what)
    etree.strip_tags(element, etree.Comment, etree.ProcessingInstruction)
    return list(pieces_of(element, {}))


def segs(source: str, target: str, codes: tuple[Any, Any], keeps_tags: bool) -> list[str]:
    """The content of both sides' <seg>. `codes` has each side's native codes, where known."""
    sides = {"source": _pieces(source, "source"), "target": _pieces(target, "target")}
    if not keeps_tags:
        return [escaped(without_codes(nested(own)), side) for side, own in sides.items()]
    sides = {side: _named_by_pair(pieces) for side, pieces in sides.items()}
    names = [*dict.fromkeys(p.id for own in sides.values() for p in own if isinstance(p, Code))]
    # TMX matches the two sides' codes by number.
    is_numbered = all(name and name.isascii() and name.isdecimal() for name in names)
    numbers = {name: name if is_numbered else str(i) for i, name in enumerate(names, 1)}
    known = [own if type(own) is dict else {} for own in codes]
    return [
        _content(pieces, side, numbers, known[0] | own)
        for (side, pieces), own in zip(sides.items(), known)
    ]


def _named_by_pair(pieces: list[Piece]) -> list[Piece]:
    """A closing half takes the id of its opening one."""
    named = pieces.copy()
    for place, partner in partners_in(pieces).items():
        opening, closing = pieces[partner], pieces[place]
        if partner < place and isinstance(opening, Code) and isinstance(closing, Code):
            named[place] = closing._replace(id=opening.id)
    return named


def _content(
    pieces: list[Piece], side: str, numbers: dict[str | None, Any], codes: dict[Any, Any]
) -> str:
    parts, partners = [], partners_in(pieces)
    pairs: dict[int, int] = {}  # each <bpt>'s i, by its place
    for place, piece in enumerate(pieces):
        if isinstance(piece, str):
            parts.append(escaped(piece, side))
            continue
        tag = piece.origin
        assert isinstance(tag, Element)
        own = codes.get(piece.id)
        is_end = piece.kind == "close" or tag.get("pos") in ("close", "end")
        native = escaped(str(own[-is_end] if type(own) is list and own else piece.native), side)
        number, kind = numbers[piece.id], tag.get("ctype", "")
        if place not in partners:
            if piece.kind == "alone" and local_name(tag) != "it":
                attributes = _spelt(side, x=number, type=kind, assoc=tag.get("assoc"))
                parts.append(f"<ph{attributes}>{native}</ph>")
            else:
                attributes = _spelt(side, pos="end" if is_end else "begin", x=number, type=kind)
                parts.append(f"<it{attributes}>{native}</it>")
        elif kind.startswith(HIGHLIGHT) and local_name(tag) == "g":
            attributes = _spelt(side, x=number, type=kind.removeprefix(HIGHLIGHT))
            parts.append("</hi>" if piece.kind == "close" else f"<hi{attributes}>")
        elif piece.kind == "close":
            parts.append(f'<ept i="{pairs[partners[place]]}">{native}</ept>')
        else:
            pairs[place] = len(pairs) + 1
            parts.append(f"<bpt{_spelt(side, i=pairs[place], x=number, type=kind)}>{native}</bpt>")
    return "".join(parts)


def _spelt(side: str, **attributes: object) -> str:
    return "".join(f" {key}={quoted(str(x), side)}" for key, x in attributes.items() if x)
