"""Which records to read, where only a few are paid for."""

import json
from array import array
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from corank_tools.core.records import Record, is_segment, name_of
from corank_tools.llm.judge.questions import Owner, readable_texts
from corank_tools.llm.prompt import is_readable

# What a record can teach, from the most to the least.
_RANKS_AUTHORS, _HAS_CHOICE, _HAS_TEXT, _NOTHING = range(4)


class Prospect(NamedTuple):
    use: int
    length: int  # of a segment's source; pairs are sampled whatever their length
    lot: int


def prospect_of(record: Record, owners: list[Owner], seed: int) -> Prospect:
    texts = readable_texts(owners)
    if not texts or not is_readable(record.get("source")):
        return Prospect(_NOTHING, 0, 0)
    # Drawn from the text, so that a larger sample holds the smaller one that is already paid for.
    digest = blake2b(json.dumps([seed, record["source"], sorted(texts)]).encode(), digest_size=4)
    authors = {name_of(owner.item.get("translator")) for owner in owners} - {None}
    use = _HAS_TEXT if len(texts) == 1 else _HAS_CHOICE if len(authors) < 2 else _RANKS_AUTHORS
    length = len(record["source"]) if is_segment(record) else 0
    return Prospect(use, length, int.from_bytes(digest.digest()))


class Sampler:
    def __init__(self) -> None:
        self._columns = array("B"), array("I"), array("I")

    def add(self, prospect: Prospect) -> None:
        for column, value in zip(self._columns, prospect):
            column.append(value)

    @property
    def is_anonymous(self) -> bool:
        """Whether there are choices to make, and none is between named authors."""
        return min(self._columns[0], default=_NOTHING) == _HAS_CHOICE

    def positions(self, size: int) -> set[int]:
        """Sources of middling length come first: short ones tell little, and long ones cost."""
        use, length, lot = map(np.asarray, self._columns)
        if not len(use):
            return set()
        least, most = np.quantile(length[use == use.min()], [0.25, 0.75], method="nearest")
        is_extreme = (length < least) | (length > most)
        return set(np.lexsort((lot, is_extreme, use))[:size].tolist())
