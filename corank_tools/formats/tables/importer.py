"""Read tables of translations into records, joining tables of edits and references to them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from corank_tools.core.answers import decision_in
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.states import is_rejected
from corank_tools.core.store import Store, open_store
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import SegmentStore
from corank_tools.formats.lines import Imported
from corank_tools.formats.tables.edits import EditsTable, label_for_edits, link_edits
from corank_tools.formats.tables.evidence import Cells, check_answers, is_survey
from corank_tools.formats.tables.layout import Layout, main_columns
from corank_tools.formats.tables.opening import TableOptions
from corank_tools.formats.tables.reader import Names, TableReader
from corank_tools.formats.tables.references import ReferencesTable, add_references

_PAIR_IDENTITY = ("id", "source", "mt", "post_edit", "translator", "editor")


def _decided(held: Store) -> Iterator[Imported]:
    """A pair that several downloads have counts once. A rejected post-edit is left out."""
    for copies in held.groups():
        decision = decision_in([pair for *_, pair in copies])
        for file, line, pair in copies:
            if file == copies[0][0] and not ("post_edit" in pair and is_rejected(decision)):
                yield Imported(file, line, pair | decision)


@dataclass
class TableImport:
    reader: TableReader = field(default_factory=TableReader)
    options: TableOptions = field(default_factory=TableOptions)
    names: Names = field(default_factory=dict)
    columns_as_workers: bool = False
    edits: Sequence[EditsTable] = ()
    references: Sequence[ReferencesTable] = ()
    _own_keys: Iterator[int] = field(default_factory=count, init=False)  # of rows that join none

    def read(self, sources: Sequence[Source]) -> Iterator[Imported]:
        with (
            open_store() as parts,
            open_store() as labels,
            open_store() as gold,
            open_store() as held,
        ):
            store = SegmentStore(parts)
            for table in self.references:
                table.load(gold)
            pairs = (pair for source in sources for pair in self._load(source, store, labels, held))
            joined: Counter[bool] = Counter()
            for imported in chain(pairs, _decided(held), self._segments(store, labels)):
                if self.references:
                    joined[add_references(imported.record, gold)] += 1
                yield imported
            names = " and ".join(table.source.name for table in self.references)
            if joined[False]:
                problem = f"{names} lacks the ids of {joined[False]} of {joined.total()} records"
                if not joined[True]:
                    raise InputError(problem)
                self.reader.note(f"warning: {problem}")
            if (unused := len(gold) - joined[True]) > 0:
                self.reader.note(f"warning: {names}: rows that match no record: {unused}")

    def _load(
        self, source: Source, store: SegmentStore, labels: Store, held: Store
    ) -> Iterator[Imported]:
        """Store the table's segments, or yield its pairs.

        A crowd's pairs are `held` until the end, since another download may reject them.
        """
        store.batch += 1
        with self.reader.rows(
            source,
            lambda header: main_columns(header, self.names),
            self.options,
            self.columns_as_workers,
            self.names,
            self._examine,
        ) as opened:
            if opened is None:
                return
            layout, rows = opened
            if layout.is_pairs and self.edits:
                raise InputError(f"{source.name}: --edits joins to segments, but this holds pairs")
            if layout.is_survey:
                self.reader.note(
                    f"{source.name}: took each row as a worker, and each text column as a segment; "
                    "if each row is a segment, give --id"
                )
            rejected, name = 0, source.name.encode(errors="backslashreplace").decode()
            for row in rows:
                with self.reader.row_errors(source, row):
                    rejected += is_rejected(layout.state(row.cells))
                    if layout.is_pairs:
                        for pair in list(layout.pairs(row.cells)):
                            if "assignment_status" in layout.columns:
                                same = repr([squeezed(pair.get(x)) for x in _PAIR_IDENTITY])
                                held.add(same, (name, row.line, pair))
                            else:
                                yield Imported(source.name, row.line, pair)
                        continue
                    for stated, fields, candidates in list(layout.pieces(row.cells)):
                        key = next(self._own_keys) if stated is None else stated
                        store.add(key, source.name, row.line, fields, candidates)
                        if self.edits:
                            label_for_edits(labels, key, fields, candidates)
            if rejected:
                fate = "are left out" if "post_edit" in layout.columns else "will not compete"
                self.reader.note(f"{source.name}: rejected assignments, which {fate}: {rejected:,}")

    def _examine(self, layout: Layout, header: Cells, first_rows: Iterator[Cells]) -> None:
        if not layout.is_pairs:
            rows = list(first_rows)
            check_answers(header, layout.columns, self.names, rows)
            if not self.columns_as_workers:
                layout.is_survey = is_survey(layout.columns, self.names, rows)

    def _segments(self, store: SegmentStore, labels: Store) -> Iterator[Imported]:
        for table in self.edits:
            if not table.join(store, labels):
                self.reader.note(f"warning: {table.source.name} has no edits")
        orphans = 0
        for imported in store.segments():
            try:
                orphans += link_edits(imported.record["candidates"])
            except RecordError as error:
                self.reader.reject(imported.file, imported.line, str(error), str(imported.record))
            else:
                yield imported
        if orphans:
            self.reader.note(
                f"warning: edits whose --edit-of names no candidate of their segment: {orphans}"
            )
