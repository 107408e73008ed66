"""Rows of a CSV or TSV file."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from corank_tools.core.limits import MAX_LINE_BYTES
from corank_tools.formats.lines import without_end

Quoting = Literal["auto", "csv", "none"]

# The csv module ends a row at a lone CR. Decoding never yields this character, so it can stand in.
_CR = "\ud800"


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str  # as it stands in the file
    fault: str | None = None
    cell_faults: Mapping[int, str] = {}  # by column; they matter only where it is used

    @property
    def is_blank(self) -> bool:
        return self.fault is None and not self.cell_faults and not any(map(str.strip, self.cells))


def split_rows(lines: Iterable[tuple[int, str]], delimiter: str, quoted: bool) -> Iterator[Row]:
    """Split numbered lines into rows, by CSV's quoting rules or at every delimiter.

    A space after the delimiter's character means that spaces there are not part of a cell.
    """
    mark, spaced = delimiter[0], len(delimiter) > 1
    if not quoted:
        for number, line in lines:
            cells = without_end(line).split(mark)
            yield Row(number, [cell.lstrip(" ") for cell in cells] if spaced else cells, line)
        return
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        for numbered in lines:
            taken.append(numbered)
            yield without_end(numbered[1]).replace("\r", _CR) + "\n"

    csv.field_size_limit(MAX_LINE_BYTES)
    reader = csv.reader(feed(), delimiter=mark, skipinitialspace=spaced, strict=True)
    while True:
        try:
            cells, fault = [cell.replace(_CR, "\r") for cell in next(reader)], None
        except StopIteration:
            return
        except csv.Error as error:
            cells = []
            fault = f"bad quoting ({error}); if quotation marks are plain text, give --quoting none"
        yield Row(taken[0][0], cells, "".join(line for _, line in taken), fault)
        taken.clear()


def fits(row: Row, least: int, most: int) -> bool:
    """Spreadsheets pad rows with empty cells, so only text beyond the last column is too much."""
    return row.is_blank or (len(row.cells) >= least and not any(map(str.strip, row.cells[most:])))
