"""Open users' files and cut them into batches of whole lines."""

import os
import select
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import FileIO, RawIOBase
from typing import Any, BinaryIO, NamedTuple, cast

from corank_tools.core.errors import InputError, RecordError, blame
from corank_tools.core.limits import LINE_TOO_LONG, MAX_LINE_BYTES
from corank_tools.core.records import Record
from corank_tools.core.stream.compression import codec_of, decompressed
from corank_tools.core.stream.jsonl import FAILED, decode_line

STANDARD_INPUT = "-"
# Small enough that a few batches fit in a worker's socket and share out evenly.
_BATCH_BYTES = 1 << 16
_FAILURE = f'{{"{FAILED}"'.encode()


class Batch(NamedTuple):
    file: str
    first_line: int
    data: bytes  # whole lines, with no final LF
    overlong: bool = False  # `data` is then just the start of one line
    positions: Sequence[int] | None = None  # of its records, once they have been spooled


def display_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_INPUT else path


class _BlockingReader(RawIOBase):
    """Waits for more where a parent process has left the pipe non-blocking."""

    def __init__(self, pipe: FileIO) -> None:
        self._pipe = pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (count := self._pipe.readinto(buffer)) is None:
            select.select([self._pipe], [], [])
        return count


@contextmanager
def open_source(path: str) -> Iterator[BinaryIO]:
    """Open a file or standard input for unbuffered reading, decompressed by its suffix."""
    is_file = path != STANDARD_INPUT
    with blame(display_name(path)), FileIO(path if is_file else 0, closefd=is_file) as file:
        raw = cast(BinaryIO, file if file.seekable() else _BlockingReader(file))
        if (codec := codec_of(path)) is None:
            yield raw
        else:
            with decompressed(raw, codec, path) as unpacked:
                yield unpacked


def read_batches(paths: Sequence[str]) -> Iterator[Batch]:
    for path in paths:
        with open_source(path) as source:
            yield from cut_into_batches(display_name(path), source)


def read_records(path: str) -> Iterator[Record]:
    """One file's records, in this process. A file that is not there is refused at once."""
    if path != STANDARD_INPUT:
        with blame(path):
            os.stat(path)
    return _records_in(read_batches([path]))


def _records_in(batches: Iterator[Batch]) -> Iterator[Record]:
    for batch in batches:
        for number, line in enumerate(batch.data.split(b"\n"), batch.first_line):
            try:
                if batch.overlong:
                    raise RecordError(LINE_TOO_LONG)
                if (record := decode_line(line)) is not None:
                    yield record
            except RecordError as error:
                raise RecordError(f"{batch.file}:{number}: {error}") from None


def _line_ends(data: bytes) -> int:
    return len(data) - len(data.replace(b"\n", b""))  # by memchr: several times quicker than count


def unless_failed(batch: Batch) -> Batch:
    """A failure line is not a bad record, so --rejects does not skip it."""
    if _FAILURE in batch.data:
        for number, line in enumerate(batch.data.split(b"\n"), batch.first_line):
            if line.startswith(_FAILURE):
                raise InputError(
                    f"{batch.file}:{number}: the command that wrote this failed, "
                    "so the input is incomplete"
                )
    return batch


def cut_into_batches(name: str, source: BinaryIO, start: bytes = b"") -> Iterator[Batch]:
    """`start` is what has been read of it already."""
    line = 1
    pending = bytearray()
    while chunk := start or source.read(_BATCH_BYTES):
        start = b""
        line_end = chunk.find(b"\n")
        if len(pending) + (len(chunk) if line_end < 0 else line_end) > MAX_LINE_BYTES:
            yield Batch(name, line, bytes(pending[:1000]), overlong=True)
            pending.clear()
            while chunk and b"\n" not in chunk:
                chunk = source.read(_BATCH_BYTES)
            chunk = chunk.partition(b"\n")[2]
            line += 1
        whole, found, rest = chunk.rpartition(b"\n")
        if found:
            yield unless_failed(Batch(name, line, b"".join((pending, whole))))
            line += _line_ends(whole) + 1
            pending.clear()
        pending += rest
    if pending:
        yield unless_failed(Batch(name, line, bytes(pending)))
