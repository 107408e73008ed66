"""--best, --worst and --words: which records fit a share or a budget.

Scores do not compare across languages or lengths. So each pair of languages, and each range of
lengths within it, keeps its share of the input, and takes its own best records.
"""

import math
from array import array
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corank_tools.core.records import Record, text_field
from corank_tools.core.sampling import size_of_share
from corank_tools.core.stream.corpus import Corpus
from corank_tools.exports.fields import quality_of
from corank_tools.text.languages import variety_of
from corank_tools.text.markup import normalizer
from corank_tools.text.tokenizers import count_words

_RANGES_PER_DOUBLING = 2  # so 5 to 6 words are one range, and 7 to 9 the next
_MIN_RECORDS = 5  # a range with fewer is too small to rank, and joins its neighbour
_Stratum = tuple[str, int]  # the languages, and the range of lengths


def within_budget(
    corpus: Corpus,
    count_rows: Callable[[Record], int],
    best: float | None,
    worst: float | None,
    words: int | None,
) -> bytes:
    """Spool the corpus, and say for each record whether it fits. Ties go to the earlier record.

    `count_rows` says how many rows a record would be written as. With none, it does not compete.
    """
    all_losses, all_costs, all_strata = array("d"), array("I"), array("I")
    numbers: dict[_Stratum, int] = {}  # from 1; a record that does not compete has 0

    def measure(record: Record) -> tuple[float, int, _Stratum | None]:
        if not (rows := count_rows(record)):
            return 0, 0, None
        source = text_field(record, "source") if words else record.get("source") or ""
        length = count_words(normalizer(record)(source))
        languages = variety_of(record.get("source_lang")), variety_of(record.get("target_lang"))
        stratum = repr(languages), round(_RANGES_PER_DOUBLING * math.log2(length or 1))
        return quality_of(record), length * rows if words else 1, stratum

    def add(entry: tuple[float, int, _Stratum | None]) -> None:
        quality, cost, stratum = entry
        all_losses.append(-quality if worst is None else quality)
        all_costs.append(cost)
        all_strata.append(numbers.setdefault(stratum, len(numbers) + 1) if stratum else 0)

    corpus.gather(measure, add, spool=True)
    losses, costs, strata = map(np.asarray, (all_losses, all_costs, all_strata))
    sizes = np.bincount(strata, minlength=1).tolist()
    strata[:] = np.array(_merged(numbers, sizes), strata.dtype)[strata]
    eligible = len(strata) - sizes[0]
    order = np.lexsort((losses, _depths(losses, costs, strata)))[:eligible]
    count = size_of_share(best or worst or 0, eligible)
    if words is not None and eligible:
        totals = costs[order].astype(np.int64)
        totals.cumsum(out=totals)  # in place, to save memory
        count = int(totals.searchsorted(words, "right"))
        taken = totals[count - 1] if count else 0
        corpus.note(f"took {count:,} of {eligible:,} records, with {taken:,} source words")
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


def _merged(numbers: dict[_Stratum, int], sizes: list[int]) -> list[int]:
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
