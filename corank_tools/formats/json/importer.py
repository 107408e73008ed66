"""Segments or pairs from rows that have the user's own field names."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, name_of
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import grouped, merged
from corank_tools.formats.json.chats import (
    ENDING_FIELDS,
    is_chat,
    is_one_text,
    prompt_key,
    question_in,
    with_chat_unpacked,
)
from corank_tools.formats.json.fields import LANGUAGES, MARKUP_FIELDS, USUAL_NAMES, FieldNames
from corank_tools.formats.json.paths import value_at
from corank_tools.formats.json.records import RecordMaker, source_in
from corank_tools.formats.json.rows import JsonRow, read_rows
from corank_tools.formats.lines import Imported, Located, Reject, refuse
from corank_tools.formats.validation import validate
from corank_tools.formats.versions import Keyed
from corank_tools.text.markup import has_markup

_PEEKED_ROWS = 1_000
_ANONYMOUS = (
    "if each file is one system's, --as-candidates makes it their translator; "
    "segments with anonymous texts from several files"
)


@dataclass
class JsonImport:
    """Rows of one text each are gathered by id or source. With `merge`, any rows are, by source."""

    given: FieldNames
    merge: bool = False
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None
    json_as_text: bool = False
    _counts: Counter[str] = field(default_factory=Counter, init=False)  # by warning
    _per_candidate: list[str] = field(default_factory=list, init=False)

    def read(self, sources: Sequence[Source]) -> Iterator[Located]:
        rows = self._rows(sources)
        if not (start := list(islice(rows, _PEEKED_ROWS))):
            return
        names, rows = self._names_in(start), chain(start, rows)
        if self.merge or (_has_one_text_a_row(start, names) and (names.id or names.source)):
            yield from self._gathered(rows, names)
        else:
            yield from ((row.file, row.line, made) for row, made, _ in self._records(rows, False))
        self._report()

    def version(self, source: Source) -> Iterator[Keyed]:
        """One translator's file. A row is known by its id, or else by its source."""
        rows, seen = self._rows([source]), Counter[int]()
        if not (start := list(islice(rows, _PEEKED_ROWS))):
            self.note(f"warning: {source.name}: nothing to import; it has no rows")
            return
        names = self._names_in(start)
        if names.mt or not (names.id or names.source):
            raise UsageError("--as-candidates needs --candidates, and --id or --source")
        for row, record, own in self._records(chain(start, rows), True):
            try:
                key = _id_key(record, own) if names.id else _source_key(record, row.fields, own)
            except RecordError as error:
                self.reject(row.file, row.line, str(error), row.text())
                continue
            if not names.id:  # a source that recurs is a segment of its own each time
                seen[digest := hash(key)] += 1
                key = f"{seen[digest]} {key}"
            yield key, (row.file, row.line, record)
        self._report()

    def _rows(self, sources: Sequence[Source]) -> Iterator[JsonRow]:
        wanted = [*self.given.paths(), *USUAL_NAMES, *MARKUP_FIELDS, *ENDING_FIELDS]
        return chain.from_iterable(read_rows(source, self.reject, wanted) for source in sources)

    def _report(self) -> None:
        for what, count in (+self._counts).items():
            self.note(f"warning: {what}: {count:,}")
        self._counts.clear()

    def _names_in(self, start: list[JsonRow]) -> FieldNames:
        """By the first row that has translations."""
        errors = []
        for row in start:
            try:
                names = self.given.completed(row.fields)
                break
            except RecordError as error:
                errors.append(str(error))
        else:
            refuse(start[0].file, start[0].line, errors[0], "")
        if self.merge and (names.mt or not names.source):
            raise UsageError("--merge needs --source and --candidates")
        guessed = [path for path in names.paths() if path not in self.given.paths()]
        used = {*LANGUAGES, *names.paths(), *(path.partition(".")[0] for path in names.paths())}
        used.update(MARKUP_FIELDS if has_markup(row.fields) else ())
        if guessed and (left := [name for name in row.fields if name not in used]):
            took, rest = (", ".join(map(repr, some[:10])) for some in (guessed, left))
            self.note(f"{row.file}: took {took} for what they are named; left {rest}")
        self._per_candidate = [
            path
            for path in names.keep
            if names.candidates and self._is_parallel(start, names, path)
        ]
        return names

    def _is_parallel(self, start: list[JsonRow], names: FieldNames, path: str) -> bool:
        """Decided once for all rows, since a list of tags may match in length by chance."""
        rows = [row.fields for row in start]
        matches = RecordMaker(json_as_text=True).count_matches(rows, names, path)
        if matches[True] and matches[False]:
            self.note(
                f"warning: {path} is kept on the segment, as it lacks one item for each text "
                f"in {matches[False]:,} of the first {len(rows):,} rows"
            )
        return matches[True] > 0 and not matches[False]

    def _records(
        self, rows: Iterable[JsonRow], are_pieces: bool
    ) -> Iterator[tuple[JsonRow, Record, FieldNames]]:
        """A bad row is rejected here, while it can still be alone and as it was written."""
        maker = RecordMaker(self.json_as_text, self._counts, self._per_candidate)
        by_shape: dict[frozenset[str], FieldNames] = {}  # rows may differ in their optional fields
        for number, row in enumerate(rows, 1):
            try:
                if (shape := USUAL_NAMES.intersection(row.fields)) not in by_shape:
                    by_shape[shape] = self.given.completed(row.fields)
                record = maker.record_of(row.fields, number, by_shape[shape], are_pieces)
                validate(record)
            except RecordError as error:
                self.reject(row.file, row.line, str(error), row.text())
            else:
                yield row, record, by_shape[shape]

    def _pieces(self, rows: Iterable[JsonRow], by_id: bool) -> Iterator[tuple[str, Located]]:
        """Each row's key, and its record with its text."""
        for row, record, names in self._records(rows, True):
            try:
                key = _id_key(record, names) if by_id else _source_key(record, row.fields, names)
            except RecordError as error:
                self.reject(row.file, row.line, str(error), row.text())
            else:
                piece = (row.file, row.line, {"segment": record, "text": row.text()})
                yield f"{record.get('target_lang')} {key}", piece

    def _gathered(self, rows: Iterable[JsonRow], names: FieldNames) -> Iterator[Imported]:
        by_id, has_several = names.id is not None and not self.merge, False
        for pieces in grouped(self._pieces(rows, by_id)):
            has_several |= len(pieces) > 1
            group = self._of_one_source(pieces)
            first = group[0].record
            self._counts[_ANONYMOUS] += not names.translator and group[0].file != group[-1].file
            for path in names.keep:  # the segment keeps only what holds for all of it
                if any(piece.record.get(path) != first.get(path) for piece in group):
                    del first[path]
                    self._counts[f"merged segments whose rows differ in {path}"] += self.merge
            yield from merged(group, self.note)
        if by_id and not has_several:
            self.note(
                "warning: every segment has one candidate; --merge joins rows that share a source"
            )

    def _of_one_source(self, pieces: list[Imported]) -> list[Imported]:
        """The segments of those that have the commonest source. The others are rejected."""
        segments = [Imported(file, line, piece["segment"]) for file, line, piece in pieces]
        if len(segments) == 1:
            return segments
        sources = [_source_of(segment.record) for segment in segments]
        usual = max(counts := Counter(sources), key=counts.__getitem__)
        first = segments[sources.index(usual)]
        for (file, line, piece), source in zip(pieces, sources):
            if source != usual:
                what = "markup" if source[0] == usual[0] else "source"
                cause = f"{what} differs from that of the same segment at {first.file}:{first.line}"
                self.reject(file, line, cause, piece["text"])
        return [segment for segment, source in zip(segments, sources) if source == usual]


