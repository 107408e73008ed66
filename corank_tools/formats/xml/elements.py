"""Stream the elements of an XML file in constant memory. External entities are never loaded."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from io import BytesIO
from itertools import chain
from typing import Any

from lxml import etree

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import refuse
from corank_tools.formats.sniffing import refuse_binary

Element = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CHUNK_BYTES = 1 << 16
_READERS = {"xliff": "xliff", "tmx": "tmx", "dataset": "wmt"}  # by root element
# Do not add collect_ids=False: it makes libxml2 load an external DTD after all.
_SETTINGS: dict[str, Any] = {
    "resolve_entities": "internal",  # libxml2 itself refuses those that expand too far
    "load_dtd": False,
    "no_network": True,
    "huge_tree": True,  # Trados embeds the whole original document as one text
    "remove_comments": True,
    "remove_pis": True,
}


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def namespace_of(element: Element) -> str:
    """The namespace in braces, as lxml prefixes it to a name, or "" if there is none."""
    return element.tag[: element.tag.find("}") + 1]


def line_of(element: Element) -> int:
    line: Any = element.sourceline
    return int(line or 1)


def all_text(element: Element) -> str:
    """With the text of its descendants."""
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""


def as_text(element: Element) -> str:
    """For --rejects."""
    return etree.tostring(element, encoding="unicode", with_tail=False)


def elements(
    source: Source, root: str, names: Sequence[str], spent: Sequence[str] = ()
) -> Iterator[Element]:
    """Yield each element with one of the `names`. It may be freed once the next is asked for.

    Its ancestors keep their attributes. Elements named in `spent` are freed without being yielded.
    """
    with source.open() as file:
        chunks = iter(partial(file.read, _CHUNK_BYTES), b"")
        try:
            start, prefix = _read_root(source.name, chunks, root)
            wanted = {prefix + name for name in names}
            tags = [*wanted, *(prefix + name for name in spent)]
            parser: Any = etree.XMLPullParser(["end"], tag=tags, **_SETTINGS)
            for chunk in chain(start, chunks, [None]):
                parser.close() if chunk is None else parser.feed(chunk)
                element = None
                for _, element in parser.read_events():
                    if not spent or element.tag in wanted:
                        yield element
                if element is not None:
                    _drop_up_to(element)
        except etree.XMLSyntaxError as error:
            refuse(source.name, error.lineno or 1, _cause(error))


def whole_document(name: str, data: bytes, root: str) -> Element:
    """Parse with comments and CDATA sections kept, so that the file can be written back."""
    kept: dict[str, Any] = {"remove_comments": False, "remove_pis": False, "strip_cdata": False}
    try:
        _read_root(name, iter(partial(BytesIO(data).read, _CHUNK_BYTES), b""), root)
        return etree.fromstring(data, etree.XMLParser(**_SETTINGS | kept))
    except etree.XMLSyntaxError as error:
        refuse(name, error.lineno or 1, _cause(error))


def _read_root(name: str, chunks: Iterator[bytes], root: str) -> tuple[list[bytes], str]:
    """Check the root element. Returns the chunks that were read, and the root's namespace."""
    parser: Any = etree.XMLPullParser(["start"], **_SETTINGS)
    start: list[bytes] = []
    for chunk in chunks:
        if not start:
            refuse_binary(name, chunk)
        start.append(chunk)
        parser.feed(chunk)
        for _, element in parser.read_events():
            if (found := local_name(element)) != root:
                advice = f"; mt-import {_READERS[found]} reads it" if found in _READERS else ""
                refuse(name, element.sourceline, f"expected <{root}>, found <{found}>{advice}")
            return start, namespace_of(element)
    raise InputError(f"{name}:1: expected XML with <{root}>, but the file ends first")


def _drop_up_to(element: Element) -> None:
    del element[:]
    while (parent := element.getparent()) is not None:
        del parent[: parent.index(element)]
        element = parent


def _cause(error: etree.XMLSyntaxError) -> str:
    cause = re.sub(r",? line \d+, column \d+$", "", str(error.msg)).strip()
    if "amplification" in cause or "entity reference loop" in cause:
        return "its entities expand too far, as in an entity bomb"
    if "Entity" in cause and "not defined" in cause:
        return f"{cause}; entities are never read from other files"
    advice = "; --rejects cannot skip that, so repair the file" if "char" in cause.lower() else ""
    return f"malformed XML: {cause}{advice}"
