"""Text with inline codes, as XLIFF 1.2, XLIFF 2 and TMX have it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Literal, NamedTuple

from lxml import etree

from corank_tools.core.errors import RecordError
from corank_tools.formats.xml.elements import Element, local_name
from corank_tools.text.markup import parts_words

Tags = Literal["strip", "keep"]
Codes = dict[str, list[str]]  # by a tag's id: the original format's code or, for a pair, both

Ids = dict[tuple[str, str | int], str]  # given so far, by kind and number or by content and count

STRIPPED = "segments whose inline tags were dropped (see --tags keep)"

_ENCLOSING = ("g", "pc", "hi")
_OPENING, _CLOSING = ("bpt", "bx", "sc"), ("ept", "ex", "ec")
_ALONE = ("x", "ph", "it", "ut")
_WHITE_SPACE = re.compile("[ \t\r\n]+")
FIRST_MADE_ID = 101  # clear of the numbers that files give


class Code(NamedTuple):
    kind: Literal["open", "close", "alone"]
    id: str | None
    native: str = ""
    pair: object = None  # equal for the two halves of a pair
    origin: Element | str | None = None  # what it was read from, so that it can be written back


Piece = str | Code


class Text(NamedTuple):
    text: str
    codes: Codes | None = None
    lost_tags: int = 0


def by_id(identity: str | None, is_closing: bool = False) -> str:
    """The key of a native code that is found by its tag's own id."""
    return f"{'</' if is_closing else '<'}{identity}"


def pieces_of(element: Element, natives: Mapping[str | None, str]) -> Iterator[Piece]:
    """`natives` are XLIFF 2's original data by id, or codes under `by_id`."""
    yield element.text or ""
    for child in element:
        if not isinstance(child.tag, str):  # a comment, in a job that is being written back
            yield child.tail or ""
            continue
        name, get = local_name(child), child.get
        identity = get("x") or get("id") or get("i")
        if name in _ENCLOSING:
            start = natives.get(get("dataRefStart") or by_id(identity), "")
            end = natives.get(get("dataRefEnd") or by_id(identity, True), "")
            yield Code("open", identity, start, child, child)
            yield from pieces_of(child, natives)
            yield Code("close", identity, end, child, child)
        elif name in _OPENING + _CLOSING + _ALONE:
            native = natives.get(get("dataRef") or by_id(identity)) or "".join(
                map(str, child.itertext())
            )
            pair = get("rid") or get("i") or get("startRef") or identity
            kind = "open" if name in _OPENING else "close" if name in _CLOSING else "alone"
            yield Code(kind, identity or pair, native, pair, child)  # type: ignore[arg-type]
        elif name == "cp":
            yield _code_point(get("hex", ""))
        elif not _is_deleted(child):  # any other mark only annotates
            yield from pieces_of(child, natives)
        yield child.tail or ""


def _is_deleted(mark: Element) -> bool:
    """By a tracked change, in Trados or memoQ."""
    return mark.get("mtype") == "x-sdl-deleted" or mark.get("{MQXliff}tctype") == "del"


def _code_point(digits: str) -> str:
    try:
        return chr(int(digits, 16)).encode().decode()
    except (ValueError, OverflowError):
        raise RecordError(f"<cp hex={digits!r}> is not a character") from None


def nested(pieces: list[Piece]) -> list[Piece]:
    """Halves whose partner is absent, or that cross another pair, stand alone."""
    done, unclosed = pieces.copy(), list[tuple[int, Code]]()
    for place, piece in enumerate(pieces):
        if isinstance(piece, str) or piece.kind == "alone":
            continue
        if piece.kind == "open":
            unclosed.append((place, piece))
            done[place] = piece._replace(kind="alone")
        elif unclosed and unclosed[-1][1].pair == piece.pair:
            start, opening = unclosed.pop()
            done[start], done[place] = opening, piece._replace(id=opening.id)
        else:
            unclosed = [item for item in unclosed if item[1].pair != piece.pair]
            done[place] = piece._replace(kind="alone", id=piece.id and f"{piece.id}.end")
    return done


def without_codes(pieces: list[Piece]) -> str:
    parts, is_parted = [""], False
    for piece in pieces:
        if not isinstance(piece, str):
            is_parted |= piece.kind == "alone"
        elif piece:
            parts += [" " * (is_parted and parts_words(parts[-1][-1:], piece[0])), piece]
            is_parted = False
    return "".join(parts)


def as_plain(pieces: list[Piece]) -> Text:
    return Text(without_codes(pieces), None, sum(isinstance(piece, Code) for piece in pieces))


def _id_for(code: Code, seen: Counter[str], ids: Ids) -> str:
    """Its own, unless it has none, or TMX gave that number to a code of the other kind too."""
    if code.id is None:
        seen[code.native] += 1
    key = (code.kind, code.id) if code.id else (code.native, seen[code.native])
    if key not in ids:
        is_taken = ("alone" if code.kind == "open" else "open", code.id or "") in ids
        ids[key] = code.id if code.id and not is_taken else str(FIRST_MADE_ID + len(ids))
    return ids[key]


def partners_in(pieces: list[Piece]) -> dict[int, int]:
    """For each half of a pair, the place of the other half. In TMX pairs may cross."""
    partners: dict[int, int] = {}
    unclosed: dict[object, list[int]] = {}
    for place, piece in enumerate(pieces):
        if isinstance(piece, str) or piece.kind == "alone":
            continue
        if piece.kind == "open":
            unclosed.setdefault(piece.pair, []).append(place)
        elif unclosed.get(piece.pair):
            start = unclosed[piece.pair].pop()
            partners |= {start: place, place: start}
    return partners


class Tag(NamedTuple):
    """A code, as a record's text has it."""

    id: str
    spelt: str
    native: str
    ends_pair: bool = False


def marked_up(parts: Iterable[str | Tag]) -> Text:
    spelt, codes = [], Codes()
    for part in parts:
        if isinstance(part, str):
            spelt.append(escape(part, quote=False))
        else:
            codes[part.id] = [*(codes[part.id][:1] if part.ends_pair else ()), part.native]
            spelt.append(part.spelt)
    return Text("".join(spelt), {name: own for name, own in codes.items() if any(own)})


def as_markup(pieces: list[Piece]) -> Text:
    """With no tags but <g> and <x/>, which any job can take back."""
    ids, seen, opened = Ids(), Counter[str](), list[str]()

    def tag_of(code: Code) -> Tag:
        if code.kind == "close":
            return Tag(opened.pop(), "</g>", code.native, ends_pair=True)
        name = _id_for(code, seen, ids)
        if code.kind == "alone":
            return Tag(name, f'<x id="{escape(name)}"/>', code.native)
        opened.append(name)
        return Tag(name, f'<g id="{escape(name)}">', code.native)

    return marked_up(each if isinstance(each, str) else tag_of(each) for each in nested(pieces))


def parsed_markup(text: str, what: str) -> Element:
    """A record's text, as the content of an element."""
    try:
        return etree.fromstring("<text>{}</text>".format(text.replace("\r", "&#13;")))
    except (etree.XMLSyntaxError, ValueError) as error:
        cause = str(error).partition(", line")[0]
        raise RecordError(f"{what}: its markup is malformed: {cause}") from None


def collapsed(text: str) -> str:
    """White space as XML has it by default: a run is one space, and the ends have none."""
    if "  " in text or "\n" in text or "\t" in text or "\r" in text:
        text = _WHITE_SPACE.sub(" ", text)
    return text.strip(" ")
