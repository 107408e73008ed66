"""TMX's inline elements as a record's tags, which `tmx.inline` writes back as they were."""

from html import escape

from corank_tools.formats.tmx.inline import HIGHLIGHT
from corank_tools.formats.xml.elements import Element, local_name
from corank_tools.formats.xml.inline import (
    FIRST_MADE_ID,
    Code,
    Piece,
    Tag,
    Text,
    marked_up,
    partners_in,
    pieces_of,
)


class UnitMarkup:
    """Reads the texts of one unit, its source first, so that their tags match."""

    def __init__(self) -> None:
        self._made_ids: dict[tuple[str, int], str] = {}
        self._lone_numbers: set[str | None] = set()  # the x of the codes that are no pair's
        self._crossing: set[str] = set()  # the ids of the pairs that cannot be a <g>

    def text_of(self, seg: Element) -> Text:
        pieces = list(pieces_of(seg, {}))
        partners = partners_in(pieces)
        ids = self._ids(pieces, partners)
        self._crossing.update(ids[place] for place in _crossing(pieces, partners))

        def tag_at(place: int, code: Code) -> Tag:
            is_paired, name = place in partners, ids[place]
            spelt = _tag(code, name, is_paired, name in self._crossing)
            return Tag(name, spelt, code.native, is_paired and code.kind == "close")

        return marked_up(x if isinstance(x, str) else tag_at(i, x) for i, x in enumerate(pieces))

    def _ids(self, pieces: list[Piece], partners: dict[int, int]) -> dict[int, str]:
        """By place: a code's x, which matches it with the other side's; or its i; or a new one."""
        codes = {place: piece for place, piece in enumerate(pieces) if isinstance(piece, Code)}
        numbers = {place: _element_of(code).get("x") for place, code in codes.items()}
        self._lone_numbers.update(numbers[place] for place in codes if place not in partners)
        taken = {*self._lone_numbers, *numbers.values()}
        ids: dict[int, str] = {}
        natives: dict[str, list[str]] = {}  # those seen so far, by number or else by themselves
        for place, code in codes.items():
            if partners.get(place, place) < place:
                ids[place] = ids[partners[place]]
                continue
            own_i = _element_of(code).get("i")
            number = numbers[place] or (None if own_i in taken else own_i)
            key = f"#{number}" if number else f"{code.kind} {code.native}"
            seen = natives.setdefault(key, [])
            # A side may repeat a number, as when one bold phrase becomes two.
            count = seen.index(code.native) if number and code.native in seen else len(seen)
            seen.append(code.native)
            ids[place] = number if number and not count else self._made_id((key, count), taken)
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


def _crossing(pieces: list[Piece], partners: dict[int, int]) -> list[int]:
    """The starts of the pairs that cross another. A <hi> is an element, so it stays one."""
    crossing, unclosed = set[int](), list[int]()
    for place, partner in sorted(partners.items()):
        if place < partner:
            unclosed.append(place)
        elif unclosed[-1] == partner:
            unclosed.pop()
        else:
            crossing.update(unclosed[unclosed.index(partner) :])
            unclosed.remove(partner)
    return [place for place in crossing if local_name(_element_of(pieces[place])) != "hi"]


def _tag(code: Code, name: str, is_paired: bool, crosses: bool) -> str:
    """As XLIFF 1.2 spells it."""
    element = _element_of(code)
    attributes = {"id": name, "ctype": element.get("type"), "assoc": element.get("assoc")}
    if local_name(element) == "hi":
        attributes["ctype"] = HIGHLIGHT + element.get("type", "")
    if is_paired and code.kind == "close":
        return f'<ex id="{escape(name)}"/>' if crosses else "</g>"
    if is_paired:
        tag = "bx" if crosses else "g"
    elif code.kind == "alone" and local_name(element) != "it":
        tag = "x"
    else:  # its other half is in another segment
        is_end = code.kind == "close" or element.get("pos") == "end"
        tag, attributes["pos"] = "it", "close" if is_end else "open"
    spelt = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value)
    return f"<{tag}{spelt}{'' if tag == 'g' else '/'}>"
