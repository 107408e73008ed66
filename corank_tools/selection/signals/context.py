"""What a signal may see of one segment, with the votes and measurements that signals share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals._vocabulary import Vocabulary
from corank_tools.selection.signals.statistics import SignalStatistics
from corank_tools.selection.workers.reliability import WorkerQualities, voices_of, vote_weights
from corank_tools.text.identification import identify
from corank_tools.text.languages import base_of
from corank_tools.text.metrics._overlap import corroborated
from corank_tools.text.metrics._texts import Texts
from corank_tools.text.metrics.overlap import comparable
from corank_tools.text.similarity import Similarity, cased_tokens
from corank_tools.text.tokenizers import lowercase_tokens
from corank_tools.text.word_lists import word_list

OWN_FAMILY_VOTE = 0.5  # against 1 for another voice
OWN_VOTE = 0.3
PRIOR_VOTE = 0.3  # a vote against every winner, so that confidence grows with the number of voices


class Votes(NamedTuple):
    """How much each candidate's similarity to each other one counts."""

    weights: Floats  # each candidate's, as a voter
    cast: Floats  # [i, j]: the weight of j's vote on i, which is 0 where j is i
    own: Floats  # the weight of each candidate's vote on itself
    from_family: Floats  # the part of each row of `cast` that is from the candidate's own family
    received: Floats  # the sum of each row of `cast`

    def support(self, similarity: Floats) -> Floats:
        """The part of the others' votes that is in each candidate's favour."""
        support: Floats = (self.cast * similarity).sum(axis=1)
        return support

    def mean(self, similarity: Floats) -> Floats:
        """Each candidate's weighted mean similarity to the voters, itself among them."""
        return ratio(self.support(similarity) + self.own, self.received + self.own)

    def confidence(self, similarity: Floats) -> Floats:
        return self.support(similarity) / (self.received + PRIOR_VOTE)

    def family_shares(self) -> Floats:
        """Of the votes on each candidate, the share that is its own and its family's."""
        return ratio(self.from_family + self.own, self.received + self.own)

    def average(self, values: Floats) -> float:
        """Of a number for each candidate, weighted by their votes."""
        return float(values @ self.weights / self.weights.sum())


def equal_votes(size: int) -> Votes:
    """Each candidate has one vote on each of the others."""
    nothing = np.zeros(size)
    return Votes(np.ones(size), 1 - np.eye(size), nothing, nothing, nothing + (size - 1))


def weighted_votes(weights: Floats, voices: Ints, families: Sequence[int]) -> Votes:
    """The candidates of a voice share one vote, and within it vote only on their own family."""
    weights = weights / np.bincount(voices)[voices]
    same_family = np.equal.outer(families, families)
    cast = weights * np.where(same_family, OWN_FAMILY_VOTE, voices[:, None] != voices)
    np.fill_diagonal(cast, 0)
    from_family = (cast * same_family).sum(axis=1)
    return Votes(weights, cast, OWN_VOTE * weights, from_family, cast.sum(axis=1))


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
