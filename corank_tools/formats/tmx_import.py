"""Segments from translation memories. A unit's target is a candidate for its source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from corank_tools.errors import RecordError
from corank_tools.formats.gathering import gathered, merged
from corank_tools.formats.inline import STRIPPED, Ids, Tags, Text, as_markup, as_plain, pieces_of
from corank_tools.formats.lines import Reject, Source, refuse
from corank_tools.formats.parallel_text import Imported
from corank_tools.formats.tables.links import squeezed
from corank_tools.formats.tmx import ANY_LANGUAGE
from corank_tools.formats.xml_stream import XML_LANG, Element, as_text, elements, line_of
from corank_tools.languages import best_matches
from corank_tools.markup import XLIFF
from corank_tools.records import Record, is_usable


@lru_cache(maxsize=1024)
def _sides(codes: tuple[str, ...], source: str, target: str | None) -> tuple[int | None, list[int]]:
    """Which of a unit's variants is the source, and which are targets."""
    others = [code for code in codes if target is None or code not in best_matches(target, codes)]
    sources = others if source.lower() == ANY_LANGUAGE else best_matches(source, codes)
    if not sources:
        return None, []
    first = codes.index(sources[0])
    rest = [place for place in range(len(codes)) if place != first]
    # A second text in the source's language is no translation, unless the memory has no other.
    rest = [place for place in rest if codes[place].lower() != sources[0].lower()] or rest
    if target is None:
        return first, rest
    wanted = best_matches(target, [codes[place] for place in rest])
    return first, [place for place in rest if codes[place] in wanted]


@dataclass
class TmxImport:
    tags: Tags = "strip"
    source_lang: str | None = None
    target_lang: str | None = None
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None
    _units: int = field(default=0, init=False)
    _stripped: int = field(default=0, init=False)

    def read(self, sources: Sequence[Source]) -> Iterator[Imported]:
        """Units are merged across files, but never across languages."""
        for group in gathered(piece for source in sources for piece in self._pieces(source)):
            yield from merged(group, self.note)
        if self._stripped:
            self.note(f"{STRIPPED}: {self._stripped:,}")

    def _pieces(self, source: Source) -> Iterator[tuple[str, Imported]]:
        usual, lacking = ANY_LANGUAGE, 0
        directions: Counter[tuple[str, str]] = Counter()
        for unit in elements(source, "tmx", ["header", "tu"]):
            if unit.tag.endswith("header"):
                usual = unit.get("srclang", usual)
                continue
            self._units += 1
            try:
                records = self._records(unit, self.source_lang or unit.get("srclang") or usual)
            except RecordError as error:
                self.reject(source.name, line_of(unit), str(error), as_text(unit))
                continue
            lacking += not records
            for record in records:
                direction = record["source_lang"].lower(), record["target_lang"].lower()
                directions[direction] += 1
                key = f"{direction[0]} {direction[1]} {squeezed(record['source'])}"
                if "source_codes" in record:  # a link and bold type are not one source
                    key += str(record["source_codes"])
                yield key, Imported(source.name, line_of(unit), record)
        if lacking or not directions:
            outcome = "left out" if directions else "nothing to import; it has"
            what = f"{lacking:,} units with no source or no target" if lacking else "no units"
            self.note(f"warning: {source.name}: {outcome} {what}")
        if len(directions) > 1:
            listed = ", ".join(
                f"{a} to {b} ({count:,})" for (a, b), count in directions.most_common(10)
            )
            self.note(f"{source.name}: it has {listed}; --source-lang and --target-lang choose one")

    def _records(self, unit: Element, source_lang: str) -> list[Record]:
        variants = [child for child in unit if child.tag.endswith("tuv")]
        codes = tuple([each.get(XML_LANG) or each.get("lang") or "" for each in variants])
        if "" in codes:
            raise RecordError("<tuv> has no xml:lang")
        first, targets = _sides(codes, source_lang, self.target_lang)
        made_ids: Ids = {}
        if first is None or not is_usable((source := self._text(variants[first], made_ids)).text):
            return []
        name, author = unit.get("tuid"), unit.get("changeid") or unit.get("creationid")
        records = []
        for place in targets:
            variant = variants[place]
            text, native, lost_tags = self._text(variant, made_ids)
            self._stripped += lost_tags or source.lost_tags
            candidate: Record = {"text": text} if name is None else {"id": name, "text": text}
            if translator := variant.get("changeid") or variant.get("creationid") or author:
                candidate["translator"] = translator
            record: Record = {
                "id": name or self._units,
                "source": source.text,
                "source_lang": codes[first],
                "target_lang": codes[place],
                "candidates": [candidate],
            }
            if self.tags == "keep":
                record |= {"markup": XLIFF} | (
                    {"source_codes": source.codes} if source.codes else {}
                )
                candidate |= {"target_codes": native} if native else {}
            records.append(record)
        return records

    def _text(self, variant: Element, made_ids: Ids) -> Text:
        """In TMX all white space counts."""
        segs = [child for child in variant if child.tag.endswith("seg")]
        if len(segs) != 1:
            raise RecordError(f"expected one <seg> in a <tuv>, found {len(segs)}")
        if self.tags == "keep":
            return as_markup(list(pieces_of(segs[0], {})), made_ids)
        return as_plain(list(pieces_of(segs[0], {}))) if len(segs[0]) else Text(segs[0].text or "")
