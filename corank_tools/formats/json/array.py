"""JSON that is not one object a line: an array of objects, or objects laid out over many lines."""

import json
import re
from codecs import iterdecode
from collections.abc import Iterable, Iterator
from typing import NoReturn

from corank_tools.core.limits import MAX_LINE_BYTES, MAX_NESTING
from corank_tools.formats.lines import refuse

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*(?:[{\]]|$)|\{\s*\n\s*"[^"\n]*"\s*:)')
_SPACE = re.compile("[ \t\r\n\ufeff]*")
# It only finds where a value ends. Each is then decoded, and judged, as a line would be.
_scan = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode


def is_laid_out(start: bytes) -> bool:
    return _START.match(start) is not None


def items_in(name: str, chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each as it was written, with the line where it starts. Only one is in memory at a time."""
    text = _Text(name, iterdecode(chunks, "utf-8", "surrogateescape"))
    while text.peek():
        if not text.skip("["):
            yield text.value()
        elif not text.skip("]"):
            yield text.value()
            while text.skip(","):
                yield text.value()
            if not text.skip("]"):
                text.refuse("expected , or ]" if text.peek() else "the file ends inside a list")


class _Text:
    """The part of a file that is still to be read."""

    def __init__(self, name: str, chunks: Iterator[str]) -> None:
        self._name, self._chunks = name, chunks
        self._text, self._place, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._place)
            assert space is not None
            self._move_to(space.end())
            if self._place < len(self._text) or not self._read_more():
                return self._text[self._place : self._place + 1]

    def skip(self, mark: str) -> bool:
        is_next = self.peek() == mark
        self._place += is_next
        return is_next

    def value(self) -> tuple[int, bytes]:
        self.peek()
        while True:
            try:
                end = _scan(self._text, self._place)[1]
            except RecursionError:
                self.refuse(f"nesting is over the limit of {MAX_NESTING} levels")
            except json.JSONDecodeError as error:
                fault = error.pos - self._place
                if len(self._text) - self._place > MAX_LINE_BYTES or not self._read_more():
                    self._move_to(self._place + fault)
                    self.refuse(self._cause(error))
            else:
                line, written = self._line, self._text[self._place : end]
                self._move_to(end)
                return line, written.encode(errors="surrogateescape")

    def refuse(self, cause: str) -> NoReturn:
        refuse(self._name, self._line, f"invalid JSON: {cause}", "")

    def _cause(self, error: json.JSONDecodeError) -> str:
        if self._place < len(self._text) and not error.msg.startswith("Unterminated"):
            return error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        if len(self._text) > MAX_LINE_BYTES:
            return f"one item is over the limit of {MAX_LINE_BYTES >> 20} MiB"
        return "the file ends inside a value"

    def _move_to(self, place: int) -> None:
        self._line += self._text.count("\n", self._place, place)
        self._place = place

    def _read_more(self) -> bool:
        """At least double what is at hand, so that a long value is not scanned too often."""
        parts, size = [self._text[self._place :]], 0
        for chunk in self._chunks:
            parts.append(chunk)
            if (size := size + len(chunk)) > len(parts[0]):
                break
        self._text, self._place = "".join(parts), 0
        return size > 0
