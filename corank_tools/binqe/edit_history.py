"""How often the editors changed each word, and how much they edited after each source word."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.records import Record, is_usable
from corank_tools.core.states import was_not_edited
from corank_tools.core.stream.models import Stored
from corank_tools.text.markup import normalizer
from corank_tools.text.metrics.rouge import share
from corank_tools.text.metrics.ter import align_words
from corank_tools.text.tokenizers import lowercase_tokens

HISTORY_NAMES = (
    "word_edit_rate",
    "bigram_edit_rate",
    "source_edit_rate",
    "new_words",
    "new_bigrams",
    "log_length",
)
_MAX_TOKENS = 200  # of each text; keeps a model small whatever it was trained on
_SOURCE_STEM = 6  # letters
# A rate is shrunk toward the mean, as if this many more cases had been average.
_TARGET_PRIOR, _SOURCE_PRIOR = 4, 10


class PostEdit(NamedTuple):
    """What an editor did to one MT output, in lowercased words and punctuation marks."""

    source: list[str]
    mt: list[str]
    is_kept: list[bool]  # for each token of `mt`
    hter: float  # at most 1. Words are not stemmed, so a changed ending counts.


def edit_of(pair: Record) -> PostEdit | None:
    """None for a pair that nobody has edited yet, or that had no MT to edit."""
    texts = [pair.get("source") or "", pair.get("mt"), pair.get("post_edit")]
    if not all(type(text) is str for text in texts) or not all(map(is_usable, texts[1:])):
        return None
    if was_not_edited(pair):
        return None
    plain = normalizer(pair)
    source, mt, post_edit = (lowercase_tokens(plain(within_limit(str(text)))) for text in texts)
    ter = align_words(mt, post_edit)
    return PostEdit(source.split(), mt.split(), ter.matched(), round(min(ter.score, 1.0), 6))


def _bigrams(tokens: list[str]) -> list[str]:
    """Padded with an empty word at each end."""
    return list(map(" ".join, zip(["", *tokens], [*tokens, ""])))


def _stems(source: list[str]) -> list[str]:
    return [token[:_SOURCE_STEM] for token in source]


class Rates(Stored):
    mean: float
    known: dict[str, float]

    @classmethod
    def of(cls, cases: Iterable[tuple[str, float]], prior: int) -> "Rates":
        counts: Counter[str] = Counter()
        sums: dict[str, float] = {}
        for key, value in cases:
            counts[key] += 1
            sums[key] = sums.get(key, 0.0) + value
        mean = round(share(sum(sums.values()), counts.total()), 3)
        shrunk = {k: round((sums[k] + prior * mean) / (n + prior), 3) for k, n in counts.items()}
        return cls(mean, shrunk)

    def mean_over(self, keys: list[str]) -> float:
        rates = [self.known.get(key, self.mean) for key in keys]
        return sum(rates) / len(rates) if rates else self.mean

    def new_share(self, keys: list[str]) -> float:
        return share(sum(key not in self.known for key in keys), len(keys))


def _bigram_cases(edit: PostEdit) -> Iterable[tuple[str, float]]:
    """Each bigram, with the share of its two words that were changed."""
    kept = [True, *edit.is_kept[:_MAX_TOKENS], True]
    return zip(_bigrams(edit.mt[:_MAX_TOKENS]), (1 - (a + b) / 2 for a, b in pairwise(kept)))


class EditHistory(Stored):
    words: Rates
    bigrams: Rates
    sources: Rates

    @classmethod
    def of(cls, edits: Sequence[PostEdit]) -> "EditHistory":
        words = ((w, not kept) for e in edits for w, kept in zip(e.mt[:_MAX_TOKENS], e.is_kept))
        bigrams = (case for edit in edits for case in _bigram_cases(edit))
        sources = (
            (s, e.hter) for e in edits for s in dict.fromkeys(_stems(e.source[:_MAX_TOKENS]))
        )
        return cls(
            Rates.of(words, _TARGET_PRIOR),
            Rates.of(bigrams, _TARGET_PRIOR),
            Rates.of(sources, _SOURCE_PRIOR),
        )

    def features(self, source: list[str], mt: list[str]) -> list[float]:
        """In the order of `HISTORY_NAMES`."""
        bigrams = _bigrams(mt)
        return [
            self.words.mean_over(mt),
            self.bigrams.mean_over(bigrams),
            self.sources.mean_over(_stems(source)),
            self.words.new_share(mt),
            self.bigrams.new_share(bigrams),
            math.log1p(len(mt)),
        ]
