"""Import tables of translations, and join tables of edits and references to them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Final, NamedTuple

from corank_tools.core.answers import decision_in
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record, is_usable
from corank_tools.core.states import is_rejected
from corank_tools.core.store import Key, Store, open_store
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import SegmentStore
from corank_tools.formats.lines import Imported, Note, Reject, refuse, rejecting
from corank_tools.formats.tables import columns as roles
from corank_tools.formats.tables import opening
from corank_tools.formats.tables.columns import Cells, Columns, Names
from corank_tools.formats.tables.delimited import Row
from corank_tools.formats.tables.layout import Layout
from corank_tools.formats.tables.opening import Table, TableOptions

_PREVIEW_ROWS = 2_000  # guesses are checked against these
_PAIR_IDENTITY: Final = ("id", "source", "mt", "post_edit", "translator", "editor")


class _EditIndex(NamedTuple):
    """Finds the segment of an edit from a second table, by its source or a candidate's text."""

    store: SegmentStore
    labels: Store  # the keys of the segments that have each source, text or candidate id

    def add(self, key: Key, fields: Json, candidates: list[Json]) -> None:
        self.labels.add(f"source {squeezed(fields.get('source'))}", key)
        for candidate in candidates:
            for name in ("text", "id"):
                self.labels.add(f"candidate {squeezed(candidate.get(name))}", key)

    def join(self, values: dict[str, str | None], kept: Record) -> None:
        """Add an edit to its segment. `values` has the row's cell for each role."""
        mention = squeezed(values["of"])
        if not mention and not squeezed(values["text"]):
            return  # the editor was shown a blank translation
        key = squeezed(values["id"]) if "id" in values else self._only_segment(values, mention)
        authors = {role: values[role] for role in ("translator", "editor") if values.get(role)}
        edit = {"text": values["text"], **authors, "edit_of": mention, **kept}
        if (original := _find_original(self.store.candidates(key), edit)) is None:
            raise RecordError(f"no translation matches this edit's original, {mention[:60]!r}")
        self.store.add(key, "", 0, {}, [edit | {"edit_of": original}])
        self.labels.add(f"candidate {squeezed(values['text'])}", key)  # it may be edited in turn

    def _only_segment(self, values: dict[str, str | None], mention: str) -> Key:
        by_source = f"source {squeezed(values.get('source'))}"
        keys = self.labels.values(by_source if "source" in values else f"candidate {mention}")
        first: Key = next(keys, "")
        if any(key != first for key in keys):
            raise RecordError("this edit fits several segments; give --edits-id or --edits-source")
        return first


