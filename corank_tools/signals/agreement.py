"""Signals from how far a segment's candidates agree, and from who wrote them."""

import numpy as np

from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.signals.contest import DOUBT, Contest


def agreement(contest: Contest) -> Floats:
    """The weighted mean similarity to the other candidates."""
    ballot = contest.ballot
    return ratio(ballot.support(contest.similarity) + ballot.own, ballot.heard() + ballot.own)


def confidence(contest: Contest) -> Floats:
    """Agreement, discounted where few others are heard. It is reported, and never scored."""
    return contest.ballot.support(contest.similarity) / (contest.ballot.heard() + DOUBT)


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
    places, ballot = range(len(contest)), contest.ballot
    originals = [place if of is None else of for place, of in zip(places, contest.pool.originals)]
    kept = contest.similarity[places, originals]
    family_say = ballot.support(contest.kin) + ballot.own
    credit: Floats = kept * (1 - kept) * family_say / (ballot.heard() + ballot.own)
    return credit


def bigrams(contest: Contest) -> Floats:
    """The share of a candidate's bigrams that another voice has too."""
    shares: Floats = contest.corroborated[1]
    return shares


def trigrams(contest: Contest) -> Floats:
    shares: Floats = contest.corroborated[2]
    return shares
