"""Make one segment of the records that several rounds of a job have for one id."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, product
from typing import TypeVar
from zlib import crc32

import msgspec
import numpy as np

from corank_tools.core.answers import Answers
from corank_tools.core.derived import forget
from corank_tools.core.errors import InputError
from corank_tools.core.normalization import digest_of, squeezed
from corank_tools.core.records import Record, as_segment, candidates_of, name_of, references_of
from corank_tools.core.states import is_rejected
from corank_tools.core.store import Store, open_store
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.text.languages import variety_of

T = TypeVar("T")

_LANGUAGES = ("source_lang", "target_lang")
_SUBJECT = ("source", *_LANGUAGES, "doc", "context", "plural")  # they identify a segment


def id_digest(record: Record) -> int:
    """A hash of the record's id, or 0 if it has none."""
    return 0 if (name := name_of(record.get("id"))) is None else digest_of(name) or 1


class _JoinedSegment:
    """A record, and the later ones that are joined to it."""

    def __init__(self, position: int, record: Record) -> None:
        self.position, self._record = position, record
        # Normalized, and empty where a field is missing.
        texts = {key: squeezed(str(record.get(key) or "")) for key in _SUBJECT}
        self.subject = [variety_of(x) if key in _LANGUAGES else x for key, x in texts.items()]
        self._texts = {name_of(c.get("translator")): c["text"] for c in record["candidates"]}
        self._later: list[Record] = []

    def matches(self, other: "_JoinedSegment") -> bool:
        if any(a and b and a != b for a, b in zip(self.subject, other.subject)):
            return False
        if self.subject[0] and other.subject[0]:
            return True
        # With no source, two corpora that number their lines must not be taken for two rounds.
        are_named = None not in self._texts and None not in other._texts
        return are_named and all(self._texts.get(who, x) == x for who, x in other._texts.items())

    def absorb(self, other: "_JoinedSegment") -> None:
        self.subject = [ours or theirs for ours, theirs in zip(self.subject, other.subject)]
        self._texts |= other._texts
        self._later.append(other._record)

    def joined(self) -> Record:
        segment, answers = self._record, Answers()
        known, extra = set(references_of(segment)), dict[str, None]()
        for record in (segment, *self._later):
            answers.add(record["candidates"], has_own_ids=True)
            extra |= dict.fromkeys(x for x in references_of(record) if x not in known)
            segment |= {key: x for key, x in record.items() if segment.get(key) in (None, "")}
        segment["candidates"] = answers.candidates()
        if extra:
            given = segment.get("references") or ()
            segment["references"] = [*given, *(x for x in extra if x not in given)]
        for item in (segment, *segment["candidates"]):
            forget(item, "candidates")
        return segment


class _SubjectIndex:
    """The segments of one id, by subject, so that a record is not compared with all of them."""

    def __init__(self, subjects: list[list[str]]) -> None:
        # Besides the source, only a field that has several values can tell segments apart.
        varied = [i for i, values in enumerate(zip(*subjects)) if i and len({*values} - {""}) > 1]
        self._fields = [0, *varied]
        self._buckets: dict[tuple[str | None, ...], dict[int, _JoinedSegment]] = defaultdict(dict)

    def buckets_of(self, segment: _JoinedSegment) -> list[dict[int, _JoinedSegment]]:
        """It is filed under each field's value and under None, which stands for any value."""
        keys = product(*((segment.subject[i], None) for i in self._fields))
        return [self._buckets[key] for key in keys]

    def near(self, segment: _JoinedSegment) -> Iterator[_JoinedSegment]:
        """Those whose subject does not conflict. Two from a bucket are enough to show ambiguity."""
        values = (segment.subject[i] for i in self._fields)
        for key in product(*((value, "") if value else (None,) for value in values)):
            yield from islice(reversed(self._buckets.get(key, {}).values()), 2)


