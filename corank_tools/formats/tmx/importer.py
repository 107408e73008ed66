"""Read translation memories, as segments or as pairs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import is_blank, squeezed
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import grouped, merged
from corank_tools.formats.lines import Located, Reject, refuse
from corank_tools.formats.tmx.inline import UnitMarkup
from corank_tools.formats.tmx.writer import ANY_LANGUAGE, MACHINE_EDIT, REVIEW, STATE
from corank_tools.formats.xml.elements import XML_LANG, Element, as_text, elements, line_of
from corank_tools.formats.xml.inline import STRIPPED, Tags, Text, as_plain, pieces_of
from corank_tools.text.languages import best_matches
from corank_tools.text.markup import XLIFF


@dataclass
class TmxImport:
    tags: Tags = "strip"
    source_lang: str | None = None
    target_lang: str | None = None
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None
    _units: int = field(default=0, init=False)
    _stripped: int = field(default=0, init=False)  # segments that lost inline tags

    def read(self, sources: Sequence[Source], pairs: bool = False) -> Iterator[Located]:
        """Yield one pair for each target, or one segment for each distinct source."""
        self._units = self._stripped = 0
        segments = chain.from_iterable(map(self._segments, sources))
        if pairs:
            yield from ((file, line, _as_pair(segment)) for file, line, segment in segments)
        else:
            for group in grouped((_merge_key(each[2]), each) for each in segments):
                yield from merged(group, self.note)
        if self._stripped:
            self.note(f"{STRIPPED}: {self._stripped:,}")

    def _segments(self, source: Source) -> Iterator[Located]:
        """Yield a segment of one candidate for each target in the file."""
        default_lang, lacking, directions = ANY_LANGUAGE, 0, Counter[str]()
        for element in elements(source, "tmx", ["header", "tu"]):
            if element.tag.endswith("header"):
                default_lang = element.get("srclang", default_lang)
                continue
            self._units += 1
            source_lang = self.source_lang or element.get("srclang") or default_lang
            try:
                segments = _segments_of(
                    element, self._units, source_lang, self.target_lang, self.tags == "keep"
                )
            except RecordError as error:
                self.reject(source.name, line_of(element), str(error), as_text(element))
                continue
            lacking += not segments
            for segment, lost_tags in segments:
                directions[_direction(segment)] += 1
                self._stripped += lost_tags
                yield source.name, line_of(element), segment
        self._report(source.name, lacking, directions)

    def _report(self, file: str, lacking: int, directions: Counter[str]) -> None:
        if lacking or not directions:
            outcome = "left out" if directions else "nothing to import; it has"
            what = f"{lacking:,} units with no source or no target" if lacking else "no units"
            self.note(f"warning: {file}: {outcome} {what}")
        if len(directions) > 1:
            listed = ", ".join(f"{way} ({count:,})" for way, count in directions.most_common(10))
            self.note(f"{file}: it has {listed}; --source-lang and --target-lang choose one")


def _direction(segment: Record) -> str:
    return f"{segment['source_lang']} to {segment['target_lang']}".lower()


def _merge_key(segment: Record) -> str:
    """The codes are included, so that a link and bold type are not one source."""
    return f"{_direction(segment)} {squeezed(segment['source'])} {segment.get('source_codes')}"


def _as_pair(segment: Record) -> Record:
    candidate: Record = segment.pop("candidates")[0]
    return segment | {"mt": candidate.pop("text")} | candidate


def _segments_of(
    unit: Element, number: int, source_lang: str, target_lang: str | None, keeps_tags: bool
) -> list[tuple[Record, bool]]:
    """Each with whether it lost inline tags. A unit with no `tuid` is known by its `number`."""
    variants = [child for child in unit if child.tag.endswith("tuv")]
    languages = tuple(variant.get(XML_LANG) or variant.get("lang", "") for variant in variants)
    first, targets = _sides(languages, source_lang, target_lang)
    if first is None:
        return []
    markup = UnitMarkup() if keeps_tags else None
    source = _text_of(variants[first], markup)
    if is_blank(source.text):
        return []
    segments, name = [], unit.get("tuid")
    for index in targets:
        target = _text_of(variants[index], markup)
        candidate: Record = {"text": target.text}
        if name is not None:
            candidate = {"id": name, **candidate}
        if author := _author_of(variants[index]) or _author_of(unit):
            candidate["translator"] = author
        if len(variants[index]) > 1:
            candidate |= _status_of(variants[index])
        segment: Record = {
            "id": name or number,
            "source": source.text,
            "source_lang": languages[first],
            "target_lang": languages[index],
            "candidates": [candidate],
        }
        if keeps_tags:
            segment["markup"] = XLIFF
        if source.codes:
            segment["source_codes"] = source.codes
        if target.codes:
            candidate["target_codes"] = target.codes
        segments.append((segment, bool(source.lost_tags or target.lost_tags)))
    return segments


@lru_cache(maxsize=1024)
def _sides(codes: tuple[str, ...], source: str, target: str | None) -> tuple[int | None, list[int]]:
    """Given the language of each of a unit's variants: which is the source, and which targets."""
    if not all(codes):
        raise RecordError("<tuv> has no xml:lang")
    others = [code for code in codes if target is None or code not in best_matches(target, codes)]
    sources = others if source.lower() == ANY_LANGUAGE else best_matches(source, codes)
    if not sources:
        return None, []
    first = codes.index(sources[0])
    rest = [index for index in range(len(codes)) if index != first]
    # A second text in the source's language is no translation, unless the memory has no other.
    rest = [index for index in rest if codes[index].lower() != sources[0].lower()] or rest
    if target is not None:
        wanted = best_matches(target, [codes[index] for index in rest])
        rest = [index for index in rest if codes[index] in wanted]
    return first, rest


def _text_of(variant: Element, markup: UnitMarkup | None) -> Text:
    """In TMX all white space counts."""
    segs = [child for child in variant if child.tag.endswith("seg")]
    if len(segs) != 1:
        raise RecordError("expected one <seg> in each <tuv>")
    (seg,) = segs
    if markup is not None:
        return markup.text_of(seg)
    return as_plain(list(pieces_of(seg, {}))) if len(seg) else Text(seg.text or "")


def _status_of(variant: Element) -> Record:
    props = {child.get("type"): child.text for child in variant if child.tag.endswith("prop")}
    found: Record = {"review": props.get(REVIEW), "state": props.get(STATE)}
    if model := props.get(MACHINE_EDIT):
        found["machine_edit"] = {"llm": model}
    return {name: value for name, value in found.items() if value}


def _author_of(element: Element) -> str | None:
    return element.get("changeid") or element.get("creationid")
