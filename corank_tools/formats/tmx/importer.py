"""Read translation memories, as segments or as pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import is_blank, squeezed
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import grouped, merged
from corank_tools.formats.lines import Located, Note, Reject
from corank_tools.formats.tmx.inline import UnitMarkup
from corank_tools.formats.tmx.writer import ANY_LANGUAGE, MACHINE_EDIT, REVIEW, STATE
from corank_tools.formats.xml.elements import XML_LANG, Element, as_text, elements, line_of
from corank_tools.formats.xml.inline import STRIPPED, Tags, Text, as_plain, pieces_of
from corank_tools.text.languages import best_matches
from corank_tools.text.markup import XLIFF


@dataclass
class TmxImport:
    tags: Tags
    source_lang: str | None
    target_lang: str | None
    reject: Reject
    note: Note
    _units: int = 0  # a unit with no tuid is known by its number
    _stripped: int = 0  # segments that lost inline tags

    def read(self, sources: Sequence[Source], pairs: bool) -> Iterator[Located]:
        """Yield one pair for each target, or one segment for each distinct source."""
        segments = chain.from_iterable(map(self._segments, sources))
        if pairs:
            for file, line, segment in segments:
                candidate: Record = segment.pop("candidates")[0]
                yield file, line, segment | {"mt": candidate.pop("text")} | candidate
        else:
            for group in grouped((_merge_key(each[2]), each) for each in segments):
                yield from merged(group, self.note)
        if self._stripped:
            self.note(f"{STRIPPED}: {self._stripped:,}")

    def _segments(self, source: Source) -> Iterator[Located]:
        """Yield a segment of one candidate for each target in the file."""
        file, default_lang, lacking, directions = source.name, ANY_LANGUAGE, 0, Counter[str]()
        for element in elements(source, "tmx", ["header", "tu"]):
            if element.tag.endswith("header"):
                default_lang = element.get("srclang", default_lang)
                continue
            self._units += 1
            try:
                segments = self._segments_of(element, element.get("srclang") or default_lang)
            except RecordError as error:
                self.reject(file, line_of(element), str(error), as_text(element))
                continue
            lacking += not segments
            for segment in segments:
                directions[_direction(segment)] += 1
                yield file, line_of(element), segment
        if lacking or not directions:
            outcome = "left out" if directions else "nothing to import; it has"
            what = f"{lacking:,} units with no source or no target" if lacking else "no units"
            self.note(f"warning: {file}: {outcome} {what}")
        if len(directions) > 1:
            listed = ", ".join(f"{way} ({count:,})" for way, count in directions.most_common(10))
            self.note(f"{file}: it has {listed}; --source-lang and --target-lang choose one")

    def _segments_of(self, unit: Element, stated_lang: str) -> list[Record]:
        variants = [child for child in unit if child.tag.endswith("tuv")]
        languages = tuple(variant.get(XML_LANG) or variant.get("lang", "") for variant in variants)
        first, others = _sides(languages, self.source_lang or stated_lang, self.target_lang)
        markup = UnitMarkup() if self.tags == "keep" else None
        if first is None or is_blank((source := _text_of(variants[first], markup)).text):
            return []
        segments: list[Record] = []
        for index, target in [(i, _text_of(variants[i], markup)) for i in others]:
            self._stripped += bool(source.lost_tags or target.lost_tags)
            segment: Record = {
                "id": unit.get("tuid") or self._units,
                "source": source.text,
                "source_lang": languages[first],
                "target_lang": languages[index],
                "candidates": [_candidate(unit, variants[index], target)],
            }
            if markup is not None:
                segment["markup"] = XLIFF
            segments.append(segment | {"source_codes": source.codes} if source.codes else segment)
        return segments


def _direction(segment: Record) -> str:
    return f"{segment['source_lang']} to {segment['target_lang']}".lower()


def _merge_key(segment: Record) -> str:
    """The codes are included, so that a link and bold type are not one source."""
    return f"{_direction(segment)} {squeezed(segment['source'])} {segment.get('source_codes')}"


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


def _candidate(unit: Element, variant: Element, target: Text) -> Record:
    name = unit.get("tuid")
    candidate: Record = {"text": target.text} if name is None else {"id": name, "text": target.text}
    if author := _author_of(variant) or _author_of(unit):
        candidate["translator"] = author
    if len(variant) > 1:
        props = {child.get("type"): child.text for child in variant if child.tag.endswith("prop")}
        status = {"review": props.get(REVIEW), "state": props.get(STATE)}
        candidate |= {key: value for key, value in status.items() if value}
        if model := props.get(MACHINE_EDIT):
            candidate["machine_edit"] = {"llm": model}
    return candidate | {"target_codes": target.codes} if target.codes else candidate


def _author_of(element: Element) -> str | None:
    return element.get("changeid") or element.get("creationid")
