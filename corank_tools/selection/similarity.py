"""How alike a segment's candidates are: a matrix from 0 to 1, hypothesis i against j."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Literal

import numpy as np

from corank_tools.metrics._overlap import dot_products
from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.metrics.bleu import pairwise_bleu
from corank_tools.metrics.chrf import pairwise_chrf
from corank_tools.metrics.overlap import comparable, ngram_matches
from corank_tools.metrics.ter import rate_table
from corank_tools.metrics.tokenizers import (
    lowercase_words,
    split_if_unspaced,
    tokenize_any_script,
)

SimilarityName = Literal["tfidf", "ngram", "chrf", "bleu", "ter"]
Similarity = Callable[[list[str]], Floats]


def ngram_f1(texts: list[str]) -> Floats:
    """The F1 of clipped unigram and bigram matches, over cased tokens."""
    matches, totals = ngram_matches([tokenize_any_script(text) for text in texts], 2)
    size = totals[0] + totals[1]
    return ratio(2 * (matches[0] + matches[1]), size[:, None] + size)


def ter_matrix(texts: list[str]) -> Floats:
    """The uncapped TER of each text i against each text j, ignoring case."""
    tokenized = [text.lower() for text in split_if_unspaced(texts)]
    return np.array(rate_table(tokenized, tokenized)).reshape(len(texts), len(texts))


class TfIdf:
    """Equation 8: the cosine of tf-idf vectors, with each candidate as a document."""

    def __init__(self, documents: int = 0, frequencies: dict[str, int] | None = None) -> None:
        self.documents = documents
        self.frequencies = Counter(frequencies)

    @staticmethod
    def count(texts: list[str]) -> tuple[int, dict[str, int]]:
        """One segment's share of the document frequencies, for `add`."""
        words = comparable([lowercase_words(text) for text in texts])
        return len(texts), dict(zip(words.words(), words.text_counts()))

    def add(self, counts: tuple[int, dict[str, int]]) -> None:
        self.documents += counts[0]
        self.frequencies.update(counts[1])

    def __call__(self, texts: list[str]) -> Floats:
        words = comparable([lowercase_words(text) for text in texts])
        # scikit-learn's smoothed idf. Without it, words that all agree on would weigh nothing.
        documents, frequency = self.documents + 1, self.frequencies.get
        idf = [1 + math.log(documents / (frequency(word, 0) + 1)) for word in words.words()]
        products = dot_products(words, np.array(idf))
        norms = np.sqrt(products.diagonal())
        return ratio(products, norms[:, None] * norms)


# Those that need nothing but the segment.
SIMILARITIES: dict[str, Similarity] = {
    "ngram": ngram_f1,
    "chrf": lambda texts: pairwise_chrf(texts) / 100,
    "bleu": lambda texts: pairwise_bleu([tokenize_any_script(text) for text in texts]) / 100,
    "ter": lambda texts: np.maximum(0, 1 - ter_matrix(texts)),
}
