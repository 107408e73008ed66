"""A bilingual lexicon of stems that co-occur, and the features that it gives a pair of texts."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corank_tools.checks.relatedness._features import (
    BagOfWords,
    PartnerTable,
    length_ratio,
    lexical_features,
    stems_of,
)
from corank_tools.core.arrays import Floats
from corank_tools.core.stream.models import Stored

Tokens = Sequence[str]
TokenPair = tuple[Tokens, Tokens]

RELATEDNESS_NAMES = (
    *(f"{side}_{kind}" for side in ("source", "mt") for kind in ("met", "unmet", "evidence")),
    "shared_letters",
    "shared_stems",
    "unshared_numbers",
    "length_ratio",
    "odd_length",
)
_PARTNERS = 4  # as many as a PartnerTable holds
_LEAST_TOGETHER = 2
_LEAST_DICE = 0.1
_MAX_WORDS = 80  # of each text; memory goes with the product of a pair's
GATED_WORDS = 4  # a shorter pair has too few words to show that it is related
_SMOOTHING = 1.5  # pairs in which a word is presumed to lack its partners


class Partners(Stored, array_like=True):
    """The words that go with one word of the other language."""

    words: list[str]
    if_met: float  # the log odds for a translation, if any of them is in the text
    if_unmet: float


def _partners(ours: list[list[str]], theirs: list[list[str]]) -> dict[str, Partners]:
    """For each of our stems, those of theirs with the highest Dice coefficients."""
    from scipy.sparse import csr_array

    def presence(texts: list[list[str]]) -> tuple[list[str], csr_array]:
        ids: dict[str, int] = {}
        columns = [ids.setdefault(word, len(ids)) for text in texts for word in text]
        starts = np.cumsum([0, *map(len, texts)])
        return list(ids), csr_array(
            (np.ones(len(columns)), columns, starts), (len(texts), len(ids))
        )

    (words, A), (others, B) = presence(ours), presence(theirs)
    together, counts, other_counts = (A.T @ B).tocsr(), A.sum(axis=0), B.sum(axis=0)
    A, B = A.tocsc(), B.tocsc()
    found = {}
    for i in np.flatnonzero(counts >= _LEAST_TOGETHER):
        row = slice(*together.indptr[i : i + 2])
        met, times = together.indices[row], together.data[row]
        dice = 2 * times / (counts[i] + other_counts[met]) * (times >= _LEAST_TOGETHER)
        best = np.lexsort((met, -dice))[:_PARTNERS]
        best = met[best[dice[best] >= max(_LEAST_DICE, dice.max(initial=0) / 3)]]
        if len(best):
            has_partner = np.zeros(len(ours), bool)
            for j in best:
                has_partner[B.indices[B.indptr[j] : B.indptr[j + 1]]] = True
            with_word = has_partner[A.indices[A.indptr[i] : A.indptr[i + 1]]].sum()
            p, q = (
                with_word / (counts[i] + _SMOOTHING),
                has_partner.sum() / (len(ours) + _SMOOTHING),
            )
            if p > q:
                odds = (round(math.log(x), 2) for x in (p / q, (1 - p) / (1 - q)))
                found[words[i]] = Partners([others[j] for j in best], *odds)
    return found


class BilingualLexicon(Stored, dict=True):
    forward: dict[str, Partners]
    backward: dict[str, Partners]
    usual_length_ratio: float

    @classmethod
    def of(cls, pairs: Sequence[TokenPair]) -> "BilingualLexicon":
        sources, targets = ([stems_of(text)[:_MAX_WORDS] for text in side] for side in zip(*pairs))
        ratios = [length_ratio(*(sum(map(len, text)) for text in pair)) for pair in pairs]
        usual = round(float(np.median(ratios)), 4)
        return cls(_partners(sources, targets), _partners(targets, sources), usual)

    @cached_property
    def _compiled(self) -> tuple[PartnerTable, PartnerTable, float]:
        return PartnerTable(self.forward), PartnerTable(self.backward), self.usual_length_ratio

    def features(self, source: Tokens, mt: Tokens) -> list[float]:
        """In the order of `RELATEDNESS_NAMES`."""
        return self.compare(BagOfWords(" ".join(source)), BagOfWords(" ".join(mt)))

    def compare(self, source: BagOfWords, mt: BagOfWords) -> list[float]:
        return lexical_features(*self._compiled, source, mt)


def is_long_enough(source: Tokens, mt: Tokens) -> bool:
    return max(sum(token[0].isalnum() for token in text) for text in (source, mt)) >= GATED_WORDS


class Trial(NamedTuple):
    """A pair to learn from, with another pair's text as its negative sample."""

    fold: int
    source: Tokens
    text: Tokens
    negative: Tokens


def hold_out(
    pairs: Sequence[TokenPair], folds: Sequence[int], trials: Sequence[Trial]
) -> tuple[list[BilingualLexicon], Floats, Floats]:
    """A lexicon without each fold, and the out-of-fold features of the texts and the negatives."""
    lexicons = [
        BilingualLexicon.of([pair for pair, fold in zip(pairs, folds) if fold != held_out])
        for held_out in range(max(folds) + 1)
    ]
    given = [lexicons[fold].features(source, text) for fold, source, text, _ in trials]
    mismatched = [lexicons[fold].features(source, other) for fold, source, _, other in trials]
    return lexicons, np.array(given), np.array(mismatched)
