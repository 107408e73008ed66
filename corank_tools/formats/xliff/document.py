"""An XLIFF file's bytes: memoQ's zip, XML 1.1, and changes that preserve the layout."""

import codecs
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, BytesIO, RawIOBase
from typing import BinaryIO, cast
from zipfile import BadZipFile, ZipFile

from lxml import etree

from corank_tools.core.errors import InputError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.sniffing import START_BYTES
from corank_tools.formats.xml.elements import Element, whole_document

# libxml2 knows only XML 1.0, which has no control characters. While it parses, each
# is replaced by one of the 32 code points that Unicode sets aside for a program's own use.
_CONTROLS = [code for code in range(1, 32) if chr(code) not in "\t\n\r"]
TO_STAND_INS = {code: 0xFDD0 + code for code in _CONTROLS}
FROM_STAND_INS = {stand_in: code for code, stand_in in TO_STAND_INS.items()}
STAND_IN = re.compile("[\ufdd0-\ufdef]")

_REFERENCE = re.compile(r"(?s)<!\[CDATA\[.*?]]>|<!--.*?-->|&#(x[0-9A-Fa-f]{1,8}|[0-9]{1,8});")
_ONLY_AS_REFERENCE = re.compile("[\ufdd0-\ufdef\x7f-\x84\x86-\x9f]")  # in XML 1.1
_VERSION_1_1 = re.compile(r"""\ufeff?<\?xml\s+version\s*=\s*["']1\.1["']""")
_DECLARED = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_BY_MARK = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", b"<\0": "utf-16-le"}
_BY_MARK |= {codecs.BOM_UTF16_BE: "utf-16-be", b"\0<": "utf-16-be"}
_ZIP = b"PK\x03\x04"
_XLIFF_NAME = re.compile(r"(?i)\.(\w*xliff|xlf)$")
_MAX_UNPACKED_BYTES = 1 << 30
_DECLARATION = re.compile(r"\A\ufeff?(?:<\?xml\s.*?\?>)?\s*", re.S)


class Document:
    def __init__(self, source: Source) -> None:
        self.name = source.name
        with source.open() as file:
            self.original = file.read()
        self.is_package = self.original.startswith(_ZIP)
        self._data = _unpacked(self.name, self.original)
        self.encoding = _encoding_of(self.name, self._data)
        self.root = whole_document(self.name, _with_stand_ins(self.name, self._data), "xliff")

    def as_bytes(self) -> bytes:
        """With the declaration, the encoding and the line ends that it had."""
        before = self._data.decode(self.encoding, "replace")
        text = etree.tostring(self.root.getroottree(), encoding="unicode")
        if 2 * before.count("\r\n") > before.count("\n"):
            text = text.replace("\n", "\r\n")
        if _is_xml_1_1(self._data):
            text = _ONLY_AS_REFERENCE.sub(_reference, text)
        declaration: str = _DECLARATION.findall(before)[0]
        text = declaration + text + before[len(before.rstrip()) :]
        document = text.encode(self.encoding, "xmlcharrefreplace")
        if not self.is_package:
            return document
        with _package(self.name, self.original) as (package, member):
            with ZipFile(buffer := BytesIO(), "w") as copy:
                for each in package.infolist():
                    copy.writestr(each, document if each.filename == member else package.read(each))
            return buffer.getvalue()


@contextmanager
def open_document(source: Source) -> Iterator[BinaryIO]:
    """Unzip or convert the file if need be. A plain one still streams."""
    with source.open() as raw:
        file = BufferedReader(cast(RawIOBase, raw))
        if (start := file.peek(START_BYTES)).startswith(_ZIP) or _is_xml_1_1(start):
            yield BytesIO(_with_stand_ins(source.name, _unpacked(source.name, file.read())))
        else:
            yield file


@contextmanager
def _package(name: str, data: bytes) -> Iterator[tuple[ZipFile, str]]:
    """Open a zip, and name the XLIFF file in it."""
    try:
        with ZipFile(BytesIO(data)) as package:
            found = list(filter(_XLIFF_NAME.search, package.namelist()))
            if len(found) != 1:
                cause = f"expected one XLIFF file in the zip, not {len(found)}"
                raise InputError(f"{name}: {cause}; unzip it")
            if sum(each.file_size for each in package.infolist()) > _MAX_UNPACKED_BYTES:
                raise InputError(f"{name}: the zip holds over the limit of 1 GiB; unzip it")
            yield package, found[0]
    except InputError:  # it is a ValueError too
        raise
    except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error) as error:
        raise InputError(f"{name}: cannot read the zip: {error}") from None


def _unpacked(name: str, data: bytes) -> bytes:
    if not data.startswith(_ZIP):
        return data
    with _package(name, data) as (package, member):
        return package.read(member)


def _encoding_of(name: str, start: bytes) -> str:
    """By XML's own rule. With this codec, a byte order mark is read and written as a character."""
    for mark, encoding in _BY_MARK.items():
        if start.startswith(mark):
            return encoding
    declared = _DECLARED.match(start, 0, START_BYTES)
    try:
        return codecs.lookup(declared[1].decode() if declared else "utf-8").name
    except LookupError as error:
        raise InputError(f"{name}:1: {error}") from None


def _is_xml_1_1(start: bytes) -> bool:
    plain = start[:START_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    return bool(_VERSION_1_1.match(plain.decode("latin-1")))


def _with_stand_ins(name: str, document: bytes) -> bytes:
    if not _is_xml_1_1(document):
        return document

    def replaced(found: re.Match[str]) -> str:
        code = found[1] and (int(found[1][1:], 16) if found[1][0] == "x" else int(found[1]))
        if code in FROM_STAND_INS:
            raise InputError(f"{name}: cannot read U+{code:04X} in XML 1.1")
        return f"&#{TO_STAND_INS[code]};" if code in TO_STAND_INS else found[0]

    encoding = _encoding_of(name, document)
    try:
        text = document.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"{name}: this is not {encoding} text: {error}") from None
    if found := STAND_IN.search(text):
        raise InputError(f"{name}: cannot read U+{ord(found[0]):04X} in XML 1.1")
    return _REFERENCE.sub(replaced, text).encode(encoding)


def _reference(control: re.Match[str]) -> str:
    return f"&#x{FROM_STAND_INS.get(ord(control[0]), ord(control[0])):X};"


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
