"""All that a signal may see of one segment, with the measurements that several signals share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from corank_tools.core.arrays import Floats, Ints
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals._vocabulary import Vocabulary
from corank_tools.selection.signals.statistics import SignalStatistics
from corank_tools.selection.signals.votes import Votes, equal_votes, weighted_votes
from corank_tools.selection.workers.reliability import WorkerQualities, voices_of, vote_weights
from corank_tools.text.identification import identify
from corank_tools.text.languages import base_of
from corank_tools.text.metrics._overlap import corroborated
from corank_tools.text.metrics._texts import Texts
from corank_tools.text.metrics.overlap import comparable
from corank_tools.text.similarity import Similarity, cased_tokens
from corank_tools.text.tokenizers import lowercase_tokens
from corank_tools.text.word_lists import word_list


@dataclass
class SignalContext:
    """It holds no record, so neither references nor judgements can leak into a signal."""

    pool: Pool
    source: str  # empty where there is none
    target_lang: str | None
    compare: Similarity
    workers: WorkerQualities | None = None  # with none, every candidate has one vote
    supplied: Mapping[str, Sequence[float | None]] = field(default_factory=dict)
    statistics: Mapping[str, SignalStatistics] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.pool.texts)

    @cached_property
    def similarity(self) -> Floats:
        return self.compare(self.pool.texts)

    @cached_property
    def voices(self) -> Ints:
        voices = voices_of(self.pool) if self.workers is None else self.workers.voices(self.pool)
        return np.array(voices, np.int32)

    @cached_property
    def qualities(self) -> tuple[Floats, Floats]:
        """Of each candidate's translator, and of its editor."""
        if self.workers is None:
            return np.zeros(len(self)), np.zeros(len(self))
        return self.workers.of(self.pool)

    @cached_property
    def votes(self) -> Votes:
        if self.workers is None:
            return equal_votes(len(self))
        weights = vote_weights(np.add(*self.qualities), self.workers.spread)
        return weighted_votes(weights, self.voices, self.pool.families)

    @cached_property
    def agreement(self) -> Floats:
        return self.votes.mean(self.similarity)

    @cached_property
    def disagreement(self) -> float:
        """From 0, where all candidates are the same, to 1."""
        return max(0.0, round(1 - self.votes.average(self.agreement), 12))

    @cached_property
    def tokens(self) -> Texts:
        return cased_tokens(self.pool.texts)

    @cached_property
    def corroborated(self) -> Floats:
        """[n - 1, candidate]: the share of its n-grams that another voice has too."""
        return corroborated(self.tokens, self.voices, 3)

    @cached_property
    def words(self) -> Vocabulary:
        """In lower case."""
        return Vocabulary(comparable([lowercase_tokens(text) for text in self.pool.texts]))

    @cached_property
    def in_source(self) -> list[bool]:
        """For each of the tokens of `words`."""
        return self.words.among(set(lowercase_tokens(self.source).split()))

    @cached_property
    def language(self) -> str | None:
        """The base code of ``target_lang`` or, failing that, of what the candidates are in."""
        return base_of(self.target_lang) or identify(" ".join(dict.fromkeys(self.pool.texts)))

    @cached_property
    def zipfs(self) -> list[float] | None:
        """How common each token of `words` is. None with no list, or one that lacks most words."""
        listed = word_list(self.language)
        if listed is None:
            return None
        zipfs = listed.zipfs(self.words.tokens)
        return zipfs if self.words.are_most(zipfs) else None
