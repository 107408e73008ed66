"""Each translator's record on a signal: good workers write good translations, by any measure."""

from array import array
from collections.abc import Iterable
from typing import Annotated

import msgspec
import numpy as np

from corank_tools.stream.models import Stored
from corank_tools.workers.reliability import DIGITS
from corank_tools.workers.shrinkage import shrunk_means


class Habit(Stored):
    """What a corpus showed of one signal."""

    spread: Annotated[float, msgspec.Meta(ge=0)]  # within a segment, in the signal's own unit
    translators: dict[str, float] = {}  # each one's mean lead over their rivals, in spreads


class HabitLearner:
    def __init__(self, names: Iterable[str]) -> None:
        self._numbers: dict[str | None, int] = {None: 0}
        self._translators = array("i")
        self._leads = {name: array("d") for name in names}

    def add(self, translators: list[str | None], leads: dict[str, bytes]) -> None:
        """One segment: for each signal, the candidates' values less their mean, as doubles."""
        numbers = self._numbers
        self._translators.extend([numbers.setdefault(name, len(numbers)) for name in translators])
        for name, column in self._leads.items():
            column.frombytes(leads[name])

    def estimate(self) -> dict[str, Habit]:
        translator, habits = np.asarray(self._translators), {}
        for name, column in self._leads.items():
            leads = np.asarray(column)
            spread = float(f"{np.sqrt(np.mean(leads**2)) if len(leads) else 0:.{DIGITS}g}")
            means = shrunk_means(leads / (spread or 1), translator, len(self._numbers)).means
            listed = zip(self._numbers, (means.round(DIGITS) + 0.0).tolist())
            habits[name] = Habit(spread, {who: mean for who, mean in listed if who and mean})
        return habits
