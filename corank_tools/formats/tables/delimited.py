"""Split CSV or TSV into rows, and decide whether its quotation marks are CSV quoting."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from corank_tools.core.limits import MAX_LINE_BYTES
from corank_tools.formats.lines import refuse, without_end

Quoting = Literal["auto", "csv", "none"]
Line = tuple[int, str]  # its number, and its text

# The csv module ends a row at a lone CR. Decoding never yields this character, so it can stand in.
_CR = "\ud800"


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str  # as written in the file
    error: str | None = None
    cell_errors: Mapping[int, str] = {}  # by column; they matter only where it is used

    @property
    def is_blank(self) -> bool:
        return self.error is None and not self.cell_errors and not any(map(str.strip, self.cells))


def split_rows(lines: Iterable[Line], delimiter: str, quoted: bool) -> Iterator[Row]:
    """Split numbered lines into rows, by CSV's quoting rules or at every delimiter.

    A space after the delimiter's character means that spaces there are not part of a cell.
    """
    mark, spaced = delimiter[0], len(delimiter) > 1
    if not quoted:
        for number, line in lines:
            cells = without_end(line).split(mark)
            yield Row(number, [cell.lstrip(" ") for cell in cells] if spaced else cells, line)
        return
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield without_end(numbered[1]).replace("\r", _CR) + "\n"

    csv.field_size_limit(MAX_LINE_BYTES)
    reader = csv.reader(feed(), delimiter=mark, skipinitialspace=spaced, strict=True)
    while True:
        try:
            cells, error = [cell.replace(_CR, "\r") for cell in next(reader)], None
        except StopIteration:
            return
        except csv.Error as cause:
            cells = []
            error = f"bad quoting ({cause}); if quotation marks are plain text, give --quoting none"
        yield Row(taken[0][0], cells, "".join(line for _, line in taken), error)
        taken.clear()


def fits(row: Row, least: int, most: int) -> bool:
    """Spreadsheets pad rows with empty cells, so only text beyond the last column is too much."""
    return row.is_blank or (len(row.cells) >= least and not any(map(str.strip, row.cells[most:])))


@dataclass
class _QuotingEvidence:
    """What reading a file both as CSV and as plain text shows."""

    plain_errors: int = 0  # lines with the wrong number of columns, when read as plain text
    csv_errors: int = 0  # the same, when read as CSV
    escapes: int = 0  # doubled marks, or a quoted header: only a CSV writer makes these
    bare_quotes: int = 0  # marks within an unquoted cell, which a CSV writer never leaves
    spans: int = 0  # quoted cells that hold a delimiter or a line break
    first_quoted: int = 0  # the first line with a quoted cell
    first_swallowing: int = 0  # the first CSV row whose lines look like rows of their own

    def add(self, row: Row, delimiter: str, least: int, most: int, is_first: bool) -> None:
        """Count the quotation marks of a row that is valid CSV."""
        text, mark, spaces = without_end(row.text), delimiter[0], " *" if delimiter[1:] else ""
        first, *rest = (line.count(mark) + 1 >= least > 1 for line in text.split("\n"))
        if first and any(rest):
            self.first_swallowing = self.first_swallowing or row.line
        for cell in re.finditer(rf'{spaces}("(?:[^"]|"")*+")|[^{re.escape(mark)}]*', text):
            if (quoted := cell[1]) is None:
                self.bare_quotes += '"' in cell[0]
                continue
            self.escapes += is_first or '"' in quoted[1:-1] or quoted == '""'
            self.spans += "\n" in quoted or mark in quoted
            # Read as plain text, this full row would spill past the header.
            self.plain_errors += mark in quoted and "\n" not in text and len(row.cells) == most
            self.first_quoted = self.first_quoted or row.line


def is_quoted(
    name: str, lines: Callable[[], Iterable[Line]], delimiter: str, least: int, most: int
) -> bool:
    """Whether the file follows CSV's quoting. A valid row has from `least` to `most` cells."""
    as_plain = split_rows(lines(), delimiter, quoted=False)
    seen = _QuotingEvidence(plain_errors=sum(not fits(row, least, most) for row in as_plain))
    for index, row in enumerate(split_rows(lines(), delimiter, quoted=True)):
        if not fits(row, least, most):
            seen.csv_errors += without_end(row.text).count("\n") + 1
        elif '"' in row.text:
            seen.add(row, delimiter, least, most, is_first=index == 0)
    is_tsv = delimiter == "\t"  # commas and semicolons usually come with CSV's quoting
    if seen.csv_errors:  # an error in a file that is clearly CSV is reported, not worked around
        quotes_whole_cells = bool(seen.first_quoted) and not seen.bare_quotes
        is_clearly_csv = seen.escapes > seen.bare_quotes or (quotes_whole_cells and not is_tsv)
        return is_clearly_csv or seen.csv_errors < seen.plain_errors
    needs_csv = seen.plain_errors or (seen.escapes and not seen.bare_quotes)
    if not is_tsv or not seen.first_quoted or (needs_csv and not seen.first_swallowing):
        return True
    if seen.plain_errors or seen.escapes or not (seen.bare_quotes or seen.spans):
        cause = "the quotation marks around a cell may be CSV quoting or part of its text"
        line = seen.first_swallowing or seen.first_quoted
        refuse(name, line, f"{cause}; give --quoting csv or --quoting none")
    return False
