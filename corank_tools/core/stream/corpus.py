"""What a workflow needs of its records, whether they come down a pipe or from a Python list."""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from corank_tools.core.records import Record
from corank_tools.core.stream.sinks import write_atomically

Value = TypeVar("Value")
Counts = TypeVar("Counts", bound="Tally")
Absorber = Callable[[Value], object]
Transformer = Callable[[Record], Record | list[Record]]
Replayer = Callable[[int, Record], Record | list[Record]]

_COMMON_SHARE = 0.1


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Tally:
    """Counts that are summed over processes. A subclass declares them, as integers or Counters."""

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            if isinstance(value, Counter):
                getattr(self, name).update(value)
            else:
                setattr(self, name, getattr(self, name) + value)


class Corpus(ABC):
    """Runs a workflow's functions over the records, in order.

    A function that is given a record may run in another process. It reports through its result,
    by raising RecordError, or by counting in `tally`.
    """

    name = "records"  # for messages

    def __init__(self, jobs: int | None, note: Callable[[str], None]) -> None:
        self.jobs = jobs or _available_cores()
        self.note = note
        self._tallies: dict[type[Tally], Any] = {}
        self.passed = 0  # records that were processed with no error

    def tally(self, kind: type[Counts]) -> Counts:
        """The counts of this kind. Call it for each record, since each batch has its own."""
        if kind not in self._tallies:
            self._tallies[kind] = kind()
        counts: Counts = self._tallies[kind]
        return counts

    @property
    def rejected(self) -> int:
        """The number of bad lines that were set aside."""
        return 0

    @abstractmethod
    def transform(self, function: Transformer) -> None:
        """Write what `function` makes of each record."""

    @abstractmethod
    def map(self, function: Callable[[Record], Value]) -> Iterator[Value]:
        """What `function` makes of each record."""

    @abstractmethod
    def gather(
        self, measure: Callable[[Record], Value], absorb: Absorber[Value], *, spool: bool = False
    ) -> None:
        """Measure each record, and absorb the results in order in this process.

        With `spool`, the records that passed are kept for `revisit` and `replay`.
        """

    @abstractmethod
    def revisit(self, measure: Callable[[int, Record], Value]) -> Iterator[Value]:
        """Measure the spooled records again, writing nothing."""

    @abstractmethod
    def replay(self, function: Replayer) -> None:
        """Write what `function` makes of each spooled record and its position among them."""

    @abstractmethod
    def write(self, records: Iterable[Record]) -> None:
        """Write records that were made in this process."""

    def revisit_some(self, measure: Callable[[int, Record], Value], mask: bytes) -> Iterator[Value]:
        """`revisit` for the records whose byte in `mask` is not zero."""
        return chain.from_iterable(self.revisit(lambda i, x: [measure(i, x)] if mask[i] else []))

    def write_some(self, mask: bytes) -> None:
        """Write those spooled records unchanged."""
        self.replay(lambda position, record: [record] if mask[position] else [])

    def save(self, path: str, chunks: Iterable[bytes]) -> None:
        """Write a side file, such as a model."""
        write_atomically(path, chunks)

    def report(self, text: str) -> None:  # noqa: B027 - only commands print it
        """Print a note that is not a warning."""

    def time_left(self, done: int, total: int, seconds: float) -> None:  # noqa: B027
        """Show the progress of slow work."""

    def warn_if_common(self, count: int, warning: str) -> None:
        """Warn if enough records are affected to rule out a stray typo."""
        if count and count >= _COMMON_SHARE * self.passed:
            self.note(f"warning: {warning}")

    def warn_if_any(self, count: int, warning: str) -> None:
        if count:
            self.note(f"warning: {warning}: {count:,}")
