"""Signals from word lists. They are level where no list covers the segment's language."""

import numpy as np

from corank_tools.metrics.arrays import Floats
from corank_tools.signals._vocabulary import rare_and_own
from corank_tools.signals.contest import Contest
from corank_tools.signals.word_lists import english_pairs

_RARE_ZIPF = 2.5
_LEAST_ZIPF = 0.5  # below any word that is listed


def misspelt(contest: Contest) -> Floats:
    """The share of its words that neither the list nor the source has."""
    if contest.zipfs is None:
        return np.zeros(len(contest))
    return contest.words.share(rare_and_own(contest.zipfs, contest.in_source, _LEAST_ZIPF))


def odd_words(contest: Contest) -> Floats:
    """The log of the number of rare words that no other voice uses."""
    if contest.zipfs is None:
        return np.zeros(len(contest))
    rare = rare_and_own(contest.zipfs, contest.in_source, _RARE_ZIPF)
    return np.log1p(contest.words.lone_uses(rare, contest.voices))


def collocation(contest: Contest) -> Floats:
    """For English: how much more often than by chance its neighbouring words go together.

    That is their mean pointwise mutual information, a small part of what a language model knows.
    """
    if contest.zipfs is None or contest.language != "en":
        return np.zeros(len(contest))
    return contest.words.mutual_information(contest.zipfs, english_pairs())
