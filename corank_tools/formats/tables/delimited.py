"""Rows of a CSV or TSV file, and whether its quotation marks are CSV's or plain text."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from corank_tools.core.errors import InputError
from corank_tools.core.limits import MAX_LINE_BYTES
from corank_tools.formats.lines import without_end

Quoting = Literal["auto", "csv", "none"]

# The csv module ends a row at a lone CR. Decoding never yields this character, so it can stand in.
_CR = "\ud800"


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str  # as written in the file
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


@dataclass
class _Signs:
    """What the two readings show."""

    is_tsv: bool
    plain_misfits: int  # lines without their columns, read as plain text
    csv_misfits: int = 0  # the same, read as CSV
    escapes: int = 0  # doubled marks, or a quoted header: only a CSV writer makes these
    bare_quotes: int = 0  # marks within an unquoted cell, which a CSV writer never leaves
    spans: int = 0  # quoted cells that hold a delimiter or a line break
    first_quoted: int | None = None  # the first line with a quoted cell
    swallowing: int | None = None  # the first row whose lines look like rows of their own

    def is_broken_csv(self) -> bool:
        """A fault in a file that is clearly CSV must be reported, not worked around."""
        only_whole_cells_quoted = self.first_quoted is not None and not self.bare_quotes
        is_clearly_csv = self.escapes > self.bare_quotes or (
            only_whole_cells_quoted and not self.is_tsv
        )
        return is_clearly_csv or self.csv_misfits < self.plain_misfits

    def is_csv_by_convention(self) -> bool:
        """Commas and semicolons come with CSV's quoting. With no quoted cell, nothing differs."""
        return self.first_quoted is None or not self.is_tsv

    def needs_csv(self) -> bool:
        has_sign = self.plain_misfits or (self.escapes and not self.bare_quotes)
        return bool(has_sign) and not self.swallowing

    def is_plain_text(self) -> bool:
        return not (self.plain_misfits or self.escapes) and bool(self.bare_quotes or self.spans)


def _swallows_rows(text: str, mark: str, least: int) -> bool:
    first, *rest = (line.count(mark) + 1 >= least > 1 for line in text.split("\n"))
    return first and any(rest)


def _signs(
    as_csv: Iterable[Row], as_plain: Iterable[Row], delimiter: str, least: int, most: int
) -> _Signs:
    signs = _Signs(delimiter == "\t", sum(not fits(row, least, most) for row in as_plain))
    mark, spaces = delimiter[0], " *" * (len(delimiter) > 1)
    cell = re.compile(rf'{spaces}("(?:[^"]|"")*+")|[^{re.escape(mark)}]*')
    for index, row in enumerate(as_csv):
        text = without_end(row.text)
        if not fits(row, least, most):
            signs.csv_misfits += text.count("\n") + 1
        elif '"' in text:
            if _swallows_rows(text, mark, least):
                signs.swallowing = signs.swallowing or row.line
            for found in cell.finditer(text):
                if (quoted := found[1]) is None:
                    signs.bare_quotes += '"' in found[0]
                else:
                    signs.escapes += index == 0 or '"' in quoted[1:-1] or quoted == '""'
                    signs.spans += "\n" in quoted or mark in quoted
                    # Read as plain text, this full row would spill past the header.
                    signs.plain_misfits += (
                        mark in quoted and "\n" not in text and len(row.cells) == most
                    )
                    signs.first_quoted = signs.first_quoted or row.line
    return signs


def decide_quoting(
    name: str, as_csv: Iterable[Row], as_plain: Iterable[Row], delimiter: str, least: int, most: int
) -> bool:
    """Whether the file follows CSV's quoting. A row has from `least` to `most` cells."""
    signs = _signs(as_csv, as_plain, delimiter, least, most)
    if signs.csv_misfits:
        return signs.is_broken_csv()
    if signs.is_csv_by_convention() or signs.needs_csv():
        return True
    if signs.is_plain_text():
        return False
    raise InputError(
        f"{name}:{signs.swallowing or signs.first_quoted}: the quotation marks around a cell may "
        "be CSV quoting or part of its text; give --quoting csv or --quoting none"
    )
