"""A whole XLIFF file in memory, and changes to it that preserve its layout."""

import re

from lxml import etree

from corank_tools.core.stream.text_files import Source
from corank_tools.formats.sniffing import START_BYTES
from corank_tools.formats.xliff import packaging
from corank_tools.formats.xml.elements import Element, whole_document

_DECLARATION = re.compile(r"\ufeff?(?:<\?xml\s.*?\?>)?\s*", re.S)


class Document:
    def __init__(self, source: Source) -> None:
        self.name = source.name
        with source.open() as file:
            self.original = file.read()
        self._data = packaging.unpacked(self.name, self.original)
        self.is_package = packaging.is_package(self.original)
        self.encoding = packaging.encoding_of(self.name, self._data[:START_BYTES])
        parsable = packaging.with_stand_ins(self.name, self._data)
        self.root = whole_document(self.name, parsable, "xliff")

    def as_bytes(self) -> bytes:
        """With the declaration, the encoding and the line ends that it had."""
        before = self._data.decode(self.encoding, "replace")
        text = etree.tostring(self.root.getroottree(), encoding="unicode")
        if 2 * before.count("\r\n") > before.count("\n"):
            text = text.replace("\n", "\r\n")
        if packaging.is_xml_1_1(self._data):
            text = packaging.without_stand_ins(text)
        declaration = _DECLARATION.match(before)
        assert declaration is not None
        text = declaration[0] + text + before[len(before.rstrip()) :]
        document = text.encode(self.encoding, "xmlcharrefreplace")
        return packaging.repacked(self.name, self.original, document)


def add_at(parent: Element, index: int, tag: str) -> Element:
    """A new child, on a line of its own if its siblings are."""
    indent = None if (parent.text or "").strip() else parent.text
    added = etree.SubElement(parent, tag)  # this way it takes its parent's prefix
    if index:
        added.tail, parent[index - 1].tail = parent[index - 1].tail, indent
    else:
        added.tail = indent
    parent.insert(index, added)
    return added


def add_after(sibling: Element, tag: str) -> Element:
    parent = sibling.getparent()
    assert parent is not None
    return add_at(parent, parent.index(sibling) + 1, tag)


def add_like(parent: Element, model: Element) -> Element:
    """A last child with the name and the attributes of `model`, but nothing in it."""
    return etree.SubElement(parent, model.tag, {str(k): str(v) for k, v in model.attrib.items()})


def add_text(element: Element, text: str) -> None:
    if len(element):
        element[-1].tail = (element[-1].tail or "") + text
    else:
        element.text = (element.text or "") + text


def empty(element: Element) -> None:
    element.text = None
    del element[:]
