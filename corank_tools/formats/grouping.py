"""Group the parts of segments, which may arrive in any order, on disk."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from corank_tools.core.answers import Answers
from corank_tools.core.errors import RecordError
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record
from corank_tools.core.store import Key, Store, open_store
from corank_tools.formats.lines import Imported, Located, Note


def grouped(parts: Iterable[tuple[str, Located]]) -> Iterator[list[Imported]]:
    """Yield each key's parts, in the order in which the keys first appeared."""
    numbers: dict[str, int] = {}  # files are numbered, since JSON cannot hold every file name
    with open_store() as store:
        for key, (file, line, record) in parts:
            store.add(key, (numbers.setdefault(file, len(numbers)), line, record))
        files = list(numbers)
        for group in store.groups():
            yield [Imported(files[file], line, record) for file, line, record in group]


def merged(group: list[Imported], note: Note) -> list[Imported]:
    """Merge the parts into the first one, and split it if it has too many candidates."""
    if len(group) == 1:
        return group
    file, line, segment = group[0]
    candidates = segment["candidates"]
    for _, _, other in group[1:]:
        candidates += other["candidates"]
        if "references" in other:
            texts = filter(None, [*segment.get("references", ()), *other["references"]])
            segment["references"] = list(dict.fromkeys(texts))
        for key in ("cut_off", "refusals"):
            if type(other.get(key)) is type(segment.get(key, [])) is list:
                segment[key] = segment[key] + other[key] if key in segment else other[key]
    if candidates:
        segment.pop("error", None)
    if len(candidates) <= MAX_CANDIDATES:
        return group[:1]
    starts = range(0, len(candidates), MAX_CANDIDATES)
    note(
        f"warning: {file}:{line}: this source has {len(candidates):,} candidates, "
        f"over the limit of {MAX_CANDIDATES:,}, so it makes {len(starts)} segments"
    )
    parts = (candidates[start : start + MAX_CANDIDATES] for start in starts)
    return [Imported(file, line, segment | {"candidates": part}) for part in parts]


class SegmentStore:
    """Unlike `grouped`, this validates each part as it is added, and can look a segment up.

    Each part is stored with its segment's first line, fields so far and size so far.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.batch = 0  # the file's number. An answer that is in two files counts once.

    def add(self, key: Key, file: str, line: int, fields: Record, candidates: list[Record]) -> None:
        size, file = len(candidates), file.encode(errors="backslashreplace").decode()
        if latest := next(self._store.values(key, latest_first=True), None):
            file, line, known, earlier, *_ = latest
            size, fields = size + earlier, _merged_fields(known, fields, f"{file}:{line}")
        if size > MAX_CANDIDATES:
            raise RecordError(f"the segment is over the limit of {MAX_CANDIDATES:,} candidates")
        self._store.add(key, (file, line, fields, size, self.batch, candidates))

    def candidates(self, key: Key) -> list[Record]:
        return [each for *_, candidates in self._store.values(key) for each in candidates]

    def segments(self, by_key: bool = False) -> Iterator[Imported]:
        """Yield the segments in the order in which they first appeared, or else by key."""
        for parts in self._store.groups(by_key):
            file, line, fields, *_ = parts[-1]
            answers = Answers()
            for _, of_one_file in groupby(parts, lambda part: part[-2]):
                answers.add([each for *_, candidates in of_one_file for each in candidates])
            yield Imported(file, line, {**fields, "candidates": answers.candidates()})


def _merged_fields(known: Json, fields: Json, where: str) -> Json:
    for key, value in fields.items():
        if key == "references":
            earlier = known.get(key, [])
            new = [text for text in value if text and text not in earlier]
            known[key] = earlier + new if earlier else value
        elif known.get(key) in (None, ""):
            known[key] = value
        elif value not in (None, "") and squeezed(str(value)) != squeezed(str(known[key])):
            raise RecordError(f"{key} differs from that of the same segment at {where}")
    return known
