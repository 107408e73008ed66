"""What a whole corpus shows of each signal: its spread, and each translator's mean on it."""

from array import array
from collections.abc import Container
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Floats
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
    """Collects each segment's `Leads`. Authors are numbered, and 0 is nobody."""

    def __init__(self) -> None:
        self.numbers: dict[str | None, int] = {None: 0}
        self.sizes = array("i")  # the number of candidates in each addition
        self.columns: dict[str, tuple[array[int], array[float]]] = {}  # authors and leads

    def add(self, translators: list[str | None], leads: dict[str, bytes]) -> None:
        numbers = self.numbers
        who = array("i", [numbers.setdefault(name, len(numbers)) for name in translators])
        self.sizes.append(len(who))
        for name, values in leads.items():
            if name not in self.columns:
                self.columns[name] = array("i"), array("d")
            self.columns[name][0].extend(who)
            self.columns[name][1].frombytes(values)

    def by_author(self, values: Floats) -> dict[str, float]:
        listed = zip(self.numbers, (values.round(DIGITS) + 0.0).tolist())
        return {author: value for author, value in listed if author and value}


def spread_of(leads: Floats) -> float:
    return float(f"{np.sqrt(np.mean(leads**2)):.{DIGITS}g}")


def signal_statistics(
    log: LeadLog, with_reputations: Container[str]
) -> dict[str, SignalStatistics]:
    statistics = {}
    for name, columns in sorted(log.columns.items()):
        translator, leads = map(np.asarray, columns)
        statistics[name] = SignalStatistics(spread := spread_of(leads))
        if name in with_reputations:
            means = shrunk_means(leads / (spread or 1), translator, len(log.numbers)).means
            statistics[name].translators = log.by_author(means)
    return statistics
