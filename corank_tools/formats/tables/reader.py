"""What every table of an import shares: its options, and what becomes of a bad row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from corank_tools.errors import RecordError
from corank_tools.formats.lines import Reject, Source, refuse
from corank_tools.formats.tables.columns import (
    Columns,
    check_distinct,
)
from corank_tools.formats.tables.delimited import Row
from corank_tools.formats.tables.layout import Layout
from corank_tools.formats.tables.opening import TableOptions, open_table

Names = Mapping[str, Sequence[str]]  # for each role, the column names or globs that were given
FindColumns = Callable[[list[str]], Columns]


@dataclass
class TableReader:
    missing: Sequence[str] = ()  # spellings of an empty cell
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None

    @contextmanager
    def rows(
        self, source: Source, find: FindColumns, options: TableOptions, by_column: bool = False
    ) -> Iterator[tuple[Layout, Iterator[Row]] | None]:
        def is_header(cells: list[str]) -> bool:
            try:
                return bool(find(cells))
            except RecordError:
                return False

        with open_table(source, is_header, options) as table:
            if table is None:
                yield None
                return
            header = table.header
            with self.row_errors(source, header, refuse):
                columns = find(header.cells)
                check_distinct(header.cells, columns)
                layout = Layout(header.cells, columns, self.missing, by_column)
            if table.rows_above:
                self.note(
                    f"{source.name}: the header is on line {header.line}; skipped what is above"
                )
            yield layout, self.sound(source, table.rows, header)

    def sound(self, source: Source, rows: Iterator[Row], header: Row | None) -> Iterator[Row]:
        names = header and [name.lstrip("\ufeff") for name in header.cells]
        for row in rows:
            if row.fault is not None:
                self.reject(source.name, row.line, row.fault, row.text)
            elif names and [row.cells[0].lstrip("\ufeff"), *row.cells[1:]] == names:
                self.note(f"{source.name}:{row.line}: skipped a repeat of the header")
            else:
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
