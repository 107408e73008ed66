"""Open a glossary, in whichever format it is."""

import re
from collections import Counter
from collections.abc import Callable
from io import BytesIO

from corank_tools.checks.terms.glossary import Entry, Glossary
from corank_tools.checks.terms.table import table_entries
from corank_tools.core.errors import InputError
from corank_tools.core.normalization import squeezed
from corank_tools.core.stream.sources import display_name, open_source
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.sniffing import START_BYTES, refuse_binary
from corank_tools.formats.tables.delimited import Row, split_rows

# NULs are taken out first, so that these read UTF-16 too.
_XML = re.compile(rb"[\xef\xbb\xbf\xfe\xff\s]*<(?:[?!]|martif|tbx|TBX|tmx|xliff)")
_ROOT = re.compile(rb"<(martif|tbx|TBX)[\s>]")
_PROLOG_BYTES = 1 << 16
_SAMPLE_LINES = 200
_OMEGAT = "# Glossary in tab-separated format"


def read_glossary(path: str, note: Callable[[str], None]) -> Glossary:
    name = display_name(path)
    with open_source(path) as source:
        data = b"".join(iter(lambda: source.read(1 << 20), b""))
    entries = _entries(name, data, note)
    if not any(entries):
        raise InputError(f"{name}: the glossary has no terms")
    return Glossary(name, entries)


def _entries(name: str, data: bytes, note: Callable[[str], None]) -> list[Entry]:
    start = data[:_PROLOG_BYTES].replace(b"\0", b"")
    if _XML.match(start):
        from corank_tools.checks.terms.tbx import tbx_entries

        if (root := _ROOT.search(start)) is None:
            raise InputError(f"{name}:1: this XML is not TBX, whose root is <martif> or <tbx>")
        return list(tbx_entries(Source(name, lambda: BytesIO(data)), root[1].decode()))
    sheets = [rows for rows in _sheets(name, data) if rows]
    if len(sheets) > 1:
        raise InputError(f"{name}: it has {len(sheets)} sheets; save the glossary's on its own")
    return [entry for rows in sheets for entry in table_entries(name, rows, note)]


def _sheets(name: str, data: bytes) -> list[list[Row]]:
    """The rows of each sheet, without blank ones. A text file is one sheet."""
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
        broken = next((row for row in rows if row.error or _swallows_rows(row)), None)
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
