"""Read rows from JSONL, a JSON array or Parquet, whatever their fields."""

import json
import re
from codecs import iterdecode
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO, NoReturn

import msgspec

from corank_tools.core.errors import RecordError
from corank_tools.core.limits import LINE_TOO_LONG, MAX_LINE_BYTES, MAX_NESTING
from corank_tools.core.records import Json, Record
from corank_tools.core.stream.jsonl import decode_line
from corank_tools.core.stream.sources import cut_into_batches
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Located, Reject, refuse
from corank_tools.formats.sniffing import START_BYTES, refuse_binary

_CHUNK_BYTES = 1 << 16
# An array of objects, or an object that is indented over several lines.
_NOT_JSONL = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*(?:[{\]]|$)|\{\s*\n\s*"[^"\n]*"\s*:)')
_NOT_SPACE = re.compile("[^ \t\r\n\ufeff]")
# This only finds where a value ends. The value is then decoded and validated as a line of JSONL.
_scan = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode


class JsonRow(msgspec.Struct):
    file: str
    line: int
    fields: Record
    data: bytes = b""  # as written in the file. A row of Parquet has none.

    def locate(self, record: Json) -> Located:
        return self.file, self.line, record

    def __str__(self) -> str:
        return (self.data or msgspec.json.encode(self.fields)).decode(errors="backslashreplace")


def read_rows(source: Source, reject: Reject, wanted: Collection[str] = ()) -> Iterator[JsonRow]:
    """A Parquet file's rows count as its lines, and only its `wanted` columns are read."""
    with source.open() as file:
        start = b""
        while len(start.strip()) < len(b"PAR1") and (more := file.read(START_BYTES)):
            start += more
        if start.startswith(b"PAR1"):
            from corank_tools.formats.json.parquet import read_parquet

            rows = read_parquet(source.name, start, file, wanted)
            yield from (JsonRow(source.name, n, row) for n, row in enumerate(rows, 1))
            return
        refuse_binary(source.name, start)
        for line, data, error in _split(source.name, start, file):
            try:
                if error:
                    raise RecordError(error)
                if (row := decode_line(data)) is not None:
                    yield JsonRow(source.name, line, row, data)
            except RecordError as cause:
                reject(source.name, line, str(cause), data.decode(errors="backslashreplace"))


def _split(name: str, start: bytes, rest: BinaryIO) -> Iterator[tuple[int, bytes, str | None]]:
    """Yield each row's line number, its bytes, and any reason to reject it unread."""
    if _NOT_JSONL.match(start):
        chunks = chain([start], iter(partial(rest.read, _CHUNK_BYTES), b""))
        for line, item in JsonScanner(name, chunks).items():
            yield line, item, None if item.startswith(b"{") else "expected a JSON object"
        return
    for batch in cut_into_batches(name, rest, start):
        for line, data in enumerate(batch.data.split(b"\n"), batch.first_line):
            yield line, data, LINE_TOO_LONG if batch.overlong else None


class JsonScanner:
    """Splits arrays, or a series of values, into items. Only one item is in memory at a time."""

    def __init__(self, name: str, chunks: Iterable[bytes]) -> None:
        self._name, self._chunks = name, iterdecode(chunks, "utf-8", "surrogateescape")
        self._text, self._position, self._line = "", 0, 1

    def items(self) -> Iterator[tuple[int, bytes]]:
        """Yield each item's first line number and its bytes."""
        while self._peek():
            if not self._skip("["):
                yield self._value()
            elif not self._skip("]"):
                yield self._value()
                while self._skip(","):
                    yield self._value()
                if not self._skip("]"):
                    self._fail("expected , or ]" if self._peek() else "the file ends inside a list")

    def _peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._position)):
            self._move_to(len(self._text))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found[0]

    def _skip(self, mark: str) -> bool:
        if is_next := self._peek() == mark:
            self._position += 1
        return is_next

    def _value(self) -> tuple[int, bytes]:
        self._peek()
        while True:
            try:
                end = _scan(self._text, self._position)[1]
            except RecursionError:
                self._fail(f"nesting is over the limit of {MAX_NESTING} levels")
            except json.JSONDecodeError as error:
                offset = error.pos - self._position
                if len(self._text) - self._position > MAX_LINE_BYTES or not self._read_more():
                    self._move_to(self._position + offset)
                    self._fail(self._reason(error))
            else:
                line, text = self._line, self._text[self._position : end]
                self._move_to(end)
                return line, text.encode(errors="surrogateescape")

    def _fail(self, reason: str) -> NoReturn:
        refuse(self._name, self._line, f"invalid JSON: {reason}")

    def _reason(self, error: json.JSONDecodeError) -> str:
        if self._position < len(self._text) and not error.msg.startswith("Unterminated"):
            return error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        if len(self._text) > MAX_LINE_BYTES:
            return f"one item is over the limit of {MAX_LINE_BYTES >> 20} MiB"
        return "the file ends inside a value"

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """At least double the buffer, so that a long value is not scanned too often."""
        parts, size = [self._text[self._position :]], 0
        for chunk in self._chunks:
            parts.append(chunk)
            if (size := size + len(chunk)) > len(parts[0]):
                break
        self._text, self._position = "".join(parts), 0
        return size > 0