def _source_of(record: Record) -> tuple[str, bool, str]:
    return squeezed(record.get("source")), has_markup(record), str(record.get("source_codes"))


def _id_key(record: Record, names: FieldNames) -> str:
    if names.id is None or not (key := name_of(record["id"])):
        raise RecordError("the id is empty, so the row belongs to no segment")
    return key


def _source_key(record: Record, row: Record, names: FieldNames) -> str:
    """In a chat, the same source under other instructions may be for another language."""
    source = _source_of(record)
    if names.source is None or not source[0]:
        raise RecordError("the source is empty, so the row belongs to no segment")
    asked = source_in(row, names.source)
    prompt = question_in(asked) if is_chat(asked) else []
    return f"{source} {prompt_key(prompt[:-1])}"


def _has_one_text_a_row(start: list[JsonRow], names: FieldNames) -> bool:
    """By most of the first rows, since any one may be bad."""
    shapes: Counter[bool] = Counter()
    for row in start if len(names.candidates) == 1 and ".*" not in names.candidates[0] else ():
        with suppress(RecordError):  # it is reported when its turn comes
            if (value := value_at(row.fields, names.candidates[0])) is not None:
                shapes[is_one_text(with_chat_unpacked(value))] += 1
    return shapes[True] >= max(shapes[False], 1)
