"""Translators who are not independent: they give each other's answers far more than others do.

Two who paste the same machine translation would win every segment, so such answers are one voice.
"""

from array import array
from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.selection.pool import Pool
from corank_tools.selection.workers.shrinkage import shrunk_means
from corank_tools.text.similarity import STRAY_AGREEMENT
from corank_tools.text.tokenizers import lowercase_words

TWIN_AGREEMENT = 0.85  # a changed word or two does not hide a paste
INFORMATIVE_BYTES = 20  # shorter texts are the same by chance
_USUAL_QUANTILE = 0.4  # of the translators' rates: the median, unless half of them share
_TIMES_USUAL = 4
_LEAST_SHARE = 0.05  # of a translator's answers
_CERTAINTY = 4  # standard deviations, as a corpus may have thousands of translators
_LEAST_MATCHES = 3
_MAX_PAIRED = 8  # a larger group of twins is judged by its members' own rates, not pair by pair


def twins_in(pool: Pool, voices: list[int], similarity: Floats) -> list[list[int]]:
    """Groups of translations that named translators gave nearly word for word."""
    groups: dict[int, list[int]] = {}
    by_words: dict[tuple[str, ...], int] = {}
    named = [i for i, name in enumerate(pool.translators) if name and not pool.is_edit[i]]
    are_twins = similarity.take(named, 0).take(named, 1) >= TWIN_AGREEMENT
    closest = are_twins.argmax(axis=1).tolist() if named else ()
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
    rivals: int  # that each was compared with
    groups: list[list[str]]  # those who gave one text


def comparisons_in(pool: Pool, twins: list[list[int]], nearest: list[float]) -> Comparisons:
    """`nearest` has each candidate's greatest similarity to one of another voice."""
    named = {i: name for i, name in enumerate(pool.translators) if name and not pool.is_edit[i]}
    informative = {
        i: name
        for i, name in named.items()
        if nearest[i] >= STRAY_AGREEMENT and len(pool.texts[i].encode()) >= INFORMATIVE_BYTES
    }
    groups = [sorted({informative[i] for i in group if i in informative}) for group in twins]
    rivals = len(set(named.values())) - 1
    names = list(dict.fromkeys(informative.values())) if rivals else []
    return Comparisons(names, rivals, [group for group in groups if len(group) > 1])


class Sharing(NamedTuple):
    """The evidence that one translator shares answers."""

    answers: int
    shared: int
    partners: list[str]  # the commonest first
    usual_rate: float  # the share of comparisons that match, among independent translators


class SharingLearner:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}  # from 1
        self._translator, self._rivals, self._twins = array("i"), array("i"), array("i")
        self._pairs: Counter[tuple[str, str]] = Counter()

    def add(self, seen: Comparisons) -> None:
        twins = {name: len(group) - 1 for group in seen.groups for name in group}
        for name in seen.translators:
            self._translator.append(self._numbers.setdefault(name, len(self._numbers) + 1))
            self._rivals.append(seen.rivals)
            self._twins.append(twins.get(name, 0))
        for group in seen.groups:
            self._pairs.update(combinations(group[:_MAX_PAIRED], 2))

    def estimate(self) -> dict[str, Sharing]:
        """The translators who share too often, with one partner or with many."""
        if not self._pairs:
            return {}
        translator, rivals, twins = map(np.asarray, (self._translator, self._rivals, self._twins))
        rates, _, answers = shrunk_means(twins / rivals, translator, len(self._numbers) + 1)
        usual = float(np.quantile(rates[translator], _USUAL_QUANTILE, method="lower"))
        compared, matches, shared = (np.bincount(translator, x) for x in (rivals, twins, twins > 0))

        def is_excess(found: float, chances: float, of_answers: float) -> bool:
            expected = usual * chances
            bounds = (_TIMES_USUAL * expected, expected + _CERTAINTY * expected**0.5)
            return bool(found >= max(*bounds, _LEAST_MATCHES, _LEAST_SHARE * of_answers))

        sharers = {
            name
            for name, i in self._numbers.items()
            if shared[i] >= _LEAST_MATCHES and is_excess(matches[i], compared[i], answers[i])
        }
        partners: dict[str, list[str]] = {name: [] for name in self._numbers}
        for (first, second), count in self._pairs.most_common():
            partners[first].append(second)
            partners[second].append(first)
            fewer, more = sorted(answers[self._numbers[name]] for name in (first, second))
            # A translator whom a newcomer copies is a sharer only if it is much of their work.
            if is_excess(count, fewer, more):
                sharers |= {first, second}
        return {
            name: Sharing(int(answers[i]), int(shared[i]), partners[name], usual)
            for name, i in self._numbers.items()
            if name in sharers
        }
