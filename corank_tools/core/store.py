"""Values that arrive in any order, kept on disk under their keys."""

import sqlite3
from array import array
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import accumulate
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from corank_tools.core.errors import TEMPORARY, InputError, blame

Key = str | int  # integers keep their order

_BATCH = 256  # values; binding each row by itself would take several times as long
_KEY_BYTES = 16
_INSERT = f"""
    INSERT INTO places
    SELECT substr(?1, 1 + key * {_KEY_BYTES}, {_KEY_BYTES}), value FROM json_each(?2)
"""
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


def _digest(key: Key) -> bytes:
    if isinstance(key, int):
        return key.to_bytes(_KEY_BYTES)
    # Two of Python's hashes make 128 bits, which is too many for two keys to share by chance.
    return array("q", (hash(key), hash(key + " "))).tobytes()


class Store:
    """Each value is a line of a spool. Only the keys are sorted, with where their lines start."""

    def __init__(self, spool: IO[bytes], connection: sqlite3.Connection) -> None:
        self._spool, self._run = spool, connection.execute
        self._run("CREATE TABLE places (key, start)")
        self._keys: list[bytes] = []
        self._lines: list[bytes] = []
        self._size, self._is_indexed = 0, False

    def add(self, key: Key, value: object) -> None:
        self._lines.append(_encode(value) + b"\n")
        self._keys.append(_digest(key))
        if len(self._keys) == _BATCH:
            self._flush()

    def values(self, key: Key, latest_first: bool = False) -> Iterator[Any]:
        self._flush()
        if not self._is_indexed:  # it slows adding down, so only a store that is searched has one
            self._run("CREATE INDEX by_key ON places (key, start)")
            self._is_indexed = True
        query = f"SELECT start FROM places WHERE key = ? ORDER BY start {'DESC' * latest_first}"
        return (self._at(start) for (start,) in self._run(query, (_digest(key),)))

    def groups(self, by_key: bool = False) -> Iterator[list[Any]]:
        """Each key's values, in the order in which the keys first came, or else in their own."""
        self._flush()
        order = "key" if by_key else "min(start)"
        query = f"SELECT json_group_array(start) FROM places GROUP BY key ORDER BY {order}"
        for (starts,) in self._run(query):
            yield list(map(self._at, sorted(_decode(starts))))

    def __len__(self) -> int:
        """The number of keys."""
        self._flush()
        return int(self._run("SELECT count(DISTINCT key) FROM places").fetchone()[0])

    def _at(self, start: int) -> Any:
        self._spool.seek(start)
        return _decode(self._spool.readline())

    def _flush(self) -> None:
        if self._lines:
            self._spool.seek(self._size)
            *starts, self._size = accumulate(map(len, self._lines), initial=self._size)
            self._spool.write(b"".join(self._lines))
            self._run(_INSERT, (b"".join(self._keys), _encode(starts).decode()))
            self._keys, self._lines = [], []


@contextmanager
def open_store() -> Iterator[Store]:
    """SQLite unlinks a database with no name as it opens it, so no exit leaves anything behind."""
    try:
        with blame(TEMPORARY), TemporaryFile() as spool, closing(sqlite3.connect("")) as connection:
            connection.execute("PRAGMA journal_mode = OFF")
            yield Store(spool, connection)
    except sqlite3.OperationalError as error:
        raise InputError(f"{TEMPORARY}: {error}") from error
