"""Open a glossary, in whichever format it is."""

import re
from collections.abc import Callable
from io import BytesIO

from corank_tools.checks.terms.entries import Entry
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.checks.terms.rows import rows_of
from corank_tools.checks.terms.table import table_entries
from corank_tools.core.errors import InputError
from corank_tools.core.stream.sources import display_name, open_source
from corank_tools.core.stream.text_files import Source

# NULs are taken out first, so that these read UTF-16 too.
_XML = re.compile(rb"[\xef\xbb\xbf\xfe\xff\s]*<(?:[?!]|martif|tbx|TBX|tmx|xliff)")
_ROOT = re.compile(rb"<(martif|tbx|TBX)[\s>]")
_PROLOG_BYTES = 1 << 16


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
    sheets = [rows for rows in rows_of(name, data) if rows]
    if len(sheets) > 1:
        raise InputError(f"{name}: it has {len(sheets)} sheets; save the glossary's on its own")
    return [entry for rows in sheets for entry in table_entries(name, rows, note)]
