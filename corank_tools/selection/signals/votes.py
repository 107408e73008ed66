"""Who votes on whom among a segment's candidates, and with what weight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio

OWN_FAMILY_VOTE = 0.5  # against 1 for another voice
OWN_VOTE = 0.3
DOUBT = 0.3  # a vote against every winner, so that confidence grows with the number of voices


class Votes(NamedTuple):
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
        return self.support(similarity) / (self.received + DOUBT)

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
    """The candidates of a voice share one vote. Within a voice, only a family hears its own."""
    weights = weights / np.bincount(voices)[voices]
    same_family = np.equal.outer(families, families)
    cast = weights * np.where(same_family, OWN_FAMILY_VOTE, voices[:, None] != voices)
    np.fill_diagonal(cast, 0)
    from_family = (cast * same_family).sum(axis=1)
    return Votes(weights, cast, OWN_VOTE * weights, from_family, cast.sum(axis=1))
