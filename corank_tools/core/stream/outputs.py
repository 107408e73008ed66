"""The files that one run writes. Each is claimed first, and replaced only if the run succeeds."""

import fcntl
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import IO

from corank_tools.core.errors import InputError, blame
from corank_tools.core.stream.compression import compressor_for
from corank_tools.core.stream.sinks import (
    Sink,
    in_use,
    is_channel,
    packed,
    publish,
    write_atomically,
)

_COPY_BYTES = 1 << 20


def _lock(descriptor: int, path: str) -> None:
    """Held until the process ends."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise in_use(path) from None
    except OSError:
        pass  # some network file systems have no locks


class Outputs:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.has_input = False  # whether any record was read
        self._existed: dict[str, bool] = {}
        self._sinks: dict[str, Sink] = {}
        self._drafts: dict[str, IO[bytes]] = {}  # these have no name, so none outlives a kill
        self._wholes: dict[str, bytes] = {}
        self._created: list[str] = []
        for path in paths:
            self.claim(path)

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is not None:
            self._abandon()

    def claim(self, path: str) -> None:
        """Refuse a file that another run is writing. Nothing in it changes yet."""
        if path not in self._existed and not is_channel(path):
            self._existed[path] = os.path.exists(path)
            if self._existed[path]:
                with blame(path):
                    _lock(os.open(path, os.O_WRONLY), path)

    def growing(self, path: str, at_once: bool = False) -> Sink:
        """For streamed results. A new file can be watched, unless `at_once`."""
        self.claim(path)
        with blame(path):
            if is_channel(path):
                descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
            elif self._existed[path] or at_once:
                descriptor = self._draft(path).fileno()
            else:
                descriptor = self._create(path)
        self._sinks[path] = Sink(descriptor, path, compressor_for(path))
        return self._sinks[path]

    def whole(self, path: str, chunks: Iterable[bytes]) -> None:
        """Save a model, a report or a page. A new file is written at once."""
        self.claim(path)
        if is_channel(path):
            write_atomically(path, chunks)
        elif self._existed[path]:
            self._wholes[path] = packed(path, chunks)
        else:
            publish(path, [packed(path, chunks)], must_be_new=True)

    def commit(self, note: Callable[[str], None]) -> None:
        """Empty input may mean a failed earlier stage, so it replaces nothing."""
        for sink in self._sinks.values():
            sink.end()
        contents: dict[str, Iterable[bytes]] = {path: [data] for path, data in self._wholes.items()}
        for path, draft in self._drafts.items():
            draft.seek(0)
            contents[path] = iter(partial(draft.read, _COPY_BYTES), b"")
        for path, content in contents.items():
            has_lines = path in self._sinks and not self._sinks[path].is_empty
            if self.has_input or has_lines or not self._existed[path]:
                publish(path, content, must_be_new=not self._existed[path])
            elif os.path.getsize(path):
                note(f"warning: there was no input, so {path} is left as it was")

    def _abandon(self) -> None:
        """After a failure, a new file keeps what it has, as standard output does."""
        for path, sink in self._sinks.items():
            with suppress(InputError, OSError):  # the first failure is the one to report
                if sink.is_empty and path in self._created:
                    os.unlink(os.path.realpath(path))
                elif path not in self._drafts:
                    sink.end()

    def _draft(self, path: str) -> IO[bytes]:
        from tempfile import TemporaryFile

        folder = os.path.dirname(os.path.realpath(path))
        place = folder if os.access(folder, os.W_OK) else None
        self._drafts[path] = TemporaryFile(buffering=0, dir=place)  # noqa: SIM115 - lives until exit
        return self._drafts[path]

    def _create(self, path: str) -> int:
        try:
            descriptor = os.open(
                os.path.realpath(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666
            )
        except FileExistsError:
            raise in_use(path) from None
        _lock(descriptor, path)
        self._created.append(path)
        return descriptor