@dataclass
class TableImport:
    names: Names
    edit_names: Names
    reference_names: Names
    edits: Sequence[Source]
    references: Sequence[Source]
    options: TableOptions
    reject: Reject
    note: Note

    def read(self, sources: Sequence[Source]) -> Iterator[Imported]:
        with open_store() as by_id:
            for source in self.references:
                self._load_references(source, by_id)
            matched: Counter[bool] = Counter()
            for file, line, record in self._records(sources):
                if self.references:
                    key = squeezed(record.get("id") or record.get("source"))
                    texts = list(chain(*by_id.values(key)))
                    if any(map(is_usable, texts)):
                        record["references"] = [*record.get("references", ()), *texts]
                    matched[bool(texts)] += 1
                yield Imported(file, line, record)
            names = " and ".join(source.name for source in self.references)
            if matched[False]:
                problem = f"{names} lacks the ids of {matched[False]} of {matched.total()} records"
                if not matched[True]:
                    raise InputError(problem)
                self.note(f"warning: {problem}")
            if (unused := len(by_id) - matched[True]) > 0:
                self.note(f"warning: {names}: rows that match no record: {unused}")

    def _records(self, sources: Sequence[Source]) -> Iterator[Imported]:
        with open_store() as parts, open_store() as labels, open_store() as crowd_pairs:
            index, orphans = _EditIndex(SegmentStore(parts), labels), 0
            for source in sources:
                yield from self._load(source, index, crowd_pairs)
            yield from _unrejected(crowd_pairs)
            for source in self.edits:
                self._load_edits(source, index)
            for file, line, segment in index.store.segments():
                with rejecting(self.reject, file, line, segment):
                    orphans += _link_edits(segment["candidates"])
                    yield Imported(file, line, segment)
        if orphans:
            what = "edits whose --edit-of names no candidate of their segment"
            self.note(f"warning: {what}: {orphans}")

    def _load(self, source: Source, index: _EditIndex, crowd_pairs: Store) -> Iterator[Imported]:
        """Store the table's segments, or yield its pairs.

        A crowd's pairs are stored too, since a later download of the batch may reject them.
        """
        index.store.batch += 1
        rejected = 0
        for layout, row in self._rows(source):
            with rejecting(self.reject, source.name, row.line, row.text):
                rejected += is_rejected(layout.state(row.cells))
                if not layout.is_pairs:
                    row_key = f"{index.store.batch}\n{row.line}"  # if it is a whole segment
                    for key, fields, candidates in list(layout.parts(row.cells)):
                        key = row_key if key is None else key
                        index.store.add(key, source.name, row.line, fields, candidates)
                        if self.edits:
                            index.add(key, fields, candidates)
                elif "assignment_status" in layout.columns:
                    for pair in layout.pairs(row.cells):
                        identity = repr([squeezed(pair.get(key)) for key in _PAIR_IDENTITY])
                        crowd_pairs.add(identity, (source.name, row.line, pair))
                else:
                    yield from (Imported(source.name, row.line, x) for x in layout.pairs(row.cells))
        if rejected:
            fate = "are left out" if "post_edit" in layout.columns else "will not compete"
            self.note(f"{source.name}: rejected assignments, which {fate}: {rejected:,}")

    def _load_edits(self, source: Source, index: _EditIndex) -> None:
        row = None
        for layout, row in self._rows(source, is_edits=True):
            for slot in layout.used_slots(row.cells):
                with rejecting(self.reject, source.name, row.line, row.text):
                    values = {role: layout.value(row.cells, role, slot) for role in layout.columns}
                    index.join(values, layout.kept(row.cells) | layout.state(row.cells))
        if row is None:
            self.note(f"warning: {source.name} has no edits")

    def _load_references(self, source: Source, by_id: Store) -> None:
        given = self.reference_names
        id_names = given.get("id") or [*self.names.get("id", ()), *roles.USUAL_NAMES["id"]]
        is_header = partial(roles.is_reference_header, given=given, id_names=id_names)
        with opening.open_table(source, is_header, self.options.for_joined_table()) as table:
            if table is None:
                return
            header = table.header.cells
            with rejecting(refuse, source.name, table.header.line):
                key, texts = roles.reference_columns(header, table.has_header, given, id_names)
            layout = Layout(header, {"text": texts}, self.options)
            for row in self._valid_rows(source, table, [key, *texts]):
                with rejecting(self.reject, source.name, row.line, row.text):
                    references = [layout.value(row.cells, "text", i) for i in range(len(texts))]
                    by_id.add(squeezed(row.cells[key]), references)

    def _rows(self, source: Source, is_edits: bool = False) -> Iterator[tuple[Layout, Row]]:
        """Open a table of translations or edits, report what was guessed, and yield its rows."""
        given = self.edit_names if is_edits else self.names

        def columns_of(header: Cells) -> Columns:
            if is_edits:
                return roles.edit_columns(header, given, self.names)
            return roles.main_columns(header, given)

        def is_header(cells: Cells) -> bool:
            with suppress(RecordError):
                return opening.is_turk_batch(cells) or bool(columns_of(cells))
            return False

        options = self.options.for_joined_table() if is_edits else self.options
        with opening.open_table(source, is_header, options) as table:
            if table is None:
                return
            table = opening.plain_turk(opening.plain_qualtrics(table, source.name, self.note))
            line, header = table.header.line, table.header.cells
            with rejecting(refuse, source.name, line):
                layout = self._layout(table, columns_of)
                if not is_edits and not layout.is_pairs:
                    valid = islice((row for row in table.rows() if not row.error), _PREVIEW_ROWS)
                    rows = [row.cells for row in valid if row.cells != header]
                    roles.check_answers_vary(header, layout.columns, given, rows)
                    if not options.columns_as_workers:
                        layout.is_survey = roles.is_survey(layout.columns, given, rows)
            if table.has_title:
                self.note(f"{source.name}: the header is on line {line}; skipped what is above")
            if guesses := roles.describe_guesses(header, layout.columns, given):
                self.note(f"{source.name}: {guesses}")
            if layout.is_pairs and self.edits and not is_edits:
                raise InputError(f"{source.name}: --edits joins to segments, but this holds pairs")
            if layout.is_survey:
                guess = "took each row as a worker, and each text column as a segment"
                self.note(f"{source.name}: {guess}; if each row is a segment, give --id")
            for row in self._valid_rows(source, table, {*chain(*layout.columns.values())}):
                yield layout, row

    def _layout(self, table: Table, columns_of: Callable[[Cells], Columns]) -> Layout:
        def layout_of(header: Cells) -> Layout:
            roles.check_distinct(header, columns := columns_of(header))
            return Layout(header, columns, self.options)

        try:
            return layout_of(table.header.cells)
        except RecordError:
            # A form may have more slots than the batch filled, so try without the empty columns.
            blanks = {"", *self.options.missing}
            cells = (item for row in table.rows() for item in enumerate(row.cells))
            used = {i for i, cell in cells if cell.strip() not in blanks}
            with suppress(RecordError):
                return layout_of([x if i in used else "" for i, x in enumerate(table.header.cells)])
            raise

    def _valid_rows(self, source: Source, table: Table, used: Collection[int]) -> Iterator[Row]:
        """Reject the rows with an error in a `used` column, and skip repeats of the header."""
        names = [name.lstrip("\ufeff") for name in table.header.cells]
        for row in table.rows():
            cell_errors = (error for i, error in row.cell_errors.items() if i in used)
            if error := row.error or next(cell_errors, None):
                self.reject(source.name, row.line, error, row.text)
            elif table.has_header and [row.cells[0].lstrip("\ufeff"), *row.cells[1:]] == names:
                self.note(f"{source.name}:{row.line}: skipped a repeat of the header")
            elif any(map(str.strip, row.cells)):
                yield row


