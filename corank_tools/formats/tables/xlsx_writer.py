"""Write a workbook of one sheet, in which no text is read as a number or a formula.

openpyxl's writer is not used: it keeps the sheet in a named file, which outlives a killed run.
"""

import re
from collections.abc import Sequence
from html import escape
from io import BytesIO
from shutil import copyfileobj
from tempfile import TemporaryFile
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from openpyxl.utils import get_column_letter

from corank_tools.core.errors import TEMPORARY, InputError, RecordError, blame
from corank_tools.core.stream.sinks import Sink

MAX_ROWS, MAX_CHARACTERS = 1_048_576, 32_767  # Excel's
# What XML cannot hold or would change, and an underscore that would read as such an escape.
_ESCAPED = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
Value = str | int | float

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_WRAPPED = 'applyAlignment="1"><alignment wrapText="1" vertical="top"/></xf>'
_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/></Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/officeDocument" Target="xl/workbook.xml"/>
</Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINKS}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="{_LINKS}/styles" Target="styles.xml"/></Relationships>""",
    "xl/workbook.xml": f"""<workbook {_MAIN} xmlns:r="{_LINKS}">
<bookViews><workbookView/></bookViews>
<sheets><sheet name="translations" sheetId="1" r:id="rId1"/></sheets></workbook>""",
    # Style 1 is for numbers. Style 2 has the text format, so an edited "007" stays text.
    "xl/styles.xml": f"""<styleSheet {_MAIN}>
<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf/><xf {_WRAPPED}<xf numFmtId="49" applyNumberFormat="1" {_WRAPPED}</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>""",
}
_SHEET_START = f"""<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols><col min="1" max="%d" width="40" customWidth="1"/></cols><sheetData>"""


def storable(text: str) -> str:
    escaped = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(escaped.encode("utf-16-le")) > 2 * MAX_CHARACTERS:
        raise RecordError(f"a cell of a workbook holds at most {MAX_CHARACTERS:,} characters")
    return escaped


def _cell(name: str, value: Value) -> str:
    if not isinstance(value, str):
        return f'<c r="{name}" s="1"><v>{value}</v></c>'
    if not value:
        return f'<c r="{name}" s="2"/>'
    text = f'<t xml:space="preserve">{escape(value, quote=False)}</t>'
    return f'<c r="{name}" s="2" t="inlineStr"><is>{text}</is></c>'


class Sheet:
    def __init__(self, header: Sequence[str]) -> None:
        with blame(TEMPORARY):
            self._file = TemporaryFile(buffering=0)  # noqa: SIM115 - lives as long as the sheet
        self._xml, self._rows = Sink(self._file.fileno(), TEMPORARY), 0
        self._xml.write((_SHEET_START % len(header)).encode())
        self.add(list(map(storable, header)))

    def add(self, row: Sequence[Value]) -> None:
        """The row's texts must come from `storable`."""
        self._rows += 1
        if self._rows > MAX_ROWS:
            raise InputError(f"a workbook holds at most {MAX_ROWS:,} rows")
        cells = (_cell(f"{get_column_letter(i)}{self._rows}", x) for i, x in enumerate(row, 1))
        self._xml.write(f'<row r="{self._rows}">{"".join(cells)}</row>'.encode())

    def as_bytes(self) -> bytes:
        self._xml.write(b"</sheetData></worksheet>")
        self._xml.flush()
        is_large = self._file.tell() > ZIP64_LIMIT
        self._file.seek(0)
        with self._file, ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as book:
            for name, content in _PARTS.items():
                with book.open(name, "w") as part:  # unlike writestr, it stores no time
                    part.write(content.encode())
            with book.open("xl/worksheets/sheet1.xml", "w", force_zip64=is_large) as part:
                copyfileobj(self._file, part)
        return packed.getvalue()
