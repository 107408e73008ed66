"""Batches kept on disk for a second pass."""

import marshal
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from io import BufferedReader
from itertools import compress, count

from corank_tools.core.errors import TEMPORARY, blame
from corank_tools.core.stream.sinks import Sink
from corank_tools.core.stream.sources import Batch

# Every spooled line is valid JSON or blank, so these bytes can only be padding at its ends.
_PADDING = BOM_UTF8 + b" \t\r\v\f"


class Spool:
    """The file has no name, so the kernel frees it however the process ends."""

    def __init__(self) -> None:
        import tempfile  # slow to load, and most commands need no spool

        with blame(TEMPORARY):
            self._name = f"temporary file in {tempfile.gettempdir()} (set TMPDIR to move it)"
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - lives until exit
        self._sink = Sink(self._file.fileno(), self._name)
        self._batches = 0
        self.size = 0  # in bytes

    def add(self, positions: range, batch: Batch) -> None:
        """`positions` are those of its records."""
        self._sink.write(marshal.dumps((positions.start, positions.stop, tuple(batch))))
        self._batches += 1
        self.size += len(batch.data) + 1

    def __iter__(self) -> Iterator[tuple[range, Batch]]:
        self._sink.flush()
        with blame(self._name):
            self._file.seek(0)
            reader = BufferedReader(self._file)
            for _ in range(self._batches):
                start, stop, fields = marshal.load(reader)
                yield range(start, stop), Batch(*fields)
            reader.detach()


def records_in(positions: Sequence[int], batch: Batch) -> Iterator[tuple[int, int, bytes]]:
    """Each record's position, the index of its line in the batch, and its JSON."""
    lines = [line.strip(_PADDING) for line in batch.data.split(b"\n")]
    return zip(positions, compress(count(), lines), filter(None, lines))
