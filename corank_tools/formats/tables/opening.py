"""Open a CSV, TSV or xlsx file as a plain table, whichever program or platform wrote it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import islice
from tempfile import TemporaryFile
from typing import BinaryIO, NamedTuple

import msgspec

from corank_tools.core.errors import TEMPORARY, InputError, blame
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import LONE_CR, Note, decoding_error, read_lines, refuse
from corank_tools.formats.sniffing import START_BYTES, refuse_other_format
from corank_tools.formats.tables.columns import Cells, matching
from corank_tools.formats.tables.delimited import Line, Quoting, Row, fits, is_quoted, split_rows
from corank_tools.text.markup import unescaped

_HEADER_SEARCH_ROWS = 30
# Mechanical Turk ends its header with these, and leaves them out of every row.
_OPTIONAL_LAST_COLUMNS = ("", "approve", "reject")
_TURK_BLANK = "{}"
_QUALTRICS_HEADER_ROWS = 3
_IMPORT_ID = re.compile(r"""[\s"]*\{\s*["']+ImportId["']""")
# A Qualtrics column's name, and its label in the second row. Older exports number their columns.
_LABELS = {
    ("ResponseId", "Response ID"),
    ("StartDate", "Start Date"),
    ("RecordedDate", "Recorded Date"),
    ("V1", "ResponseID"),
}

HeaderTest = Callable[[Cells], bool]


class TableOptions(NamedTuple):
    quoting: Quoting
    delimiter: str | None
    sheet: str | None
    columns: list[str] | None  # names for a table that has no header
    missing: Sequence[str]  # texts that mean an empty cell
    columns_as_workers: bool
    json_as_text: bool

    def for_joined_table(self) -> "TableOptions":
        return self._replace(sheet=None, columns=None)


class Table(NamedTuple):
    header: Row  # the likeliest row, even if none passed the test
    has_header: bool
    has_title: bool  # whether any text comes above the header
    rows: Callable[[], Iterator[Row]]  # reads them afresh, padded and without blank ones


@contextmanager
def open_table(
    source: Source, is_header: HeaderTest, options: TableOptions
) -> Iterator[Table | None]:
    """Gives None for an empty table. The file is copied, since it is read several times."""
    with blame(TEMPORARY), TemporaryFile() as copy:
        with source.open() as original:
            while chunk := original.read(1 << 20):
                with blame(TEMPORARY):
                    copy.write(chunk)
        copy.seek(0)
        start = copy.read(START_BYTES)
        refuse_other_format(source.name, start)
        if start.startswith(b"PK\x03\x04") or source.name.lower().endswith(".xlsx"):
            yield _open_workbook(source.name, copy, is_header, options)
        else:
            yield _open_delimited(source, copy, is_header, options)


def _open_delimited(
    source: Source, copy: BinaryIO, is_header: HeaderTest, options: TableOptions
) -> Table | None:
    def lines(first: int = 1) -> Iterator[Line]:
        copy.seek(0)
        numbered = enumerate(read_lines(source._replace(open=lambda: nullcontext(copy))), 1)
        yield from islice(numbered, first - 1, None)

    start = list(islice((x for x in lines() if x[1].strip(" \r\n\t,;")), _HEADER_SEARCH_ROWS))
    if not start:
        return None
    header, found, delimiter = _find_delimiter(start, is_header, options)
    if error := decoding_error(header.text, source.encoding):
        refuse(source.name, header.line, error)
    if len(start) == 1 and "\r" in header.text.rstrip("\r\n"):
        refuse(source.name, header.line, LONE_CR)
    header = header._replace(cells=options.columns or header.cells)
    first = header.line if found else 1
    least = most = len(header.cells)
    while found and least and header.cells[least - 1].strip().lower() in _OPTIONAL_LAST_COLUMNS:
        least -= 1
    quoted = options.quoting == "csv"
    if options.quoting == "auto" and any('"' in line for _, line in lines(first)):
        quoted = is_quoted(source.name, lambda: lines(first), delimiter, least, most)

    def rows() -> Iterator[Row]:
        split = split_rows(lines(first + found), delimiter, quoted)
        return _checked(split, least, most, source.encoding)

    return Table(header, found or bool(options.columns), start[0][0] < first, rows)


def _find_delimiter(
    start: list[Line], is_header: HeaderTest, options: TableOptions
) -> tuple[Row, bool, str]:
    """Try each delimiter on each line. Returns `_find_header`'s result, and the delimiter."""

    def split(line: Line, mark: str) -> Row:
        row = next(split_rows([line], mark, options.quoting != "none"))
        return row if row.error is None else next(split_rows([line], mark, False))

    marks = options.delimiter or "\t,;"
    rows = [split(line, mark) for mark in marks for line in start]
    row, found = _find_header(rows, is_header)
    if options.columns or not found:
        # The first cell is usually an id, which is the least likely to hold a delimiter.
        present = [mark for mark in row.text if mark in marks]
        mark = "\t" if "\t" in present else [*present, *marks][0]
        return split((row.line, row.text), mark), False, mark
    mark = marks[rows.index(row) // len(start)]
    names = row.text.split(mark)[1:]
    is_spaced = mark != "\t" and names and all(x.startswith(" ") for x in names)  # "id, text"
    return row, True, f"{mark} " if is_spaced else mark


def _find_header(rows: list[Row], is_header: HeaderTest) -> tuple[Row, bool]:
    """Return the likeliest row, and whether it passed the test. The earliest and widest wins."""

    def width(row: Row) -> int:
        return sum(map(bool, row.cells))

    for row in sorted(rows, key=lambda row: (row.line, -width(row))):
        if is_header(row.cells):
            return row, True
    # A row of one cell is more likely a title.
    return max(rows, key=lambda row: (min(width(row), 2), -row.line, width(row))), False


def _open_workbook(
    name: str, copy: BinaryIO, is_header: HeaderTest, options: TableOptions
) -> Table | None:
    from corank_tools.formats.tables.workbook import Workbook

    book = Workbook(name, copy)
    if options.sheet not in (None, *book.sheets):
        raise InputError(f"{name}: no sheet {options.sheet!r}; found {', '.join(book.sheets)}")
    starts = {
        sheet: list(islice((x for x in book.rows(sheet) if not x.is_blank), _HEADER_SEARCH_ROWS))
        for sheet in ([options.sheet] if options.sheet else book.sheets)
    }
    headers = {sheet: _find_header(rows, is_header) for sheet, rows in starts.items() if rows}
    usable = [sheet for sheet, (_, found) in headers.items() if found] or list(headers)
    if len(usable) > 1:
        raise InputError(f"{name}: choose one of the sheets {', '.join(usable)} with --sheet")
    if not usable:
        return None
    (header, found), start = headers[usable[0]], starts[usable[0]]
    if options.columns:
        header, found = header._replace(cells=options.columns), False
    elif not found:  # a row of a sheet ends at its last filled cell
        header = max(start, key=lambda row: len(row.cells))

    def rows() -> Iterator[Row]:
        below = (row for row in book.rows(usable[0]) if row.line > header.line or not found)
        return _checked(below, 0, len(header.cells), "utf-8")

    return Table(header, found or bool(options.columns), found and header is not start[0], rows)


def _checked(rows: Iterator[Row], least: int, most: int, encoding: str) -> Iterator[Row]:
    for row in rows:
        if not row.is_blank:
            error = decoding_error(row.text, encoding) or row.error
            if not error and not fits(row, least, most):
                hint = "; check its quotation marks, or give --quoting" if '"' in row.text else ""
                error = f"expected {most} columns, found {len(row.cells)}{hint}"
            yield row._replace(cells=row.cells + [""] * (most - len(row.cells)), error=error)


def is_turk_batch(header: Cells) -> bool:
    ids = ("hitid", "assignmentid", "workerid")
    return bool(matching(header, "answer.*")) and any(matching(header, name) for name in ids)


def plain_turk(table: Table) -> Table:
    """Unescape a Mechanical Turk batch's HTML inputs, and unpack its column of JSON answers."""
    header = table.header.cells
    if not is_turk_batch(header):
        return table
    names = [name.strip().lower() for name in header]
    packed = next(iter(matching(header, "answer.task*answers")), None)
    keys: list[str] = []
    if packed is not None:
        found = (key for row in table.rows() for key in _unpacked(row.cells[packed]) or ())
        inside = dict.fromkeys(found)
        keys = [key for key in inside if f"answer.{key}".lower() not in names]
        header = [*header, *(f"Answer.{key}" for key in keys)]
        header[packed] = "" if inside else header[packed]
    inputs, answers = matching(header, "input.*"), matching(header, "answer.*")

    def rows() -> Iterator[Row]:
        for row in table.rows():
            if row.cells == table.header.cells:  # batches were joined end to end
                yield row._replace(cells=header)
                continue
            cells, error = row.cells[: len(names)], row.error
            if packed is not None:
                if (own := _unpacked(cells[packed])) is None:
                    error = error or "Answer.taskAnswers: expected a JSON list of objects"
                cells[packed] = ""
                cells += [(own or {}).get(key, "") for key in keys]
            for i in inputs:
                cells[i] = unescaped(cells[i])
            for i in answers:
                cells[i] = "" if cells[i].strip() == _TURK_BLANK else cells[i]
            yield row._replace(cells=cells, error=error)

    return table._replace(header=table.header._replace(cells=header), rows=rows)


def _unpacked(cell: str) -> dict[str, str] | None:
    try:
        forms = msgspec.json.decode(cell or "[]", type=list[dict[str, object]] | dict[str, object])
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        return None
    return {
        key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for form in ([forms] if isinstance(forms, dict) else forms)
        for key, value in form.items()
        if value is not None
    }


def plain_qualtrics(table: Table, name: str, note: Note) -> Table:
    """Drop Qualtrics' rows of question wording and ``{"ImportId": ...}``, which xlsx lacks."""
    start = [row.cells for row in islice(table.rows(), _QUALTRICS_HEADER_ROWS)]
    extra = [cells for cells in start[:1] if _LABELS.intersection(zip(table.header.cells, cells))]
    for count, cells in enumerate(start, 1):
        if (filled := list(filter(str.strip, cells))) and all(map(_IMPORT_ID.match, filled)):
            extra = start[:count]
            break
    if extra:
        note(f"{name}: skipped Qualtrics' further header rows: {len(extra)}")
    # They recur where exports were concatenated.
    return table._replace(rows=lambda: (row for row in table.rows() if row.cells not in extra))
