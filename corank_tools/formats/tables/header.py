"""Find a table's header among its first rows and, in a text file, the delimiter with it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from corank_tools.formats.lines import without_end
from corank_tools.formats.tables.delimited import Quoting, Row, split_rows

HEADER_SEARCH_ROWS = 30
# Mechanical Turk ends its header with these, and leaves them out of every row.
_OPTIONAL_LAST_COLUMNS = ("", "approve", "reject")

HeaderTest = Callable[[list[str]], bool]
Line = tuple[int, str]  # its number, and its text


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
