"""Group the parts of segments on disk: rows in any order, or the versions of one job."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby

import msgspec

from corank_tools.core.answers import Answers
from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record
from corank_tools.core.store import Key, Store, open_store
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Imported, Located, Note, Reject
from corank_tools.text.languages import best_matches, language_of

Keyed = tuple[str, Located]  # a part of a segment, under the key that all its parts have
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def grouped(parts: Iterable[Keyed]) -> Iterator[list[Imported]]:
    """Yield each key's parts, in the order in which the keys first appeared."""
    with open_store() as store:
        for key, part in parts:
            store.add(key, part)
        for group in store.groups():
            yield [Imported(*part) for part in group]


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
        size = len(candidates)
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


def translators_of(sources: Sequence[Source]) -> list[str]:
    """The shortest names that tell the files apart: `a` for a.po, or for a/de.po beside b/de.po."""
    paths = [source.name for source in sources]
    names = [os.path.basename(path) for path in paths]
    plain = [os.path.splitext(n)[0] if n.endswith(_COMPRESSED) else n for n in names]
    stems = [os.path.splitext(name)[0] for name in plain]
    folders = [os.path.basename(os.path.dirname(path)) for path in paths]
    for choice in (stems, names, folders, paths):
        if all(choice) and len(set(choice)) == len(paths):
            return choice
    raise UsageError("a file is named twice, so it would vote twice")


def joined(
    versions: Iterable[Iterable[Keyed]],
    reject: Reject,
    note: Note,
    conflict: Callable[[Record, Record], str | None] = lambda *_: None,
) -> Iterator[Imported]:
    """Join in the first version's order. `conflict` names any other field that differs."""
    files, present, total = dict[str, None](), Counter[str](), 0

    def parts() -> Iterator[Keyed]:
        for key, part in chain.from_iterable(versions):
            files[part[0]] = None
            yield key, part

    for group in grouped(parts()):
        first, agreeing = group[0], []
        for part in group:
            both = first.record, part.record
            if what := _conflict(*both) or conflict(*both):
                cause = f"{what} differs from that of the same segment at {first.file}:{first.line}"
                reject(part.file, part.line, cause, msgspec.json.encode(part.record).decode())
                continue
            agreeing.append(part)
            if not first.record.get("target_lang") and part.record.get("target_lang"):
                first.record["target_lang"] = part.record["target_lang"]
        total += 1
        present.update({part.file for part in agreeing if part.record["candidates"]})
        yield from merged(agreeing, note)
    for file in files:
        if lacking := total - present[file]:
            note(f"warning: {file} has no translation of {lacking:,} of the {total:,} segments")


def _conflict(first: Record, other: Record) -> str | None:
    if squeezed(first.get("source")) != squeezed(other.get("source")):
        return "source"
    one, another = first.get("target_lang"), other.get("target_lang")
    if one == another or type(one) is not str or type(another) is not str:
        return None
    are_known = language_of(one) and language_of(another)
    return "target_lang" if are_known and not best_matches(one, [another]) else None


def unless_untouched(pairs: Iterator[Located], note: Note) -> Iterator[Located]:
    """Yield a file's pairs, or only a warning if no text in it was changed or confirmed."""
    waiting = []
    for file, line, pair in pairs:
        waiting.append((file, line, pair))
        if "review" in pair or pair.get("post_edit") != pair.get("mt"):
            yield from waiting
            yield from pairs
            return
    if waiting:
        note(f"warning: {waiting[0][0]}: nothing to import; no text was changed or confirmed")
