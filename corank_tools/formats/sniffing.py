"""Tell from its first bytes that a file is in another format than the one being read."""

import re

from corank_tools.core.errors import InputError

START_BYTES = 512

_COMPRESSED = "compressed with {0}; give it a name that ends in .{1}, or pipe it through {0} -dc"
_BINARY = {
    rb"\x1f\x8b": _COMPRESSED.format("gzip", "gz"),
    rb"BZh[1-9]1AY&SY": _COMPRESSED.format("bzip2", "bz2"),
    rb"\xfd7zXZ": _COMPRESSED.format("xz", "xz"),
    rb"\x28\xb5\x2f\xfd": _COMPRESSED.format("zstd", "zst"),
    rb"PAR1\x15": "Parquet; mt-import json reads it",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as plain xlsx or CSV",
}
_PROLOG = rb"(?s)(?:\xef\xbb\xbf)?\s*(?:<[?!].*)?"
SGML = _PROLOG + rb"(?i:(?:<mteval[^>]*>\s*)?<(?:src|ref|tst)set[\s>])"
# Plain text may have lines that look like JSON or HTML, but it is never one of these.
DOCUMENTS = {
    _PROLOG + rb"<xliff\s": "XLIFF; mt-import xliff reads it",
    _PROLOG + rb"<tmx[\s>]": "TMX; mt-import tmx reads it",
    _PROLOG + rb"<dataset[\s>]": "WMT's XML; mt-import wmt reads it",
    SGML: "WMT's SGML; mt-import wmt reads it",
    rb"(?i)\s*<seg id=.*</seg>": "a part of WMT's SGML; mt-import wmt reads the whole file",
}
_TEXT = {
    _PROLOG + rb"<(?:\?xml\s|!DOCTYPE|html[\s>])": "XML; see mt-import xliff, tmx and wmt",
    rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"]*"\s*:': "JSON; mt-import json reads it",
}


def refuse_other_format(
    name: str, start: bytes, kinds: dict[bytes, str] = _BINARY | DOCUMENTS | _TEXT
) -> None:
    """By default, for a table or another format that is never binary, XML or JSON."""
    for pattern, kind in kinds.items():
        if re.match(pattern, start[:START_BYTES]):
            raise InputError(f"{name}:1: this is {kind}")


def refuse_binary(name: str, start: bytes) -> None:
    refuse_other_format(name, start, _BINARY)
