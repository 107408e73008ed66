"""Writing: to a descriptor as the results come, and to a file all at once."""

import errno
import os
import select
import signal
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from corank_tools.core.errors import InputError, blame
from corank_tools.core.stream.compression import Compressor, compressor_for

_FLUSH_BYTES = 1 << 16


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


def packed(path: str, chunks: Iterable[bytes]) -> bytes:
    """Compressed, if the path's suffix says so."""
    data, compressor = b"".join(chunks), compressor_for(path)
    return data if compressor is None else compressor.compress(data) + compressor.flush()


def write_atomically(path: str, chunks: Iterable[bytes]) -> None:
    """Replace a file so that a reader sees the old content or the new, never a part."""
    data = packed(path, chunks)
    if is_channel(path):
        with blame(path), open(path, "ab") as channel:
            channel.write(data)
    else:
        publish(path, [data])


@contextmanager
def _signals_blocked() -> Iterator[None]:
    stopping = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, stopping)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _fill(descriptor: int, chunks: Iterable[bytes]) -> None:
    with open(descriptor, "wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(descriptor)


def publish(path: str, chunks: Iterable[bytes], must_be_new: bool = False) -> None:
    """Put these bytes at `path` in one step. A file that was there keeps its mode and owner."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    draft = os.path.join(folder, f".{os.urandom(8).hex()}.tmp")
    with blame(path), _signals_blocked():
        old = os.stat(target) if os.path.exists(target) else None
        if old is not None and not os.access(folder, os.W_OK):
            return _fill(os.open(target, os.O_WRONLY | os.O_TRUNC), chunks)
        try:
            _fill(
                os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666),
                chunks,
            )
            if old is not None:
                with suppress(OSError):  # only root may give a file away
                    os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                os.chmod(draft, stat.S_IMODE(old.st_mode))
            if must_be_new and os.path.exists(target):
                raise in_use(path)
            _rename(draft, target)
        finally:
            if os.path.exists(draft):
                os.unlink(draft)


def _rename(draft: str, target: str) -> None:
    try:
        os.replace(draft, target)
    except OSError as error:
        if error.errno not in (errno.EBUSY, errno.EPERM):  # mounted singly, or in a sticky folder
            raise
        with open(draft, "rb") as content:
            _fill(os.open(target, os.O_WRONLY | os.O_TRUNC), content)


def in_use(path: str) -> InputError:
    return InputError(
        f"{path}: another process is writing this file; give each its own, "
        "as with {#} in GNU parallel"
    )
