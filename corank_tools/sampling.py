"""A bounded, seeded sample of a stream."""

import heapq
import random
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Reservoir(Generic[Item]):
    """Keeps the items that drew the highest lots."""

    def __init__(self, size: int, seed: int) -> None:
        self.seen = 0
        self._size = size
        self._random = random.Random(seed)
        self._heap: list[tuple[float, int, Item]] = []

    def add(self, item: Item | None) -> None:
        """None stands for a record with nothing to learn from."""
        if item is not None:
            self.seen += 1
            push = heapq.heappush if len(self._heap) < self._size else heapq.heappushpop
            push(self._heap, (self._random.random(), self.seen, item))

    def items(self) -> list[Item]:
        """In random order, so that the first few are a sample too."""
        return [item for _, _, item in sorted(self._heap, reverse=True)]
