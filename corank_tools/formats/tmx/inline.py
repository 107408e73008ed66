"""TMX's inline elements as a record's tags, and back."""

from html import escape
from typing import Any

from lxml import etree

from corank_tools.formats.xml import inline
from corank_tools.formats.xml.elements import Element, local_name
from corank_tools.formats.xml.escaping import escaped, quoted
from corank_tools.formats.xml.inline import FIRST_MADE_ID, Code, Piece, Tag, Text, pieces_of

_HIGHLIGHT = "x-hi:"  # the ctype of a <hi>, before its own type


class UnitMarkup:
    """Reads the texts of one unit, its source first, so that their tags match."""

    def __init__(self) -> None:
        self._made_ids: dict[tuple[str, int], str] = {}
        self._lone_numbers: set[str | None] = set()  # the x of each unpaired code
        self._crossing: set[str] = set()  # the ids of the pairs that cannot be a <g>

    def text_of(self, seg: Element) -> Text:
        pieces = list(pieces_of(seg, {}))
        partners = _partners_in(pieces)
        ids = self._ids(pieces, partners)
        self._crossing.update(ids[index] for index in _crossing(pieces, partners))

        def tag_at(index: int, code: Code) -> Tag:
            is_paired, name = index in partners, ids[index]
            serialized = _tag(code, name, is_paired, name in self._crossing)
            return Tag(name, serialized, code.native, is_paired and code.kind == "close")

        parts = (x if isinstance(x, str) else tag_at(i, x) for i, x in enumerate(pieces))
        return inline.marked_up(parts)

    def _ids(self, pieces: list[Piece], partners: dict[int, int]) -> dict[int, str]:
        """Each code's id: its x, which is the same on both sides, or else its i, or a new one."""
        codes = {index: piece for index, piece in enumerate(pieces) if isinstance(piece, Code)}
        numbers = {index: _element_of(code).get("x") for index, code in codes.items()}
        self._lone_numbers.update(numbers[index] for index in codes if index not in partners)
        taken = {*self._lone_numbers, *numbers.values()}
        ids: dict[int, str] = {}
        natives: dict[str, list[str]] = {}  # those seen so far, by number or else by themselves
        for index, code in codes.items():
            if partners.get(index, index) < index:
                ids[index] = ids[partners[index]]
                continue
            own_i = _element_of(code).get("i")
            number = numbers[index] or (None if own_i in taken else own_i)
            key = f"#{number}" if number else f"{code.kind} {code.native}"
            seen = natives.setdefault(key, [])
            # A side may repeat a number, as when one bold phrase becomes two.
            count = seen.index(code.native) if number and code.native in seen else len(seen)
            seen.append(code.native)
            ids[index] = number if number and not count else self._made_id((key, count), taken)
        return ids

    def _made_id(self, key: tuple[str, int], taken: set[str | None]) -> str:
        if key not in self._made_ids:
            number = int(next(reversed(self._made_ids.values()), FIRST_MADE_ID - 1)) + 1
            while str(number) in taken:
                number += 1
            self._made_ids[key] = str(number)
        return self._made_ids[key]


def _element_of(code: Piece) -> Element:
    assert isinstance(code, Code) and isinstance(code.origin, Element)
    return code.origin


def _partners_in(pieces: list[Piece]) -> dict[int, int]:
    """For each half of a pair, the index of the other half. Pairs may cross."""
    partners: dict[int, int] = {}
    unclosed: dict[object, list[int]] = {}
    for index, piece in enumerate(pieces):
        if isinstance(piece, str) or piece.kind == "alone":
            continue
        if piece.kind == "open":
            unclosed.setdefault(piece.pair, []).append(index)
        elif unclosed.get(piece.pair):
            start = unclosed[piece.pair].pop()
            partners |= {start: index, index: start}
    return partners


def _crossing(pieces: list[Piece], partners: dict[int, int]) -> list[int]:
    """The starts of the pairs that cross another. A <hi> is an element, so it stays one."""
    crossing, unclosed = set[int](), list[int]()
    for index, partner in sorted(partners.items()):
        if index < partner:
            unclosed.append(index)
        elif unclosed[-1] == partner:
            unclosed.pop()
        else:
            crossing.update(unclosed[unclosed.index(partner) :])
            unclosed.remove(partner)
    return [index for index in crossing if local_name(_element_of(pieces[index])) != "hi"]


