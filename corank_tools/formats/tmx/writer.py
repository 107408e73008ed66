"""TMX 1.4, one translation unit at a time."""

from corank_tools import __version__
from corank_tools.core.records import Json, field, name_of
from corank_tools.formats.xml.escaping import escaped, quoted

FOOTER = b"  </body>\n</tmx>\n"
ANY_LANGUAGE = "*all*"
# The types of our <prop>s on a target. TMX has no state of its own.
REVIEW, STATE, MACHINE_EDIT = (f"x-corank-tools-{x}" for x in ("review", "state", "machine-edit"))


def header(source_lang: str) -> bytes:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'  <header creationtool="corank-tools" creationtoolversion="{__version__}"'
        f' segtype="sentence" o-tmf="JSONL" adminlang="en" srclang="{source_lang}"'
        ' datatype="plaintext"/>\n  <body>\n'
    ).encode()


def unit(
    name: str | None, source: tuple[str, str], target: tuple[str, str], about: Json, is_xml: bool
) -> bytes:
    """`source` and `target` are each a language code and a text, which may be XML already.

    `about` has the target's `review`, and any `author`, `state` and `machine_edit`.
    """
    tuid = "" if name is None else f" tuid={quoted(name, 'id')}"
    texts = {"source": source[1], "target": target[1]}
    segs = [text if is_xml else escaped(text, side) for side, text in texts.items()]
    author = name_of(about.get("author"))
    credit = "" if author is None else f" creationid={quoted(author, 'translator')}"
    values = {REVIEW: about["review"], STATE: about.get("state")}
    if "machine_edit" in about:
        values[MACHINE_EDIT] = field(about, "machine_edit.llm", "a model")
    props = "".join(
        f'<prop type="{kind}">{escaped(str(value), kind)}</prop>'
        for kind, value in values.items()
        if value
    )
    return (
        f'    <tu{tuid} srclang="{source[0]}">\n'
        f'      <tuv xml:lang="{source[0]}"><seg>{segs[0]}</seg></tuv>\n'
        f'      <tuv xml:lang="{target[0]}"{credit}>{props}<seg>{segs[1]}</seg></tuv>\n'
        "    </tu>\n"
    ).encode()
