"""Signals from word lists. They are level where no list covers the segment's language."""

import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.selection.signals._vocabulary import rare_and_own
from corank_tools.selection.signals.context import SignalContext
from corank_tools.text.word_lists import english_pairs

_RARE_ZIPF = 2.5
_LEAST_ZIPF = 0.5  # below any word that is listed


def misspelt(context: SignalContext) -> Floats:
    """The share of its words that neither the list nor the source has."""
    if context.zipfs is None:
        return np.zeros(len(context))
    return context.words.share(rare_and_own(context.zipfs, context.in_source, _LEAST_ZIPF))


def odd_words(context: SignalContext) -> Floats:
    """The log of the number of rare words that no other voice uses."""
    if context.zipfs is None:
        return np.zeros(len(context))
    rare = rare_and_own(context.zipfs, context.in_source, _RARE_ZIPF)
    return np.log1p(context.words.lone_uses(rare, context.voices))


def collocation(context: SignalContext) -> Floats:
    """For English: how much more often than by chance its neighbouring words go together.

    That is their mean pointwise mutual information, a small part of what a language model knows.
    """
    if context.zipfs is None or context.language != "en":
        return np.zeros(len(context))
    return context.words.mutual_information(context.zipfs, english_pairs())
