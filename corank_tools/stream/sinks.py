"""Where results go: standard output, growing side files, and files written all at once."""

import os
import signal
from collections.abc import Iterable

from corank_tools.errors import blame

_FLUSH_BYTES = 1 << 16


def _is_channel(path: str) -> bool:
    """A device, a pipe or an open descriptor: something to write to, never to replace."""
    is_descriptor = path.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


class Sink:
    """A buffered file whose failures name it. Unlike Python's own, it does not retry at exit."""

    def __init__(self, descriptor: int, name: str) -> None:
        self._descriptor = descriptor
        self._name = name
        self._chunks: list[bytes] = []
        self._size = 0

    @classmethod
    def create(cls, path: str) -> "Sink":
        mode = os.O_APPEND if _is_channel(path) else os.O_CREAT | os.O_TRUNC
        with blame(path):
            return cls(os.open(path, os.O_WRONLY | mode, 0o666), path)

    def write(self, data: bytes) -> None:
        self._chunks.append(data)
        self._size += len(data)
        if self._size >= _FLUSH_BYTES:
            self.flush()

    def flush(self) -> None:
        unwritten = memoryview(b"".join(self._chunks))
        self._chunks, self._size = [], 0
        with blame(self._name):
            while unwritten:
                unwritten = unwritten[os.write(self._descriptor, unwritten) :]


def write_atomically(path: str, chunks: Iterable[bytes]) -> None:
    """Replace a file so that a reader sees the old content or the new, never a part."""
    data = b"".join(chunks)
    with blame(path):
        if _is_channel(path):
            with open(path, "ab") as channel:
                channel.write(data)
            return
        target = os.path.realpath(path)
        draft = f"{target}.{os.getpid()}.tmp"
        stopping = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, stopping)
        try:
            with open(draft, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            if os.path.exists(draft):
                os.unlink(draft)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
