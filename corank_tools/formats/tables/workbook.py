"""Rows of an xlsx workbook, with every cell as text."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from corank_tools.core.errors import InputError
from corank_tools.formats.tables.delimited import Row

_CHUNK_BYTES = 1 << 20
# openpyxl knows only the transitional namespaces, and finds no sheet in a strict workbook.
_STRICT = re.compile(rb'="http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/')
_TRANSITIONAL = rb'="http://schemas.openxmlformats.org/\1/2006/'
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")

_Cells = list[tuple[Any, Any]]  # each is read twice: for its saved value, and for its formula


def _whole_tags(part: IO[bytes]) -> Iterator[bytes]:
    """Read in chunks that end before a "<", so that no tag or text is cut in two."""
    pending = b""
    while chunk := part.read(max(_CHUNK_BYTES, len(pending))):
        before, bracket, after = (pending + chunk).rpartition(b"<")
        pending = bracket + after
        yield before
    yield pending


def _copy_readable(original: IO[bytes], copy: IO[bytes]) -> dict[str, list[str]]:
    """Copy an xlsx file into a form that openpyxl reads whole.

    Returns the merged ranges, such as A2:A3, by the name of the sheet's part.
    """
    merged: dict[str, list[str]] = {}
    with ZipFile(original) as source, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            with source.open(name) as part, target.open(name, "w", force_zip64=True) as out:
                for chunk in _whole_tags(part):
                    merged.setdefault(name, []).extend(x.decode() for x in _MERGED.findall(chunk))
                    # openpyxl deletes "x005F_" from shared strings. These escapes are equivalent.
                    chunk = chunk.replace(b"_x005F_", b"_x005f_")
                    chunk = chunk.replace(b"x005F_", b"_x0078_005F_")
                    out.write(_STRICT.sub(_TRANSITIONAL, chunk))
    return merged


class Workbook:
    def __init__(self, name: str, file: BinaryIO) -> None:
        self._name = name
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
        self._copy = TemporaryFile()  # noqa: SIM115 - lives as long as the workbook
        with self._errors():
            self._merged = _copy_readable(file, self._copy)
            # One view has the formulas' saved results; the other shows which cells are formulas.
            self._values, self._formulas = (
                openpyxl.load_workbook(self._copy, read_only=True, data_only=results)
                for results in (True, False)
            )
        self.sheets = [sheet.title for sheet in self._values.worksheets]
        if not self.sheets:
            raise InputError(f"{name}: not a readable xlsx workbook: it has no sheet of cells")

    def rows(self, sheet: str) -> Iterator[Row]:
        views: list[Any] = [self._values[sheet], self._formulas[sheet]]
        for view in views:
            view.reset_dimensions()  # some writers state too small a size
        with self._errors():
            rows = (list(zip(*both)) for both in zip(*(view.rows for view in views)))
            merged = self._merged.get(views[0]._worksheet_path, [])
            for number, cells in _fill_merged(rows, merged):
                errors = {i: error for i, cell in enumerate(cells) if (error := _error(*cell))}
                texts = [_text(value.value) for value, _ in cells]
                valid = ["" if i in errors else text for i, text in enumerate(texts)]
                yield Row(number, valid, "\t".join(texts), None, errors)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # openpyxl lets its zip and XML parsers' errors through
            raise InputError(f"{self._name}: not a readable xlsx workbook: {error}") from error


def _fill_merged(rows: Iterator[_Cells], ranges: list[str]) -> Iterator[tuple[int, _Cells]]:
    """Number the rows, and copy each merged range's first cell to its other cells."""
    by_first_row: dict[int, list[CellRange]] = {}
    for span in map(CellRange, ranges):
        by_first_row.setdefault(span.min_row, []).append(span)
    current: list[tuple[CellRange, Any]] = []
    for number, cells in enumerate(rows, 1):
        new = [span for span in by_first_row.get(number, ()) if span.min_col <= len(cells)]
        current = [(span, first) for span, first in current if span.max_row >= number]
        current += [(span, cells[span.min_col - 1]) for span in new]
        # A row with nothing of its own only makes the one above taller. A lone range is a title.
        own = sum(formula.value is not None for _, formula in cells)
        if own and (own > 1 or len(current) > len(new)):
            for span, first in current:
                cells += [(EMPTY_CELL, EMPTY_CELL)] * (span.max_col - len(cells))
                cells[span.min_col - 1 : span.max_col] = [first] * (span.max_col - span.min_col + 1)
        yield number, cells


def _error(value: Any, formula: Any) -> str | None:
    if value.data_type == "e":
        return f"cell {value.coordinate} holds the error {value.value}"
    if formula.data_type == "f" and value.value is None and value.data_type != "str":
        return f"cell {formula.coordinate} is a formula with no saved result"
    return None


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet shows
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    text = "" if value is None else unescape(str(value))
    # An emoji may be escaped as its two UTF-16 halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
