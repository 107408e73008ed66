"""``relatedness``: whether two texts' words go together, learnt from a corpus with no labels.

A bilingual lexicon lists the stems that co-occur, and a classifier over its features learns to tell
the pairs from the same texts shuffled. Scores are out-of-fold. A hash of the source chooses the
fold, so that also holds for copies of a pair, and for a saved model that has seen it.
"""

import math
import sys
from collections.abc import Sequence
from functools import cached_property, partial
from operator import mul
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from corank_tools.checks.relatedness._features import (
    BagOfWords,
    PartnerTable,
    length_ratio,
    lexical_features,
    source_key,
    stems_of,
)
from corank_tools.core.arrays import Floats, Ints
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

LEAST_SOURCES = 200
_FOLDS = 4
_TRAINING_ROWS = 4_000  # for the classifier; the lexicons learn from all
# The classifier's classes are equal in size, but most pairs of a corpus are aligned.
_PRIOR_LOG_ODDS = 1.5
_ROUNDS, _SURE_LOG_ODDS = 3, 1.0
_TRUST = 0.7  # under 1, because the log odds repeat some of the evidence of the lengths
# Thai, Lao, Tibetan, Myanmar and Khmer. They have no spaces, so each letter comes as a token.
_UNSPACED_LETTERS = frozenset(map(chr, (*range(0x0E00, 0x10A0), *range(0x1780, 0x1800))))


class Partners(Stored, array_like=True):
    """The words that go with one word of the other language."""

    words: list[str]
    if_met: float  # the log odds for a translation, if any of them is in the text
    if_unmet: float


def _occurrences(texts: Sequence[Tokens]) -> tuple[list[str], Any]:
    """The stems, and a sparse matrix with a row for each text and a 1 for each stem in it."""
    from scipy.sparse import csr_array

    ids: dict[str, int] = {}
    stems = [stems_of(text)[:_MAX_WORDS] for text in texts]
    columns = [ids.setdefault(stem, len(ids)) for own in stems for stem in own]
    starts = np.cumsum([0, *map(len, stems)])
    return list(ids), csr_array((np.ones(len(columns)), columns, starts), (len(texts), len(ids)))


def _partners(words: list[str], A: Any, others: list[str], B: Any) -> dict[str, Partners]:
    """For each stem of one side, those of the other with the highest Dice coefficients."""
    together, counts, other_counts = (A.T @ B).tocsr(), A.sum(axis=0), B.sum(axis=0)
    A, B = A.tocsc(), B.tocsc()
    found, pairs = {}, A.shape[0]
    for i in np.flatnonzero(counts >= _LEAST_TOGETHER):
        row = slice(*together.indptr[i : i + 2])
        met, times = together.indices[row], together.data[row]
        dice = 2 * times / (counts[i] + other_counts[met]) * (times >= _LEAST_TOGETHER)
        best = np.lexsort((met, -dice))[:_PARTNERS]
        best = met[best[dice[best] >= max(_LEAST_DICE, dice.max(initial=0) / 3)]]
        has_partner = np.zeros(pairs, bool)
        for j in best:
            has_partner[B.indices[B.indptr[j] : B.indptr[j + 1]]] = True
        # The chance of finding a partner in a translation of the word, and in any text.
        p = has_partner[A.indices[A.indptr[i] : A.indptr[i + 1]]].sum() / (counts[i] + _SMOOTHING)
        q = np.count_nonzero(has_partner) / (pairs + _SMOOTHING)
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
        sources, targets = map(_occurrences, zip(*pairs))
        ratios = [length_ratio(*(sum(map(len, text)) for text in pair)) for pair in pairs]
        usual = round(float(np.median(ratios)), 4)
        return cls(_partners(*sources, *targets), _partners(*targets, *sources), usual)

    @cached_property
    def _compiled(self) -> tuple[PartnerTable, PartnerTable, float]:
        return PartnerTable(self.forward), PartnerTable(self.backward), self.usual_length_ratio

    def features(self, source: Tokens, mt: Tokens) -> list[float]:
        """In the order of `RELATEDNESS_NAMES`."""
        return self.compare(BagOfWords(source), BagOfWords(mt))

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


def _with_trigrams(tokens: Tokens) -> Tokens:
    """Replace each such letter by the trigram that it starts, which says far more."""
    return [
        sys.intern("".join(tokens[index : index + 3])) if token in _UNSPACED_LETTERS else token
        for index, token in enumerate(tokens)
    ]


class WordScore(NamedTuple):
    log_odds: float  # that a text translates a source
    features: list[float]
    relatedness: float  # the log odds, or NaN if the texts are too short to rely on them alone


