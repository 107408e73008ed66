"""Import rows of JSON or Parquet, and group those that belong to one segment."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record, name_of
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import Keyed, grouped, merged
from corank_tools.formats.json.chats import FINISH_FIELDS, context_key, is_one_text, unpack_chat
from corank_tools.formats.json.paths import parallel_values, value_at
from corank_tools.formats.json.records import LANGUAGES, USUAL_NAMES, FieldNames, RecordMaker
from corank_tools.formats.json.rows import JsonRow, read_rows
from corank_tools.formats.lines import Imported, Located, Note, Reject, refuse, rejecting
from corank_tools.formats.validation import validate
from corank_tools.text.markup import has_markup

_PREVIEW_ROWS = 1_000  # the layout is guessed from these
_MARKUP_FIELDS = ("markup", "source_codes", "target_codes")
_ANONYMOUS = (
    "if each file is one system's, --as-candidates makes it their translator; "
    "segments with anonymous texts from several files"
)


class JsonImport:
    """Rows of one text each are grouped by id or source. `merge` groups any rows by source."""

    def __init__(
        self, given: FieldNames, merge: bool, json_as_text: bool, reject: Reject, note: Note
    ) -> None:
        self._given, self._merge, self._reject, self._note = given, merge, reject, note
        self._maker, self._has_groups = RecordMaker(json_as_text), False

    def read(self, sources: Sequence[Source]) -> Iterator[Located]:
        first_rows, rows = self._open(sources)
        if not first_rows:
            return
        names = self._guess_names(first_rows)
        if self._merge or (_has_one_text_a_row(first_rows, names) and (names.id or names.source)):
            yield from self._grouped(rows, names)
        else:
            yield from (row.locate(record) for row, record, _ in self._records(rows))
        self._report()

    def read_version(self, source: Source) -> Iterator[Keyed]:
        """Read one translator's file, for --as-candidates. A row's key is its id or its source."""
        (first_rows, rows), seen = self._open([source]), Counter[int]()
        if not first_rows:
            self._note(f"warning: {source.name}: nothing to import; it has no rows")
            return
        names = self._guess_names(first_rows)
        if names.mt or not (names.id or names.source):
            raise UsageError("--as-candidates needs --candidates, and --id or --source")
        for row, record, key in self._records(rows, "id" if names.id else "source"):
            if not names.id:  # each repeat of a source is a segment of its own
                seen[digest := hash(key)] += 1
                key = f"{seen[digest]} {key}"
            yield key, row.locate(record)
        self._report()

    def validate(self, record: Record) -> None:
        """Each row has been validated as it was read, but not what merging made of them."""
        if self._has_groups:
            validate(record)

    def _open(self, sources: Sequence[Source]) -> tuple[list[JsonRow], Iterator[JsonRow]]:
        """Return the first rows, and all the rows."""
        wanted = [*self._given.paths(), *USUAL_NAMES, *_MARKUP_FIELDS, *FINISH_FIELDS]
        rows = (row for source in sources for row in read_rows(source, self._reject, wanted))
        first_rows = list(islice(rows, _PREVIEW_ROWS))
        return first_rows, chain(first_rows, rows)

    def _report(self) -> None:
        for warning, count in (+self._maker.warnings).items():
            self._note(f"warning: {warning}: {count:,}")
        self._maker.warnings.clear()

    def _guess_names(self, rows: list[JsonRow]) -> FieldNames:
        """Go by the first row that has translations."""
        is_named = bool(self._given.candidates or self._given.mt)
        usual = {"mt", "candidates"}.difference(self._given.paths())
        row = next((x for x in rows if is_named or not usual.isdisjoint(x.fields)), rows[0])
        with rejecting(refuse, row.file, row.line):
            names = self._given.with_defaults(row.fields)
        if self._merge and (names.mt or not names.source):
            raise UsageError("--merge needs --source and --candidates")
        guessed = [path for path in names.paths() if path not in self._given.paths()]
        used = {*LANGUAGES, *names.paths(), *(path.partition(".")[0] for path in names.paths())}
        used.update(_MARKUP_FIELDS if has_markup(row.fields) else ())
        if guessed and (left := [name for name in row.fields if name not in used]):
            took, rest = (", ".join(map(repr, some[:10])) for some in (guessed, left))
            self._note(f"{row.file}: took {took} for what they are named; left {rest}")
        if names.candidates:
            self._maker.per_candidate = [x for x in names.keep if self._is_parallel(rows, names, x)]
        return names

    def _is_parallel(self, rows: list[JsonRow], names: FieldNames, path: str) -> bool:
        """Decide once for all rows, since a list of tags may match in length by chance."""
        maker, parallel, others = RecordMaker(json_as_text=True), 0, 0
        for row in rows:
            found = []
            try:
                found = maker.candidates(row.fields, names, None)
                if found and all(each.items for each in found):
                    parallel += parallel_values(row.fields, path, found) is not None
            except RecordError:  # a row with no readable texts is reported when it is imported
                others += bool(found)
        if parallel and others:
            self._note(
                f"warning: {path} is kept on the segment, as it lacks one item for each text "
                f"in {others:,} of the first {len(rows):,} rows"
            )
        return parallel > 0 and not others

    def _records(
        self, rows: Iterable[JsonRow], group_by: str | None = None
    ) -> Iterator[tuple[JsonRow, Json, str]]:
        """Yield each valid row, its record and its group's key. A bad row is rejected alone."""
        by_fields: dict[frozenset[str], FieldNames] = {}  # rows may differ in their optional fields
        for number, row in enumerate(rows, 1):
            try:
                if (present := USUAL_NAMES.intersection(row.fields)) not in by_fields:
                    by_fields[present] = self._given.with_defaults(row.fields)
                names = by_fields[present]
                record = self._maker.record(row.fields, number, names, group_by is not None)
                validate(record)
                yield row, record, _key(group_by, record, row.fields, names) if group_by else ""
            except RecordError as error:
                self._reject(row.file, row.line, str(error), str(row))

    def _grouped(self, rows: Iterable[JsonRow], names: FieldNames) -> Iterator[Imported]:
        group_by = "id" if names.id is not None and not self._merge else "source"
        keyed = (
            (f"{record.get('target_lang')} {key}", row.locate({"record": record, "text": str(row)}))
            for row, record, key in self._records(rows, group_by)
        )
        warnings = self._maker.warnings
        for parts in grouped(keyed):
            self._has_groups |= len(parts) > 1
            group = self._with_commonest_source(parts)
            first = group[0].record
            warnings[_ANONYMOUS] += not names.translator and group[0].file != group[-1].file
            for path in names.keep:  # the segment keeps only the values that all its rows share
                if any(part.record.get(path) != first.get(path) for part in group):
                    del first[path]
                    warnings[f"merged segments whose rows differ in {path}"] += self._merge
            yield from merged(group, self._note)
        if group_by == "id" and not self._has_groups:
            advice = "--merge joins rows that share a source"
            self._note(f"warning: every segment has one candidate; {advice}")

    def _with_commonest_source(self, parts: list[Imported]) -> list[Imported]:
        """Return the records that have the group's commonest source, and reject the others."""
        sources = [_source_of(part.record["record"]) for part in parts]
        usual = Counter(sources).most_common(1)[0][0]
        first, agreeing = parts[sources.index(usual)], []
        for (file, line, part), source in zip(parts, sources):
            if source == usual:
                agreeing.append(Imported(file, line, part["record"]))
            else:
                what = "markup" if source[0] == usual[0] else "source"
                cause = f"{what} differs from that of the same segment at {first.file}:{first.line}"
                self._reject(file, line, cause, part["text"])
        return agreeing


def _source_of(record: Record) -> tuple[str, bool, str]:
    return squeezed(record.get("source")), has_markup(record), str(record.get("source_codes"))


def _key(group_by: str, record: Record, row: Record, names: FieldNames) -> str:
    """In a chat, the same source under other instructions may be for another language."""
    if group_by == "id" and names.id is not None and (name := name_of(record["id"])):
        return name
    if group_by == "source" and names.source is not None and (source := _source_of(record))[0]:
        return f"{source} {context_key(unpack_chat(value_at(row, names.source)))}"
    raise RecordError(f"the {group_by} is empty, so the row belongs to no segment")


def _has_one_text_a_row(rows: list[JsonRow], names: FieldNames) -> bool:
    """Go by the majority, since any one row may be bad."""
    if len(names.candidates) != 1 or ".*" in names.candidates[0]:
        return False
    votes: Counter[bool] = Counter()
    for row in rows:
        with suppress(RecordError):  # a bad row is reported when it is imported
            if (value := value_at(row.fields, names.candidates[0])) is not None:
                votes[is_one_text(unpack_chat(value))] += 1
    return votes[True] >= max(votes[False], 1)
