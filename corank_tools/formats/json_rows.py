"""Rows of JSONL or Parquet, whatever their fields."""

from collections.abc import Collection, Iterator
from itertools import chain, count, repeat

from corank_tools.formats.lines import Reject, Source
from corank_tools.formats.parallel_text import Piece
from corank_tools.formats.sniffing import START_BYTES, refuse_binary
from corank_tools.records import Record
from corank_tools.stream.jsonl import encode_line
from corank_tools.stream.sources import cut_into_batches, numbered_records

SET_ASIDE = "answers cut off, and set aside in cut_off"


def json_rows(source: Source, reject: Reject, wanted: Collection[str] = ()) -> Iterator[Piece]:
    """A Parquet file's rows count as its lines. Of its columns, only the `wanted` are read."""
    with source.open() as file:
        start = b""
        while len(start) < len(b"PAR1") and (more := file.read(START_BYTES)):
            start += more
        if start.startswith(b"PAR1"):
            from corank_tools.formats.parquet import parquet_batches

            rows = chain.from_iterable(parquet_batches(source.name, start, file, wanted))
            yield from zip(repeat(source.name), count(1), rows)
            return
        refuse_binary(source.name, start)
        for number, row in numbered_records(cut_into_batches(source.name, file, start), reject):
            yield source.name, number, row


def as_text(row: Record) -> str:
    """For --rejects."""
    return encode_line(row).decode().rstrip("\n")
