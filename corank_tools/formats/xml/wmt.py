"""Import WMT's test sets: documents with their sources, references and system outputs.

They are XML or, until 2020, the SGML of NIST's mteval. That is not XML: its attributes may be
unquoted, and its texts may hold a bare & or <.
"""

import html
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from io import BufferedReader, RawIOBase
from json import detect_encoding
from typing import BinaryIO, NamedTuple, cast

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Json
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Imported, Note, Reject, decoded_lines, refuse, rejecting
from corank_tools.formats.sniffing import SGML, START_BYTES
from corank_tools.formats.xml.elements import Element, all_text, as_text, elements, line_of
from corank_tools.text.languages import best_matches

_DOC_FIELDS = ("domain", "origlang", "testsuite")
_SGML_TAG = re.compile(r"<!--.*?-->|<(/?(?:(?:src|ref|tst)set|doc|seg))(\s[^<>]*)?>", re.I | re.S)
_ATTRIBUTE = re.compile(r"""([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_SETS = ("srcset", "refset", "tstset")
_PARENTS = dict.fromkeys(_SETS, ("",)) | {"doc": _SETS, "seg": ("doc",)}

Texts = dict[str | None, str]  # by segment id


class _Version(NamedTuple):
    """A document's source, or one translation of it."""

    author: str
    language: str | None
    texts: Texts


_Versions = list[list[_Version]]  # a document's sources, references and outputs


class _SgmlElement(NamedTuple):
    file: str
    line: int
    name: str
    attributes: dict[str, str]
    texts: Texts


@dataclass
class WmtImport:
    target_lang: str | None
    with_extras: bool  # the test suites and the canary, which are not part of the test set
    reject: Reject
    note: Note

    def __post_init__(self) -> None:
        self._counts = Counter[str]()
        # The authors of each language's references, who keep their order in every document.
        self._authors: dict[str | None, list[str]] = {}

    def read(self, sources: Sequence[Source]) -> Iterator[Imported]:
        """An XML file is complete. SGML files are joined, as each has only one side."""
        documents: dict[tuple[str | None, ...], list[_SgmlElement]] = {}
        sgml_files = []
        for source in sources:
            with source.open() as raw:
                start, opened = _peek(source, raw)
                if re.match(SGML, start.decode(detect_encoding(start), "ignore").encode()):
                    sgml_files.append(source.name)
                    for side in _read_sgml(opened):
                        key = side.attributes.get("setid"), side.attributes.get("docid")
                        documents.setdefault(key, []).append(side)
                else:
                    yield from self._read_xml(opened)
        for sides in documents.values():
            yield from self._join_sgml(sides)
        if sgml_files:
            self._report(sgml_files[0])

    def _read_xml(self, source: Source) -> Iterator[Imported]:
        for doc in elements(source, "dataset", ["doc"]):
            collections = (each.get("id", "") for each in doc.iterancestors("collection"))
            is_suite = any(re.match("(?i)test[-_ ]?suite", name) for name in collections)
            fields = {"doc": doc.get("id")} | {key: doc.get(key) for key in _DOC_FIELDS}
            try:
                if self._is_wanted(fields, is_suite):
                    yield from self._segments(source.name, line_of(doc), fields, _xml_versions(doc))
            except RecordError as error:
                self.reject(source.name, line_of(doc), str(error), as_text(doc))
        self._report(source.name)

    def _join_sgml(self, sides: list[_SgmlElement]) -> Iterator[Imported]:
        file, line = sides[0].file, sides[0].line
        stated = {key: value for side in sides[::-1] for key, value in side.attributes.items()}
        stated.setdefault("domain", stated.get("genre", ""))
        fields = {"doc": stated.get("docid")} | {key: stated.get(key) for key in _DOC_FIELDS}
        with rejecting(self.reject, file, line, [side.texts for side in sides]):
            if self._is_wanted(fields):
                yield from self._segments(file, line, fields, _sgml_versions(sides, fields["doc"]))

    def _is_wanted(self, fields: Json, is_suite: bool = False) -> bool:
        """The canary is a made-up sentence that shows whether a model was trained on the set."""
        is_canary = any((fields[key] or "").lower() == "canary" for key in ("doc", "domain"))
        is_wanted = self.with_extras or not (is_suite or is_canary or fields["testsuite"])
        self._counts["extras"] += not is_wanted
        return is_wanted

    def _segments(self, file: str, line: int, fields: Json, doc: _Versions) -> Iterator[Imported]:
        sources, references, systems = doc
        source = sources[0] if sources else None
        ids = dict.fromkeys(source.texts if source else ())
        for author, _, texts in references + systems:
            if source and (stray := min(map(str, texts.keys() - ids), default=None)) is not None:
                raise RecordError(f"<src> lacks segment {stray} of {author or 'a <ref>'}")
            ids |= dict.fromkeys(texts)
        stated = [*dict.fromkeys(each.language for each in systems + references if each.language)]
        chosen = best_matches(self.target_lang, stated) if self.target_lang else stated
        for language in chosen if stated else (None,):
            shared = fields | {"source_lang": source and source.language, "target_lang": language}
            shared = {key: value for key, value in shared.items() if value}
            outputs = [each for each in systems if each.language in (language, None)]
            ordered = self._in_order(references, language)
            for number in ids:
                segment: Json = {"id": f"{fields['doc']}:{number}", **shared}
                if source is not None:
                    segment["source"] = source.texts[number]
                if ordered:
                    segment["references"] = [texts.get(number) for texts in ordered]
                segment["candidates"] = [
                    {"text": texts[number], "translator": system}
                    for system, _, texts in outputs
                    if number in texts
                ]
                self._counts["segments"] += 1
                self._counts["untranslated"] += not segment["candidates"]
                yield Imported(file, line, segment)

    def _in_order(self, references: list[_Version], language: str | None) -> list[Texts]:
        """The references in this language, in the order in which their authors first appeared."""
        by_author: dict[str, Texts] = {}
        for author, _, texts in (x for x in references if x.language in (language, None)):
            while author in by_author:
                author += "'"
            by_author[author] = texts
        authors = self._authors.setdefault(language, [])
        authors += [author for author in by_author if author not in authors]
        return [by_author.get(author, {}) for author in authors] if by_author else []

    def _report(self, file: str) -> None:
        if count := self._counts["extras"]:
            what = "documents of test suites or the canary, left out (see --all)"
            self.note(f"{file}: {what}: {count:,}")
        if not self._counts["segments"]:
            language = f" in {self.target_lang}" if self.target_lang else ""
            self.note(f"warning: {file}: nothing to import{language}")
        elif count := self._counts["untranslated"]:
            self.note(f"warning: {file}: segments with no system's output: {count:,}")
        self._counts.clear()
        self._authors.clear()


def _peek(source: Source, raw: BinaryIO) -> tuple[bytes, Source]:
    """Return the first bytes, and a source that still has them, since a pipe opens only once."""
    file = BufferedReader(cast(RawIOBase, raw))
    return file.peek(START_BYTES), source._replace(open=lambda: nullcontext(file))


def _xml_versions(doc: Element) -> _Versions:
    versions = [list(map(_xml_version, doc.iterchildren(tag))) for tag in ("src", "ref", "hyp")]
    if len(versions[0]) != 1:
        raise RecordError(f"expected one <src> in a <doc>, found {len(versions[0])}")
    return versions


def _xml_version(element: Element) -> _Version:
    segs = list(element.iter("seg"))
    texts = {seg.get("id"): all_text(seg) for seg in segs}
    if len(texts) < len(segs):
        raise RecordError(f"<{element.tag}> has two segments with one id, or with none")
    author = element.get("system" if element.tag == "hyp" else "translator", "")
    return _Version(author, element.get("lang") or element.get("language"), texts)


def _sgml_versions(sides: list[_SgmlElement], name: str | None) -> _Versions:
    versions: dict[str, list[_Version]] = {kind: [] for kind in _SETS}
    for file, _, kind, attributes, texts in sides:
        author = attributes.get("refid") or attributes.get("sysid", "")
        # Outputs are often wrapped in the source's own tags, whose sysid is "ref".
        if kind == "tstset" and author in ("", "ref", *(each.author for each in versions[kind])):
            author = os.path.basename(file)
        language = attributes.get("srclang" if kind == "srcset" else "trglang")
        versions[kind].append(_Version(author, None if language == "any" else language, texts))
    if any(each.texts != versions["srcset"][0].texts for each in versions["srcset"]):
        raise RecordError(f"document {name} has two different sources")
    return list(versions.values())


def _read_sgml(source: Source) -> Iterator[_SgmlElement]:
    """Yield each <doc>, under the name of its set. Other tags, such as <p>, are skipped."""
    stack = [_SgmlElement(source.name, 1, "", {}, {})]
    for line, name, attributes, text_before in _sgml_tags(source):
        top = stack[-1]
        if top.name in _PARENTS.get(name, ()):
            stack.append(_SgmlElement(source.name, line, name, attributes, {}))
            continue
        if name != f"/{top.name}":
            inside = f" in the <{top.name}> of line {top.line}" if top.name else ""
            refuse(source.name, line, f"malformed SGML: unexpected <{name}>{inside}")
        stack.pop()
        parent = stack[-1]
        if top.name == "seg":
            if (number := top.attributes.get("id")) in parent.texts:
                refuse(source.name, top.line, "two segments have one id, or none")
            lines = (each.strip(" \t\r") for each in text_before.split("\n"))
            parent.texts[number] = _unescape(" ".join(filter(None, lines)))
        elif top.name == "doc":
            yield top._replace(name=parent.name, attributes=parent.attributes | top.attributes)
    if stack[-1].name:
        refuse(source.name, stack[-1].line, f"the file ends inside <{stack[-1].name}>")


def _sgml_tags(source: Source) -> Iterator[tuple[int, str, dict[str, str], str]]:
    """Yield each tag's line, name and attributes, and the text since the previous tag."""
    text, number, start, end = "\n".join(map(str, decoded_lines(source, refuse))), 1, 0, 0
    for tag in _SGML_TAG.finditer(text):
        if tag[1] is None:  # a comment
            continue
        name, rest = tag[1].lower(), tag[2] or ""
        number += text.count("\n", start, tag.start())
        found = _ATTRIBUTE.findall(rest.removesuffix("/"))
        attributes = {key.lower(): _unescape("".join(value)) for key, *value in found}
        yield number, name, attributes, text[end : tag.start()]
        if rest.endswith("/"):
            yield number, f"/{name}", {}, ""
        start, end = tag.span()


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
