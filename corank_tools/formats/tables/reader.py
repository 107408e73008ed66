"""What every table of an import shares: its options, and what becomes of a bad row."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice

from corank_tools.core.errors import RecordError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Reject, refuse
from corank_tools.formats.tables.columns import Columns, check_distinct, guesses
from corank_tools.formats.tables.delimited import Row
from corank_tools.formats.tables.evidence import PREVIEW_ROWS, Cells
from corank_tools.formats.tables.layout import Layout
from corank_tools.formats.tables.opening import Table, TableOptions, open_table
from corank_tools.formats.tables.platforms import (
    as_plain_table,
    extra_header_rows,
    is_batch,
    without_rows,
)

Names = Mapping[str, Sequence[str]]  # for each role, the column names or globs that were given
FindColumns = Callable[[list[str]], Columns]
Examine = Callable[[Layout, Cells, Iterator[Cells]], None]


def _first_rows(table: Table) -> Iterator[Cells]:
    rows = islice((row for row in table.preview() if not row.fault), PREVIEW_ROWS)
    return (row.cells for row in rows if row.cells != table.header.cells)


@dataclass
class TableReader:
    missing: Sequence[str] = ()  # texts that mean an empty cell
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None
    json_as_text: bool = False

    @contextmanager
    def rows(
        self,
        source: Source,
        find: FindColumns,
        options: TableOptions,
        by_column: bool = False,
        given: Container[str] = (),
        examine: Examine | None = None,
    ) -> Iterator[tuple[Layout, Iterator[Row]] | None]:
        """`given` has the roles that the user named. Any other that is found is a guess.

        `examine` may refuse or change the layout, in the light of the header and the first rows.
        """

        def is_header(cells: list[str]) -> bool:
            try:
                return is_batch(cells) or bool(find(cells))
            except RecordError:
                return False

        with open_table(source, is_header, options) as table:
            if table is None:
                yield None
                return
            if extra := extra_header_rows(table):
                self.note(f"{source.name}: skipped Qualtrics' further header rows: {len(extra)}")
                table = without_rows(table, extra)
            table = as_plain_table(table)
            header = table.header
            with self.row_errors(source, header, refuse):
                layout = self._layout(table, find, by_column)
                if examine is not None:
                    examine(layout, header.cells, _first_rows(table))
            if table.rows_above:
                self.note(
                    f"{source.name}: the header is on line {header.line}; skipped what is above"
                )
            if guessed := guesses(header.cells, layout.columns, given):
                self.note(f"{source.name}: {guessed}")
            yield (
                layout,
                self.valid_rows(source, table.rows, header, {*chain(*layout.columns.values())}),
            )

    def _layout(self, table: Table, find: FindColumns, by_column: bool) -> Layout:
        def layout_of(names: list[str]) -> Layout:
            columns = find(names)
            check_distinct(names, columns)
            return Layout(names, columns, self.missing, by_column, self.json_as_text)

        try:
            return layout_of(table.header.cells)
        except RecordError as error:
            # A form has more slots than a batch fills. A column with nothing in it is no slot.
            blanks = {"", *self.missing}
            cells = (item for row in table.preview() for item in enumerate(row.cells))
            filled = {i for i, cell in cells if cell.strip() not in blanks}
            try:
                return layout_of(
                    [x if i in filled else "" for i, x in enumerate(table.header.cells)]
                )
            except RecordError:
                raise error from None

    def valid_rows(
        self, source: Source, rows: Iterator[Row], header: Row | None, used: Collection[int] = ()
    ) -> Iterator[Row]:
        """The rows with no error in the `used` columns, which default to all."""
        names = header and [name.lstrip("\ufeff") for name in header.cells]
        for row in rows:
            broken = (fault for i, fault in row.cell_faults.items() if i in used or not used)
            if fault := row.fault or next(broken, None):
                self.reject(source.name, row.line, fault, row.text)
            elif names and [row.cells[0].lstrip("\ufeff"), *row.cells[1:]] == names:
                self.note(f"{source.name}:{row.line}: skipped a repeat of the header")
            elif any(map(str.strip, row.cells)):
                yield row

    @contextmanager
    def row_errors(self, source: Source, row: Row, reject: Reject | None = None) -> Iterator[None]:
        try:
            yield
        except RecordError as error:
            (reject or self.reject)(source.name, row.line, str(error), row.text)


@dataclass
class JoinedTable:
    """A second table, whose rows are joined to the first's."""

    reader: TableReader
    source: Source
    options: TableOptions = field(default_factory=TableOptions)
    names: Names = field(default_factory=dict)
    main_names: Names = field(default_factory=dict)  # its id and kept columns may be here too
