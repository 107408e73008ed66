"""A sparse matrix over a corpus's candidates, in which only those of one segment are linked."""

from array import array
from collections import defaultdict

import numpy as np

from corank_tools.core.arrays import Floats, Ints


class BlockMatrix:
    """Block-diagonal, with a dense square block for each segment.

    Blocks of one size are stored together, so that one array operation multiplies them all.
    """

    def __init__(self) -> None:
        self._entries: dict[int, array[float]] = defaultdict(lambda: array("d"))  # by size
        self._first_rows: dict[int, array[int]] = defaultdict(lambda: array("q"))
        self._starts = array("q", [0])
        self._offsets = array("q")  # of each block, among the entries of its size

    def append(self, size: int, entries: bytes) -> None:
        """Add a block, given as ``block.tobytes()``, which is cheap to pass between processes."""
        self._offsets.append(len(self._entries[size]))
        self._entries[size].frombytes(entries)
        self._first_rows[size].append(len(self))
        self._starts.append(len(self) + size)

    @property
    def blocks(self) -> int:
        return len(self._offsets)

    def scale(self, block: int, factors: Floats) -> None:
        """Multiply one block's entries, each by its own factor."""
        start = self._offsets[block]
        np.asarray(self._entries[len(factors)])[start : start + factors.size] *= factors.ravel()

    def __len__(self) -> int:
        return self._starts[-1]

    def __matmul__(self, vector: Floats) -> Floats:
        product = np.empty(len(self))
        for size, first_rows in self._first_rows.items():
            rows = np.add.outer(first_rows, np.arange(size))
            blocks = np.asarray(self._entries[size]).reshape(len(first_rows), size, size)
            product[rows] = np.einsum("bij,bj->bi", blocks, vector[rows])
        return product

    def span(self, block: int) -> slice:
        """The rows of one block."""
        return slice(self._starts[block], self._starts[block + 1])

    def row_blocks(self) -> Ints:
        """For each row, the number of its block."""
        return np.repeat(np.arange(self.blocks), np.diff(self._starts))
