"""Group pieces that arrive in any order into segments."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from corank_tools.core.answers import Answers
from corank_tools.core.errors import RecordError
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record
from corank_tools.core.store import Key, Store, open_store
from corank_tools.formats.lines import Imported, Located


def grouped(pieces: Iterable[tuple[str, Located]]) -> Iterator[list[Imported]]:
    """Each key's pieces, in order of first appearance."""
    numbers: dict[str, int] = {}  # a file's name need not be text that JSON can hold
    with open_store() as store:
        for key, (file, line, record) in pieces:
            store.add(key, (numbers.setdefault(file, len(numbers)), line, record))
        files = list(numbers)
        for group in store.groups():
            yield [Imported(files[file], line, record) for file, line, record in group]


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
                segment[key] = [*segment.get(key, ()), *other[key]]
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


class _Part(NamedTuple):
    """Some candidates, with their segment's fields so far."""

    file: str
    line: int
    fields: Record
    size: int
    candidates: list[Record]
    batch: int


class SegmentStore:
    """For pieces that are checked against their segment as they come, or that must look it up."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.batch = 0  # counts the files. An answer that two of them have counts once.

    def add(self, key: Key, file: str, line: int, fields: Record, candidates: list[Record]) -> None:
        size, file = len(candidates), file.encode(errors="backslashreplace").decode()
        if latest := next(self._store.values(key, latest_first=True), None):
            file, line, known, earlier, *_ = latest
            size, fields = size + earlier, _merged(known, fields, f"{file}:{line}")
        if size > MAX_CANDIDATES:
            raise RecordError(f"the segment is over the limit of {MAX_CANDIDATES:,} candidates")
        self._store.add(key, _Part(file, line, fields, size, candidates, self.batch))

    def candidates(self, key: Key) -> list[Record]:
        return [each for part in self._store.values(key) for each in _Part(*part).candidates]

    def segments(self, by_key: bool = False) -> Iterator[Imported]:
        """In order of first appearance, or of key."""
        for parts in self._store.groups(by_key):
            file, line, fields, *_ = parts[-1]
            answers = Answers()
            for _, of_one_file in groupby(map(_Part._make, parts), lambda part: part.batch):
                answers.add([each for part in of_one_file for each in part.candidates])
            yield Imported(file, line, {**fields, "candidates": answers.candidates()})


def _merged(known: Json, fields: Json, place: str) -> Json:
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
