"""Bring together the pieces that share a key, on disk, by sorting.

A `SegmentStore` can be searched while it is filled. This cannot, and is several times as quick.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from hashlib import blake2b
from typing import Any

import msgspec

from corank_tools.errors import InputError
from corank_tools.formats.parallel_text import Imported
from corank_tools.limits import MAX_CANDIDATES

_GROUPS = "SELECT '[' || group_concat(piece) || ']' FROM pieces GROUP BY key ORDER BY min(rowid)"


def gathered(pieces: Iterable[tuple[str, Imported]]) -> Iterator[list[Imported]]:
    """Each key's pieces, all in the order in which they first came."""
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode
    files: dict[str, int] = {}

    def rows() -> Iterator[tuple[bytes, bytes]]:
        for place, (key, (file, line, record)) in enumerate(pieces):
            number = files.setdefault(file, len(files))
            yield (
                blake2b(key.encode(), digest_size=16).digest(),
                encode((place, number, line, record)),
            )

    try:
        with closing(sqlite3.connect("")) as connection:  # nameless, so no exit leaves it behind
            connection.text_factory = bytes
            connection.executescript("PRAGMA journal_mode = OFF; CREATE TABLE pieces (key, piece)")
            connection.executemany("INSERT INTO pieces VALUES (?, ?)", rows())
            names = list(files)
            for (group,) in connection.execute(_GROUPS):
                members: list[Any] = sorted(decode(group))
                yield [Imported(names[number], line, record) for _, number, line, record in members]
    except sqlite3.OperationalError as error:
        raise InputError(f"temporary file (set TMPDIR to move it): {error}") from error


def merged(group: list[Imported], note: Callable[[str], None]) -> list[Imported]:
    """The first piece's segment with everyone's candidates, or several if they are too many."""
    first = group[0]
    if len(group) == 1:
        return group
    candidates = [candidate for piece in group for candidate in piece.record["candidates"]]
    references = [text for piece in group for text in piece.record.get("references", ()) if text]
    if references:
        first.record["references"] = list(dict.fromkeys(references))
    if cut_off := [text for piece in group for text in piece.record.get("cut_off", ())]:
        first.record["cut_off"] = cut_off
    if candidates:
        first.record.pop("error", None)
    starts = range(0, len(candidates) or 1, MAX_CANDIDATES)
    if len(starts) > 1:
        note(
            f"warning: {first.file}:{first.line}: this source has {len(candidates):,} candidates, "
            f"over the limit of {MAX_CANDIDATES:,}, so it makes {len(starts)} segments"
        )
    parts = (candidates[start : start + MAX_CANDIDATES] for start in starts)
    return [first._replace(record=first.record | {"candidates": part}) for part in parts]
