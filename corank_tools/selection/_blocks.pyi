from collections.abc import Sequence

from corank_tools.metrics.arrays import Floats

def multiply(entries: Sequence[float], sizes: Sequence[int], vector: Floats) -> Floats: ...
