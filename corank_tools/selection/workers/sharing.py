"""Find the translators who give each other's answers far more often than chance allows.

Two who paste the same machine translation would win every segment, so their copies are one voice.
"""

from array import array
from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.selection.pool import Pool
from corank_tools.selection.workers.shrinkage import WorkerValues, shrunk_means
from corank_tools.text.similarity import STRAY_AGREEMENT
from corank_tools.text.tokenizers import lowercase_words

COPY_AGREEMENT = 0.85  # a changed word or two does not hide a paste
INFORMATIVE_BYTES = 20  # shorter texts are the same by chance
_USUAL_QUANTILE = 0.4  # of the translators' rates: the median, unless half of them share
_TIMES_USUAL = 4
_MIN_SHARE = 0.05  # of a translator's answers
_CERTAINTY = 4  # standard deviations, as a corpus may have thousands of translators
_MIN_MATCHES = 3
_MAX_PAIRED = 8  # a larger group of copies is judged by its members' rates, not pair by pair


def copies_in(pool: Pool, voices: list[int], similarity: Floats) -> list[list[int]]:
    """Groups of translations that named translators gave nearly word for word."""
    groups: dict[int, list[int]] = {}
    by_words: dict[tuple[str, ...], int] = {}
    named = [i for i, name in enumerate(pool.translators) if name and not pool.is_edit[i]]
    are_copies = similarity.take(named, 0).take(named, 1) >= COPY_AGREEMENT
    closest = are_copies.argmax(axis=1).tolist() if named else ()
    leader: dict[int, int] = {}
    for index, earliest in zip(named, closest):
        words = tuple(lowercase_words(pool.texts[index]).split()) or (pool.texts[index],)
        leader[index] = by_words.setdefault(words, leader.get(named[earliest], index))
        groups.setdefault(leader[index], []).append(index)
    return [group for group in groups.values() if len({voices[i] for i in group}) > 1]


def merged(voices: list[int], groups: list[list[int]]) -> list[int]:
    """The voices, numbered anew, with those of each group as one."""
    for group in groups:
        joined = {voices[index] for index in group}
        voices = [min(joined) if voice in joined else voice for voice in voices]
    numbers: dict[int, int] = {}
    return [numbers.setdefault(voice, len(numbers)) for voice in voices]


class Comparisons(NamedTuple):
    """One segment's informative answers: long enough, and not outliers."""

    translators: list[str]
    others: int  # the number of translators that each was compared with
    groups: list[list[str]]  # those who gave one text


def comparisons_in(pool: Pool, copies: list[list[int]], nearest: list[float]) -> Comparisons:
    """`nearest` has each candidate's greatest similarity to one of another voice."""
    named = {i: name for i, name in enumerate(pool.translators) if name and not pool.is_edit[i]}
    informative = {
        i: name
        for i, name in named.items()
        if nearest[i] >= STRAY_AGREEMENT and len(pool.texts[i].encode()) >= INFORMATIVE_BYTES
    }
    groups = [sorted({informative[i] for i in group if i in informative}) for group in copies]
    others = len(set(named.values())) - 1
    names = list(dict.fromkeys(informative.values())) if others else []
    return Comparisons(names, others, [group for group in groups if len(group) > 1])


class Sharing(NamedTuple):
    """The evidence that one translator shares answers."""

    answers: int
    shared: int
    partners: list[str]  # the commonest first
    usual_rate: float  # the share of comparisons that match, among independent translators


class SharingLearner:
    """Collects each segment's `comparisons_in`."""

    def __init__(self) -> None:
        self._copies = WorkerValues()  # for each answer, how many others gave it too
        self._others = array("i")  # for each segment
        self._pairs: Counter[tuple[str, str]] = Counter()

    def add(self, seen: Comparisons) -> None:
        copies = {name: len(group) - 1 for group in seen.groups for name in group}
        self._copies.add(seen.translators, [copies.get(name, 0) for name in seen.translators])
        self._others.append(seen.others)
        for group in seen.groups:
            self._pairs.update(combinations(group[:_MAX_PAIRED], 2))

    def estimate(self) -> dict[str, Sharing]:
        """The translators who share too often, with one partner or with many."""
        if not self._pairs:
            return {}
        (copies, translator, segment), numbers = self._copies.columns(), self._copies.numbers
        others = np.asarray(self._others)[segment]
        rates, _, answers = shrunk_means(copies / others, translator, len(numbers))
        usual = float(np.quantile(rates[translator], _USUAL_QUANTILE, method="lower"))
        compared, matches, shared = (
            np.bincount(translator, x) for x in (others, copies, copies > 0)
        )

        def is_excess(found: float, chances: float, of_answers: float) -> bool:
            expected = usual * chances
            bounds = (_TIMES_USUAL * expected, expected + _CERTAINTY * expected**0.5)
            return bool(found >= max(*bounds, _MIN_MATCHES, _MIN_SHARE * of_answers))

        sharers = {
            name
            for name, i in numbers.items()
            if shared[i] >= _MIN_MATCHES and is_excess(matches[i], compared[i], answers[i])
        }
        partners: dict[str, list[str]] = defaultdict(list)
        for (first, second), count in self._pairs.most_common():
            partners[first].append(second)
            partners[second].append(first)
            fewer, more = sorted(answers[numbers[name]] for name in (first, second))
            # The matches must also be a fair share of the busier translator's answers.
            if is_excess(count, fewer, more):
                sharers |= {first, second}
        return {
            name: Sharing(int(answers[i]), int(shared[i]), partners[name], usual)
            for name, i in numbers.items()
            if name and name in sharers
        }
