"""Bring together the pieces that share a key, on disk, by sorting.

A `SegmentStore` can be searched while it is filled. This cannot, and is several times as quick.
"""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from tempfile import TemporaryFile
from typing import IO

import msgspec

from corank_tools.errors import TEMPORARY, blame
from corank_tools.formats.parallel_text import Imported
from corank_tools.formats.store import scratch_database
from corank_tools.limits import MAX_CANDIDATES

# Only the keys are sorted. The pieces wait in a file, from which most come back in order.
_GROUPS = "SELECT '[' || group_concat(start) || ']' FROM pieces GROUP BY key ORDER BY min(start)"


def gathered(pieces: Iterable[tuple[str, Imported]]) -> Iterator[list[Imported]]:
    """Each key's pieces, all in the order in which they first came."""
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode
    files: dict[str, int] = {}

    def rows(spool: IO[bytes]) -> Iterator[tuple[bytes, int]]:
        start = 0
        for key, (file, line, record) in pieces:
            yield blake2b(key.encode(), digest_size=16).digest(), start
            start += spool.write(encode((files.setdefault(file, len(files)), line, record)) + b"\n")

    with blame(TEMPORARY), TemporaryFile() as spool, scratch_database() as connection:
        connection.execute("CREATE TABLE pieces (key, start)")
        connection.executemany("INSERT INTO pieces VALUES (?, ?)", rows(spool))
        names = list(files)
        for (starts,) in connection.execute(_GROUPS):
            group = []
            for start in sorted(decode(starts)):
                spool.seek(start)
                number, line, record = decode(spool.readline())
                group.append(Imported(names[number], line, record))
            yield group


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
