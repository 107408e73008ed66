"""The rows of a glossary that was saved as TSV, CSV or xlsx."""

from collections import Counter
from io import BytesIO

from corank_tools.core.errors import InputError
from corank_tools.core.normalization import squeezed
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.sniffing import START_BYTES, refuse_binary
from corank_tools.formats.tables.delimited import Row, split_rows

_SAMPLE_LINES = 200
_OMEGAT = "# Glossary in tab-separated format"


def rows_of(name: str, data: bytes) -> list[list[Row]]:
    """For each sheet, of which a text file has one. Blank rows are left out."""
    if data.startswith(b"PK\x03\x04"):
        from corank_tools.formats.tables.workbook import Workbook

        book = Workbook(name, BytesIO(data))
        sheets = [list(book.rows(sheet)) for sheet in book.sheets]
    else:
        sheets = [_delimited(name, _decoded(name, data))]
    return [[row for row in rows if any(map(str.strip, row.cells))] for rows in sheets]


def _decoded(name: str, data: bytes) -> str:
    refuse_binary(name, data[:START_BYTES])
    text = Source(name, lambda: BytesIO(data)).read()
    if text.lstrip().startswith(('{"', "{\n", "[{", "[\n")):
        raise InputError(f"{name}:1: this is JSON; a glossary is TSV, CSV, xlsx or TBX")
    return text


def _delimited(name: str, text: str) -> list[Row]:
    split = text.split("\n")
    lines = [(n, line) for n, line in enumerate(split, 1) if not line.startswith(("# ", "sep="))]
    if squeezed(split[0]).startswith(_OMEGAT):
        # Its third column is a comment, and it has no header.
        return [row._replace(cells=row.cells[:2]) for row in split_rows(lines, "\t", False)]
    delimiter = _delimiter([line for _, line in lines if line.strip()][:_SAMPLE_LINES])
    if '"' in text:
        rows = list(split_rows(lines, delimiter if delimiter == "\t" else f"{delimiter} ", True))
        broken = next((row for row in rows if row.fault or _swallows_rows(row)), None)
        if broken is None:
            return rows
        if delimiter != "\t":  # in TSV, a quotation mark is often plain text
            raise InputError(f"{name}:{broken.line}: a quoted cell does not end where it should")
    return list(split_rows(lines, delimiter, False))


def _swallows_rows(row: Row) -> bool:
    return any("\n" in cell and "\t" in cell for cell in row.cells)


def _delimiter(lines: list[str]) -> str:
    """A tab or else the mark that most lines have first, since later cells may be lists."""
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    unquoted = ("".join(line.split('"')[::2]) for line in lines)
    firsts = Counter(next((mark for mark in line if mark in "\t,;"), "") for line in unquoted)
    return max("\t;,", key=firsts.__getitem__)
