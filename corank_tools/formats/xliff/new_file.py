"""A new XLIFF 1.2 file, one unit at a time."""

from collections import Counter
from collections.abc import Callable
from html import escape
from typing import Any

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Json, Record, name_of, text_field
from corank_tools.formats.delivery import AUTHOR, Delivery, UnitText
from corank_tools.formats.xliff.segments import VERSION_1
from corank_tools.formats.xliff.targets import parsed, refuse_controls
from corank_tools.formats.xml.escaping import escaped, language_code, quoted
from corank_tools.formats.xml.inline import without_codes
from corank_tools.text.markup import has_markup

_START = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
)
_FILE_END = "    </body>\n  </file>\n"
_NO_NAME = "untitled"
_Content = tuple[str, str, Counter[object]]  # a text as XML, as plain text, and its tags


class NewXliff:
    """Each run of records with one `doc` and the same languages makes a <file>."""

    def __init__(
        self, source_lang: str | None, target_lang: str | None, write: Callable[[bytes], object]
    ) -> None:
        self._languages, self._write = (source_lang, target_lang), write
        self._file = ""  # the start of the <file> that is open
        self._ids: set[str] = set()

    def unit_of(self, record: Record) -> object:
        return object()  # each record gets a new one

    def deliver(self, delivery: Delivery) -> str:
        record, text, route = delivery[:3]
        file = self._start_of_file(record)
        ids = self._ids if file == self._file else set()
        name = name_of(record.get("id")) or str(len(ids) + 1)
        while name in ids:
            name += f"~{len(ids) + 1}"
        source, plain_source, wanted = _content(record, text_field(record, "source"), "source")
        target, plain_target, given = _content(record, text, "target", delivery.codes)
        if text and wanted - given:
            raise RecordError("the tags do not match the source's: the target lacks some")
        note = ""
        if delivery.needs_note or delivery.reasons:
            written = UnitText(plain_source, plain_target, route, delivery.review)
            words = escaped(delivery.note(written), "faults")
            note = f'        <note from="{AUTHOR}">{words}</note>\n'
        unit = (
            f'      <trans-unit id={quoted(name, "id")} xml:space="preserve">\n'
            f"        <source>{source}</source>\n"
            f'        <target state="{VERSION_1[route]}">{target}</target>\n'
            f"{note}      </trans-unit>\n"
        )
        opening = "" if file == self._file else (_FILE_END if self._file else _START) + file
        self._write((opening + unit).encode())
        self._file, self._ids = file, ids
        ids.add(name)
        return route

    def finish(self) -> None:
        """The schema wants a <file>, even where no row was kept."""
        empty = _START + _file(_NO_NAME, 'source-language="und"')
        self._write(f"{'' if self._file else empty}{_FILE_END}</xliff>\n".encode())

    def _start_of_file(self, record: Json) -> str:
        languages = " ".join(
            f'{side}-language="{language_code(given or record.get(f"{side}_lang"), side, "XLIFF")}"'
            for side, given in zip(("source", "target"), self._languages)
        )
        return _file(str(record.get("doc") or _NO_NAME), languages)


def _file(name: str, languages: str) -> str:
    original = quoted(name, "doc")
    return f'  <file original={original} {languages} datatype="plaintext">\n    <body>\n'


def _content(record: Record, text: str, side: str, codes: Any = None) -> _Content:
    """The XML has the original format's codes, where they are known."""
    pieces = parsed(text, has_markup(record), side)
    refuse_controls(pieces, side)
    known: dict[Any, Any] = {}
    for each in (record.get("source_codes"), codes):
        known |= each if type(each) is dict else {}
    parts, tags = [], Counter[object]()
    for piece in pieces:
        if isinstance(piece, str):
            parts.append(escaped(piece, side))
            continue
        tags[piece.kind, piece.id] += 1
        name, own = f'id="{escape(piece.id or "")}"', known.get(piece.id)
        if type(own) is list and own:
            tag = {"open": "bpt", "close": "ept", "alone": "ph"}[piece.kind]
            native = escaped(str(own[-(piece.kind == "close")]), side)
            parts.append(f"<{tag} {name}>{native}</{tag}>")
        else:
            parts.append({"open": f"<g {name}>", "close": "</g>"}.get(piece.kind, f"<x {name}/>"))
    return "".join(parts), without_codes(pieces), tags
