"""Rows of JSONL or Parquet, whatever their fields, and the paths that lead into them."""

from collections.abc import Collection, Iterator
from typing import Any

from corank_tools.errors import RecordError
from corank_tools.formats.lines import Reject, Source
from corank_tools.formats.parallel_text import Imported
from corank_tools.formats.sniffing import START_BYTES, refuse_binary
from corank_tools.records import Record, field
from corank_tools.stream.jsonl import encode_line
from corank_tools.stream.sources import cut_into_batches, numbered_records

CUT_OFF = ("length", "content_filter", "abort", "incomplete")  # why an answer ended
SET_ASIDE = "answers cut off, and set aside in cut_off"
_ABSENT: Any = object()


def json_rows(source: Source, reject: Reject, wanted: Collection[str] = ()) -> Iterator[Imported]:
    """A Parquet file's rows count as its lines. Of its columns, only the `wanted` are read."""
    with source.open() as file:
        start = b""
        while len(start) < len(b"PAR1") and (more := file.read(START_BYTES)):
            start += more
        if start.startswith(b"PAR1"):
            from corank_tools.formats.parquet import parquet_rows

            for number, row in enumerate(parquet_rows(source.name, start, file, wanted), 1):
                yield Imported(source.name, number, row)
            return
        refuse_binary(source.name, start)
        for number, row in numbered_records(cut_into_batches(source.name, file, start), reject):
            yield Imported(source.name, number, row)


def as_text(row: Record) -> str:
    """For --rejects."""
    return encode_line(row).decode().rstrip("\n")


def value_at(row: Record, path: str) -> Any:
    """A dotted path, in which * stands for each item of a list."""
    if path in row:
        return row[path]
    start, is_each, rest = path.partition(".*")
    value = field(row, start, _ABSENT)
    if value is _ABSENT:
        names = ", ".join(map(repr, list(row)[:30]))
        raise RecordError(f"{path}: missing; the fields are {names}")
    if not is_each or value is None:
        return value
    if type(value) is not list or any(rest and type(item) is not dict for item in value):
        raise RecordError(f"{start}: expected a list{' of objects' * bool(rest)}")
    return [value_at(item, rest[1:]) for item in value] if rest else value


def is_chat(value: Any) -> bool:
    return (
        type(value) is list and bool(value) and all(type(m) is dict and "role" in m for m in value)
    )


def text_in(value: Any, path: str, role: str) -> str | None:
    """A string, or the last message in a chat by this role."""
    if value is None or type(value) is str:
        return value
    if is_chat(value) and (own := [message for message in value if message["role"] == role]):
        value = own[-1]
    if type(value) is dict and "content" in value:
        value = value["content"]
        if value is None or type(value) is str:
            return value
    if type(value) is list and all(type(part) is dict and "type" in part for part in value):
        texts = [part["text"] for part in value if part.get("text") is not None]
        if all(type(text) is str for text in texts):
            return "".join(texts)
    inside = (
        f"; it has {', '.join(f'{path}.{key}' for key in list(value)[:10])}"
        if type(value) is dict
        else ""
    )
    raise RecordError(f"{path}: expected a text{inside}")
