"""Batches kept on disk for a second pass."""

import pickle
import tempfile
from collections.abc import Iterator
from io import BufferedReader

from corank_tools.core.errors import TEMPORARY, blame
from corank_tools.core.stream.sinks import Sink
from corank_tools.core.stream.sources import Batch


class Spool:
    """The file has no name, so the kernel frees it however the process ends."""

    def __init__(self) -> None:
        with blame(TEMPORARY):
            self._name = f"temporary file in {tempfile.gettempdir()} (set TMPDIR to move it)"
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - lives until exit
        self._sink = Sink(self._file.fileno(), self._name)
        self._batches = 0
        self.size = 0  # in bytes

    def add(self, batch: Batch) -> None:
        self._sink.write(pickle.dumps(batch))
        self._batches += 1
        self.size += len(batch.data) + 1

    def __iter__(self) -> Iterator[Batch]:
        self._sink.flush()
        with blame(self._name):
            self._file.seek(0)
            reader = BufferedReader(self._file)
            for _ in range(self._batches):
                yield pickle.load(reader)
            reader.detach()
