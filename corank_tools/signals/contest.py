"""All that a signal may see of one segment, with the measurements that several signals share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corank_tools.languages import base_of
from corank_tools.metrics._overlap import corroborated
from corank_tools.metrics._texts import Texts
from corank_tools.metrics.arrays import Floats, Ints
from corank_tools.metrics.overlap import comparable
from corank_tools.metrics.tokenizers import lowercase_tokens, tokenize_any_script
from corank_tools.selection.pool import Pool
from corank_tools.selection.similarity import Similarity
from corank_tools.signals._vocabulary import Vocabulary
from corank_tools.signals.identification import identify
from corank_tools.signals.word_lists import word_list
from corank_tools.workers.habits import Habit
from corank_tools.workers.reliability import WorkerQualities, voices_of, vote_weights

OWN_FAMILY_VOTE = 0.5  # against 1 for another voice
OWN_VOTE = 0.3
DOUBT = 0.3  # a vote against every winner, so that confidence grows with the number of voices


class Ballot(NamedTuple):
    """Who votes for whom, and how loudly."""

    vote: Floats  # each candidate's weight as a voter
    say: Floats  # [i, j]: how much of j's vote counts toward i
    own: Floats  # the vote that each candidate gives itself
    heard: Floats  # the weight of the others' votes on each candidate
    turnout: Floats  # with its own; where nobody votes, anything but 0

    @classmethod
    def of(cls, vote: Floats, shares: Floats, own_share: float) -> "Ballot":
        say, own = shares * vote, own_share * vote
        say.flat[:: len(say) + 1] = 0
        heard = say.sum(axis=1)
        return cls(vote, say, own, heard, heard + own if own_share else np.maximum(heard, 1))

    def support(self, likeness: Floats) -> Floats:
        """The part of the others' votes which is in the candidate's favour."""
        support: Floats = np.vecdot(self.say, likeness)
        return support

    def mean(self, likeness: Floats) -> Floats:
        """Each candidate's likeness to the voters, itself among them."""
        return (self.support(likeness) + self.own) / self.turnout


@dataclass
class Contest:
    """It holds no record, so neither references nor judgements can leak into a signal."""

    pool: Pool
    source: str  # empty where there is none
    target_lang: str | None
    compare: Similarity
    workers: WorkerQualities | None = None  # with none, every candidate has one vote
    supplied: Mapping[str, Sequence[float | None]] = field(default_factory=dict)
    habits: Mapping[str, Habit] = field(default_factory=dict)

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
    def kin(self) -> Floats:
        """[i, j]: whether the two are of one family."""
        family = np.array(self.pool.families)
        same: Floats = family[:, None] == family
        return same

    @cached_property
    def qualities(self) -> tuple[Floats, Floats]:
        """Of each candidate's translator, and of its editor."""
        if self.workers is None:
            return np.zeros(len(self)), np.zeros(len(self))
        return self.workers.of(self.pool)

    @cached_property
    def ballot(self) -> Ballot:
        if self.workers is None:
            return Ballot.of(np.ones(len(self)), np.ones((len(self), len(self))), 0)
        voice, (translator, editor) = self.voices, self.qualities
        vote = vote_weights(translator + editor, self.workers.spread) / np.bincount(voice)[voice]
        shares = np.where(self.kin, OWN_FAMILY_VOTE, voice[:, None] != voice)
        return Ballot.of(vote, shares, OWN_VOTE)

    @cached_property
    def agreement(self) -> Floats:
        return self.ballot.mean(self.similarity)

    @cached_property
    def discord(self) -> float:
        """From 0, where all candidates are the same, to 1."""
        vote = self.ballot.vote
        return max(0.0, 1 - float(self.agreement @ vote / vote.sum()))

    @cached_property
    def tokens(self) -> Texts:
        return comparable([tokenize_any_script(text) for text in self.pool.texts])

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
        known = set(lowercase_tokens(self.source).split())
        return [token in known for token in self.words.tokens]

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
