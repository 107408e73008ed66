"""Make one segment of the records that several rounds of a job have for one id."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from zlib import crc32

import msgspec
import numpy as np

from corank_tools.core.answers import add_answers
from corank_tools.core.derived import forget
from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, as_segment, candidates_of, name_of, references_of
from corank_tools.core.sameness import digest_of, squeezed
from corank_tools.core.store import Store, open_store
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.tally import Tally
from corank_tools.text.languages import variety_of

_LANGUAGES = ("source_lang", "target_lang")
_SUBJECT = ("source", *_LANGUAGES, "doc", "context", "plural")


def id_digest(record: Record) -> int:
    """0 for a record with no id."""
    return 0 if (name := name_of(record.get("id"))) is None else digest_of(name) or 1


def _subject(record: Record) -> list[str]:
    """What makes it this segment. Whatever is not stated is empty."""
    spelt = {key: squeezed(str(record.get(key) or "")) for key in _SUBJECT}
    return [variety_of(text) if key in _LANGUAGES else text for key, text in spelt.items()]


def _is_same_segment(one: Record, other: Record) -> bool:
    subjects = _subject(one), _subject(other)
    if any(ours and theirs and ours != theirs for ours, theirs in zip(*subjects)):
        return False
    if subjects[0][0] and subjects[1][0]:
        return True
    # With no source to go by, two corpora that number their lines must not pass for two rounds.
    ours, theirs = (
        {name_of(each.get("translator")): each["text"] for each in record["candidates"]}
        for record in (one, other)
    )
    return None not in ours | theirs and all(ours.get(who, x) == x for who, x in theirs.items())


def _join(segment: Record, later: Record) -> None:
    add_answers(segment["candidates"], later["candidates"], has_own_ids=True)
    if extra := [x for x in references_of(later) if x not in references_of(segment)]:
        segment["references"] = [*(segment.get("references") or ()), *extra]
    segment |= {key: value for key, value in later.items() if segment.get(key) in (None, "")}
    for item in (segment, *segment["candidates"]):
        forget(item, "rival")


class Rounds:
    """It is told each spooled record's `id_digest`. Those that must be joined are then held."""

    def __init__(self) -> None:
        self._digests = array("Q")
        self.add = self._digests.append
        self._joined: dict[int, bytes | None] = {}  # by position; None once it is part of another

    def join(self, corpus: Corpus) -> bool:
        """Whether any were joined."""
        digests = np.asarray(self._digests)
        _, group, sizes = np.unique(digests, return_inverse=True, return_counts=True)
        if not (recurs := (sizes[group] > 1) & (digests > 0)).any():
            return False
        last = dict(zip(group[recurs].tolist(), np.flatnonzero(recurs).tolist()))
        waiting: dict[int, list[tuple[int, bytes]]] = defaultdict(list)
        for position, line in filter(
            None,
            corpus.revisit(
                lambda i, record: (i, msgspec.json.encode(record)) if recurs[i] else None
            ),
        ):
            waiting[key := group[position]].append((position, line))
            if position == last[key]:
                self._join_group(waiting.pop(key))
        if absorbed := sum(line is None for line in self._joined.values()):
            corpus.report(f"records that were joined to an earlier one with their id: {absorbed:,}")
        if apart := int(recurs.sum()) - len(last) - absorbed:
            corpus.report(f"records with an earlier one's id that are other segments: {apart:,}")
        return bool(absorbed)

    def _join_group(self, lines: list[tuple[int, bytes]]) -> None:
        segments: dict[str, list[tuple[int, Record]]] = defaultdict(list)  # by source
        grown = {}
        for position, line in lines:
            record = msgspec.json.decode(line)
            candidates_of(as_segment(record))
            source = _subject(record)[0]
            near = (
                [*segments[source], *segments[""]] if source else [*chain(*segments.values())][-2:]
            )
            same = [each for each in near if _is_same_segment(each[1], record)]
            if len(same) == 1:
                _join(same[0][1], record)
                self._joined[position], grown[same[0][0]] = None, same[0][1]
            else:
                segments[source].append((position, record))
        self._joined |= {position: msgspec.json.encode(each) for position, each in grown.items()}

    def at(self, position: int, record: Record) -> Record | None:
        """What stands in this record's place."""
        if position not in self._joined:
            return record
        line = self._joined[position]
        return None if line is None else msgspec.json.decode(line, type=Record)


@dataclass
class _Seen(Tally):
    """A batch's segments. The count of the whole run puts them on disk."""

    segments: list[tuple[str, Record]] = field(default_factory=list)
    store: Store | None = None

    def add(self, other: Tally) -> None:
        assert isinstance(other, _Seen) and self.store is not None
        for key, outline in other.segments:
            self.store.add(key, outline)


def note_segment(corpus: Corpus, record: Record) -> None:
    if (name := name_of(record.get("id"))) is not None:
        answers = [
            {"translator": each.get("translator"), "text": crc32((each["text"] or "").encode())}
            for each in record["candidates"]
        ]
        outline = {key: record[key] for key in ("id", *_SUBJECT) if key in record}
        key = repr([name, squeezed(record.get("source"))])
        corpus.tally(_Seen).segments.append((key, outline | {"candidates": answers}))


@contextmanager
def refusing_rounds(corpus: Corpus) -> Iterator[None]:
    """For a stream that is written as it is read, in which each record goes to `note_segment`."""
    with open_store() as store:
        corpus.tally(_Seen).store = store
        yield
        for first, *others in store.groups():
            if any(
                x["candidates"] != first["candidates"] and _is_same_segment(first, x)
                for x in others
            ):
                raise InputError(
                    f"id {first['id']!r} comes back with other answers; with --model or --plain, "
                    "name each round's file, so that they can be joined"
                )
