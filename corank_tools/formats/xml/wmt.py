"""WMT's XML test sets: documents with their sources, references and systems' outputs."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Imported, Reject, refuse
from corank_tools.formats.xml.elements import Element, as_text, elements, line_of
from corank_tools.text.languages import best_matches

_DOC_FIELDS = ("domain", "origlang", "testsuite")


class _Version(NamedTuple):
    """A document in one author's words."""

    author: str
    language: str | None
    texts: dict[str | None, str]  # by segment id


def _version(element: Element, author: str) -> _Version:
    segs = list(element.iter("seg"))
    texts = {
        seg.get("id"): "".join(map(str, seg.itertext())) if len(seg) else seg.text or ""
        for seg in segs
    }
    if len(texts) < len(segs):
        raise RecordError(f"<{element.tag}> has two segments with one id, or with none")
    return _Version(element.get(author, ""), element.get("lang") or element.get("language"), texts)


def read_wmt(
    source: Source,
    target_lang: str | None = None,
    reject: Reject = refuse,
    note: Callable[[str], None] = lambda _: None,
    with_extras: bool = False,
) -> Iterator[Imported]:
    """The extras are the test suites and the canary, which are no part of the test set."""
    extras = 0
    slots: dict[str | None, list[str]] = {}  # each language's references keep their places
    counts: Counter[bool] = Counter()
    for doc in elements(source, "dataset", ["doc"]):
        if not with_extras and _is_extra(doc):
            extras += 1
            continue
        try:
            segments = list(_segments(doc, target_lang, slots))
        except RecordError as error:
            reject(source.name, line_of(doc), str(error), as_text(doc))
            continue
        for segment in segments:
            counts[bool(segment["candidates"])] += 1
            yield Imported(source.name, line_of(doc), segment)
    if extras:
        what = "documents of test suites or the canary, left out (see --all)"
        note(f"{source.name}: {what}: {extras:,}")
    if not counts:
        note(f"warning: {source.name}: nothing to import{f' in {target_lang}' * bool(target_lang)}")
    elif counts[False]:
        note(f"warning: {source.name}: segments with no system's output: {counts[False]:,}")


def _is_extra(doc: Element) -> bool:
    """The canary is a made-up sentence that shows whether a model was trained on the set."""
    collections = (each.get("id", "") for each in doc.iterancestors("collection"))
    return (
        bool(doc.get("testsuite"))
        or any(re.match("(?i)test[-_ ]?suite", name) for name in collections)
        or "canary" in (doc.get("id", "").lower(), doc.get("domain", "").lower())
    )


def _segments(
    doc: Element, wanted: str | None, slots: dict[str | None, list[str]]
) -> Iterator[Record]:
    sources = [_version(each, "translator") for each in doc.iterchildren("src")]
    references = [_version(each, "translator") for each in doc.iterchildren("ref")]
    systems = [_version(each, "system") for each in doc.iterchildren("hyp")]
    if len(sources) != 1:
        raise RecordError(f"expected one <src> in a <doc>, found {len(sources)}")
    (source,) = sources
    for version in (*references, *systems):
        if stray := version.texts.keys() - source.texts.keys():
            raise RecordError(
                f"<src> lacks segment {min(map(str, stray))} of {version.author or 'a <ref>'}"
            )
    stated = [*dict.fromkeys(each.language for each in (*systems, *references) if each.language)]
    chosen = best_matches(wanted, stated) if wanted else stated
    languages: Sequence[str | None] = chosen if stated else (None,)
    shared = {"doc": doc.get("id"), **{key: doc.get(key) for key in _DOC_FIELDS}}
    for language in languages:
        fields = shared | {"source_lang": source.language, "target_lang": language}
        fields = {key: value for key, value in fields.items() if value}
        own = [each for each in systems if each.language in (language, None)]
        truths = _in_slots(
            [r for r in references if r.language in (language, None)],
            slots.setdefault(language, []),
        )
        for number, text in source.texts.items():
            segment: Record = {"id": f"{shared['doc']}:{number}", **fields, "source": text}
            if truths:
                segment["references"] = [texts.get(number) for texts in truths]
            segment["candidates"] = [
                {"text": texts[number], "translator": system}
                for system, _, texts in own
                if number in texts
            ]
            yield segment


def _in_slots(references: list[_Version], slots: list[str]) -> list[dict[str | None, str]]:
    by_author: dict[str, dict[str | None, str]] = {}
    for author, _, texts in references:
        while author in by_author:
            author += "'"
        by_author[author] = texts
    slots += [author for author in by_author if author not in slots]
    return [by_author.get(author, {}) for author in slots] if references else []
