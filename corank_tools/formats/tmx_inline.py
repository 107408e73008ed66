"""A record's inline tags as TMX's own elements."""

from typing import Any

from lxml import etree

from corank_tools.errors import RecordError
from corank_tools.formats.inline import Code, Piece, nested, pieces_of, without_codes
from corank_tools.formats.tmx import escaped


def _pieces(text: str, what: str) -> list[Piece]:
    try:
        element = etree.fromstring("<seg>{}</seg>".format(text.replace("\r", "&#13;")))
    except (etree.XMLSyntaxError, ValueError) as error:
        raise RecordError(
            f"{what}: its markup is malformed: {str(error).partition(', line')[0]}"
        ) from None
    etree.strip_tags(element, etree.Comment, etree.ProcessingInstruction)
    return nested(list(pieces_of(element, {})))


def segs(source: str, target: str, codes: tuple[Any, Any], keeps_tags: bool) -> list[str]:
    """The content of both sides' <seg>. `codes` has each side's native codes, where known."""
    sides = {"source": _pieces(source, "source"), "target": _pieces(target, "target")}
    if not keeps_tags:
        return [escaped(without_codes(pieces), side) for side, pieces in sides.items()]
    names = [*dict.fromkeys(p.id for own in sides.values() for p in own if isinstance(p, Code))]
    # TMX matches the two sides' codes by number.
    is_numbered = all(name and name.isascii() and name.isdecimal() for name in names)
    numbers = {name: name if is_numbered else str(i) for i, name in enumerate(names, 1)}
    known = [own if type(own) is dict else {} for own in codes]
    return [
        _content(pieces, side, numbers, known[0] | own)
        for (side, pieces), own in zip(sides.items(), known)
    ]


def _content(
    pieces: list[Piece], side: str, numbers: dict[str | None, Any], codes: dict[Any, Any]
) -> str:
    parts, opened, pairs = [], [], 0
    for piece in pieces:
        if isinstance(piece, str):
            parts.append(escaped(piece, side))
            continue
        own = codes.get(piece.id)
        native = own[-(piece.kind == "close")] if type(own) is list and own else piece.native
        content, number = escaped(str(native), side), numbers[piece.id]
        if piece.kind == "open":
            opened.append(pairs := pairs + 1)
            parts.append(f'<bpt i="{pairs}" x="{number}">{content}</bpt>')
        elif piece.kind == "close":
            parts.append(f'<ept i="{opened.pop()}">{content}</ept>')
        else:
            parts.append(f'<ph x="{number}">{content}</ph>')
    return "".join(parts)
