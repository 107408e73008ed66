"""Each translator's record on a signal: good workers write good translations, by any measure."""

from array import array
from collections.abc import Container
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
    trust: Annotated[float, msgspec.Meta(ge=0, le=1)] = (
        1.0  # the share of its weight that it earned
    )


class HabitLearner:
    def __init__(self) -> None:
        self._numbers: dict[str | None, int] = {None: 0}
        self._columns: dict[str, tuple[array[int], array[float]]] = {}

    def add(self, translators: list[str | None], leads: dict[str, bytes]) -> None:
        """One segment: for each signal, the candidates' values less their mean, as doubles."""
        numbers = self._numbers
        who = array("i", [numbers.setdefault(name, len(numbers)) for name in translators])
        for name, values in leads.items():
            if name not in self._columns:
                self._columns[name] = array("i"), array("d")
            self._columns[name][0].extend(who)
            self._columns[name][1].frombytes(values)

    def estimate(self, with_records: Container[str]) -> dict[str, Habit]:
        habits = {}
        for name, columns in sorted(self._columns.items()):
            translator, leads = map(np.asarray, columns)
            habit = habits[name] = Habit(float(f"{np.sqrt(np.mean(leads**2)):.{DIGITS}g}"))
            if name in with_records:
                means = shrunk_means(
                    leads / (habit.spread or 1), translator, len(self._numbers)
                ).means
                listed = zip(self._numbers, (means.round(DIGITS) + 0.0).tolist())
                habit.translators = {who: mean for who, mean in listed if who and mean}
        return habits