NO_WORD_SCORE = WordScore(math.nan, [math.nan] * len(RELATEDNESS_NAMES), math.nan)


class WordModel(Stored):
    """For one pair of languages."""

    lexicons: Annotated[list[BilingualLexicon], msgspec.Meta(min_length=1)]  # one for each fold
    weights: dict[str, float]  # of the lexicons' features
    intercept: float
    has_trigrams: bool = False

    def __post_init__(self) -> None:
        if tuple(self.weights) != RELATEDNESS_NAMES:
            raise ValueError("it was trained on other features")

    def score(self, source: Tokens, text: Tokens) -> WordScore:
        ours, theirs = self._bag(source), self._bag(text)
        features = self._lexicon_for(source).compare(ours, theirs)
        log_odds = round(sum(map(mul, self.weights.values(), features)) + self.intercept, 3) + 0.0
        is_long = ours.words >= GATED_WORDS or theirs.words >= GATED_WORDS
        return WordScore(log_odds, features, log_odds if is_long else math.nan)

    def cross_scores(self, pairs: list[TokenPair], rows: Ints, source_rows: Ints) -> Floats:
        """The log odds for the target of each of `rows`, with each of its `source_rows`."""
        sources = [partial(self._lexicon_for(x).compare, self._bag(x)) for x, _ in pairs]
        features = []
        for row, others in zip(rows, source_rows.tolist()):
            text = self._bag(pairs[row][1])
            features.append([sources[other](text) for other in others])
        scores: Floats = np.array(features) @ [*self.weights.values()] + self.intercept
        return scores

    def _bag(self, tokens: Tokens) -> BagOfWords:
        return BagOfWords(_with_trigrams(tokens) if self.has_trigrams else tokens)

    def _lexicon_for(self, source: Tokens) -> BilingualLexicon:
        return self.lexicons[source_key(source) % len(self.lexicons)]


# For languages with no lexicon. Its scores only compare one target's possible sources.
BY_SPELLING = WordModel(
    [BilingualLexicon({}, {}, 0)],
    dict.fromkeys(RELATEDNESS_NAMES, 0.0)
    | {"shared_letters": 4.0, "shared_stems": 2.0, "unshared_numbers": -1.5},
    intercept=0,
)


def evidence_of(log_odds: Floats) -> Floats:
    """Relatedness as a log likelihood ratio. NaN is no evidence."""
    return np.nan_to_num(_TRUST * (log_odds - _PRIOR_LOG_ODDS))


def learn_word_model(pairs: Sequence[TokenPair]) -> WordModel | None:
    """`pairs` are in the corpus's order, with no source twice. None if they are too few."""
    folds = [source_key(source) % _FOLDS for source, _ in pairs]
    if len(pairs) < LEAST_SOURCES or len(set(folds)) < _FOLDS:
        return None
    if has_trigrams := any(not _UNSPACED_LETTERS.isdisjoint(x) for pair in pairs for x in pair):
        pairs = [(_with_trigrams(source), _with_trigrams(text)) for source, text in pairs]
    trials = []
    for fold in range(_FOLDS):
        own = [pair for pair, its in zip(pairs, folds) if its == fold]
        for count, index in enumerate(range(0, len(own), len(pairs) // _TRAINING_ROWS + 1)):
            # Misaligned lines are often near each other, and then share a subject.
            distance = 1 if count % 2 else len(own) // 2
            trials.append(Trial(fold, *own[index], own[(index + distance) % len(own)][1]))
    lexicons, given, shuffled = hold_out(pairs, folds, trials)
    weights, intercept = _regression(given, shuffled)
    by_name = dict(zip(RELATEDNESS_NAMES, weights.round(6).tolist()))
    return WordModel(lexicons, by_name, intercept, has_trigrams)


def _regression(given: Floats, shuffled: Floats) -> tuple[Floats, float]:
    """Logistic. Each round leaves out the given pairs that the round before found misaligned."""
    from sklearn.linear_model import LogisticRegression

    scale = np.vstack([given, shuffled]).std(axis=0) + 1e-6
    aligned = given
    for _ in range(_ROUNDS):
        labels = [1] * len(aligned) + [0] * len(shuffled)
        fit = LogisticRegression(max_iter=1000).fit(np.vstack([aligned, shuffled]) / scale, labels)
        weights, intercept = fit.coef_[0] / scale, float(fit.intercept_[0]) + _PRIOR_LOG_ODDS
        scores = given @ weights + intercept
        aligned = given[scores >= min(_SURE_LOG_ODDS, np.median(scores))]
    return weights, round(intercept, 6)
