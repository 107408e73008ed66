"""WMT's test sets, in XML or SGML: documents with their sources, references and outputs."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from io import BufferedReader, RawIOBase
from json import detect_encoding
from typing import BinaryIO, NamedTuple, cast

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Imported, Reject, refuse
from corank_tools.formats.sniffing import START_BYTES, is_sgml
from corank_tools.formats.xml.elements import Element, as_text, elements, line_of
from corank_tools.formats.xml.sgml import SgmlDocument, read_sgml
from corank_tools.text.languages import best_matches

_DOC_FIELDS = ("domain", "origlang", "testsuite")


class _Version(NamedTuple):
    """A document's source, or one translation of it."""

    author: str
    language: str | None
    texts: dict[str | None, str]  # by segment id


class _Document(NamedTuple):
    fields: Record  # for each of its segments
    source: _Version | None
    references: list[_Version]
    systems: list[_Version]


@dataclass
class WmtImport:
    target_lang: str | None = None
    with_extras: bool = False  # the test suites and the canary, which are no part of the test set
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None
    # The authors of each language's references, which keep their order from document to document.
    _authors: dict[str | None, list[str]] = field(default_factory=dict, init=False)
    _counts: Counter[str] = field(default_factory=Counter, init=False)

    def read(self, sources: Sequence[Source]) -> Iterator[Imported]:
        """An XML file is complete. SGML files are joined, as each has only one side."""
        sides: dict[tuple[str | None, ...], list[SgmlDocument]] = {}
        sgml_files = []
        for source in sources:
            with source.open() as raw:
                start, opened = _peek(source, raw)
                if is_sgml(start.decode(detect_encoding(start), "ignore").encode()):
                    sgml_files.append(source.name)
                    for side in read_sgml(opened):
                        key = side.attributes.get("setid"), side.attributes.get("docid")
                        sides.setdefault(key, []).append(side)
                else:
                    yield from self._read_xml(opened)
        if sgml_files:
            yield from self._join_sgml(sides.values())
            self._report(sgml_files[0])

    def _read_xml(self, source: Source) -> Iterator[Imported]:
        for doc in elements(source, "dataset", ["doc"]):
            collections = (each.get("id", "") for each in doc.iterancestors("collection"))
            is_suite = any(re.match("(?i)test[-_ ]?suite", name) for name in collections)
            fields = {"doc": doc.get("id")} | {key: doc.get(key) for key in _DOC_FIELDS}
            try:
                if self._is_wanted(fields, is_suite):
                    yield from self._segments(source.name, line_of(doc), _from_xml(doc, fields))
            except RecordError as error:
                self.reject(source.name, line_of(doc), str(error), as_text(doc))
        self._report(source.name)

    def _join_sgml(self, documents: Iterable[list[SgmlDocument]]) -> Iterator[Imported]:
        for sides in documents:
            file, line = sides[0].file, sides[0].line
            stated = {key: value for side in sides[::-1] for key, value in side.attributes.items()}
            stated.setdefault("domain", stated.get("genre", ""))
            fields = {"doc": stated.get("docid")} | {key: stated.get(key) for key in _DOC_FIELDS}
            try:
                if self._is_wanted(fields):
                    yield from self._segments(file, line, _from_sgml(sides, fields))
            except RecordError as error:
                self.reject(file, line, str(error), str([side.texts for side in sides]))

    def _is_wanted(self, fields: Record, is_suite: bool = False) -> bool:
        """The canary is a made-up sentence that shows whether a model was trained on the set."""
        is_canary = any((fields[key] or "").lower() == "canary" for key in ("doc", "domain"))
        is_wanted = self.with_extras or not (is_suite or is_canary or fields["testsuite"])
        self._counts["extras"] += not is_wanted
        return is_wanted

    def _segments(self, file: str, line: int, document: _Document) -> Iterator[Imported]:
        fields, source, references, systems = document
        ids = dict.fromkeys(source.texts if source else ())
        for version in (*references, *systems):
            if source is None:
                ids |= dict.fromkeys(version.texts)
            elif stray := version.texts.keys() - ids:
                author = version.author or "a <ref>"
                raise RecordError(f"<src> lacks segment {min(map(str, stray))} of {author}")
        stated = [*dict.fromkeys(each.language for each in systems + references if each.language)]
        chosen = best_matches(self.target_lang, stated) if self.target_lang else stated
        languages: Sequence[str | None] = chosen if stated else (None,)
        for language in languages:
            shared = fields | {"source_lang": source and source.language, "target_lang": language}
            shared = {key: value for key, value in shared.items() if value}
            outputs = [each for each in systems if each.language in (language, None)]
            ordered = _in_order(
                [each for each in references if each.language in (language, None)],
                self._authors.setdefault(language, []),
            )
            for number in ids:
                segment: Record = {"id": f"{fields['doc']}:{number}", **shared}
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
    """The first bytes, and a source that still has them, since a pipe opens only once."""
    file = BufferedReader(cast(RawIOBase, raw))
    return file.peek(START_BYTES), source._replace(open=lambda: nullcontext(file))


def _from_xml(doc: Element, fields: Record) -> _Document:
    sources, references, systems = (
        [_version(each, author) for each in doc.iterchildren(tag)]
        for tag, author in (("src", "translator"), ("ref", "translator"), ("hyp", "system"))
    )
    if len(sources) != 1:
        raise RecordError(f"expected one <src> in a <doc>, found {len(sources)}")
    return _Document(fields, sources[0], references, systems)


def _version(element: Element, author: str) -> _Version:
    segs = list(element.iter("seg"))
    texts = {
        seg.get("id"): "".join(map(str, seg.itertext())) if len(seg) else seg.text or ""
        for seg in segs
    }
    if len(texts) < len(segs):
        raise RecordError(f"<{element.tag}> has two segments with one id, or with none")
    return _Version(element.get(author, ""), element.get("lang") or element.get("language"), texts)


def _from_sgml(sides: list[SgmlDocument], fields: Record) -> _Document:
    versions: dict[str, list[_Version]] = {"srcset": [], "refset": [], "tstset": []}
    for file, _, kind, attributes, texts in sides:
        author = attributes.get("refid") or attributes.get("sysid", "")
        # Outputs are often wrapped in the source's own tags, whose sysid is "ref".
        if kind == "tstset" and author in ("", "ref", *(each.author for each in versions[kind])):
            author = os.path.basename(file).encode(errors="backslashreplace").decode()
        language = attributes.get("srclang" if kind == "srcset" else "trglang")
        versions[kind].append(_Version(author, None if language == "any" else language, texts))
    sources, references, systems = versions.values()
    if any(each.texts != sources[0].texts for each in sources):
        raise RecordError(f"document {fields['doc']} has two different sources")
    return _Document(fields, sources[0] if sources else None, references, systems)


def _in_order(references: list[_Version], authors: list[str]) -> list[dict[str | None, str]]:
    """The texts of each of the `authors`, to which any new ones are added."""
    by_author: dict[str, dict[str | None, str]] = {}
    for author, _, texts in references:
        while author in by_author:
            author += "'"
        by_author[author] = texts
    authors += [author for author in by_author if author not in authors]
    return [by_author.get(author, {}) for author in authors] if references else []
