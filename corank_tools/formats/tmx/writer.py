"""TMX 1.4, one translation unit at a time."""

from corank_tools import __version__
from corank_tools.formats.xml.escaping import escaped, quoted

FOOTER = b"  </body>\n</tmx>\n"
ANY_LANGUAGE = "*all*"


def header(source_lang: str) -> bytes:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'  <header creationtool="corank-tools" creationtoolversion="{__version__}"'
        f' segtype="sentence" o-tmf="JSONL" adminlang="en" srclang="{source_lang}"'
        ' datatype="plaintext"/>\n  <body>\n'
    ).encode()


def unit(
    name: str | None, source: tuple[str, str], target: tuple[str, str], is_xml: bool = False
) -> bytes:
    """`source` and `target` are each a language code and a text, which may be XML already."""
    tuid = "" if name is None else f" tuid={quoted(name, 'id')}"
    variants = "".join(
        f'      <tuv xml:lang="{code}"><seg>{text if is_xml else escaped(text, side)}</seg></tuv>\n'
        for side, (code, text) in (("source", source), ("target", target))
    )
    return f'    <tu{tuid} srclang="{source[0]}">\n{variants}    </tu>\n'.encode()
