"""N-gram overlap between every two of some tokenized texts, within the work limit."""

from corank_tools.core.arrays import Ints
from corank_tools.core.limits import MAX_OVERLAP_WORK, MAX_TOKENS, check_work
from corank_tools.text.metrics._overlap import shared_ngrams
from corank_tools.text.metrics._texts import Texts


def comparable(texts: list[str], characters: bool = False) -> Texts:
    """Encode texts that will each be compared with all the others."""
    encoded = Texts(texts, characters)
    if characters and encoded.longest > MAX_TOKENS:
        Texts(texts)  # the token limit holds for chrF too
    check_work("n-gram overlap", encoded.count * encoded.total, MAX_OVERLAP_WORK)
    return encoded


def ngram_matches(texts: list[str], max_order: int, characters: bool = False) -> tuple[Ints, Ints]:
    """Clipped matches [order, i, j], and each text's number of n-grams [order, i]."""
    matches = shared_ngrams(comparable(texts, characters), max_order)
    return matches, matches.diagonal(axis1=1, axis2=2)
