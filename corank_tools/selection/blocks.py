"""A matrix over a whole corpus's candidates that links only those of one segment."""

from array import array

import numpy as np

from corank_tools.metrics.arrays import Floats, Ints
from corank_tools.selection._blocks import multiply


class BlockMatrix:
    """Block-diagonal, with a dense square block for each segment."""

    def __init__(self) -> None:
        self._entries = array("d")
        self._sizes = array("i")
        self._starts = array("q", [0])
        self._offsets = array("q")  # of each block's entries

    def append(self, size: int, entries: bytes) -> None:
        """Add a block, given as ``block.tobytes()``, which is cheap to pass between processes."""
        self._offsets.append(len(self._entries))
        self._entries.frombytes(entries)
        self._sizes.append(size)
        self._starts.append(self._starts[-1] + size)

    @property
    def blocks(self) -> int:
        return len(self._sizes)

    def scale(self, block: int, factors: Floats) -> None:
        """Multiply one block's entries, each by its own factor."""
        entries = np.frombuffer(self._entries, float, factors.size, 8 * self._offsets[block])
        entries *= factors.ravel()

    def __len__(self) -> int:
        return self._starts[-1]

    def __matmul__(self, vector: Floats) -> Floats:
        return multiply(self._entries, self._sizes, vector)

    def span(self, block: int) -> slice:
        """The rows of one block."""
        return slice(self._starts[block], self._starts[block + 1])

    def row_blocks(self) -> Ints:
        """For each row, the number of its block."""
        return np.repeat(np.arange(len(self._sizes)), self._sizes)