class Rounds:
    """Collects each spooled record's `id_digest`, and then joins the records that share one."""

    def __init__(self) -> None:
        self._digests = array("Q")
        self.add = self._digests.append
        self._joined: dict[int, bytes | None] = {}  # by position; None once it is part of another

    def join(self, corpus: Corpus) -> bool:
        """Join the spooled records that are one segment. Returns whether there were any."""
        digests = np.asarray(self._digests)
        _, group, sizes = np.unique(digests, return_inverse=True, return_counts=True)
        if not (recurs := (sizes[group] > 1) & (digests > 0)).any():
            return False
        last = dict(zip(group[recurs].tolist(), np.flatnonzero(recurs).tolist()))
        waiting: dict[int, list[tuple[int, bytes]]] = defaultdict(list)
        lines = corpus.revisit_some(lambda i, x: (i, msgspec.json.encode(x)), recurs.tobytes())
        for position, line in lines:
            waiting[key := group[position]].append((position, line))
            if position == last[key]:
                self._join_group(waiting.pop(key))
        if absorbed := sum(line is None for line in self._joined.values()):
            corpus.note(f"records that were joined to an earlier one with their id: {absorbed:,}")
        if apart := int(recurs.sum()) - len(last) - absorbed:
            corpus.note(f"records with an earlier one's id that are other segments: {apart:,}")
        return bool(absorbed)

    def _join_group(self, lines: list[tuple[int, bytes]]) -> None:
        records = [as_segment(msgspec.json.decode(line)) for _, line in lines]
        for record in records:
            candidates_of(record)
        segments = [_JoinedSegment(position, each) for (position, _), each in zip(lines, records)]
        index, grown = _SubjectIndex([each.subject for each in segments]), {}
        for segment in segments:
            same = [each for each in index.near(segment) if each.matches(segment)]
            if len(same) == 1:
                for bucket in index.buckets_of(same[0]):  # its subject may gain fields
                    del bucket[same[0].position]
                same[0].absorb(segment)
                self._joined[segment.position] = None
                segment = grown[same[0].position] = same[0]
            for bucket in index.buckets_of(segment):
                bucket[segment.position] = segment
        self._joined |= {i: msgspec.json.encode(each.joined()) for i, each in grown.items()}

    def map(self, function: Callable[[int, Record], T], position: int, record: Record) -> list[T]:
        """Apply `function` to a record joined with its later rounds. A later round is skipped."""
        if position not in self._joined:
            return [function(position, record)]
        line = self._joined[position]
        return [] if line is None else [function(position, msgspec.json.decode(line))]

    def revisit(self, corpus: Corpus, function: Callable[[int, Record], T]) -> Iterator[T]:
        return chain.from_iterable(corpus.revisit(partial(self.map, function)))


@dataclass
class _StreamedSegments(Tally):
    """A batch's segments. The tally of the whole run stores them on disk."""

    segments: list[tuple[str, Record]] = field(default_factory=list)
    store: Store | None = None

    def add(self, other: Tally) -> None:
        assert isinstance(other, _StreamedSegments) and self.store is not None
        for key, outline in other.segments:
            self.store.add(key, outline)


def note_segment(corpus: Corpus, record: Record) -> None:
    if (name := name_of(record.get("id"))) is not None:
        answers = [
            {
                "translator": each.get("translator"),
                "text": crc32((each["text"] or "").encode()),
                "is_rejected": is_rejected(each),
            }
            for each in record["candidates"]
        ]
        outline = {key: record[key] for key in ("id", *_SUBJECT) if key in record}
        key = repr([name, squeezed(record.get("source"))])
        corpus.tally(_StreamedSegments).segments.append((key, outline | {"candidates": answers}))


@contextmanager
def refusing_rounds(corpus: Corpus) -> Iterator[None]:
    """For a stream that is written as it is read, in which each record goes to `note_segment`."""
    with open_store() as store:
        corpus.tally(_StreamedSegments).store = store
        yield
        for first, *others in store.groups():
            changed = (x for x in others if x["candidates"] != first["candidates"])
            if any(_JoinedSegment(0, first).matches(_JoinedSegment(0, x)) for x in changed):
                raise InputError(
                    f"id {first['id']!r} comes back with other answers; with --model or --plain, "
                    "name each round's file, so that they can be joined"
                )
