"""Signals from how far a segment's candidates agree, and from who wrote them."""

import numpy as np

from corank_tools.metrics._overlap import mean_recall, shared_ngrams
from corank_tools.metrics.arrays import Floats
from corank_tools.metrics.overlap import ngram_matches
from corank_tools.selection.similarity import f_score
from corank_tools.signals.contest import DOUBT, Contest

_CHARACTER_ORDER = 4


def agreement(contest: Contest) -> Floats:
    """The weighted mean similarity to the other candidates."""
    return contest.agreement


def coverage(contest: Contest) -> Floats:
    """How much of the others' character n-grams it has, case aside. People punish omissions."""
    texts = [text.lower() for text in contest.pool.texts]
    matches, _ = ngram_matches(texts, _CHARACTER_ORDER, characters=True)
    return contest.ballot.mean(mean_recall(matches))


def confidence(contest: Contest, caseless: bool = False) -> Floats:
    """Agreement, discounted where few others are heard. It is reported, and never scored."""
    likeness = contest.similarity
    if caseless:
        matches = shared_ngrams(contest.words.texts, 2)
        likeness = np.maximum(likeness, f_score(np.add(matches[0], matches[1], dtype=float)))
    return contest.ballot.support(likeness) / (contest.ballot.heard + DOUBT)


def translator(contest: Contest) -> Floats:
    return contest.qualities[0]


def editor(contest: Contest) -> Floats:
    return contest.qualities[1]


def revision(contest: Contest) -> Floats:
    """A family agrees most with its laziest edit.

    To offset that, an edit earns credit for changing its original, though none for replacing it,
    as far as the family has a say.
    """
    if contest.workers is None or not any(contest.pool.is_edit):
        return np.zeros(len(contest))
    places = range(len(contest))
    originals = [place if of is None else of for place, of in zip(places, contest.pool.originals)]
    kept = contest.similarity[places, originals]
    credit: Floats = kept * (1 - kept) * contest.ballot.mean(contest.kin)
    return credit


def bigrams(contest: Contest) -> Floats:
    """The share of a candidate's bigrams that another voice has too."""
    shares: Floats = contest.corroborated[1]
    return shares


def trigrams(contest: Contest) -> Floats:
    shares: Floats = contest.corroborated[2]
    return shares
