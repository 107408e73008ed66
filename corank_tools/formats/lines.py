"""Lines of text from a binary file, and what the readers need of their caller."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.limits import LINE_TOO_LONG, MAX_LINE_BYTES
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.sniffing import START_BYTES, refuse_binary

LONE_CR = "lines end in a lone CR; save the file with LF or CRLF"

Reject = Callable[[str, int, str, str], None]  # file, line, reason, text


class Imported(NamedTuple):
    """A record, and the place in the input where it starts."""

    file: str
    line: int
    record: Record


Located = tuple[str, int, Record]  # an `Imported`, or a plain tuple, which is quicker to make


def refuse(file: str, line: int, reason: str, text: str) -> NoReturn:
    """The `Reject` that stops at the first bad line."""
    raise InputError(f"{file}:{line}: {reason}")


def read_lines(source: Source) -> Iterator[str]:
    """Each line with its end. Only LF ends one. Bad bytes stay in it, for `check_decoded`."""
    with source.text("\n") as text:
        number = 0
        try:
            while line := text.readline(MAX_LINE_BYTES + 2):
                number += 1
                if number == 1:
                    _check_first(source.name, line)
                    line = line.removeprefix("\ufeff")
                if len(line) > MAX_LINE_BYTES + 1:
                    refuse(source.name, number, LINE_TOO_LONG, "")
                if line:
                    yield line
        except UnicodeError:
            refuse(source.name, number or 1, undecodable(source.encoding), "")


def _check_first(name: str, line: str) -> None:
    refuse_binary(name, line[:START_BYTES].encode(errors="surrogateescape"))
    if 4 * line.count("\0") >= len(line):  # a wide encoding can be valid UTF-8, but full of NULs
        raise UnicodeError
    if "\r" in line and not line.endswith("\n"):
        refuse(name, 1, LONE_CR, "")


def undecodable(encoding: str) -> str:
    return (
        f"this is not {encoding} text; name its encoding with --encoding, such as cp1252 or utf-16"
    )


def check_decoded(text: str, encoding: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise RecordError(undecodable(encoding)) from None


def without_end(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r") if line.endswith("\n") else line
