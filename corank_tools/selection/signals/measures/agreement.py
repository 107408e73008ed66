"""Signals from how far a segment's candidates agree, and from who wrote them."""

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.selection.signals.context import SignalContext
from corank_tools.text.metrics._overlap import shared_ngrams
from corank_tools.text.metrics.overlap import comparable
from corank_tools.text.similarity import word_f_scores

_CHARACTER_ORDER = 4
_FEW = {2: 1.0, 3: 0.3}  # by the number of voices


def agreement(context: SignalContext) -> Floats:
    """The weighted mean similarity to the other candidates."""
    return context.agreement


def coverage(context: SignalContext) -> Floats:
    """How much of the others' character n-grams it has, case aside. People punish omissions."""
    numbers: dict[str, int] = {}
    places = [numbers.setdefault(text.lower(), len(numbers)) for text in context.pool.texts]
    shared = shared_ngrams(comparable(list(numbers), characters=True), _CHARACTER_ORDER)
    totals = shared.diagonal(axis1=1, axis2=2)  # [order, j]
    # [i, j]: the share of j's n-grams that i has, as a mean over the orders that j has any of.
    recall = (shared * ratio(1, totals * np.count_nonzero(totals, axis=0))[:, None]).sum(axis=0)
    return context.votes.mean(recall[places][:, places])


def confidence(context: SignalContext, caseless: bool = False) -> Floats:
    """Agreement, discounted where few others are heard. It is reported, and never scored."""
    likeness = context.similarity
    if caseless:
        likeness = np.maximum(likeness, word_f_scores(context.words.texts))
    return context.votes.confidence(likeness)


def translator(context: SignalContext) -> Floats:
    return context.qualities[0]


def translator_among_few(context: SignalContext) -> Floats:
    """Agreement cannot decide between two answers, and hardly among three, so authors must."""
    voices = len(set(context.voices.tolist()))
    return context.qualities[0] * _FEW.get(voices, 0.0)


def editor(context: SignalContext) -> Floats:
    return context.qualities[1]


def revision(context: SignalContext) -> Floats:
    """A family agrees most with its laziest edit.

    To offset that, an edit earns credit for changing its original, though none for replacing it,
    as far as the votes on it are its family's.
    """
    if context.workers is None or not any(context.pool.is_edit):
        return np.zeros(len(context))
    originals = [place if of is None else of for place, of in enumerate(context.pool.originals)]
    kept: Floats = context.similarity[range(len(context)), originals]
    return kept * (1 - kept) * context.votes.family_shares()


def bigrams(context: SignalContext) -> Floats:
    """The share of a candidate's bigrams that another voice has too."""
    shares: Floats = context.corroborated[1]
    return shares


def trigrams(context: SignalContext) -> Floats:
    shares: Floats = context.corroborated[2]
    return shares
