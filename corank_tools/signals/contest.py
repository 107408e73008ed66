"""All that a signal may see of one segment, with the measurements that several signals share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from corank_tools.metrics._overlap import corroborated
from corank_tools.metrics._texts import Texts
from corank_tools.metrics.arrays import Floats, Ints
from corank_tools.metrics.overlap import comparable
from corank_tools.metrics.tokenizers import tokenize_any_script
from corank_tools.selection.pool import Pool
from corank_tools.selection.similarity import Similarity
from corank_tools.workers.reliability import WorkerQualities, voices_of, vote_weights

OWN_FAMILY_VOTE = 0.5  # against 1 for another voice
OWN_VOTE = 0.3
DOUBT = 0.3  # a vote against every winner, so that confidence grows with the number of voices


class Ballot(NamedTuple):
    """Who votes for whom, and how loudly."""

    vote: Floats  # each candidate's weight as a voter
    say: Floats  # [i, j]: how much j's vote counts toward i
    own: Floats  # the vote that each candidate gives itself

    def heard(self) -> Floats:
        """The weight of the others' votes on each candidate."""
        return self.say @ self.vote

    def support(self, likeness: Floats) -> Floats:
        """The part of that weight which is in the candidate's favour."""
        return (self.say * likeness) @ self.vote


@dataclass
class Contest:
    """It holds no record, so neither references nor judgements can leak into a signal."""

    pool: Pool
    source: str | None
    compare: Similarity
    workers: WorkerQualities | None = None  # with none, every candidate has one vote
    supplied: Mapping[str, Sequence[float | None]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.pool.texts)

    @cached_property
    def similarity(self) -> Floats:
        return self.compare(self.pool.texts)

    @cached_property
    def voices(self) -> Ints:
        return np.array(voices_of(self.pool), np.int32)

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
            return Ballot(np.ones(len(self)), 1 - np.eye(len(self)), np.zeros(len(self)))
        voice, (translator, editor) = self.voices, self.qualities
        vote = vote_weights(translator + editor, self.workers.spread) / np.bincount(voice)[voice]
        say = np.where(self.kin, OWN_FAMILY_VOTE, voice[:, None] != voice)
        say.flat[:: len(say) + 1] = 0
        return Ballot(vote, say, OWN_VOTE * vote)

    @cached_property
    def tokens(self) -> Texts:
        return comparable([tokenize_any_script(text) for text in self.pool.texts])

    @cached_property
    def corroborated(self) -> Floats:
        """[n - 1, candidate]: the share of its n-grams that another voice has too."""
        return corroborated(self.tokens, self.voices, 3)
