"""A corpus of Python objects, for the Python interface."""

import logging
import pickle
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice, takewhile
from traceback import walk_stack
from typing import Any

from corank_tools.core import schema
from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Corpus, Errors, Step
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sources import Batch

_BATCH_SIZE = 256
_OWN_MODULES = ("corank_tools.", "contextlib")  # a warning points at the line that called these
_SURROGATE = re.compile("[\ud800-\udfff]")
_FIELDS = schema.Record.__optional_keys__
_NULLABLE = ("text", "index")  # of a candidate or a selection, where None is a value
_INTEGERS = frozenset({"id", "doc", "translator", "editor", "edit_of", "max_length", "label"})
_FINDINGS = ("faults", "ignored_faults", "missing_terms", "forbidden_used")  # empty if absent


def native(value: Any, path: str) -> Any:
    """A copy in Python's own types, with None for NaN and for pandas' missing values."""
    if type(value) is str:
        # Python's strings can hold half of a surrogate pair, which no UTF-8 file can.
        if not value.isascii() and (half := _SURROGATE.search(value)):
            cause = f"{half[0]!a} is a lone surrogate, which is not valid Unicode"
            raise RecordError(f"{path}: {cause}")
        return value
    if type(value) is dict or isinstance(value, Mapping):
        keys = f"a key of {path}"
        return {native(key, keys): native(item, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [native(item, f"{path}[{index}]") for index, item in enumerate(value)]
        return items if isinstance(value, list) else tuple(items)
    if hasattr(value, "tolist"):  # NumPy's arrays, numbers and strings
        return native(value.tolist(), path)
    is_nan = type(value) is float and value != value
    return None if is_nan or type(value).__name__ in ("NAType", "NaTType") else value


def unpadded(item: Any) -> Any:
    """A record without what a table fills its absent fields with. Users' own fields stay."""
    if type(item) is not dict:
        return item
    for key in _FIELDS.intersection(item):
        if type(value := item[key]) is tuple:
            value = item[key] = list(value)
        if value is None or (key in _FINDINGS and value == []):
            if key not in _NULLABLE:
                del item[key]
        elif key == "candidates" and type(value) is list:
            item[key] = list(map(unpadded, value))
        elif key == "selected":
            unpadded(value)
        elif type(value) is dict:  # Arrow gives every row the keys of all
            item[key] = {name: each for name, each in value.items() if each is not None}
        elif key in _INTEGERS and type(value) is float and value.is_integer():
            item[key] = int(value)  # pandas makes floats of integers with gaps
    return item


def pad(rows: list[Any], columns: Iterable[str] = ()) -> None:
    """Give every row every column, since Dataset.from_list reads only the first row's."""
    every = dict.fromkeys(chain(chain.from_iterable(rows), columns))
    for row in rows:
        if len(row) < len(every):
            row.update({key: [] if key in _FINDINGS else None for key in every if key not in row})


def warn_or_log(text: str) -> None:
    if text.startswith("warning: "):
        modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe()))
        own_frames = len([*takewhile(lambda name: name.startswith(_OWN_MODULES), modules)])
        warnings.warn(text.removeprefix("warning: "), stacklevel=own_frames + 1)
    else:
        logging.getLogger("corank_tools").info(text)


class InMemory(Corpus):
    """Works on copies, so the caller's records never change. What is written is in `results`."""

    def __init__(self, records: Any, name: str = "records", jobs: int | None = 1) -> None:
        if hasattr(records, "itertuples"):  # a DataFrame iterates over its columns' names
            records = records.to_dict("records")
        if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
            raise UsageError(f"{name}: expected a list of records, such as read(path) gives")
        super().__init__(jobs, warn_or_log, skips_bad=False)
        self.name = name
        self.results: list[Record] = []
        self.columns: dict[str, None] = {}  # of the input, in order
        self.defaults: dict[str, str] = {}  # for the fields that a record lacks
        self.emit: Callable[[Record], object] = self.results.append
        self._records = records

    def write(self, records: Iterable[Record]) -> None:
        for record in records:
            self.emit(record)

    def lines(self) -> Iterator[bytes]:
        """As JSONL. Rows of an export keep their nulls, but a command would misread a record's."""
        for index, given in enumerate(self._records):
            row = native(given, place := f"{self.name}[{index}]")
            try:
                is_record = not _as_record(row).keys().isdisjoint(("mt", "candidates"))
                yield encode_line(unpadded(row) if is_record else row)
            except (TypeError, RecordError) as error:
                raise RecordError(f"{place}: {error}") from None

    def _batches(self) -> Iterator[Batch]:
        """Pickled, so that each pass gets its own copies."""
        records = (native(each, f"{self.name}[{i}]") for i, each in enumerate(self._records))
        start = 0
        while batch := list(islice(records, _BATCH_SIZE)):
            self.columns |= {key: None for each in batch if type(each) is dict for key in each}
            for record in map(unpadded, batch):
                for key, value in self.defaults.items() if type(record) is dict else ():
                    record.setdefault(key, value)
            yield Batch(self.name, start, pickle.dumps(batch))
            start += len(batch)

    def _lines(self, batch: Batch) -> tuple[Iterable[tuple[int, Any]], Callable[[Any], Any]]:
        return enumerate(pickle.loads(batch.data)), _as_record

    def _reject_lines(self, batch: Batch, errors: Errors) -> Batch:
        for number, reason in errors:
            raise RecordError(f"{self.name}[{batch.first_line + number}]: {reason}")
        return batch

    def _emit(self, function: Step, batches: Iterator[Batch]) -> None:
        for batch, outcome in self._run(function, batches):
            for made in outcome.values:
                self.write(made if isinstance(made, list) else [made])
            self._reject_lines(batch, outcome.errors)

    def _new_spool(self) -> Callable[[Batch], None]:
        self._spool: list[Batch] = []
        return self._spool.append

    def _spooled(self) -> Iterator[Batch]:
        return iter(self._spool)


def _as_record(item: Any) -> Record:
    if type(item) is not dict:
        raise RecordError("expected a dictionary")
    return item
