"""Read lines of text, and report a bad one by its file and number."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from typing import NamedTuple, NoReturn

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.limits import LINE_TOO_LONG, MAX_LINE_BYTES
from corank_tools.core.records import Json, Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.sniffing import DOCUMENTS, START_BYTES, refuse_binary, refuse_other_format

LONE_CR = "lines end in a lone CR; save the file with LF or CRLF"
_PROLOG_LINES = 5  # enough to reach the root element of an XML file
_UNDECODABLE = "this is not {} text; name its encoding with --encoding, such as cp1252 or utf-16"

Note = Callable[[str], None]  # shows a message
Reject = Callable[[str, int, str, str], None]  # file, line, reason, text
Located = tuple[str, int, Record]  # an `Imported`, or a plain tuple of its fields


class Imported(NamedTuple):
    """A record, and where it starts in the input."""

    file: str
    line: int
    record: Json


def refuse(file: str, line: int, reason: str, text: str = "") -> NoReturn:
    """The `Reject` that stops at the first bad line."""
    raise InputError(f"{file}:{line}: {reason}")


@contextmanager
def rejecting(reject: Reject, file: str, line: int, text: object = "") -> Iterator[None]:
    """Reject the line if the block raises a RecordError."""
    try:
        yield
    except RecordError as error:
        reject(file, line, str(error), str(text))


def read_lines(source: Source) -> Iterator[str]:
    """Yield each line with its LF. Undecodable bytes are kept, for `decoding_error` to find."""
    with source.text("\n") as text:
        number = 0
        try:
            line = text.readline(MAX_LINE_BYTES + 2)
            refuse_binary(source.name, line[:START_BYTES].encode(errors="surrogateescape"))
            if line and 4 * line.count("\0") >= len(line):
                raise UnicodeError  # a wide encoding can be valid UTF-8, but full of NULs
            if "\r" in line and not line.endswith("\n"):
                refuse(source.name, 1, LONE_CR)
            line = line.removeprefix("\ufeff")
            while line:
                number += 1
                if len(line) > MAX_LINE_BYTES + 1:
                    refuse(source.name, number, LINE_TOO_LONG)
                yield line
                line = text.readline(MAX_LINE_BYTES + 2)
        except UnicodeError:
            refuse(source.name, number or 1, _UNDECODABLE.format(source.encoding))


def decoded_lines(source: Source, reject: Reject) -> Iterator[str | None]:
    """Yield each line without its end, or None if it was rejected for its encoding."""
    for number, line in enumerate(map(without_end, read_lines(source)), 1):
        if error := decoding_error(line, source.encoding):
            reject(source.name, number, error, line)
        yield None if error else line


def aligned_lines(sources: Sequence[Source], reject: Reject) -> Iterator[list[str] | None]:
    """Yield the same line of every file, or None where one of them was rejected."""
    readers = [_text_lines(source) for source in sources]
    for number, lines in enumerate(zip_longest(*readers), 1):
        if None in lines:
            unread = (sum(1 for _ in reader) for reader in readers)
            counts = [number - (line is None) + rest for line, rest in zip(lines, unread)]
            odd = next(i for i, count in enumerate(counts) if count != counts[0])
            raise InputError(
                f"the files differ in length: {sources[0].name} has {counts[0]} lines "
                f"and {sources[odd].name} has {counts[odd]}"
            )
        for source, line in zip(sources, lines):
            if error := decoding_error(line, source.encoding):
                reject(source.name, number, error, line)
                yield None
                break
        else:
            yield list(lines)


def _text_lines(source: Source) -> Iterator[str]:
    lines = read_lines(source)
    start = list(islice(lines, _PROLOG_LINES))
    refuse_other_format(source.name, "".join(start).encode(errors="replace"), DOCUMENTS)
    return map(without_end, chain(start, lines))


def decoding_error(text: str, encoding: str) -> str | None:
    try:
        text.encode()
    except UnicodeEncodeError:
        return _UNDECODABLE.format(encoding)
    return None


def without_end(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r") if line.endswith("\n") else line
