"""Segments from translation memories. A unit's target is a candidate for its source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from corank_tools.errors import RecordError
from corank_tools.formats._tmx_units import UnitReader
from corank_tools.formats.gathering import all_merged
from corank_tools.formats.inline import STRIPPED, Tags
from corank_tools.formats.lines import Reject, Source, refuse
from corank_tools.formats.parallel_text import Imported, Piece
from corank_tools.formats.xml_stream import as_text, elements, line_of


@dataclass
class TmxImport:
    tags: Tags = "strip"
    source_lang: str | None = None
    target_lang: str | None = None
    reject: Reject = refuse
    note: Callable[[str], None] = lambda _: None

    def read(self, sources: Sequence[Source]) -> Iterator[Imported | bytes]:
        """Units are merged across files, but never across languages."""
        reader = UnitReader(self.tags == "keep", self.source_lang, self.target_lang)
        pieces = chain.from_iterable(self._pieces(source, reader) for source in sources)
        yield from all_merged(pieces, self.note)
        if reader.stripped:
            self.note(f"{STRIPPED}: {reader.stripped:,}")

    def _pieces(self, source: Source, reader: UnitReader) -> Iterator[tuple[str, Piece]]:
        reader.begin(source.name)
        for unit in elements(source, "tmx", ["header", "tu"]):
            try:
                yield from reader.pieces(unit)
            except RecordError as error:
                self.reject(source.name, line_of(unit), str(error), as_text(unit))
        lacking, directions = reader.lacking, Counter(reader.directions)
        if lacking or not directions:
            outcome = "left out" if directions else "nothing to import; it has"
            what = f"{lacking:,} units with no source or no target" if lacking else "no units"
            self.note(f"warning: {source.name}: {outcome} {what}")
        if len(directions) > 1:
            listed = ", ".join(f"{way} ({count:,})" for way, count in directions.most_common(10))
            self.note(f"{source.name}: it has {listed}; --source-lang and --target-lang choose one")
