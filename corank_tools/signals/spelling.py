"""Signals from word lists. They are level where no list covers the segment's language."""

import numpy as np

from corank_tools.metrics.arrays import Floats
from corank_tools.signals.contest import Contest
from corank_tools.signals.word_lists import SENTENCE_START, english_pairs

_RARE_ZIPF = 2.5
_WEB_WORDS = 1e12  # behind the counts of pairs
_START_ZIPF = 8  # a sentence starts every ten words or so
_UNLISTED_COUNT = 5e4  # half the count of the rarest pair that is listed


def misspelt(contest: Contest) -> Floats:
    """The share of its words that neither the list nor the source has."""
    if contest.zipfs is None:
        return np.zeros(len(contest))
    words = contest.words
    unknown = (contest.zipfs == 0) & words.is_word & ~contest.in_source
    return words.total(unknown) / words.word_counts


def odd_words(contest: Contest) -> Floats:
    """The log of the number of rare words that no other voice uses."""
    if contest.zipfs is None:
        return np.zeros(len(contest))
    words = contest.words
    rare = (contest.zipfs < _RARE_ZIPF) & words.is_word & ~contest.in_source
    return np.log1p(words.total(rare & words.of_one_voice(contest.voices)))


def collocation(contest: Contest) -> Floats:
    """For English: how much more often than by chance its neighbouring words go together.

    That is their mean pointwise mutual information, a small part of what a language model knows.
    """
    if contest.zipfs is None or contest.language != "en":
        return np.zeros(len(contest))
    words = contest.words
    names = [*words.words, SENTENCE_START]
    zipfs = np.append(contest.zipfs * words.is_word, _START_ZIPF)
    before = np.where(words.opens, len(words.words), np.append(0, words.ids[:-1]))
    pairs, pair_of = np.unique(before * len(names) + words.ids, return_inverse=True)
    first, second = np.divmod(pairs, len(names))
    listed = english_pairs().get
    seen = [listed(f"{names[a]} {names[b]}", 0) for a, b in zip(first.tolist(), second.tolist())]
    by_chance = _WEB_WORDS * 10 ** (zipfs[first] + zipfs[second] - 2 * 9)
    counts = np.where(seen, seen, np.minimum(by_chance, _UNLISTED_COUNT))
    information = np.log(counts / by_chance) * (zipfs[first] * zipfs[second] > 0)
    return words.total_by_token(information[pair_of]) / (words.word_counts + 1)
