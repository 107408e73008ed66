"""Bring together the pieces that share a key, on disk, by sorting.

A `SegmentStore` can be searched while it is filled. This cannot, and is several times as quick.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, islice
from sqlite3 import Connection
from tempfile import TemporaryFile
from typing import IO

import msgspec

from corank_tools.errors import TEMPORARY, blame
from corank_tools.formats.parallel_text import Imported, Piece
from corank_tools.formats.store import scratch_database
from corank_tools.limits import MAX_CANDIDATES, MAX_LINE_BYTES

_BATCH = 256  # pieces; one stage at a time over many of them is much quicker
_BATCH_BYTES = 1 << 18
_KEY_BYTES = 16

# Binding each row by itself would take several times as long.
_INSERT = f"""
    INSERT INTO pieces
    SELECT substr(?1, 1 + key * {_KEY_BYTES}, {_KEY_BYTES}), value FROM json_each(?2)
"""
# Only the keys are sorted, and only those that repeat come back: each piece's place in the spool,
# and for the first of them all the places.
_REPEATS = """
    WITH repeats AS (
        SELECT min(start) AS first, json_group_array(start) AS starts
        FROM pieces GROUP BY key HAVING count(*) > 1
    )
    SELECT value, CASE value WHEN first THEN starts END
    FROM repeats, json_each(starts) ORDER BY value
"""

_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


def gathered(pieces: Iterable[tuple[str, Piece]]) -> Iterator[list[Imported]]:
    """Each key's pieces, all in the order in which they first came."""
    files: list[str] = []
    for lone, together in _grouped(pieces, files):
        yield from ([piece] for piece in _decoded(lone, files))
        if together:
            yield _decoded(together, files)


def all_merged(
    pieces: Iterable[tuple[str, Piece]], note: Callable[[str], None]
) -> Iterator[Imported | bytes]:
    """Each key's pieces, `merged`. Those that are alone come as lines of JSON, ready to write."""
    files: list[str] = []
    for lone, together in _grouped(pieces, files):
        if sum(map(len, lone)) > MAX_LINE_BYTES:  # one may have to be refused
            yield from _decoded(lone, files)
        elif lone:
            yield b"\n".join([line[line.index(b"{") : -len(b"]\n")] for line in lone]) + b"\n"
        if together:
            yield from merged(_decoded(together, files), note)


def _decoded(lines: list[bytes], files: list[str]) -> list[Imported]:
    return [Imported(files[file], line, record) for file, line, record in map(_decode, lines)]


def _grouped(
    pieces: Iterable[tuple[str, Piece]], files: list[str]
) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """Some pieces that are each alone, then any that go together, and so on.

    They are lines of the spool, which name a file by its place in `files`. That is filled here.
    """
    with blame(TEMPORARY), TemporaryFile() as spool, scratch_database() as connection:
        _spool(pieces, files, spool, connection)

        def line_at(start: int) -> bytes:
            spool.seek(start)
            return spool.readline()

        def lone_lines(start: int, end: int) -> Iterator[tuple[list[bytes], list[bytes]]]:
            while start < end:
                spool.seek(start)
                # It stops at the first line that takes it past this size.
                lines = spool.readlines(min(end - start - 1, _BATCH_BYTES))
                start = spool.tell()
                yield lines, []

        size, done = spool.tell(), 0
        for repeated, starts in connection.execute(_REPEATS):
            yield from lone_lines(done, repeated)
            done = repeated + len(line_at(repeated))
            if starts is not None:
                yield [], list(map(line_at, sorted(_decode(starts))))
        yield from lone_lines(done, size)


def _spool(
    pieces: Iterable[tuple[str, Piece]], files: list[str], spool: IO[bytes], connection: Connection
) -> None:
    """Write each piece as a line, and its key to the table."""
    numbers: dict[str, int] = {}
    connection.execute("CREATE TABLE pieces (key, start)")
    pieces = iter(pieces)
    while batch := list(islice(pieces, _BATCH)):
        # Two of Python's hashes make 128 bits, which is too many for two keys to share by chance.
        keys = array("q", [hash(form) for key, _ in batch for form in (key, key + " ")])
        lines = [
            _encode((numbers.setdefault(file, len(numbers)), line, record)) + b"\n"
            for _, (file, line, record) in batch
        ]
        starts = list(accumulate(map(len, lines[:-1]), initial=spool.tell()))
        spool.write(b"".join(lines))
        connection.execute(_INSERT, (keys.tobytes(), _encode(starts).decode()))
    files += numbers


def merged(group: list[Imported], note: Callable[[str], None]) -> list[Imported]:
    """The first piece's segment with everyone's candidates, or several if they are too many."""
    first = group[0]
    if len(group) == 1:
        return group
    segment, candidates = first.record, first.record["candidates"]
    for _, _, other in group[1:]:
        candidates += other["candidates"]
        if "references" in other:
            texts = filter(None, [*segment.get("references", ()), *other["references"]])
            segment["references"] = list(dict.fromkeys(texts))
        if "cut_off" in other:
            segment.setdefault("cut_off", []).extend(other["cut_off"])
    if candidates:
        segment.pop("error", None)
    if len(candidates) <= MAX_CANDIDATES:
        return [first]
    starts = range(0, len(candidates), MAX_CANDIDATES)
    note(
        f"warning: {first.file}:{first.line}: this source has {len(candidates):,} candidates, "
        f"over the limit of {MAX_CANDIDATES:,}, so it makes {len(starts)} segments"
    )
    parts = (candidates[start : start + MAX_CANDIDATES] for start in starts)
    return [first._replace(record=segment | {"candidates": part}) for part in parts]
