"""Taking part of the records: a share as users write it, or a bounded, seeded sample."""

import heapq
import math
import random
from typing import Generic, TypeVar

from corank_tools.core.errors import UsageError

Item = TypeVar("Item")


def share_in(flag: str, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise UsageError(f"{flag} takes a share such as 10% or 0.1, not {text!r}")
    return share


def size_of_share(share: float, total: int) -> int:
    """Rounded, but a share of something is never nothing."""
    return max(math.floor(share * total + 0.5), bool(share and total))


class Reservoir(Generic[Item]):
    """Keeps the items with the highest random keys, as many as fit `size` and `capacity`."""

    def __init__(self, size: int, seed: int, capacity: float = math.inf) -> None:
        self.seen = 0
        self._size, self._capacity = size, capacity
        self._random = random.Random(seed)
        self._heap: list[tuple[float, int, int, Item]] = []
        self._weight = 0
        self._min_key = 0.0  # or a light item could take the place of a heavy one that beat it

    def add(self, item: Item | None, weight: int = 0) -> None:
        """None stands for a record with nothing to learn from."""
        if item is None:
            return
        self.seen += 1
        if (key := self._random.random()) < self._min_key or weight > self._capacity:
            return
        heapq.heappush(self._heap, (key, self.seen, weight, item))
        self._weight += weight
        while len(self._heap) > self._size or self._weight > self._capacity:
            self._min_key, _, dropped, _ = heapq.heappop(self._heap)
            self._weight -= dropped

    def items(self) -> list[Item]:
        """In random order, so that the first few are a sample too."""
        return [item for *_, item in sorted(self._heap, reverse=True)]
