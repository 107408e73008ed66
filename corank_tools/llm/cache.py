"""The answers that were paid for, in an SQLite file that several runs may share.

Format version 1 is one table, ``answers(key, scores)``. The key is from `Prompt.keys`. The other
column is JSON: the judge's list of scores, or the editor's object. The file's ``user_version`` is
the version.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from corank_tools.core.errors import InputError, blame

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CRKJ")  # tells this file from other programs' databases
_LOCK_SECONDS = 120
_OWNER_ONLY = 0o600


@contextmanager
def _blamed(path: str) -> Iterator[None]:
    try:
        with blame(path):
            yield
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: the cache cannot be used: {error}") from error


class Cache:
    def __init__(self, connection: sqlite3.Connection, path: str) -> None:
        self._connection, self._path = connection, path

    def get(self, keys: Iterable[str]) -> Any:
        """The answer under the first of these that has one, or None."""
        query = "SELECT scores FROM answers WHERE key = ?"
        with _blamed(self._path):
            rows = [row for key in keys for row in self._connection.execute(query, (key,))]
        return json.loads(rows[0][0]) if rows else None

    def put(self, answers: Iterable[tuple[str, Any]]) -> None:
        """They are on disk when this returns. The first answer to a question stands."""
        rows = [(key, json.dumps(answer)) for key, answer in answers]
        with _blamed(self._path), self._connection:
            self._connection.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)


def _prepare(connection: sqlite3.Connection, path: str) -> None:
    """Taking the write lock also shows, before anything is paid for, that answers can be kept."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        asked = ("PRAGMA application_id", "PRAGMA user_version", "PRAGMA schema_version")
        application, version, schema = (connection.execute(q).fetchone()[0] for q in asked)
        if not schema:
            connection.execute("CREATE TABLE answers (key TEXT PRIMARY KEY, scores) WITHOUT ROWID")
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        elif application != _APPLICATION_ID:
            raise InputError(f"{path}: this database is not a cache of mt-judge or mt-edit")
        elif version != VERSION:
            raise InputError(
                f"{path}: cache format version {version} is unknown to this release, "
                f"which reads version {VERSION}"
            )
        connection.execute(f"PRAGMA user_version = {VERSION}")


@contextmanager
def open_cache(path: str, holds_texts: bool) -> Iterator[Cache]:
    """SQLite's default journal is kept, since its faster one fails on network file systems."""
    # An absolute path is never taken for one of SQLite's names for a database in memory.
    file = Path(path).absolute()
    with _blamed(path):
        file.parent.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            file.touch(_OWNER_ONLY)
        connection = sqlite3.connect(file, _LOCK_SECONDS)
    with closing(connection):
        with _blamed(path):
            _prepare(connection, path)
            if holds_texts and file.stat().st_mode & 0o077:
                file.chmod(_OWNER_ONLY)
        yield Cache(connection, path)
