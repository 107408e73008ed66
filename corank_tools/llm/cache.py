"""The answers that were paid for, in an SQLite file that several runs may share.

Format version 1 is one table, ``answers(key, scores)``. The key is `Prompt.key`, and the scores
are a JSON list in the order of the question's texts. The file's ``user_version`` is the version.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corank_tools.core.errors import InputError, blame
from corank_tools.llm.prompt import Scores

VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CRKJ")  # tells this file from other programs' databases
_LOCK_SECONDS = 120


class Cache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, key: str) -> Scores | None:
        query = "SELECT scores FROM answers WHERE key = ?"
        rows = self._connection.execute(query, (key,)).fetchall()
        scores: Scores | None = json.loads(rows[0][0]) if rows else None
        return scores

    def put(self, answers: Iterable[tuple[str, Scores]]) -> None:
        """They are on disk when this returns. The first answer to a question stands."""
        rows = [(key, json.dumps(scores)) for key, scores in answers]
        with self._connection:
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
            raise InputError(f"{path}: this database is not a cache of mt-judge")
        elif version != VERSION:
            raise InputError(
                f"{path}: cache format version {version} is unknown to this release, "
                f"which reads version {VERSION}"
            )
        connection.execute(f"PRAGMA user_version = {VERSION}")


@contextmanager
def open_cache(path: str) -> Iterator[Cache]:
    """SQLite's default journal is kept, since its faster one fails on network file systems."""
    with blame(path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    try:
        # An absolute path is never taken for one of SQLite's names for a database in memory.
        with closing(sqlite3.connect(Path(path).absolute(), _LOCK_SECONDS)) as connection:
            _prepare(connection, path)
            yield Cache(connection)
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: the judge's cache cannot be used: {error}") from error
