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

from corank_tools.core.errors import TEMPORARY, blame
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.formats.plain_text.parallel import Imported, Piece
from corank_tools.formats.store import scratch_database

_BATCH = 256  # pieces; one stage at a time over many of them is much quicker
_KEY_BYTES = 16

# Binding each row by itself would take several times as long.
_INSERT = f"""
    INSERT INTO pieces
    SELECT substr(?1, 1 + key * {_KEY_BYTES}, {_KEY_BYTES}), value FROM json_each(?2)
"""
# Only the keys are sorted. A piece is known by where its line starts in the spool.
_GROUPS = "SELECT json_group_array(start) FROM pieces GROUP BY key ORDER BY min(start)"

_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


def gathered(pieces: Iterable[tuple[str, Piece]]) -> Iterator[list[Imported]]:
    """Each key's pieces, all in the order in which they first came."""
    with blame(TEMPORARY), TemporaryFile() as spool, scratch_database() as connection:
        files = _spool(pieces, spool, connection)

        def piece_at(start: int) -> Imported:
            spool.seek(start)
            file, line, record = _decode(spool.readline())
            return Imported(files[file], line, record)

        for (starts,) in connection.execute(_GROUPS):
            yield [piece_at(start) for start in sorted(_decode(starts))]


def _spool(
    pieces: Iterable[tuple[str, Piece]], spool: IO[bytes], connection: Connection
) -> list[str]:
    """Write each piece as a line, and its key to the table. Returns the files, by their numbers."""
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
    return list(numbers)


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
        for key in ("cut_off", "refusals"):
            if type(other.get(key)) is type(segment.get(key, [])) is list:
                segment.setdefault(key, []).extend(other[key])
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
