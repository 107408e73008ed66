"""The stream that every command reads and writes through."""

import os
import select
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import chain, compress, islice, starmap
from typing import Any, NamedTuple

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.limits import LINE_TOO_LONG
from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Absorber, Corpus, Replayer, Tally, Transformer, Value
from corank_tools.core.stream.jsonl import FAILED, decode_line, encode_line
from corank_tools.core.stream.messages import Messages
from corank_tools.core.stream.sinks import Outputs, Sink
from corank_tools.core.stream.sources import Batch, read_batches
from corank_tools.core.stream.spool import Spool, records_in

# A batch, after the positions of its records. Only spooled records have positions.
_Task = tuple[Sequence[int] | None, Batch]
_Step = Callable[..., Any]  # takes a record, after its position if it has one

_MAX_REJECTED_CHARACTERS = 4 << 20  # escaped, this much still fits on one line


class _Outcome(NamedTuple):
    """The results of one batch. Lines are counted from the batch's first."""

    values: list[Any]
    value_lines: list[int]
    errors: list[tuple[int, str]]
    failed_positions: list[int]
    tallies: list[Tally]
    passed: int


class Stream(Corpus):
    """A command's input and output, in several processes, with bad records rejected."""

    def __init__(
        self,
        paths: Sequence[str],
        jobs: int | None,
        rejects: str | None,
        messages: Messages,
        outputs: Outputs | None = None,
        output: str | None = None,
    ) -> None:
        self.paths = paths
        super().__init__(jobs, messages.note)
        self.progress = messages.progress
        self.say = messages.say
        self.files = Outputs() if outputs is None else outputs
        self.output = Sink(1, "standard output")
        if output is not None:
            self.output = self.files.growing(output, at_once=True)
        self.writes_jsonl = True
        self.status = 0  # the exit status, if no error stops the run
        self._messages = messages
        self._rejects_path = rejects
        self._rejects = None if rejects is None else self.files.growing(rejects)
        self._rejected: Counter[str] = Counter()  # by file; shared with the streams beside this
        self._spool: Spool | None = None
        self._is_replaying = False
        self._withdrawn: frozenset[int] = frozenset()  # spooled records that a later pass rejected

    def beside(self, path: str) -> "Stream":
        """Another input of the same command, such as its training file."""
        other = copy(self)
        other.paths, other._tallies, other.passed, other._spool = [path], {}, 0, None
        other.name, other._withdrawn = path, frozenset()
        return other

    @property
    def rejected(self) -> int:
        return self._rejected.total()

    def save(self, path: str, chunks: Iterable[bytes]) -> None:
        self.files.whole(path, chunks)

    def report(self, text: str) -> None:
        self.note(text)

    def time_left(self, done: int, total: int, seconds: float) -> None:
        self._messages.time_left(done, total, seconds)

    def transform(self, function: Transformer) -> None:
        self._emit(function, _unnumbered(self.paths))

    def map(self, function: Callable[[Record], Value]) -> Iterator[Value]:
        def batches() -> Iterator[list[Value]]:
            for batch, outcome in self._run(function, _unnumbered(self.paths)):
                yield outcome.values
                _flush(self.output)
                self._reject_lines(batch, outcome.errors)

        return chain.from_iterable(batches())

    def gather(
        self, measure: Callable[[Record], Value], absorb: Absorber[Value], *, spool: bool = False
    ) -> None:
        if spool:
            self._spool = Spool()
        accepted = 0
        for batch, outcome in self._run(measure, _unnumbered(self.paths)):
            first_record, errors = accepted, outcome.errors
            for line, value in zip(outcome.value_lines, outcome.values):
                try:
                    absorb(value)
                    accepted += 1
                except RecordError as error:
                    errors.append((line, str(error)))
                    if self._rejects is None:
                        break
            _flush(self.output)
            batch = self._reject_lines(batch, sorted(errors))
            if spool and self._spool is not None:
                self._spool.add(range(first_record, accepted), batch)

    def replay(self, function: Replayer) -> None:
        self._emit(function, self._spooled())

    def replay_slowly(self, function: Callable[[int, Record], Record], threads: int) -> None:
        """`replay` for slow work that frees the GIL: a record at a time, and with the time left."""
        from corank_tools.core.stream.parallel import ordered_threads

        assert self._spool is not None, "gather(spool=True) comes first"
        started, done = time.monotonic(), 0

        def work(task: _Task) -> _Outcome:
            return copy(self)._work(function, True, task)

        lines = (
            ([position], Batch(batch.file, batch.first_line + index, line))
            for positions, batch in self._spool
            for position, index, line in records_in(positions, batch)
        )
        for (_, line), outcome in ordered_threads(work, lines, threads):
            self._write_out(line, outcome)
            done += len(line.data) + 1
            self._messages.time_left(done, self._spool.size, time.monotonic() - started)

    def revisit(self, measure: Callable[[int, Record], Value]) -> Iterator[Value]:
        return self._revisit(measure, self._spooled())

    def revisit_some(self, measure: Callable[[int, Record], Value], mask: bytes) -> Iterator[Value]:
        def masked(positions: range, batch: Batch) -> _Task:
            # The other lines are left blank, so that an error still names the right one.
            lines = [b""] * (batch.data.count(b"\n") + 1)
            own = mask[positions.start : positions.stop]
            for _, index, line in compress(records_in(positions, batch), own):
                lines[index] = line
            return list(compress(positions, own)), batch._replace(data=b"\n".join(lines))

        tasks = (task for task in self._spooled() if any(mask[task[0].start : task[0].stop]))
        return self._revisit(measure, starmap(masked, tasks))

    def write_some(self, mask: bytes) -> None:
        for positions, batch in self._spooled():
            kept = compress(records_in(positions, batch), mask[positions.start : positions.stop])
            lines = [line for position, _, line in kept if position not in self._withdrawn]
            self.output.write(b"\n".join([*lines, b""]))

    def _revisit(self, measure: _Step, tasks: Iterator[_Task]) -> Iterator[Any]:
        withdrawn: list[int] = []
        for batch, outcome in self._run(measure, tasks):
            self._reject_lines(batch, outcome.errors)
            withdrawn += outcome.failed_positions
            yield from outcome.values
        self._withdrawn |= {*withdrawn}

    def write(self, records: Iterable[Record]) -> None:
        for record in records:
            self.output.write(encode_line(record))

    def reject(self, file: str, line: int, reason: str, text: str) -> None:
        """Stop at a bad line or, with --rejects, save it."""
        if self._rejects is None:
            raise InputError(f"{file}:{line}: {reason}")
        name, reason, text = (
            part[:_MAX_REJECTED_CHARACTERS].encode(errors="backslashreplace").decode()
            for part in (file, reason, text)
        )
        saved = {"file": name, "line": line, "reason": reason, "text": text}
        self._rejects.write(encode_line(saved))
        self._rejects.flush()
        self._rejected[file] += 1

    def finish(self) -> None:
        self._messages.clear_progress()
        self.output.flush()
        self.files.commit(self.note)
        if rejected := self.rejected:
            lines = "line" if rejected == 1 else "lines"
            self._messages.say(f"{rejected} bad {lines} saved in {self._rejects_path}")

    def mark_failure(self, command: str) -> None:
        if self.writes_jsonl and self.output.descriptor == 1:
            write_failure_line(self.output, command)

    def _spooled(self) -> Iterator[tuple[range, Batch]]:
        """The size is known by now, so this pass can show how far it has come."""
        assert self._spool is not None, "gather(spool=True) comes first"
        started, done, self._is_replaying = time.monotonic(), 0, True
        for task in self._spool:
            yield task
            done += len(task[1].data) + 1
            self._messages.time_left(done, self._spool.size, time.monotonic() - started)

    def _emit(self, function: _Step, batches: Iterator[_Task]) -> None:
        for batch, outcome in self._run(function, batches, encode=True):
            self._write_out(batch, outcome)

    def _write_out(self, batch: Batch, outcome: _Outcome) -> None:
        self.output.write(outcome.values[0])
        self.output.flush()
        self._reject_lines(batch, outcome.errors)

    def _work(self, function: _Step, encode: bool, task: _Task) -> _Outcome:
        so_far, self._tallies = self._tallies, {}
        positions, batch, position = None if task[0] is None else iter(task[0]), task[1], -1
        values, value_lines, failed = [], [], []
        errors = [(0, LINE_TOO_LONG)] if batch.overlong else []
        for number, line in enumerate([] if batch.overlong else batch.data.split(b"\n")):
            try:
                if not line or (record := decode_line(line)) is None:
                    continue
                if positions is None:
                    value = function(record)
                elif (position := next(positions)) in self._withdrawn:
                    continue
                else:
                    value = function(position, record)
                values.append(_encoded(value) if encode else value)
                value_lines.append(number)
            except RecordError as error:
                errors.append((number, str(error)))
                failed.append(position)
                if self._rejects is None:
                    break
        tallies, self._tallies = list(self._tallies.values()), so_far
        written = [b"".join(values)] if encode else values
        return _Outcome(written, value_lines, errors, failed, tallies, len(values))

    def _run(
        self, function: _Step, tasks: Iterator[_Task], encode: bool = False
    ) -> Iterator[tuple[Batch, _Outcome]]:
        work = partial(self._work, function, encode)
        # The first batch is done here, so that a small input never pays for starting workers.
        for task in tasks if self.jobs == 1 else islice(tasks, 1):
            yield self._count(task[1], work(task))
        second = next(tasks, None)
        if second is None:
            return
        from corank_tools.core.stream.parallel import ordered_map

        for task, outcome in ordered_map(work, chain([second], tasks), self.jobs):
            yield self._count(task[1], outcome)

    def _count(self, batch: Batch, outcome: _Outcome) -> tuple[Batch, _Outcome]:
        for tally in outcome.tallies:
            self.tally(type(tally)).add(tally)
        self.passed += outcome.passed
        self.files.has_input |= outcome.passed > 0
        if not self._is_replaying:
            self.progress(batch.file, batch.first_line)
        return batch, outcome

    def _reject_lines(self, batch: Batch, errors: list[tuple[int, str]]) -> Batch:
        """Reject the bad lines, and return the batch with blank lines in their place."""
        if not errors:
            return batch
        lines = batch.data.split(b"\n")
        for number, reason in errors:
            text = lines[number].decode(errors="backslashreplace")
            self.reject(batch.file, batch.first_line + number, reason, text)
            lines[number] = b""
        return Batch(batch.file, batch.first_line, b"\n".join(lines))


def write_failure_line(stdout: Sink, command: str) -> None:
    """Tell the next command that this one failed, so that partial output is not accepted."""
    if not os.isatty(1):
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        with suppress(InputError):  # the first failure is the one to report
            stdout.write(encode_line({FAILED: command}))
            stdout.flush()


def _flush(output: Sink) -> None:
    """If the next command in the pipe has failed, stop now, and not at the first write."""
    output.flush()
    watch = select.poll()
    watch.register(output.descriptor, 0)
    if any(event & select.POLLERR for _, event in watch.poll(0)):
        signal.raise_signal(signal.SIGPIPE)


def _encoded(made: Record | list[Record]) -> bytes:
    return b"".join(map(encode_line, made)) if isinstance(made, list) else encode_line(made)


def _unnumbered(paths: Sequence[str]) -> Iterator[_Task]:
    return ((None, batch) for batch in read_batches(paths))
