"""Copy an xlsx file into a form that openpyxl reads whole, and note its merged cells."""

import re
from collections.abc import Iterator
from typing import IO
from zipfile import ZipFile

_CHUNK_BYTES = 1 << 20
# openpyxl knows only the transitional namespaces, and finds no sheet in a strict workbook.
_STRICT = re.compile(rb'="http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/')
_TRANSITIONAL = rb'="http://schemas.openxmlformats.org/\1/2006/'
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def _whole_tags(part: IO[bytes]) -> Iterator[bytes]:
    """In chunks that cut no tag and no text in two."""
    pending = bytearray()
    while chunk := part.read(_CHUNK_BYTES):
        before, bracket, after = chunk.rpartition(b"<")
        if bracket:
            yield bytes(pending + before)
            pending.clear()
        pending += bracket + after
    yield bytes(pending)


def copy_readable(original: IO[bytes], copy: IO[bytes]) -> dict[str, list[str]]:
    """Returns the merged ranges, such as A2:A3, by the name of the sheet's part."""
    merged: dict[str, list[str]] = {}
    with ZipFile(original) as source, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            with source.open(name) as part, target.open(name, "w", force_zip64=True) as out:
                for chunk in _whole_tags(part):
                    merged.setdefault(name, []).extend(x.decode() for x in _MERGED.findall(chunk))
                    # openpyxl deletes "x005F_" from shared strings. These spellings mean the same.
                    chunk = chunk.replace(b"_x005F_", b"_x005f_").replace(
                        b"x005F_", b"_x0078_005F_"
                    )
                    out.write(_STRICT.sub(_TRANSITIONAL, chunk))
    return merged
