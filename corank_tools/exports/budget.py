"""--best, --worst and --words: which records fit a share or a budget.

Scores do not compare across languages or lengths. So each pair of languages, and each range of
lengths within it, keeps its share of the input, and takes its own best records.
"""

import math
from array import array
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corank_tools.core.errors import at_most_one
from corank_tools.core.records import Record, text_field
from corank_tools.core.sampling import size_of_share
from corank_tools.exports.fields import quality_of
from corank_tools.text.languages import variety_of
from corank_tools.text.markup import normalizer
from corank_tools.text.tokenizers import count_words

_RANGES_PER_DOUBLING = 2  # so 5 to 6 words are one range, and 7 to 9 the next
_MIN_RECORDS = 5  # a range with fewer is too small to rank, and joins its neighbour
_Stratum = tuple[str, int]  # the languages, and the range of lengths


class Entry(NamedTuple):
    """A record that competes for the budget."""

    quality: float
    cost: int
    stratum: _Stratum


@dataclass
class Budget:
    best: float | None = None
    worst: float | None = None
    words: int | None = None

    def __post_init__(self) -> None:
        at_most_one(best=self.best is not None, worst=self.worst is not None, words=self.words)
        self._losses, self._costs, self._strata = array("d"), array("I"), array("I")
        self._numbers: dict[_Stratum, int] = {}  # from 1; a record that does not compete has 0

    @property
    def is_limited(self) -> bool:
        return (self.best, self.worst, self.words) != (None, None, None)

    def entry(self, record: Record, rows: int = 1) -> Entry:
        """This may run in another process. `rows` is how many the record would be written as."""
        source = text_field(record, "source") if self.words else record.get("source") or ""
        words = count_words(normalizer(record)(source))
        languages = variety_of(record.get("source_lang")), variety_of(record.get("target_lang"))
        stratum = repr(languages), round(_RANGES_PER_DOUBLING * math.log2(words or 1))
        return Entry(quality_of(record), words * rows if self.words else 1, stratum)

    def add(self, entry: Entry | None) -> None:
        """For every record, in order."""
        self._losses.append(-entry.quality if entry else 0)
        self._costs.append(entry.cost if entry else 0)
        numbers = self._numbers
        self._strata.append(numbers.setdefault(entry.stratum, len(numbers) + 1) if entry else 0)

    def kept(self, note: Callable[[str], None]) -> bytes:
        """For each record, whether it fits. Of equal records the earlier do."""
        losses, costs, strata = map(np.asarray, (self._losses, self._costs, self._strata))
        sizes = Counter(dict(enumerate(np.bincount(strata).tolist())))
        strata[:] = np.array(_merged(self._numbers, sizes), strata.dtype)[strata]
        if self.worst is not None:
            losses *= -1
        eligible = len(strata) - sizes[0]
        order = np.lexsort((losses, _depths(losses, costs, strata)))[:eligible]
        count = size_of_share(self.best or self.worst or 0, eligible)
        if self.words is not None and eligible:
            totals = costs[order].astype(np.int64)
            totals.cumsum(out=totals)  # in place, to save memory
            count = int(totals.searchsorted(self.words, "right"))
            words = totals[count - 1] if count else 0
            note(f"took {count:,} of {eligible:,} records, with {words:,} source words")
        kept = np.zeros(len(strata), bool)
        kept[order[:count]] = True
        return kept.tobytes()


def _depths(losses: NDArray[Any], costs: NDArray[Any], strata: NDArray[Any]) -> NDArray[np.float32]:
    """How far into its stratum each record is. Taking records in this order keeps the mix."""
    depths = np.full(len(strata), np.inf, np.float32)
    for number in set(np.unique(strata).tolist()) - {0}:
        members = np.flatnonzero(strata == number).astype(np.uint32)
        members = members[np.argsort(losses[members], kind="stable")]
        midpoints = costs[members].cumsum(dtype=float)
        total = midpoints[-1] or 1
        midpoints -= costs[members] / 2
        midpoints /= total
        depths[members] = midpoints
    return depths


def _merged(numbers: dict[_Stratum, int], sizes: Counter[int]) -> list[int]:
    """For each stratum's number, that of the stratum that it is merged into."""
    merged, left = [0] * (len(numbers) + 1), Counter[str]()
    for (languages, _), number in numbers.items():
        left[languages] += sizes[number]
    current, first, size = "", 0, 0
    for (languages, _), number in sorted(numbers.items()):
        if languages != current or min(size, left[languages]) >= _MIN_RECORDS:
            current, first, size = languages, number, 0
        merged[number] = first
        size += sizes[number]
        left[languages] -= sizes[number]
    return merged
