"""The answers that were paid for, in an SQLite file that several runs may share.

Format version 1 is one table, ``answers(key, scores)``. The key is from `Prompt.keys`. The other
column is JSON: the judge's list of scores, or the editor's object. The file's ``user_version`` is
the version.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from corank_tools.core.errors import InputError, blame

_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"CRKJ")  # tells this file from other programs' databases
_LOCK_SECONDS = 120
_OWNER_ONLY = 0o600


class Cache:
    """SQLite's default journal is kept, since its faster one fails on network file systems."""

    def __init__(self, path: str, holds_texts: bool) -> None:
        # An absolute path is never taken for one of SQLite's names for a database in memory.
        self._path, file = path, Path(path).absolute()
        with self._errors():
            file.parent.mkdir(parents=True, exist_ok=True)
            if not file.exists():
                file.touch(_OWNER_ONLY)
            self._database = sqlite3.connect(file, _LOCK_SECONDS)
            with self._database:
                self._check_format()
            if holds_texts and file.stat().st_mode & 0o077:
                file.chmod(_OWNER_ONLY)

    def get(self, keys: Iterable[str]) -> Any:
        """The answer under the first of these keys that has one, or None."""
        query = "SELECT scores FROM answers WHERE key = ?"
        with self._errors():
            rows = [row for key in keys for row in self._database.execute(query, (key,))]
        return json.loads(rows[0][0]) if rows else None

    def put(self, answers: Iterable[tuple[str, Any]]) -> None:
        """The answers are on disk when this returns. An earlier answer is never replaced."""
        rows = [(key, json.dumps(answer)) for key, answer in answers]
        with self._errors(), self._database:
            self._database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    def _check_format(self) -> None:
        """This writes, so it also shows before anything is paid for that answers can be saved."""
        run, pragmas = self._database.execute, ("application_id", "user_version", "schema_version")
        run("BEGIN IMMEDIATE")
        application, version, schema = (run(f"PRAGMA {name}").fetchone()[0] for name in pragmas)
        if not schema:
            run("CREATE TABLE answers (key TEXT PRIMARY KEY, scores) WITHOUT ROWID")
            run(f"PRAGMA application_id = {_APPLICATION_ID}")
        elif application != _APPLICATION_ID:
            raise InputError(f"{self._path}: this database is not a cache of mt-judge or mt-edit")
        elif version != _VERSION:
            raise InputError(
                f"{self._path}: cache format version {version} is unknown to this release, "
                f"which reads version {_VERSION}"
            )
        run(f"PRAGMA user_version = {_VERSION}")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with blame(self._path):
                yield
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._path}: the cache cannot be used: {error}") from error
