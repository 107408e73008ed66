"""How alike a segment's candidates are: a matrix from 0 to 1, hypothesis i against j."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.core.stream.models import Stored
from corank_tools.text.metrics._overlap import dot_products, shared_ngrams
from corank_tools.text.metrics._texts import Texts, comparable
from corank_tools.text.metrics.bleu import pairwise_bleu
from corank_tools.text.metrics.chrf import pairwise_chrf
from corank_tools.text.metrics.ter import rate_table
from corank_tools.text.tokenizers import (
    lowercase_words,
    split_if_unspaced,
    tokenize_any_script,
)

SimilarityName = Literal["tfidf", "ngram", "chrf", "bleu", "ter"]
Similarity = Callable[[list[str]], Floats]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]

STRAY_AGREEMENT = 0.15  # unrelated sentences share this much in function words alone


def cased_tokens(texts: list[str]) -> Texts:
    return comparable([tokenize_any_script(text) for text in texts])


def word_matches(tokens: Texts) -> Floats:
    """Clipped unigram plus bigram matches. The diagonal has each text's total."""
    matches = shared_ngrams(tokens, 2)
    both: Floats = np.add(matches[0], matches[1], dtype=float)
    return both


def f_score(matches: Floats | Ints, beta: float = 1) -> Floats:
    """From a matrix of matches. A `beta` over 1 weighs what i lacks of j above what it adds."""
    size = np.maximum(matches.diagonal(), 1) / (1 + beta**2)
    scores: Floats = matches / (size[:, None] + beta**2 * size)
    return scores


def word_f_scores(tokens: Texts) -> Floats:
    """The F1 of each two texts' unigrams and bigrams together."""
    return f_score(word_matches(tokens))


def ter_matrix(texts: list[str]) -> Floats:
    """The uncapped TER of each text i against each text j, ignoring case."""
    tokenized = [text.lower() for text in split_if_unspaced(texts)]
    return np.array(rate_table(tokenized, tokenized)).reshape(len(texts), len(texts))


class TfIdf(Stored):
    """Equation 8: the cosine of tf-idf vectors, with each candidate as a document."""

    documents: Count = 0
    frequencies: dict[str, Count] = {}

    @staticmethod
    def count(texts: list[str]) -> tuple[int, dict[str, int]]:
        """One segment's share of the document frequencies, for `add`."""
        words = comparable([lowercase_words(text) for text in texts])
        return len(texts), dict(zip(words.words(), words.text_counts()))

    def add(self, counts: tuple[int, dict[str, int]]) -> None:
        self.documents += counts[0]
        frequencies = self.frequencies
        for word, count in counts[1].items():
            frequencies[word] = frequencies.get(word, 0) + count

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
    "ngram": lambda texts: word_f_scores(cased_tokens(texts)),
    "chrf": lambda texts: pairwise_chrf(texts) / 100,
    "bleu": lambda texts: pairwise_bleu([tokenize_any_script(text) for text in texts]) / 100,
    "ter": lambda texts: np.maximum(0, 1 - ter_matrix(texts)),
}
