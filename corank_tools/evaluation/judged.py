"""How people rate the winners, and what share of the possible gain that is."""

from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.records import Record, judgements_of

_LEVEL = 1e-9  # of the judgements' size: a smaller lead over the mean is rounding


class Standing(NamedTuple):
    """People's, on one segment. The last two are leads over a random choice."""

    judgement: float
    gained: float
    possible: float


class Jury:
    def __init__(self, record: Record, path: str) -> None:
        self._candidates, self._judgements = record["candidates"], judgements_of(record, path)

    def standing(self, text: str, index: object) -> Standing | None:
        """On the candidate at `index` or, if that is unjudged or stale, on those with its text."""
        same = {i: x for i, x in self._judgements.items() if self._candidates[i]["text"] == text}
        if not same:
            return None
        own = (
            same[index] if type(index) is int and index in same else sum(same.values()) / len(same)
        )
        everyone = self._judgements.values()
        mean, best = sum(everyone) / len(everyone), max(everyone)
        if best - mean <= _LEVEL * abs(mean):
            return Standing(own, 0.0, 0.0)
        return Standing(own, own - mean, best - mean)


def gains(totals: Floats) -> Floats:
    """From sums of standings, along the last axis: 0 is a random choice and 100 the best."""
    percent: Floats = 100 * ratio(totals[..., 1], totals[..., 2])
    return percent


def stacked(standings: list[Standing | None]) -> Floats:
    """An unjudged segment adds nothing to any sum."""
    return np.array([standing or Standing(0, 0, 0) for standing in standings], float)