def _unrejected(crowd_pairs: Store) -> Iterator[Imported]:
    """A pair that is in several downloads counts once. A rejected post-edit is left out."""
    for copies in crowd_pairs.groups():
        decision = decision_in([pair for *_, pair in copies])
        for file, line, pair in copies:
            if file == copies[0][0] and not ("post_edit" in pair and is_rejected(decision)):
                yield Imported(file, line, pair | decision)


def _find_original(candidates: list[Record], edit: Record) -> int | None:
    """Find the candidate that an edit's ``edit_of`` names, by its id, translator or text."""
    if isinstance(edit["edit_of"], int):  # `_EditIndex.join` has found it already
        return edit["edit_of"]
    wanted = squeezed(edit["edit_of"])
    others = [(i, candidate) for i, candidate in enumerate(candidates) if candidate is not edit]
    for index, candidate in others:
        if squeezed(candidate.get("id")) == wanted != "":
            return index
    edited = {i for i, candidate in others if "editor" in candidate or "edit_of" in candidate}
    originals = ((i, candidate) for i, candidate in others if i not in edited)
    by_translator = [i for i, x in originals if squeezed(x.get("translator")) == wanted != ""]
    if len(by_translator) > 1:
        raise RecordError(f"{wanted!r} has several translations here; name one by its id or text")

    def rank(index: int) -> tuple[bool, bool]:
        named = edit.get("translator")
        return index in edited, named is not None and candidates[index].get("translator") != named

    by_text = (i for i, candidate in others if squeezed(candidate["text"]) == wanted)
    return by_translator[0] if by_translator else min(by_text, key=rank, default=None)


def _link_edits(candidates: list[Record]) -> int:
    """Turn each ``edit_of`` into an id, and return how many name no candidate.

    Candidates with no id get one, but only in a segment whose edits need them.
    """
    edits = [i for i, candidate in enumerate(candidates) if "edit_of" in candidate]
    originals = [_find_original(candidates, candidates[i]) for i in edits]
    taken = {candidate.get(key) for candidate in candidates for key in ("id", "edit_of")}
    for i, candidate in enumerate(candidates if edits else []):
        name = f"c{i + 1}"
        while name in taken:
            name += "'"
        if "id" not in candidate:
            candidates[i] = {"id": name, **candidate}
    for edit, original in zip((candidates[i] for i in edits), originals):
        if original is not None:
            edit["edit_of"] = candidates[original]["id"]
            if "translator" in candidates[original]:
                edit.setdefault("translator", candidates[original]["translator"])
    return originals.count(None)
