"""Which of a corpus's pairs are misaligned, learnt from that corpus with no labels.

A classifier learns to tell the pairs as given from the same texts shuffled, by which words go
together. The sources fall into folds, and each fold is judged by a lexicon that was learnt from the
others. So no pair vouches for itself, nor does a copy of it, nor a saved model that has seen it.
"""

import sys
import zlib
from collections.abc import Sequence
from operator import mul
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.checks.relatedness._features import Side
from corank_tools.checks.relatedness.lexicon import (
    GATED_WORDS,
    RELATEDNESS_NAMES,
    Lexicon,
    TokenPair,
    Tokens,
    Trial,
    hold_out,
)
from corank_tools.core.arrays import Floats
from corank_tools.core.stream.models import Stored

LEAST_SOURCES = 200
_FOLDS = 4
_TRAINING_ROWS = 4_000  # for the classifier; the lexicons learn from all
# The classifier's classes are equal in size, but most pairs of a corpus are aligned.
_PRIOR_LOG_ODDS = 1.5
_ROUNDS, _SURE_LOG_ODDS = 3, 1.0
_TRUST = 0.7  # in the log odds beside the lengths' evidence, which they count again
# With no lexicon, the weights of what is spelt alike on both sides.
_SPELLING = {"shared_letters": 4.0, "shared_stems": 2.0, "unshared_numbers": -1.5}
# Thai, Lao, Tibetan, Myanmar and Khmer. They have no spaces, so each letter comes as a token.
_UNSPACED_LETTERS = frozenset(map(chr, (*range(0x0E00, 0x10A0), *range(0x1780, 0x1800))))


def _with_trigrams(tokens: Tokens) -> Tokens:
    """One letter says next to nothing of a text's meaning, but three do."""
    return [
        sys.intern("".join(tokens[index : index + 3])) if token in _UNSPACED_LETTERS else token
        for index, token in enumerate(tokens)
    ]


def source_key(source: Tokens) -> int:
    """The same for sources that differ only in case or punctuation."""
    return zlib.crc32(" ".join([token for token in source if token[0].isalnum()]).encode())


class Reading(NamedTuple):
    log_odds: float  # that a text translates a source
    features: list[float]
    is_long_enough: bool  # for the log odds to tell by themselves


class Aligner(Stored):
    """For one pair of languages."""

    lexicons: Annotated[list[Lexicon], msgspec.Meta(min_length=1)]  # one for each fold
    weights: dict[str, float]  # of the lexicons' features
    intercept: float
    has_trigrams: bool = False

    def __post_init__(self) -> None:
        if tuple(self.weights) != RELATEDNESS_NAMES:
            raise ValueError("it was trained on other features")

    def read(self, source: Tokens, text: Tokens) -> Reading:
        sides = self.side(source), self.side(text)
        features = self.lexicon_for(source).features_of(*sides)
        log_odds = round(sum(map(mul, self.weights.values(), features)) + self.intercept, 3) + 0.0
        return Reading(log_odds, features, max(sides[0].words, sides[1].words) >= GATED_WORDS)

    def side(self, tokens: Tokens) -> Side:
        return Side(_with_trigrams(tokens) if self.has_trigrams else tokens)

    def lexicon_for(self, source: Tokens) -> Lexicon:
        return self.lexicons[source_key(source) % len(self.lexicons)]


def evidence_of(log_odds: Floats) -> Floats:
    """Relatedness as a log likelihood ratio. NaN is no evidence."""
    return np.nan_to_num(_TRUST * (log_odds - _PRIOR_LOG_ODDS))


def evidence_by_offset(
    aligner: Aligner | None, pairs: Sequence[TokenPair], candidates: dict[int, list[int]]
) -> Floats:
    """For the target of each row in `candidates`, against the sources of the rows listed for it."""
    side = Side if aligner is None else aligner.side
    sides = [(side(source), side(text)) for source, text in pairs]
    lexicons = [
        aligner.lexicon_for(source) if aligner else Lexicon({}, {}, 0) for source, _ in pairs
    ]
    features = np.array(
        [
            [lexicons[other].features_of(sides[other][0], sides[row][1]) for other in others]
            for row, others in candidates.items()
        ]
    )
    if aligner is not None:
        return evidence_of(features @ [*aligner.weights.values()] + aligner.intercept)
    scores: Floats = features @ [_SPELLING.get(name, 0) for name in RELATEDNESS_NAMES]
    scores -= np.log(np.exp(scores).mean(axis=1, keepdims=True))
    return scores


def learn_aligner(pairs: Sequence[TokenPair]) -> Aligner | None:
    """`pairs` are in the corpus's order, with no source twice. None if they are too few."""
    folds = [source_key(source) % _FOLDS for source, _ in pairs]
    if len(pairs) < LEAST_SOURCES or len(set(folds)) < _FOLDS:
        return None
    if has_trigrams := any(not _UNSPACED_LETTERS.isdisjoint(x) for pair in pairs for x in pair):
        pairs = [(_with_trigrams(source), _with_trigrams(text)) for source, text in pairs]
    trials = []
    for fold in range(_FOLDS):
        own = [pair for pair, its in zip(pairs, folds) if its == fold]
        for count, place in enumerate(range(0, len(own), len(pairs) // _TRAINING_ROWS + 1)):
            # Misaligned lines are often near each other, and then share a subject.
            distance = 1 if count % 2 else len(own) // 2
            trials.append(Trial(fold, *own[place], own[(place + distance) % len(own)][1]))
    lexicons, given, shuffled = hold_out(pairs, folds, trials)
    weights, intercept = _regression(given, shuffled)
    by_name = dict(zip(RELATEDNESS_NAMES, weights.round(6).tolist()))
    return Aligner(lexicons, by_name, intercept, has_trigrams)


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
