"""The passes that a workflow makes over its records, from a pipe or from a Python list."""

import os
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.core.stream.sources import Batch

Value = TypeVar("Value")
Counts = TypeVar("Counts", bound="Tally")
Transformer = Callable[[Record], Record | list[Record]]
Step = Callable[..., Any]  # takes a record, after its position if it has been spooled
Errors = list[tuple[int, str]]  # each line, counted from its batch's first, with the reason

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


class Outcome(NamedTuple):
    """The results of one batch."""

    values: list[Any]
    value_lines: list[int]
    errors: Errors
    failed_positions: list[int]
    tallies: list[Tally]
    counters: dict[str, Counter[Any]]


class Corpus(ABC):
    """Runs a workflow's functions over the records, in order and a batch at a time.

    A function that is given a record may run in another process. It reports through its result,
    by raising RecordError, or by counting. Each batch has its own counts, which are summed
    here, so look them up for each record.
    """

    name = "records"  # for messages

    def __init__(self, jobs: int | None, note: Callable[[str], None], skips_bad: bool) -> None:
        self.jobs = jobs or _available_cores()
        self.note = note
        self.passed = 0  # records that were processed with no error
        self._skips_bad = skips_bad
        self._tallies: dict[type[Tally], Any] = {}
        self._counters: dict[str, Counter[Any]] = defaultdict(Counter)
        self._withdrawn: frozenset[int] = frozenset()  # spooled records that a later pass rejected

    @property
    def counts(self) -> Counter[str]:
        """Plain counts, by name."""
        return self._counters[""]

    def counter(self, name: str) -> Counter[Any]:
        """How often each value of one thing occurs, in the order in which they first came."""
        return self._counters[name]

    def tally(self, kind: type[Counts]) -> Counts:
        """Counts that have methods of their own."""
        if kind not in self._tallies:
            self._tallies[kind] = kind()
        counts: Counts = self._tallies[kind]
        return counts

    @property
    def rejected(self) -> int:
        """The number of bad lines that were set aside."""
        return 0

    def transform(self, function: Transformer) -> None:
        """Write what `function` makes of each record."""
        self._emit(function, self._batches())

    def map(self, function: Callable[[Record], Value]) -> Iterator[Value]:
        """What `function` makes of each record."""

        def batches() -> Iterator[list[Value]]:
            for batch, outcome in self._run(function, self._batches()):
                yield outcome.values
                self._flush()
                self._reject_lines(batch, outcome.errors)

        return chain.from_iterable(batches())

    def gather(
        self,
        measure: Callable[[Record], Value],
        absorb: Callable[[Value], object],
        *,
        spool: bool = False,
    ) -> None:
        """Measure each record, and absorb the results in order in this process.

        With `spool`, the records that passed are kept for `revisit` and `replay`.
        """
        keep, accepted = self._new_spool() if spool else None, 0
        for batch, outcome in self._run(measure, self._batches()):
            first, errors = accepted, outcome.errors
            for line, value in zip(outcome.value_lines, outcome.values):
                try:
                    absorb(value)
                    accepted += 1
                except RecordError as error:
                    errors.append((line, str(error)))
                    if not self._skips_bad:
                        break
            self._flush()
            batch = self._reject_lines(batch, sorted(errors))
            if keep is not None:
                keep(batch._replace(positions=range(first, accepted)))

    def revisit(self, measure: Callable[[int, Record], Value]) -> Iterator[Value]:
        """Measure the spooled records again, writing nothing."""
        return self._revisit(measure, self._spooled())

    def replay(self, function: Callable[[int, Record], Record | list[Record]]) -> None:
        """Write what `function` makes of each spooled record and its position among them."""
        self._emit(function, self._spooled())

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

    def time_left(self, done: int, total: int, seconds: float) -> None:  # noqa: B027
        """Show the progress of slow work."""

    def warn_if_common(self, count: int, warning: str) -> None:
        """Warn if enough records are affected to rule out a stray typo."""
        if count and count >= _COMMON_SHARE * self.passed:
            self.note(f"warning: {warning}")

    def warn_if_any(self, count: int, warning: str) -> None:
        if count:
            self.note(f"warning: {warning}: {count:,}")

    def _flush(self) -> None:  # noqa: B027
        """Pass on what has been written so far."""

    @abstractmethod
    def _batches(self) -> Iterator[Batch]:
        """The input."""

    @abstractmethod
    def _lines(self, batch: Batch) -> tuple[Iterable[tuple[int, Any]], Callable[[Any], Any]]:
        """A batch's numbered lines, and the function that gives a line's record or None."""

    @abstractmethod
    def _reject_lines(self, batch: Batch, errors: Errors) -> Batch:
        """Stop at a batch's first bad line, or set them all aside and return the rest."""

    @abstractmethod
    def _emit(self, function: Step, batches: Iterator[Batch]) -> None:
        """Write what `function` makes of each record."""

    @abstractmethod
    def _new_spool(self) -> Callable[[Batch], None]:
        """The function that keeps a batch for `_spooled`."""

    @abstractmethod
    def _spooled(self) -> Iterator[Batch]: ...

    def _revisit(self, measure: Step, batches: Iterator[Batch]) -> Iterator[Any]:
        withdrawn: list[int] = []
        for batch, outcome in self._run(measure, batches):
            self._reject_lines(batch, outcome.errors)
            withdrawn += outcome.failed_positions
            yield from outcome.values
        self._withdrawn |= {*withdrawn}

    def _run(self, function: Step, batches: Iterator[Batch]) -> Iterator[tuple[Batch, Outcome]]:
        work = partial(self._work, function)
        # The first batch is done here, so that a small input never pays for starting workers.
        for batch in batches if self.jobs == 1 else islice(batches, 1):
            yield batch, self._count(batch, work(batch))
        if second := next(batches, None):
            from corank_tools.core.stream.parallel import ordered_map

            for batch, outcome in ordered_map(work, chain([second], batches), self.jobs):
                yield batch, self._count(batch, outcome)

    def _work(self, function: Step, batch: Batch) -> Outcome:
        so_far = self._tallies, self._counters
        self._tallies, self._counters = {}, defaultdict(Counter)
        positions, position = None if batch.positions is None else iter(batch.positions), -1
        values, value_lines, errors, failed = [], [], [], []
        lines, decode = self._lines(batch)
        for number, line in lines:
            try:
                if (record := decode(line)) is None:
                    continue
                if positions is None:
                    values.append(function(record))
                elif (position := next(positions)) in self._withdrawn:
                    continue
                else:
                    values.append(function(position, record))
                value_lines.append(number)
            except RecordError as error:
                errors.append((number, str(error)))
                failed.append(position)
                if not self._skips_bad:
                    break
        counted = list(self._tallies.values()), self._counters
        self._tallies, self._counters = so_far
        return Outcome(values, value_lines, errors, failed, *counted)

    def _count(self, batch: Batch, outcome: Outcome) -> Outcome:
        for tally in outcome.tallies:
            self.tally(type(tally)).add(tally)
        for name, counter in outcome.counters.items():
            self._counters[name].update(counter)
        self.passed += len(outcome.values)
        return outcome
