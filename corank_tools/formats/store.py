"""Segments put together on disk from pieces that arrive in any order."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter

import msgspec

from corank_tools.core.errors import TEMPORARY, InputError, RecordError
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.core.records import Record
from corank_tools.formats.plain_text.parallel import Imported
from corank_tools.formats.tables.links import squeezed

_SCHEMA = """
    CREATE TABLE segments (number INTEGER PRIMARY KEY, key UNIQUE, file, line, fields, size);
    -- Without its type, `segment` cannot use its index in a join, which then takes quadratic time.
    CREATE TABLE candidates (segment INTEGER, place, fields, PRIMARY KEY (segment, place));
    CREATE TABLE labels (label, segment, PRIMARY KEY (label, segment)) WITHOUT ROWID;
"""
_encode, _decode = msgspec.json.encode, msgspec.json.decode


class SegmentStore:
    """A segment is found by its key, and known from then on by its number."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def find(self, key: str | int) -> int | None:
        row = self._run("SELECT number FROM segments WHERE key = ?", (key,)).fetchone()
        return None if row is None else int(row[0])

    def add(
        self, key: str | int | None, file: str, line: int, fields: Record, candidates: list[Record]
    ) -> int:
        """Add to the segment with this key, or start one. A key of None always starts one."""
        query = "SELECT number, fields, size, file, line FROM segments WHERE key = ?"
        found = self._run(query, (key,)).fetchone()
        number, size = (found[0], found[2]) if found else (None, 0)
        _check_size(size + len(candidates))
        if found:
            merged = _merged(_decode(found[1]), fields, f"{found[3]}:{found[4]}")
            change = "UPDATE segments SET fields = ?, size = ? WHERE number = ?"
            self._run(change, (_encode(merged), size + len(candidates), number))
        else:
            name = file.encode(errors="backslashreplace").decode()
            start = (key, name, line, _encode(fields), len(candidates))
            number = self._run("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?)", start).lastrowid
        assert number is not None
        for place, candidate in enumerate(candidates, size):
            self._run(
                "INSERT INTO candidates VALUES (?, ?, ?)", (number, place, _encode(candidate))
            )
        return int(number)

    def append(self, number: int, candidate: Record) -> None:
        (size,) = self._run("SELECT size FROM segments WHERE number = ?", (number,)).fetchone()
        _check_size(size + 1)
        self._run("UPDATE segments SET size = size + 1 WHERE number = ?", (number,))
        self._run("INSERT INTO candidates VALUES (?, ?, ?)", (number, size, _encode(candidate)))

    def __len__(self) -> int:
        return int(self._run("SELECT count(*) FROM segments").fetchone()[0])

    def candidates(self, number: int) -> list[Record]:
        rows = self._run(
            "SELECT fields FROM candidates WHERE segment = ? ORDER BY place", (number,)
        )
        return [_decode(fields) for (fields,) in rows]

    def label(self, number: int, label: str) -> None:
        """Make the segment one of those that `labelled` gives for this label."""
        self._run("INSERT OR IGNORE INTO labels VALUES (?, ?)", (label, number))

    def labelled(self, label: str) -> list[int]:
        """Up to two segments: enough to tell one from many."""
        rows = self._run("SELECT segment FROM labels WHERE label = ? LIMIT 2", (label,))
        return [number for (number,) in rows]

    def segments(self, by_key: bool = False) -> Iterator[Imported]:
        """In order of first appearance, or of key."""
        order = "key" if by_key else "number"
        rows = self._run(
            "SELECT number, file, line, s.fields, c.fields FROM segments s "
            f"LEFT JOIN candidates c ON c.segment = number ORDER BY {order}, place"
        )
        for (_, file, line, fields), group in groupby(rows, itemgetter(0, 1, 2, 3)):
            candidates = [_decode(row[4]) for row in group if row[4] is not None]
            yield Imported(file, line, {**_decode(fields), "candidates": candidates})


def _check_size(candidates: int) -> None:
    if candidates > MAX_CANDIDATES:
        raise RecordError(f"the segment is over the limit of {MAX_CANDIDATES:,} candidates")


def _merged(known: Record, fields: Record, place: str) -> Record:
    for key, value in fields.items():
        if key == "references":
            earlier = known.get(key, [])
            known[key] = (
                earlier + [text for text in value if text and text not in earlier]
                if earlier
                else value
            )
        elif known.get(key) in (None, ""):
            known[key] = value
        elif value not in (None, "") and squeezed(str(value)) != squeezed(str(known[key])):
            raise RecordError(f"{key} differs from that of the same segment at {place}")
    return known


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """SQLite unlinks a database with no name as it opens it, so no exit leaves it behind."""
    try:
        with closing(sqlite3.connect("")) as connection:
            connection.execute("PRAGMA journal_mode = OFF")
            yield connection
    except sqlite3.OperationalError as error:
        raise InputError(f"{TEMPORARY}: {error}") from error


@contextmanager
def segment_store() -> Iterator[SegmentStore]:
    with scratch_database() as connection:
        connection.executescript(_SCHEMA)
        yield SegmentStore(connection)
