"""A corpus held in a list, for the Python interface."""

import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Absorber, Corpus, Replayer, Transformer, Value

_SURROGATE = re.compile("[\ud800-\udfff]")


def _warn(text: str) -> None:
    if text.startswith("warning: "):
        warnings.warn(text.removeprefix("warning: "), stacklevel=2)
    else:
        logging.getLogger("corank_tools").info(text)


def check_unicode(value: Any, path: str = "") -> None:
    """Python's strings can hold half of a surrogate pair, which no UTF-8 file can."""
    if isinstance(value, str):
        if not value.isascii() and (half := _SURROGATE.search(value)):
            raise RecordError(
                f"{path}: {half[0]!a} is a lone surrogate, which is not valid Unicode"
            )
    elif isinstance(value, dict):
        for key, item in value.items():
            check_unicode(key, f"a key of {path or 'the record'}")
            check_unicode(item, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            check_unicode(item, f"{path}[{index}]")


class InMemory(Corpus):
    """Works on copies, so the caller's records never change. What is written is in `results`."""

    def __init__(self, records: Iterable[Record], name: str = "records") -> None:
        if isinstance(records, str | bytes | dict) or not isinstance(records, Iterable):
            raise UsageError(f"{name}: expected a list of records, such as read(path) gives")
        super().__init__(1, _warn)
        self.name = name
        # One copy each, since a list may hold one dictionary many times.
        self._records = [deepcopy(record) for record in records]
        check_unicode(self._records, name)
        self.results: list[Record] = []

    def transform(self, function: Transformer) -> None:
        self.replay(lambda _, record: function(record))

    def map(self, function: Callable[[Record], Value]) -> Iterator[Value]:
        return self.revisit(lambda _, record: function(record))

    def gather(
        self, measure: Callable[[Record], Value], absorb: Absorber[Value], *, spool: bool = False
    ) -> None:
        for _ in self.map(lambda record: absorb(measure(record))):
            pass

    def revisit(self, measure: Callable[[int, Record], Value]) -> Iterator[Value]:
        for position, record in enumerate(self._records):
            try:
                if type(record) is not dict:
                    raise RecordError("expected a dictionary")
                value = measure(position, record)
            except RecordError as error:
                raise RecordError(f"{self.name}[{position}]: {error}") from None
            self.passed += 1
            yield value

    def replay(self, function: Replayer) -> None:
        for made in self.revisit(function):
            self.results += made if isinstance(made, list) else [made]

    def write(self, records: Iterable[Record]) -> None:
        self.results += records
