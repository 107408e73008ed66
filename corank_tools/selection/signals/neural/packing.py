"""Several texts in one row, with no padding. A mask keeps each from seeing the others.

A causal model reads a prefix alike whatever follows, so texts that start alike share those tokens.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from corank_tools.core.arrays import Flags

PACK_TOKENS = 160  # attention costs the square of this

Sequence = tuple[int, ...]


@dataclass
class Pack:
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    paths: dict[Sequence, list[int]] = field(default_factory=dict)  # each sequence's places

    def visible(self, causal: bool) -> Flags:
        """[i, j]: whether the token at i may see that at j."""
        seen = np.zeros((len(self.ids), len(self.ids)), bool)
        for path in self.paths.values():
            seen[np.ix_(path, path)] = True
        return np.tril(seen) if causal else seen


def _shared(first: Sequence, second: Sequence) -> int:
    differing = (place for place, (a, b) in enumerate(zip(first, second)) if a != b)
    return next(differing, min(len(first), len(second)))


def packed(sequences: Iterable[Sequence], causal: bool, limit: int = PACK_TOKENS) -> Iterator[Pack]:
    """Each distinct sequence once. One that is over the limit has a pack to itself."""
    pack, last = Pack(), Sequence()
    for sequence in sorted(set(sequences)):
        kept = _shared(last, sequence) if causal else 0
        if pack.ids and len(pack.ids) + len(sequence) - kept > limit:
            yield pack
            pack, kept = Pack(), 0
        new_places = range(len(pack.ids), len(pack.ids) + len(sequence) - kept)
        pack.paths[sequence] = [*pack.paths.get(last, [])[:kept], *new_places]
        pack.ids += sequence[kept:]
        pack.positions += range(kept, len(sequence))
        last = sequence
    if pack.ids:
        yield pack
