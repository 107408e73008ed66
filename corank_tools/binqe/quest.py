"""The 17 QuEst baseline features (Callison-Burch et al. 2012), from the training pairs alone.

QuEst takes its language models, word frequencies and lexicon from the MT system's own training
corpus. Users seldom have that, so here they come from the labelled pairs.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

import msgspec
import numpy as np

from corank_tools.checks.relatedness.lexicon import TokenPair, Tokens
from corank_tools.core.stream.models import Stored
from corank_tools.text.metrics.rouge import share

Count = Annotated[int, msgspec.Meta(gt=0, lt=2**53)]

QUEST_NAMES = (
    "source_tokens",
    "mt_tokens",
    "source_token_length",
    "source_log_probability",
    "mt_log_probability",
    "mt_tokens_per_type",
    "likely_translations",
    "possible_translations_of_rare_words",
    *(f"{kind}_{n}grams" for n in (1, 2, 3) for kind in ("rare", "frequent")),
    "seen_1grams",
    "source_punctuation",
    "mt_punctuation",
)
_BACK_OFF = 5  # a history seen this often is trusted as much as the shorter one
_LEXICON_ROUNDS = 4
_LEXICON_MAX_TOKENS = 60
_LEXICON_PAIRS = 3_000  # memory goes with the product of each pair's lengths


def _ngrams(tokens: Tokens, n: int) -> list[str]:
    return list(map(" ".join, zip(*(tokens[i:] for i in range(n)))))


class NgramCounts(Stored, dict=True):
    orders: tuple[dict[str, Count], dict[str, Count], dict[str, Count]]

    @classmethod
    def of(cls, sentences: Sequence[Tokens]) -> "NgramCounts":
        one, two, three = (Counter(g for s in sentences for g in _ngrams(s, n)) for n in (1, 2, 3))
        return cls((one, two, three))

    @cached_property
    def _unigram_mass(self) -> int:
        return sum(self.orders[0].values()) + len(self.orders[0]) + 1

    @cached_property
    def _quartiles(self) -> list[list[float]]:
        return [np.quantile([*c.values()] or [0], [0.25, 0.75]).tolist() for c in self.orders]

    def log_probability(self, tokens: Tokens) -> float:
        """Under a trigram model in which each order is smoothed toward the one below."""
        total = 0.0
        for end, word in enumerate(tokens):
            probability = (self.orders[0].get(word, 0) + 1) / self._unigram_mass
            for n in range(1, min(end, 2) + 1):
                history = " ".join(tokens[end - n : end])
                seen = self.orders[n].get(f"{history} {word}", 0)
                trials = self.orders[n - 1].get(history, 0)
                probability = (seen + _BACK_OFF * probability) / (trials + _BACK_OFF)
            total += math.log10(probability)
        return total

    def frequency_shares(self, tokens: Tokens) -> list[float]:
        """The shares of n-grams in the rarest and commonest quartiles, then of seen words."""
        shares = []
        for n, (counts, (low, high)) in enumerate(zip(self.orders, self._quartiles), 1):
            found = [counts.get(ngram, 0) for ngram in _ngrams(tokens, n)]
            shares.append(share(sum(0 < count <= low for count in found), len(found)))
            shares.append(share(sum(count > high for count in found), len(found)))
        return [*shares, share(sum(word in self.orders[0] for word in tokens), len(tokens))]


def _translation_counts(pairs: Sequence[TokenPair]) -> dict[str, tuple[int, int]]:
    """For each source word, how many translations IBM Model 1 gives over 0.2 and over 0.01."""
    source_ids: dict[str, int] = {}
    target_ids: dict[str, int] = {}
    links, choices = [], []
    for source, target in pairs[:_LEXICON_PAIRS]:
        if source and target and max(len(source), len(target)) <= _LEXICON_MAX_TOKENS:
            rows = np.array([source_ids.setdefault(word, len(source_ids)) for word in source])
            columns = np.array([target_ids.setdefault(word, len(target_ids)) for word in target])
            links.append((rows << 32 | columns[:, None]).ravel())
            choices += [len(source)] * len(target)
    if not links:
        return {}
    entries, entry_of = np.unique(np.concatenate(links), return_inverse=True)
    token_of, word_of = np.repeat(np.arange(len(choices)), choices), entries >> 32
    probability = np.ones(len(entries))
    for _ in range(_LEXICON_ROUNDS):
        weight = probability[entry_of]
        expected = np.bincount(entry_of, weight / np.bincount(token_of, weight)[token_of])
        probability = expected / np.bincount(word_of, expected)[word_of]
    likely, possible = (np.bincount(word_of, probability > cut) for cut in (0.2, 0.01))
    return {word: (int(likely[i]), int(possible[i])) for word, i in source_ids.items()}


class QuestTables(Stored):
    source: NgramCounts
    target: NgramCounts
    translations: dict[str, tuple[int, int]]

    @classmethod
    def of(cls, pairs: Sequence[TokenPair]) -> "QuestTables":
        """Learn from tokenized sources and their correct translations."""
        sources, targets = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        return cls(NgramCounts.of(sources), NgramCounts.of(targets), _translation_counts(pairs))

    def features(self, source: Tokens, mt: Tokens) -> list[float]:
        """In the order of `QUEST_NAMES`."""
        options = [self.translations.get(word, (0, 0)) for word in source]
        frequencies = [self.source.orders[0].get(word, 1) for word in source]
        return [
            len(source),
            len(mt),
            share(sum(map(len, source)), len(source)),
            self.source.log_probability(source),
            self.target.log_probability(mt),
            share(len(mt), len(set(mt))),
            share(sum(likely for likely, _ in options), len(source)),
            share(sum(many / seen for (_, many), seen in zip(options, frequencies)), len(source)),
            *self.source.frequency_shares(source),
            sum(not token[0].isalnum() for token in source),
            sum(not token[0].isalnum() for token in mt),
        ]
