"""What a signal may see of one segment, with the votes and measurements that signals share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Flags, Floats, Ints, ratio
from corank_tools.core.stream.models import Stored
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals._vocabulary import Vocabulary
from corank_tools.selection.workers.reliability import WorkerQualities, voices_of, vote_weights
from corank_tools.text.identification import identify
from corank_tools.text.languages import base_of
from corank_tools.text.metrics._overlap import corroborated
from corank_tools.text.metrics._texts import Texts, comparable
from corank_tools.text.similarity import Similarity, cased_tokens, word_f_scores
from corank_tools.text.tokenizers import lowercase_tokens
from corank_tools.text.word_lists import word_list

OWN_FAMILY_VOTE = 0.5  # against 1 for another voice
OWN_VOTE = 0.3
PRIOR_VOTE = 0.3  # a vote against every winner, so that confidence grows with the number of voices


class SpreadAndReputations(Stored):
    """What consensus learns of one signal from the corpus."""

    spread: Annotated[float, msgspec.Meta(ge=0)]  # within a segment, in the signal's own unit
    translators: dict[str, float] = {}  # each one's mean, in units of the spread
    trust: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1.0  # the share of its weight that it gets


class Votes(NamedTuple):
    """How much each candidate's similarity to each other one counts."""

    weights: Floats  # each candidate's, as a voter
    cast: Floats  # [i, j]: the weight of j's vote on i, which is 0 where j is i
    own: Floats  # the weight of each candidate's vote on itself

    def mean(self, similarity: Floats | Flags) -> Floats:
        """Each candidate's weighted mean similarity to the voters, itself among them."""
        support = (self.cast * similarity).sum(axis=1)
        return ratio(support + self.own, self.cast.sum(axis=1) + self.own)


@dataclass
class SignalContext:
    """A segment without its record, so that references and judgements cannot reach a signal."""

    pool: Pool
    source: str  # empty where there is none
    target_lang: str | None
    compare: Similarity
    workers: WorkerQualities | None  # with none, every candidate has one vote
    supplied: Mapping[str, Sequence[float | None]]  # by signal: numbers from earlier programs
    learnt: Mapping[str, SpreadAndReputations]  # by signal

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
        """The quality of each candidate's translator, and that of its editor."""
        if self.workers is None:
            return np.zeros(len(self)), np.zeros(len(self))
        return self.workers.of(self.pool)

    @cached_property
    def same_family(self) -> Flags:
        """[i, j]: whether they are one translation, or edits of it."""
        same: Flags = np.equal.outer(self.pool.families, self.pool.families)
        return same

    @cached_property
    def votes(self) -> Votes:
        """The candidates of a voice share one vote, and within it vote only on their own family."""
        if self.workers is None:
            return Votes(np.ones(len(self)), 1 - np.eye(len(self)), np.zeros(len(self)))
        weights, voices = vote_weights(np.add(*self.qualities), self.workers.spread), self.voices
        weights /= np.bincount(voices)[voices]
        cast = weights * np.where(self.same_family, OWN_FAMILY_VOTE, voices[:, None] != voices)
        np.fill_diagonal(cast, 0)
        return Votes(weights, cast, OWN_VOTE * weights)

    @cached_property
    def agreement(self) -> Floats:
        """The weighted mean similarity to the other candidates."""
        return self.votes.mean(self.similarity)

    @cached_property
    def disagreement(self) -> float:
        """From 0, where all candidates are the same, to 1."""
        weights = self.votes.weights
        return max(0.0, round(1 - float(self.agreement @ weights / weights.sum()), 12))

    def confidence(self, caseless: bool) -> Floats:
        """Agreement, discounted where there are few voters. It is reported, and never scored."""
        similarity, cast = self.similarity, self.votes.cast
        if caseless:
            similarity = np.maximum(similarity, word_f_scores(self.words.texts))
        return ratio((cast * similarity).sum(axis=1), cast.sum(axis=1) + PRIOR_VOTE)

    @cached_property
    def tokens(self) -> Texts:
        return cased_tokens(self.pool.texts)

    @cached_property
    def corroborated(self) -> Floats:
        """[n - 1, candidate]: the share of its n-grams that another voice has too."""
        return corroborated(self.tokens, self.voices, 3)

    @cached_property
    def words(self) -> Vocabulary:
        """The candidates' tokens, in lower case."""
        return Vocabulary(comparable([lowercase_tokens(text) for text in self.pool.texts]))

    @cached_property
    def in_source(self) -> list[bool]:
        """For each token of `words`, whether the source has it."""
        source = set(lowercase_tokens(self.source).split())
        return [token in source for token in self.words.tokens]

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
