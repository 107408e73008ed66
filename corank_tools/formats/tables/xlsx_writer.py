"""A workbook of one sheet, in which text stays text."""

import re
from collections.abc import Sequence
from io import BytesIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from corank_tools.core.errors import InputError, RecordError

MAX_ROWS, MAX_CHARACTERS = 1_048_576, 32_767  # Excel's
# What XML cannot hold or would change, and an underscore that would read as such an escape.
_ESCAPED = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDTH = 40
Value = str | int | float


def storable(text: str) -> str:
    escaped = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
        raise RecordError(f"a cell of a workbook holds at most {MAX_CHARACTERS:,} characters")
    return escaped


class Sheet:
    def __init__(self, header: Sequence[str]) -> None:
        self._book, self._rows = Workbook(write_only=True), 0
        self._sheet = self._book.create_sheet("translations")
        self._sheet.freeze_panes, self._wrapped = "A2", Alignment(wrap_text=True, vertical="top")
        for column in range(1, len(header) + 1):
            self._sheet.column_dimensions[get_column_letter(column)].width = _WIDTH
        self._header = list(map(storable, header))

    def add(self, row: Sequence[Value]) -> None:
        """Its texts are `storable`."""
        for values in [row] if self._rows else [self._header, row]:
            if (rows := self._rows + 1) > MAX_ROWS:
                raise InputError(f"a workbook holds at most {MAX_ROWS:,} rows")
            cells = [WriteOnlyCell(self._sheet, value) for value in values]
            for cell, value in zip(cells, values):
                cell.alignment = self._wrapped
                if isinstance(value, str):  # or "=1+1" would be a formula, and "#N/A" an error
                    cell.data_type, cell.number_format = "s", "@"
            self._sheet.append(cells)
            self._rows = rows

    def as_bytes(self) -> bytes:
        if not self._rows:
            self.add([])
        self._book.save(file := BytesIO())
        return file.getvalue()
