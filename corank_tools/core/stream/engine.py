"""The stream that every command reads and writes through."""

import os
import select
import signal
import time
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import compress, count
from typing import Any, NoReturn

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.limits import LINE_TOO_LONG
from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Corpus, Errors, Outcome, Step, Value
from corank_tools.core.stream.jsonl import FAILED, decode_line, encode_line
from corank_tools.core.stream.messages import Messages
from corank_tools.core.stream.sinks import Outputs, Sink
from corank_tools.core.stream.sources import Batch, read_batches

_MAX_REJECTED_CHARACTERS = 4 << 20  # escaped, this much still fits on one line
# Every spooled line is valid JSON or blank, so these bytes can only be padding at its ends.
_PADDING = BOM_UTF8 + b" \t\r\v\f"


class Stream(Corpus):
    """A command's input and output, in several processes, with bad records rejected."""

    def __init__(
        self,
        paths: Sequence[str],
        jobs: int | None,
        rejects: str | None,
        messages: Messages,
        outputs: Outputs,
        output: str | None,
    ) -> None:
        self.paths = paths
        super().__init__(jobs, messages.note, skips_bad=rejects is not None)
        self.progress = messages.progress
        self.say = messages.say
        self.files = outputs
        self.output = Sink(1, "standard output")
        if output is not None:
            self.output = self.files.growing(output, at_once=True)
        self.writes_jsonl = True
        self.status = 0  # the exit status, if no error stops the run
        self._messages = messages
        self._rejects_path = rejects
        self._rejects = None if rejects is None else self.files.growing(rejects)
        self._rejected: Counter[str] = Counter()  # by file; shared with the streams beside this

    def beside(self, path: str) -> "Stream":
        """Another input of the same command, such as its training file."""
        other = copy(self)
        other.paths, other.name, other.passed = [path], path, 0
        other._tallies, other._counters, other._withdrawn = {}, defaultdict(Counter), frozenset()
        return other

    @property
    def rejected(self) -> int:
        return self._rejected.total()

    def save(self, path: str, chunks: Iterable[bytes]) -> None:
        self.files.whole(path, chunks)

    def time_left(self, done: int, total: int, seconds: float) -> None:
        self._messages.time_left(done, total, seconds)

    def replay_slowly(self, function: Callable[[int, Record], Record], threads: int) -> None:
        """`replay` for slow work that frees the GIL: a record at a time, and with the time left."""
        from corank_tools.core.stream.parallel import ordered_threads

        def work(line: Batch) -> Outcome:
            return copy(self)._work(_encoding(function), line)

        started, done = time.monotonic(), 0
        lines = (
            Batch(batch.file, batch.first_line + index, line, positions=[position])
            for batch in self._spool
            for position, index, line in _records_in(batch)
        )
        for line, outcome in ordered_threads(work, lines, threads):
            self._write_out(line, outcome)
            done += len(line.data) + 1
            self.time_left(done, self._spool.size, time.monotonic() - started)

    def revisit_some(self, measure: Callable[[int, Record], Value], mask: bytes) -> Iterator[Value]:
        def masked() -> Iterator[Batch]:
            for batch in self._spooled():
                if any(own := _part_of(mask, batch)):
                    # The other lines are left blank, so that an error still names the right one.
                    lines, positions = [b""] * (batch.data.count(b"\n") + 1), []
                    for position, index, line in compress(_records_in(batch), own):
                        lines[index] = line
                        positions.append(position)
                    yield batch._replace(data=b"\n".join(lines), positions=positions)

        return self._revisit(measure, masked())

    def write_some(self, mask: bytes) -> None:
        for batch in self._spooled():
            kept = compress(_records_in(batch), _part_of(mask, batch))
            lines = [line for position, _, line in kept if position not in self._withdrawn]
            self.output.write(b"\n".join([*lines, b""]))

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

    def _batches(self) -> Iterator[Batch]:
        return read_batches(self.paths)

    def _lines(self, batch: Batch) -> tuple[Iterable[tuple[int, Any]], Callable[[Any], Any]]:
        lines = batch.data.split(b"\n")
        return compress(enumerate(lines), lines), _too_long if batch.overlong else decode_line

    def _flush(self) -> None:
        """If the next command in the pipe has failed, stop now, and not at the first write."""
        self.output.flush()
        watch = select.poll()
        watch.register(self.output.descriptor, 0)
        if any(event & select.POLLERR for _, event in watch.poll(0)):
            signal.raise_signal(signal.SIGPIPE)

    def _emit(self, function: Step, batches: Iterator[Batch]) -> None:
        for batch, outcome in self._run(_encoding(function), batches):
            self._write_out(batch, outcome)

    def _new_spool(self) -> Callable[[Batch], None]:
        from corank_tools.core.stream.spool import Spool  # slow to load, and many need none

        self._spool = Spool()
        return self._spool.add

    def _spooled(self) -> Iterator[Batch]:
        """The size is known by now, so this pass can show how far it has come."""
        started, done = time.monotonic(), 0
        for batch in self._spool:
            yield batch
            done += len(batch.data) + 1
            self.time_left(done, self._spool.size, time.monotonic() - started)

    def _count(self, batch: Batch, outcome: Outcome) -> Outcome:
        self.files.has_input |= bool(outcome.values)
        if batch.positions is None:
            self.progress(batch.file, batch.first_line)
        return super()._count(batch, outcome)

    def _write_out(self, batch: Batch, outcome: Outcome) -> None:
        self.output.write(b"".join(outcome.values))
        self.output.flush()
        self._reject_lines(batch, outcome.errors)

    def _reject_lines(self, batch: Batch, errors: Errors) -> Batch:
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


def _encoding(function: Step) -> Step:
    def encoded(*arguments: Any) -> bytes:
        made = function(*arguments)
        return b"".join(map(encode_line, made)) if isinstance(made, list) else encode_line(made)

    return encoded


def _too_long(line: bytes) -> NoReturn:
    raise RecordError(LINE_TOO_LONG)


def _part_of(mask: bytes, batch: Batch) -> bytes:
    """A spooled batch's positions are consecutive."""
    return mask[batch.positions[0] : batch.positions[-1] + 1] if batch.positions else b""


def _records_in(batch: Batch) -> Iterator[tuple[int, int, bytes]]:
    """Each record's position, the index of its line in the batch, and its JSON."""
    lines = [line.strip(_PADDING) for line in batch.data.split(b"\n")]
    return zip(batch.positions or (), compress(count(), lines), filter(None, lines))
