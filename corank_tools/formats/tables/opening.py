"""Open a CSV, TSV or xlsx file: find its header, its delimiter and its quoting."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import BinaryIO, NamedTuple

from corank_tools.core.errors import TEMPORARY, InputError, RecordError, blame
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import LONE_CR, check_decoded, read_lines, refuse, without_end
from corank_tools.formats.sniffing import START_BYTES, refuse_other_format
from corank_tools.formats.tables.delimited import Quoting, Row, decide_quoting, fits, split_rows

HEADER_SEARCH_ROWS = 30
# Mechanical Turk ends its header with these, and leaves them out of every row.
_OPTIONAL_LAST_COLUMNS = ("", "approve", "reject")

HeaderTest = Callable[[list[str]], bool]
Line = tuple[int, str]  # its number, and its text

_DELIMITERS = "\t,;"


class Heading(NamedTuple):
    row: Row  # the likeliest, even if none passed the test
    found: bool
    delimiter: str


def find_header(rows: list[Row], is_header: HeaderTest) -> tuple[Row, bool]:
    """`rows` may hold several readings of a line. The earliest and then the widest is taken."""
    if passed := [row for row in rows if is_header(row.cells)]:
        return max(passed, key=lambda row: (-row.line, _width(row))), True
    # A row of one cell is more likely a title.
    return max(
        rows, key=lambda row: (_width(row) > 1, _width(row) > 0, -row.line, _width(row))
    ), False


def find_heading(
    start: list[Line], is_header: HeaderTest, delimiters: str, quoting: Quoting, headless: bool
) -> Heading:
    """Try each delimiter on each of the first lines. A `headless` table is known to have none."""
    readings = {mark: [_one_row(line, mark, quoting) for line in start] for mark in delimiters}
    row, found = find_header([row for rows in readings.values() for row in rows], is_header)
    if headless or not found:
        mark = _first_delimiter(row.text, delimiters)
        return Heading(_one_row((row.line, row.text), mark, quoting), False, mark)
    mark = next(mark for mark, rows in readings.items() if any(other is row for other in rows))
    return Heading(row, True, f"{mark} " if _is_typed_with_spaces(row.text, mark) else mark)


def required_width(header: Row) -> int:
    names = [name.strip().lower() for name in header.cells]
    while names and names[-1] in _OPTIONAL_LAST_COLUMNS:
        names.pop()
    return len(names)


def _width(row: Row) -> int:
    return sum(map(bool, row.cells))


def _one_row(line: Line, delimiter: str, quoting: Quoting) -> Row:
    row = next(split_rows([line], delimiter, quoting != "none"))
    return row if row.fault is None else next(split_rows([line], delimiter, False))


def _first_delimiter(text: str, delimiters: Sequence[str]) -> str:
    """The first cell is usually an id, and so is the one least likely to hold a delimiter."""
    marks = [mark for mark in text if mark in delimiters]
    return "\t" if "\t" in marks else [*marks, *delimiters][0]


def _is_typed_with_spaces(text: str, delimiter: str) -> bool:
    """As in "id, text"."""
    names = without_end(text).split(delimiter)[1:]
    return delimiter != "\t" and bool(names) and all(name.startswith(" ") for name in names)


class TableOptions(NamedTuple):
    quoting: Quoting = "auto"
    delimiter: str | None = None
    sheet: str | None = None
    columns: list[str] | None = None  # names for a table that has no header


class Table(NamedTuple):
    header: Row  # the likeliest row, even if none passed the test
    has_header: bool
    rows_above: int  # not counting blank ones
    rows: Iterator[Row]  # below the header, or all if it has none; never blank; padded
    preview: Callable[[], Iterator[Row]] = lambda: iter(())  # the same rows, before `rows` begins


@contextmanager
def open_table(
    source: Source, is_header: HeaderTest, options: TableOptions
) -> Iterator[Table | None]:
    """None for a table with no rows. The file is copied, since deciding takes several passes."""
    with blame(TEMPORARY), tempfile.TemporaryFile() as copy:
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


def _checked(rows: Iterator[Row], header: Row, least: int, encoding: str) -> Iterator[Row]:
    most = len(header.cells)
    for row in rows:
        if row.is_blank:
            continue
        try:
            check_decoded(row.text, encoding)
        except RecordError as error:
            row = row._replace(fault=str(error))
        if row.fault is None and not fits(row, least, most):
            hint = "; check its quotation marks, or give --quoting" if '"' in row.text else ""
            row = row._replace(fault=f"expected {most} columns, found {len(row.cells)}{hint}")
        yield row._replace(cells=row.cells + [""] * (most - len(row.cells)))


def _open_delimited(
    source: Source, copy: BinaryIO, is_header: HeaderTest, options: TableOptions
) -> Table | None:
    def lines(first: int = 1) -> Iterator[tuple[int, str]]:
        copy.seek(0)
        numbered = enumerate(read_lines(source._replace(open=lambda: nullcontext(copy))), 1)
        yield from islice(numbered, first - 1, None)

    start = list(
        islice((item for item in lines() if item[1].strip(" \r\n\t,;")), HEADER_SEARCH_ROWS)
    )
    if not start:
        return None
    header, found, delimiter = find_heading(
        start, is_header, options.delimiter or _DELIMITERS, options.quoting, bool(options.columns)
    )
    try:
        check_decoded(header.text, source.encoding)
    except RecordError as error:
        refuse(source.name, header.line, str(error), header.text)
    if len(start) == 1 and "\r" in header.text.rstrip("\r\n"):
        refuse(source.name, header.line, LONE_CR, "")
    first = header.line if found else 1
    if options.columns:
        header = header._replace(cells=options.columns)
    least, most = required_width(header) if found else len(header.cells), len(header.cells)
    quoted = options.quoting == "csv"
    if options.quoting == "auto" and any('"' in line for _, line in lines(first)):
        as_csv, as_plain = (split_rows(lines(first), delimiter, flag) for flag in (True, False))
        quoted = decide_quoting(source.name, as_csv, as_plain, delimiter, least, most)

    def rows() -> Iterator[Row]:
        split = split_rows(lines(first + found), delimiter, quoted)
        return _checked(split, header, least, source.encoding)

    above = sum(number < first for number, _ in start)
    return Table(header, found or bool(options.columns), above, rows(), rows)


def _open_workbook(
    name: str, copy: BinaryIO, is_header: HeaderTest, options: TableOptions
) -> Table | None:
    from corank_tools.formats.tables.workbook import Workbook

    book = Workbook(name, copy)
    if options.sheet not in (None, *book.sheets):
        raise InputError(f"{name}: no sheet {options.sheet!r}; found {', '.join(book.sheets)}")
    starts = {
        sheet: list(
            islice((row for row in book.rows(sheet) if not row.is_blank), HEADER_SEARCH_ROWS)
        )
        for sheet in ([options.sheet] if options.sheet else book.sheets)
    }
    headers = {sheet: find_header(rows, is_header) for sheet, rows in starts.items() if rows}
    usable = [sheet for sheet, (_, found) in headers.items() if found] or list(headers)
    if len(usable) > 1:
        raise InputError(f"{name}: choose one of the sheets {', '.join(usable)} with --sheet")
    if not usable:
        return None
    header, found = headers[usable[0]]
    if options.columns:
        header, found = header._replace(cells=options.columns), False
    elif not found:  # a row of a sheet ends at its last filled cell
        header = max(starts[usable[0]], key=lambda row: len(row.cells))
    first = header.line + 1 if found else 1

    def rows() -> Iterator[Row]:
        below = (row for row in book.rows(usable[0]) if row.line >= first)
        return _checked(below, header, 0, "utf-8")

    above = sum(row.line < first - 1 for row in starts[usable[0]])
    return Table(header, found or bool(options.columns), above, rows(), rows)
