"""Batches kept on disk for a second pass."""

import marshal
import tempfile
from codecs import BOM_UTF8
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

    def add(self, first_record: int, batch: Batch) -> None:
        self._sink.write(marshal.dumps((first_record, tuple(batch))))
        self._batches += 1
        self.size += len(batch.data) + 1

    def __iter__(self) -> Iterator[tuple[int, Batch]]:
        self._sink.flush()
        with blame(self._name):
            self._file.seek(0)
            reader = BufferedReader(self._file)
            for _ in range(self._batches):
                first_record, fields = marshal.load(reader)
                yield first_record, Batch(*fields)
            reader.detach()

    def lines(self) -> Iterator[tuple[int, Batch]]:
        """Each record as a batch of its own."""
        for position, batch in self:
            for number, line in enumerate(batch.data.split(b"\n"), batch.first_line):
                if line.lstrip(BOM_UTF8).strip():
                    yield position, Batch(batch.file, number, line)
                    position += 1
