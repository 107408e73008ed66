"""Segments from translation memories. A unit's target is a candidate for its source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from corank_tools.errors import RecordError
from corank_tools.formats.gathering import gathered, merged
from corank_tools.formats.inline import STRIPPED, Codes, Ids, Tags, as_markup, as_plain, pieces_of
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
    if not all(codes):
        raise RecordError("<tuv> has no xml:lang")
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
                records = self._records(unit, usual)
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

    def _records(self, unit: Element, usual: str) -> list[Record]:
        name, stated, author = _facts(unit, "tuid", "srclang")
        variants, codes, authors = [], [], []
        for child in unit:
            if child.tag.endswith("tuv"):
                code, old_code, translator = _facts(child, XML_LANG, "lang")
                variants.append(child)
                codes.append(code or old_code)
                authors.append(translator or author)
        first, targets = _sides(tuple(codes), self.source_lang or stated or usual, self.target_lang)
        if first is None:
            return []
        ids: Ids = {}
        source, source_codes, source_lost_tags = self._text(variants[first], ids)
        records = []
        for place in targets if is_usable(source) else ():
            text, native, lost_tags = self._text(variants[place], ids)
            self._stripped += lost_tags or source_lost_tags
            candidate: Record = {"text": text} if name is None else {"id": name, "text": text}
            if authors[place]:
                candidate["translator"] = authors[place]
            record: Record = {
                "id": name or self._units,
                "source": source,
                "source_lang": codes[first],
                "target_lang": codes[place],
                "candidates": [candidate],
            }
            if self.tags == "keep":
                record |= {"markup": XLIFF} | (
                    {"source_codes": source_codes} if source_codes else {}
                )
                candidate |= {"target_codes": native} if native else {}
            records.append(record)
        return records

    def _text(self, variant: Element, ids: Ids) -> tuple[str, Codes | None, bool]:
        """As a `Text`, which is slower to make. In TMX all white space counts."""
        segs = variant if len(variant) == 1 else variant.findall("{*}seg")
        if len(segs) != 1 or not (seg := segs[0]).tag.endswith("seg"):
            raise RecordError("expected one <seg> in each <tuv>")
        if self.tags == "keep":
            return as_markup(list(pieces_of(seg, {})), ids)
        return as_plain(list(pieces_of(seg, {}))) if len(seg) else (seg.text or "", None, False)


def _facts(element: Element, first: str, second: str) -> tuple[Any, Any, Any]:
    """Two of its attributes, and its author."""
    get = dict(element.items()).get
    return get(first), get(second), get("changeid") or get("creationid")
