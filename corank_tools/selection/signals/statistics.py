"""What a whole corpus shows of each signal: its spread, and each translator's mean on it."""

from array import array
from collections.abc import Container
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.core.stream.models import Stored
from corank_tools.selection.workers.reliability import DIGITS
from corank_tools.selection.workers.shrinkage import shrunk_means

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class SignalStatistics(Stored):
    spread: Annotated[float, msgspec.Meta(ge=0)]  # within a segment, in the signal's own unit
    translators: dict[str, float] = {}  # each one's mean lead over their rivals, in spreads
    trust: Share = 1.0  # the share of its weight that the signal earned


class Leads(NamedTuple):
    """One segment's signals, each less its mean there."""

    translators: list[str | None]
    leads: dict[str, bytes]  # doubles, which are cheap to pass between processes as bytes


class LeadLog:
    """Collects each segment's `Leads`."""

    def __init__(self) -> None:
        self._numbers: dict[str | None, int] = {None: 0}
        self._columns: dict[str, tuple[array[int], array[float]]] = {}

    def add(self, translators: list[str | None], leads: dict[str, bytes]) -> None:
        numbers = self._numbers
        who = array("i", [numbers.setdefault(name, len(numbers)) for name in translators])
        for name, values in leads.items():
            if name not in self._columns:
                self._columns[name] = array("i"), array("d")
            self._columns[name][0].extend(who)
            self._columns[name][1].frombytes(values)

    def estimate(self, with_records: Container[str]) -> dict[str, SignalStatistics]:
        statistics = {}
        for name, columns in sorted(self._columns.items()):
            translator, leads = map(np.asarray, columns)
            spread = float(f"{np.sqrt(np.mean(leads**2)):.{DIGITS}g}")
            statistics[name] = SignalStatistics(spread)
            if name in with_records:
                means = shrunk_means(leads / (spread or 1), translator, len(self._numbers)).means
                listed = zip(self._numbers, (means.round(DIGITS) + 0.0).tolist())
                statistics[name].translators = {who: mean for who, mean in listed if who and mean}
        return statistics
