"""Writing: to a descriptor as the results come, and to a file all at once."""

import errno
import fcntl
import os
import select
import signal
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from corank_tools.core.errors import InputError, blame
from corank_tools.core.stream.compression import Compressor, compressor_for

_FLUSH_BYTES = 1 << 16
_COPY_BYTES = 1 << 20


def is_channel(path: str) -> bool:
    """A device, a pipe or an open descriptor: something to write to, never to replace."""
    is_descriptor = path.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


class Sink:
    """A buffered file whose failures name it. Unlike Python's own, it does not retry at exit."""

    def __init__(self, descriptor: int, name: str, compressor: Compressor | None = None) -> None:
        self.descriptor = descriptor
        self.is_empty = True
        self._name = name
        self._compressor = compressor
        self._pending = bytearray()

    def write(self, data: bytes) -> None:
        if data:
            self.is_empty = False
            self._pending += data
            if len(self._pending) >= _FLUSH_BYTES:
                self.flush()

    def flush(self) -> None:
        data, self._pending = bytes(self._pending), bytearray()
        self._send(data if self._compressor is None else self._compressor.compress(data))

    def end(self) -> None:
        """Write all that is left, and the compressed format's last bytes."""
        self.flush()
        if (compressor := self._compressor) is not None:
            self._compressor = None
            self._send(compressor.flush())

    def _send(self, data: bytes) -> None:
        unwritten = memoryview(data)
        with blame(self._name):
            while unwritten:
                try:
                    unwritten = unwritten[os.write(self.descriptor, unwritten) :]
                except BlockingIOError:  # a parent process has left the pipe non-blocking
                    select.select([], [self.descriptor], [])


def _draft_for(path: str) -> IO[bytes]:
    """It has no name, so it cannot outlive a kill."""
    from tempfile import TemporaryFile

    folder = os.path.dirname(os.path.realpath(path))
    is_overwritten = os.path.exists(path) and not os.access(folder, os.W_OK)
    return TemporaryFile(buffering=0, dir=None if is_overwritten else folder)


def write_atomically(path: str, chunks: Iterable[bytes], must_be_new: bool = False) -> None:
    """Replace a file so that a reader sees the old content or the new, never a part."""
    with blame(path):
        file = open(path, "ab") if is_channel(path) else _draft_for(path)  # noqa: SIM115
    with file:
        sink = Sink(file.fileno(), path, compressor_for(path))
        for chunk in chunks:
            sink.write(chunk)
        sink.end()
        if not is_channel(path):
            _publish(path, file, must_be_new)


@contextmanager
def _signals_blocked() -> Iterator[None]:
    stopping = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, stopping)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _fill(path: str, flags: int, mode: int, content: IO[bytes]) -> None:
    content.seek(0)
    with open(descriptor := os.open(path, os.O_WRONLY | flags, mode), "wb") as file:
        file.writelines(iter(partial(content.read, _COPY_BYTES), b""))
        file.flush()
        os.fsync(descriptor)


def _publish(path: str, content: IO[bytes], must_be_new: bool) -> None:
    """Put a draft at `path` in one step. A file that was there keeps its mode and owner."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    named = os.path.join(folder, f".{os.urandom(8).hex()}.tmp")
    overwrite = partial(_fill, target, os.O_TRUNC, 0, content)
    with blame(path), _signals_blocked():
        old = os.stat(target) if os.path.exists(target) else None
        if old is not None and not os.access(folder, os.W_OK):
            return overwrite()
        try:
            _fill(named, os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666, content)
            if old is not None:
                with suppress(OSError):  # only root may give a file away
                    os.chown(named, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                os.chmod(named, stat.S_IMODE(old.st_mode))
            if must_be_new and os.path.exists(target):
                raise _in_use(path)
            try:
                os.replace(named, target)
            except OSError as error:
                if error.errno not in (errno.EBUSY, errno.EPERM):
                    raise
                overwrite()  # it is mounted singly, or in a sticky folder
        finally:
            if os.path.exists(named):
                os.unlink(named)


def _in_use(path: str) -> InputError:
    return InputError(
        f"{path}: another process is writing this file; give each its own, "
        "as with {#} in GNU parallel"
    )


def _lock(descriptor: int, path: str) -> None:
    """Held until the process ends."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise _in_use(path) from None
    except OSError:
        pass  # some network file systems have no locks


class Outputs:
    """The files of one run. Each is claimed first, and replaced only if the run succeeds."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.has_input = False  # whether any record was read
        self._existed: dict[str, bool] = {}
        self._sinks: dict[str, Sink] = {}
        self._drafts: dict[str, IO[bytes]] = {}
        self._wholes: dict[str, list[bytes]] = {}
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
                self._drafts[path] = _draft_for(path)
                descriptor = self._drafts[path].fileno()
            else:
                descriptor = self._create(path)
        self._sinks[path] = Sink(descriptor, path, compressor_for(path))
        return self._sinks[path]

    def whole(self, path: str, chunks: Iterable[bytes]) -> None:
        """Save a model, a report or a page. A new file is written at once."""
        self.claim(path)
        if self._existed.get(path):
            self._wholes[path] = list(chunks)
        else:
            write_atomically(path, chunks, must_be_new=True)

    def commit(self, note: Callable[[str], None]) -> None:
        """Empty input may mean a failed earlier stage, so it replaces nothing."""
        for sink in self._sinks.values():
            sink.end()
        for path in (*self._wholes, *self._drafts):
            has_lines = path in self._sinks and not self._sinks[path].is_empty
            if self._existed[path] and not (self.has_input or has_lines):
                if os.path.getsize(path):
                    note(f"warning: there was no input, so {path} is left as it was")
            elif path in self._drafts:
                _publish(path, self._drafts[path], must_be_new=not self._existed[path])
            else:
                write_atomically(path, self._wholes[path])

    def _abandon(self) -> None:
        """After a failure, a new file keeps what it has, as standard output does."""
        for path, sink in self._sinks.items():
            with suppress(InputError, OSError):  # the first failure is the one to report
                if sink.is_empty and path in self._created:
                    os.unlink(os.path.realpath(path))
                elif path not in self._drafts:
                    sink.end()

    def _create(self, path: str) -> int:
        try:
            descriptor = os.open(
                os.path.realpath(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666
            )
        except FileExistsError:
            raise _in_use(path) from None
        _lock(descriptor, path)
        self._created.append(path)
        return descriptor
