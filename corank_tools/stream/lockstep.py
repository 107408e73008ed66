"""Do the same step for several records before the next step for any.

One record's work can run through more code than the processor's caches hold. Taking turns keeps
each step's code there, and saves consensus about a seventh of its time. The results are the same.
"""

from collections.abc import Generator, Iterator
from itertools import islice
from types import GeneratorType
from typing import Any, TypeVar

from corank_tools.errors import InputError, RecordError

Value = TypeVar("Value")
Label = TypeVar("Label")

Steps = Generator[None, None, Value]  # work that yields between its steps, and returns its value

_TOGETHER = 64
_BURST = 128


def finished(steps: Steps[Value]) -> Value:
    """The value of one piece of work, done alone."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        value: Value = end.value
        return value


def in_lockstep(works: Iterator[tuple[Label, Any]]) -> Iterator[tuple[Label, Any]]:
    """In order, with each that is `Steps` replaced by its value or by its RecordError."""
    for first in works:
        if type(first[1]) is not GeneratorType:
            yield first
            continue
        labels, group = zip(first, *islice(works, _TOGETHER - 1))
        yield from zip(labels, _all_finished(list(group)))


def _all_finished(works: list[Any]) -> list[Any]:
    running = {place: work for place, work in enumerate(works) if type(work) is GeneratorType}
    while running:
        for place, work in list(running.items()):
            try:
                next(work)
            except (StopIteration, RecordError) as end:
                works[place] = end.value if isinstance(end, StopIteration) else end
                del running[place]
    return works


def in_bursts(items: Iterator[Value]) -> Iterator[Value]:
    """For a chain of generators: many are made, then many used. An error keeps its place."""
    while True:
        burst: list[Value] = []
        try:
            burst.extend(islice(items, _BURST))
        except InputError:
            yield from burst
            raise
        yield from burst
        if len(burst) < _BURST:
            return
