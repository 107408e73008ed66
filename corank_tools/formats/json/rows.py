"""Rows of JSONL, a JSON array or Parquet, whatever their fields."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO, NamedTuple

import msgspec

from corank_tools.core.errors import RecordError
from corank_tools.core.limits import LINE_TOO_LONG
from corank_tools.core.records import Record
from corank_tools.core.stream.jsonl import decode_line
from corank_tools.core.stream.sources import cut_into_batches
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.json.array import is_laid_out, items_in
from corank_tools.formats.lines import Located, Reject
from corank_tools.formats.sniffing import START_BYTES, refuse_binary

SET_ASIDE = "answers cut off, and set aside in cut_off"
_CHUNK_BYTES = 1 << 16


class JsonRow(NamedTuple):
    file: str
    line: int
    fields: Record
    written: bytes | None  # a row of Parquet has no text

    def text(self) -> str:
        """For --rejects."""
        return as_text(self.fields) if self.written is None else _shown(self.written)


def read_rows(source: Source, reject: Reject, wanted: Collection[str] = ()) -> Iterator[JsonRow]:
    """A Parquet file's rows count as its lines. Of its columns, only the `wanted` are read."""
    with source.open() as file:
        start = b""
        while len(start.strip()) < len(b"PAR1") and (more := file.read(START_BYTES)):
            start += more
        if start.startswith(b"PAR1"):
            from corank_tools.formats.json.parquet import parquet_batches

            rows = chain.from_iterable(parquet_batches(source.name, start, file, wanted))
            yield from (JsonRow(source.name, n, row, None) for n, row in enumerate(rows, 1))
            return
        refuse_binary(source.name, start)
        for line, written in _written_rows(source.name, start, file, reject):
            try:
                if (row := decode_line(written)) is not None:
                    yield JsonRow(source.name, line, row, written)
            except RecordError as error:
                reject(source.name, line, str(error), _shown(written))


def _written_rows(
    name: str, start: bytes, rest: BinaryIO, reject: Reject
) -> Iterator[tuple[int, bytes]]:
    if is_laid_out(start):
        chunks = chain([start], iter(partial(rest.read, _CHUNK_BYTES), b""))
        for line, item in items_in(name, chunks):
            if item.startswith(b"{"):
                yield line, item
            else:
                reject(name, line, "expected a JSON object", _shown(item))
        return
    for batch in cut_into_batches(name, rest, start):
        if batch.overlong:
            reject(name, batch.first_line, LINE_TOO_LONG, _shown(batch.data))
        else:
            yield from enumerate(batch.data.split(b"\n"), batch.first_line)


def json_rows(source: Source, reject: Reject, wanted: Collection[str] = ()) -> Iterator[Located]:
    """The same, without their text."""
    return (row[:3] for row in read_rows(source, reject, wanted))


def _shown(written: bytes) -> str:
    return written.decode(errors="backslashreplace")


def as_text(row: Record) -> str:
    """For --rejects, where the row as it was written is not at hand."""
    return msgspec.json.encode(row).decode()
