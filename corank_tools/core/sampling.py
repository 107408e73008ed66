"""A bounded, seeded sample of a stream."""

import heapq
import math
import random
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Reservoir(Generic[Item]):
    """Keeps the items that drew the highest lots, as many as fit its `size` and its `capacity`."""

    def __init__(self, size: int, seed: int, capacity: float = math.inf) -> None:
        self.seen = 0
        self._size, self._capacity = size, capacity
        self._random = random.Random(seed)
        self._heap: list[tuple[float, int, int, Item]] = []
        self._weight = 0
        self._least_lot = 0.0  # or a light item could take the place of a heavy one that beat it

    def add(self, item: Item | None, weight: int = 0) -> None:
        """None stands for a record with nothing to learn from."""
        if item is None:
            return
        self.seen += 1
        if (lot := self._random.random()) < self._least_lot or weight > self._capacity:
            return
        heapq.heappush(self._heap, (lot, self.seen, weight, item))
        self._weight += weight
        while len(self._heap) > self._size or self._weight > self._capacity:
            self._least_lot, _, dropped, _ = heapq.heappop(self._heap)
            self._weight -= dropped

    def items(self) -> list[Item]:
        """In random order, so that the first few are a sample too."""
        return [item for *_, item in sorted(self._heap, reverse=True)]
