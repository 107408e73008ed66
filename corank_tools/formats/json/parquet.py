"""Read and write Parquet, a batch of rows at a time."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from io import FileIO
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any

import msgspec

from corank_tools.core.errors import TEMPORARY, InputError, blame, missing_extra
from corank_tools.core.records import Record
from corank_tools.core.stream.sinks import Sink

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    raise missing_extra("Parquet", "parquet") from None

_READ_ROWS = 1_000
_GROUP_BYTES = 8 << 20


def read_parquet(
    name: str, start: bytes, rest: IO[bytes], wanted: Collection[str]
) -> Iterator[Record]:
    """Read only the columns on the `wanted` paths. A pipe is copied, as the index comes last."""
    with blame(TEMPORARY), TemporaryFile() as copy:
        if not (isinstance(rest, FileIO) and rest.seekable()):
            copy.write(start)
            shutil.copyfileobj(rest, copy)
            rest = copy
        try:
            file = pq.ParquetFile(rest, buffer_size=1 << 20, pre_buffer=False)
            names = file.schema_arrow.names
            used = [x for x in names if any(f"{path}.".startswith(f"{x}.") for path in wanted)]
            blank = dict.fromkeys(names)  # so that an error can list every column
            kinds = {column: file.schema_arrow.field(column).type for column in used}
            odd = [column for column in used if not _is_plain(kinds[column])]
            for batch in file.iter_batches(_READ_ROWS, columns=used, use_threads=False):
                for row in batch.to_pylist():
                    yield blank | row | {key: _as_json(row[key], kinds[key]) for key in odd}
        except (pa.ArrowException, OSError, ValueError) as error:
            raise InputError(f"{name}: not a readable Parquet file: {error}") from error


def _is_plain(kind: Any) -> bool:
    """Whether it is one of the usual types that need no conversion."""
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_struct(kind):
        return all(_is_plain(kind.field(i).type) for i in range(kind.num_fields))
    return kind in (pa.string(), pa.large_string(), pa.int64(), pa.float64())


def _as_json(value: Any, kind: Any) -> Any:
    """Convert a value of the Arrow type `kind`, so that Parquet reads as JSONL does."""
    if type(value) is str:
        if isinstance(kind, pa.BaseExtensionType) and kind.extension_name == "arrow.json":
            with suppress(msgspec.MsgspecError, RecursionError):
                return msgspec.json.decode(value)
    elif type(value) is list and isinstance(kind, pa.MapType):  # a list of keys and items
        items = {str(_as_json(k, kind.key_type)): _as_json(x, kind.item_type) for k, x in value}
        if len(items) < len(value):
            raise ValueError("a map has the same key twice")
        return items
    elif type(value) is list and (item_kind := getattr(kind, "value_type", None)) is not None:
        return [_as_json(item, item_kind) for item in value]
    elif type(value) is dict and kind.num_fields:
        return {key: _as_json(item, kind.field(key).type) for key, item in value.items()}
    elif type(value) is bytes:  # older writers do not mark their strings as such
        with suppress(UnicodeDecodeError):
            return value.decode()
    elif type(value) is Decimal:
        return int(value) if value == value.to_integral_value() else float(value)
    else:
        return msgspec.to_builtins(value, enc_hook=str)  # UUIDs, dates and times become text
    return value


class ParquetWriter:
    """Spools the rows to disk, since a column's type depends on all of them."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        with blame(TEMPORARY):
            self._file = TemporaryFile()  # noqa: SIM115 - lives until exit
        self._spool = Sink(self._file.fileno(), TEMPORARY)

    def add(self, line: bytes) -> None:
        """Add a row that is encoded as JSONL."""
        self._spool.write(line)

    def _row_groups(self) -> Iterator[list[Any]]:
        self._spool.flush()
        self._file.seek(0)
        while lines := self._file.readlines(_GROUP_BYTES - 1):
            yield list(map(msgspec.json.decode, lines))

    def write_to(self, sink: Sink) -> list[str]:
        """Returns the columns of mixed types, which are written as text."""
        types: dict[str, Any] = dict.fromkeys(self._names, pa.null())  # None for a mixed column
        for rows in self._row_groups():
            for name in [name for name in types if types[name] is not None]:
                types[name] = _common_type(types[name], [row[name] for row in rows])
        mixed = [name for name, kind in types.items() if kind is None]
        kinds = {n: pa.string() if k in (None, pa.null()) else k for n, k in types.items()}
        output = SimpleNamespace(write=sink.write, closed=False)  # all that pyarrow needs of a file
        try:
            with pq.ParquetWriter(output, pa.schema(kinds)) as writer:
                for rows in self._row_groups():
                    for row in rows:
                        row |= {name: _as_text(row[name]) for name in mixed}
                    writer.write_table(pa.Table.from_pylist(rows, writer.schema))
        except pa.ArrowException as error:
            raise InputError(f"Parquet cannot hold these fields: {error}") from error
        return mixed


def _common_type(known: Any, values: list[Any]) -> Any:
    with suppress(pa.ArrowException, OverflowError):
        schemas = [pa.schema({"x": kind}) for kind in (known, pa.array(values).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").field("x").type
    return None


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()
