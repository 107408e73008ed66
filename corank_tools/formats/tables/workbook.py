"""Rows of an xlsx workbook, with every cell as text."""

import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any, BinaryIO

import openpyxl
from openpyxl.utils.escape import unescape

from corank_tools.errors import InputError
from corank_tools.formats.tables.delimited import Row


class Workbook:
    def __init__(self, name: str, file: BinaryIO) -> None:
        self._name = name
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
        try:
            # One view has the formulas' saved results; the other shows which cells are formulas.
            self._values, self._formulas = (
                openpyxl.load_workbook(file, read_only=True, data_only=results)
                for results in (True, False)
            )
        except Exception as error:  # openpyxl lets its zip and XML parsers' errors through
            raise self._unreadable(error) from error
        self.sheets = [sheet.title for sheet in self._values.worksheets]

    def rows(self, sheet: str) -> Iterator[Row]:
        views: list[Any] = [self._values[sheet], self._formulas[sheet]]
        for view in views:
            view.reset_dimensions()  # some writers state too small a size
        try:
            for number, (values, formulas) in enumerate(zip(*(view.rows for view in views)), 1):
                cells = [_text(cell.value) for cell in values]
                faults = filter(None, map(_fault, values, formulas))
                yield Row(number, cells, "\t".join(cells), next(faults, None))
        except Exception as error:
            raise self._unreadable(error) from error

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(f"{self._name}: not a readable xlsx workbook: {error}")


def _fault(value: Any, formula: Any) -> str | None:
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
    return "" if value is None else unescape(str(value))