def _tag(code: Code, name: str, is_paired: bool, crosses: bool) -> str:
    """In XLIFF 1.2's notation."""
    element = _element_of(code)
    attributes = {"id": name, "ctype": element.get("type"), "assoc": element.get("assoc")}
    if local_name(element) == "hi":
        attributes["ctype"] = _HIGHLIGHT + element.get("type", "")
    if is_paired and code.kind == "close":
        return f'<ex id="{escape(name)}"/>' if crosses else "</g>"
    if is_paired:
        tag = "bx" if crosses else "g"
    elif code.kind == "alone" and local_name(element) != "it":
        tag = "x"
    else:  # its other half is in another segment
        is_end = code.kind == "close" or element.get("pos") == "end"
        tag, attributes["pos"] = "it", "close" if is_end else "open"
    serialized = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value)
    return f"<{tag}{serialized}{'' if tag == 'g' else '/'}>"


def _pieces(text: str, what: str) -> list[Piece]:
    """A closing half takes the id of its opening one."""
    element = inline.parsed_markup(text, what)
    etree.strip_tags(element, etree.Comment, etree.ProcessingInstruction)
    pieces = list(pieces_of(element, {}))
    for index, partner in _partners_in(pieces).items():
        opening, closing = pieces[partner], pieces[index]
        if partner < index and isinstance(opening, Code) and isinstance(closing, Code):
            pieces[index] = closing._replace(id=opening.id)
    return pieces


def segs(source: str, target: str, codes: tuple[Any, Any], keeps_tags: bool) -> list[str]:
    """The content of both sides' <seg>. `codes` has each side's native codes, where known."""
    sides = {"source": _pieces(source, "source"), "target": _pieces(target, "target")}
    if not keeps_tags:
        plain = {side: inline.without_codes(inline.nested(own)) for side, own in sides.items()}
        return [escaped(text, side) for side, text in plain.items()]
    names = [*dict.fromkeys(p.id for own in sides.values() for p in own if isinstance(p, Code))]
    # TMX matches the two sides' codes by number.
    is_numbered = all(name and name.isascii() and name.isdecimal() for name in names)
    numbers = {name: name if is_numbered else str(i) for i, name in enumerate(names, 1)}
    of_source, of_target = (own if type(own) is dict else {} for own in codes)
    known = {"source": of_source, "target": of_source | of_target}
    return [_content(pieces, side, numbers, known[side]) for side, pieces in sides.items()]


def _content(pieces: list[Piece], side: str, numbers: dict[str | None, Any], codes: Any) -> str:
    parts, partners = [], _partners_in(pieces)
    pairs: dict[int, int] = {}  # each <bpt>'s i, by its index
    for index, piece in enumerate(pieces):
        if isinstance(piece, str):
            parts.append(escaped(piece, side))
            continue
        tag, own = _element_of(piece), codes.get(piece.id)
        is_end = piece.kind == "close" or tag.get("pos") in ("close", "end")
        native = escaped(str(own[-is_end] if type(own) is list and own else piece.native), side)
        number, kind = numbers[piece.id], tag.get("ctype", "")
        if piece.kind == "alone" and local_name(tag) != "it":
            attributes = _attributes(side, x=number, type=kind, assoc=tag.get("assoc"))
            parts.append(f"<ph{attributes}>{native}</ph>")
        elif index not in partners:
            attributes = _attributes(side, pos="end" if is_end else "begin", x=number, type=kind)
            parts.append(f"<it{attributes}>{native}</it>")
        elif kind.startswith(_HIGHLIGHT) and local_name(tag) == "g":
            attributes = _attributes(side, x=number, type=kind.removeprefix(_HIGHLIGHT))
            parts.append("</hi>" if piece.kind == "close" else f"<hi{attributes}>")
        elif piece.kind == "close":
            parts.append(f'<ept i="{pairs[partners[index]]}">{native}</ept>')
        else:
            pairs[index] = len(pairs) + 1
            attributes = _attributes(side, i=pairs[index], x=number, type=kind)
            parts.append(f"<bpt{attributes}>{native}</bpt>")
    return "".join(parts)


def _attributes(side: str, **attributes: object) -> str:
    return "".join(f" {key}={quoted(str(x), side)}" for key, x in attributes.items() if x)
