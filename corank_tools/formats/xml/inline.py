"""Read text with inline codes, as in XLIFF 1.2, XLIFF 2 and TMX, into plain text or markup."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Literal, NamedTuple

from lxml import etree

from corank_tools.core.errors import RecordError
from corank_tools.formats.xml.elements import Element, all_text, local_name
from corank_tools.text.markup import parts_words

Tags = Literal["strip", "keep"]
Codes = dict[str, list[str]]  # by tag id: the native code, or both codes of a pair

STRIPPED = "segments whose inline tags were dropped (see --tags keep)"

_ENCLOSING = ("g", "pc", "hi")
_OPENING, _CLOSING = ("bpt", "bx", "sc"), ("ept", "ex", "ec")
_ALONE = ("x", "ph", "it", "ut")
_WHITE_SPACE = re.compile("[ \t\r\n]+")
FIRST_MADE_ID = 101  # above the numbers that files usually have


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
    """Split into texts and codes. `natives` has XLIFF 2's original data, or codes by `by_id`."""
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
            native = natives.get(get("dataRef") or by_id(identity)) or all_text(child)
            pair = get("rid") or get("i") or get("startRef") or identity
            kind = "open" if name in _OPENING else "close" if name in _CLOSING else "alone"
            yield Code(kind, identity or pair, native, pair, child)  # type: ignore[arg-type]
        elif name == "cp":
            yield _code_point(get("hex", ""))
        elif not _is_deleted(child):  # any other mark only annotates
            yield from pieces_of(child, natives)
        yield child.tail or ""


def _is_deleted(mark: Element) -> bool:
    """Whether it is a tracked deletion, in Trados or memoQ."""
    return mark.get("mtype") == "x-sdl-deleted" or mark.get("{MQXliff}tctype") == "del"


def _code_point(digits: str) -> str:
    try:
        return chr(int(digits, 16)).encode().decode()
    except (ValueError, OverflowError):
        raise RecordError(f"<cp hex={digits!r}> is not a character") from None


def nested(pieces: list[Piece]) -> list[Piece]:
    """Make standalone codes of the halves that have no partner or that cross another pair."""
    done, unclosed = pieces.copy(), list[tuple[int, Code]]()
    for index, piece in enumerate(pieces):
        if isinstance(piece, str) or piece.kind == "alone":
            continue
        if piece.kind == "open":
            unclosed.append((index, piece))
            done[index] = piece._replace(kind="alone")
        elif unclosed and unclosed[-1][1].pair == piece.pair:
            start, opening = unclosed.pop()
            done[start], done[index] = opening, piece._replace(id=opening.id)
        else:
            unclosed = [item for item in unclosed if item[1].pair != piece.pair]
            done[index] = piece._replace(kind="alone", id=piece.id and f"{piece.id}.end")
    return done


def without_codes(pieces: Iterable[Piece]) -> str:
    parts, has_break = [""], False
    for piece in pieces:
        if not isinstance(piece, str):
            has_break |= piece.kind == "alone"
        elif piece:
            needs_space = has_break and parts_words(parts[-1][-1:], piece[0])
            parts.append(f" {piece}" if needs_space else piece)
            has_break = False
    return "".join(parts)


def as_plain(pieces: list[Piece]) -> Text:
    return Text(without_codes(pieces), None, sum(isinstance(piece, Code) for piece in pieces))


class Tag(NamedTuple):
    """A code as it is written in a record's text."""

    id: str
    markup: str
    native: str
    ends_pair: bool = False


def marked_up(parts: Iterable[str | Tag]) -> Text:
    written, codes = [], Codes()
    for part in parts:
        if isinstance(part, str):
            written.append(escape(part, quote=False))
        else:
            codes[part.id] = [*(codes[part.id][:1] if part.ends_pair else ()), part.native]
            written.append(part.markup)
    return Text("".join(written), {name: own for name, own in codes.items() if any(own)})


def as_markup(pieces: list[Piece]) -> Text:
    """Use only <g> and <x/>, which can be written back to any job."""
    ids: dict[tuple[str, str | int], str] = {}  # by kind and own id, or by native code and count
    seen, opened = Counter[str](), list[str]()

    def tag_of(code: Code) -> Tag:
        if code.kind == "close":
            return Tag(opened.pop(), "</g>", code.native, ends_pair=True)
        seen[code.native] += code.id is None
        key = (code.kind, code.id) if code.id else (code.native, seen[code.native])
        # A code needs a new id if it has none, or if a code of the other kind has the same one.
        is_taken = ("alone" if code.kind == "open" else "open", code.id or "") in ids
        own = None if is_taken else code.id
        name = ids.setdefault(key, own or str(FIRST_MADE_ID + len(ids)))
        if code.kind == "alone":
            return Tag(name, f'<x id="{escape(name)}"/>', code.native)
        opened.append(name)
        return Tag(name, f'<g id="{escape(name)}">', code.native)

    return marked_up(each if isinstance(each, str) else tag_of(each) for each in nested(pieces))


def parsed_markup(text: str, what: str) -> Element:
    """Parse a record's text as the content of an element."""
    try:
        return etree.fromstring("<text>{}</text>".format(text.replace("\r", "&#13;")))
    except (etree.XMLSyntaxError, ValueError) as error:
        cause = str(error).partition(", line")[0]
        raise RecordError(f"{what}: its markup is malformed: {cause}") from None


def collapsed(text: str) -> str:
    """Normalize white space as XML does by default: a run is one space, and the ends have none."""
    if "  " in text or "\n" in text or "\t" in text or "\r" in text:
        text = _WHITE_SPACE.sub(" ", text)
    return text.strip(" ")
