"""The SGML of NIST's mteval, in which WMT published its test sets until 2020.

It is not XML: attributes may be unquoted, and a text may hold a bare & or <.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import check_decoded, read_lines, refuse

_TAG = re.compile(r"<!--.*?-->|<(/?(?:srcset|refset|tstset|doc|seg))(\s[^<>]*)?>", re.I | re.S)
_ATTRIBUTE = re.compile(r"""([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_SETS = ("srcset", "refset", "tstset")
_PARENTS = dict.fromkeys(_SETS, ("",)) | {"doc": _SETS, "seg": ("doc",)}


class SgmlDocument(NamedTuple):
    file: str
    line: int
    kind: str  # srcset, refset or tstset
    attributes: dict[str, str]  # its own, over those of its set
    texts: dict[str | None, str]  # by segment id


class _Tag(NamedTuple):
    line: int
    name: str
    attributes: dict[str, str]
    text_before: str


def read_sgml(source: Source) -> Iterator[SgmlDocument]:
    """Tags other than sets, documents and segments are skipped, as <p> and <hl> are."""
    opened = [_Tag(1, "", {}, "")]
    texts: dict[str | None, str] = {}
    for tag in _tags(source):
        parent = opened[-1]
        if parent.name in _PARENTS.get(tag.name, ()):
            opened.append(tag)
            continue
        if tag.name != f"/{parent.name}":
            inside = f" in the <{parent.name}> of line {parent.line}" if parent.name else ""
            refuse(source.name, tag.line, f"malformed SGML: unexpected <{tag.name}>{inside}", "")
        opened.pop()
        if parent.name == "seg":
            if (number := parent.attributes.get("id")) in texts:
                refuse(source.name, parent.line, "two segments have one id, or none", "")
            lines = (line.strip(" \t\r") for line in tag.text_before.split("\n"))
            texts[number] = _unescape(" ".join(filter(None, lines)))
        elif parent.name == "doc":
            attributes = opened[-1].attributes | parent.attributes
            yield SgmlDocument(source.name, parent.line, opened[-1].name, attributes, texts)
            texts = {}
    if opened[-1].name:
        refuse(source.name, opened[-1].line, f"the file ends inside <{opened[-1].name}>", "")


def _tags(source: Source) -> Iterator[_Tag]:
    lines = list(read_lines(source))
    for number, line in enumerate(lines, 1):
        try:
            check_decoded(line, source.encoding)
        except RecordError as error:
            refuse(source.name, number, str(error), line)
    text, number, start, end = "".join(lines), 1, 0, 0
    for tag in _TAG.finditer(text):
        if tag[1] is None:  # a comment
            continue
        name, written = tag[1].lower(), tag[2] or ""
        number += text.count("\n", start, tag.start())
        attributes = {
            key.lower(): _unescape("".join(value))
            for key, *value in _ATTRIBUTE.findall(written.removesuffix("/"))
        }
        yield _Tag(number, name, attributes, text[end : tag.start()])
        if written.endswith("/"):
            yield _Tag(number, f"/{name}", {}, "")
        start, end = tag.span()


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
