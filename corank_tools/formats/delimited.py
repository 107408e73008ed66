"""Rows of a CSV or TSV file, and the choice of how its quotation marks are read."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from corank_tools.errors import InputError
from corank_tools.formats.lines import without_end
from corank_tools.limits import MAX_LINE_BYTES

Quoting = Literal["auto", "csv", "none"]

# The csv module ends a row at a lone CR. Decoding never yields this character, so it can stand in.
_CR = "\ud800"


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str  # as it stands in the file
    fault: str | None = None

    @property
    def is_blank(self) -> bool:
        return self.fault is None and not any(map(str.strip, self.cells))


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


def decide_quoting(
    name: str, as_csv: Iterable[Row], as_plain: Iterable[Row], delimiter: str, least: int, most: int
) -> bool:
    """Whether the file follows CSV's quoting, judged by both readings of all of it."""
    plain_misfits = sum(not fits(row, least, most) for row in as_plain)
    mark, spaces = re.escape(delimiter[0]), " *" * (len(delimiter) > 1)
    cell = re.compile(rf'{spaces}("(?:[^"]|"")*+")|[^{mark}]*')
    csv_misfits = escapes = bare_quotes = spans = 0
    first_quoted = swallowing = None
    for index, row in enumerate(as_csv):
        text = without_end(row.text)
        if not fits(row, least, most):
            csv_misfits += text.count("\n") + 1
        elif '"' in text:
            first, *rest = (line.count(delimiter[0]) + 1 >= least > 1 for line in text.split("\n"))
            if first and any(rest):  # its lines look like rows of their own
                swallowing = swallowing or row.line
            for found in cell.finditer(text):
                if found[1] is None:
                    bare_quotes += '"' in found[0]
                else:
                    # Only a CSV writer doubles quotation marks or quotes the header.
                    escapes += index == 0 or '"' in found[1][1:-1] or found[1] == '""'
                    spans += "\n" in found[1] or delimiter[0] in found[1]
                    first_quoted = first_quoted or row.line

    if csv_misfits:
        # A fault in a file that is plainly CSV is to be reported, not read around.
        is_csv = escapes > bare_quotes or (delimiter != "\t" and first_quoted and not bare_quotes)
        return bool(is_csv) or csv_misfits < plain_misfits
    if first_quoted is None or delimiter != "\t":
        return True
    if plain_misfits or escapes:
        if not swallowing and (plain_misfits or not bare_quotes):
            return True
    elif bare_quotes or spans:
        return False
    raise InputError(
        f"{name}:{swallowing or first_quoted}: the quotation marks around a cell may be "
        "CSV quoting or part of its text; give --quoting csv or --quoting none"
    )
