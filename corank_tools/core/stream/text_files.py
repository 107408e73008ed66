"""The one way in which users' text files are opened."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from io import BufferedReader, RawIOBase, TextIOWrapper
from json import detect_encoding
from typing import BinaryIO, NamedTuple, cast

from corank_tools.core.errors import InputError, UsageError, blame
from corank_tools.core.stream.sources import display_name, open_source


class Source(NamedTuple):
    """A file to read: its name for messages, and how to open it."""

    name: str
    open: Callable[[], AbstractContextManager[BinaryIO]]
    encoding: str = "utf-8"

    @classmethod
    def of(cls, path: str, encoding: str = "utf-8") -> "Source":
        return cls(display_name(path), partial(open_source, path), encoding)

    @contextmanager
    def text(self, newline: str | None) -> Iterator[TextIOWrapper]:
        """A byte order mark overrules the default encoding. Bad bytes stay, as surrogates."""
        with self.open() as raw:
            binary = BufferedReader(cast(RawIOBase, raw))
            encoding = (
                detect_encoding(binary.peek(4)) if self.encoding == "utf-8" else self.encoding
            )
            text = TextIOWrapper(binary, encoding, "surrogateescape", newline)
            try:
                yield text
            finally:
                if not raw.closed:  # its owner may read it again
                    text.detach()
                    binary.detach()

    def read(self, most: int = -1) -> str:
        """With every line ending in LF."""
        text, advice = "", "this is not UTF-8; save it as plain UTF-8 text"
        try:
            with self.text(None) as file:
                text = file.read(most)
            text.encode()
        except UnicodeError as error:
            line = text.count("\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"{self.name}:{line}: {advice}") from None
        if "\0" in text:
            raise InputError(f"{self.name}:1: {advice}")
        return text


def files_in(folder: str) -> list[str]:
    """In order of name, less what is hidden and any folders."""
    if not os.path.isdir(folder):
        raise UsageError(f"{folder!r} is not a folder")
    with blame(folder):
        paths = [
            os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name[0] != "."
        ]
    return [path for path in paths if not os.path.isdir(path)]
