"""Read translation memories, as segments or as pairs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import grouped, merged
from corank_tools.formats.lines import Located, Reject, refuse
from corank_tools.formats.tmx.units import segments_of
from corank_tools.formats.tmx.writer import ANY_LANGUAGE
from corank_tools.formats.xml.elements import as_text, elements, line_of
from corank_tools.formats.xml.inline import STRIPPED, Tags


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
                segments = segments_of(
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
