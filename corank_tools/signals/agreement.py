"""Signals from how far a segment's candidates agree, and from who wrote them."""

import numpy as np

from corank_tools.metrics._likeness import mean_recall
from corank_tools.metrics._overlap import shared_ngrams
from corank_tools.metrics.arrays import Floats
from corank_tools.metrics.overlap import comparable
from corank_tools.selection.similarity import word_f_scores
from corank_tools.signals.contest import Contest

_CHARACTER_ORDER = 4


def agreement(contest: Contest) -> Floats:
    """The weighted mean similarity to the other candidates."""
    return contest.agreement


def coverage(contest: Contest) -> Floats:
    """How much of the others' character n-grams it has, case aside. People punish omissions."""
    numbers: dict[str, int] = {}
    places = [numbers.setdefault(text.lower(), len(numbers)) for text in contest.pool.texts]
    shared = shared_ngrams(comparable(list(numbers), characters=True), _CHARACTER_ORDER)
    return contest.ballot.mean(mean_recall(shared, places))


def confidence(contest: Contest, caseless: bool = False) -> Floats:
    """Agreement, discounted where few others are heard. It is reported, and never scored."""
    likeness = contest.similarity
    if caseless:
        likeness = np.maximum(likeness, word_f_scores(contest.words.texts))
    return contest.ballot.confidence(likeness)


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
    similarity, originals = contest.similarity.item, enumerate(contest.pool.originals)
    kept = [similarity(place, place if of is None else of) for place, of in originals]
    says = contest.ballot.family_shares()
    return np.array([share * (1 - share) * say for share, say in zip(kept, says)])


def bigrams(contest: Contest) -> Floats:
    """The share of a candidate's bigrams that another voice has too."""
    shares: Floats = contest.corroborated[1]
    return shares


def trigrams(contest: Contest) -> Floats:
    shares: Floats = contest.corroborated[2]
    return shares
