"""A document's segments, under the ids by which they are imported and written back."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.formats.lines import Reject, refuse
from corank_tools.formats.xliff import trados, version1, version2
from corank_tools.formats.xliff.segments import ReadOptions, Scope, UnitReader, UnitSegment
from corank_tools.formats.xml.elements import Element, as_text, line_of

WANTED = ("trans-unit", "unit", "header")
_REMEMBERED_IDS = 100_000  # ids must not repeat within a <file>, but some tools' do


class FileSegment(NamedTuple):
    line: int
    part: int  # its <file>, from 1
    key: str  # unique within that
    reader: UnitReader  # of that <file>, whose fields are its `languages`
    segment: UnitSegment


def segments_in(
    name: str, units: Iterable[Element], options: ReadOptions, reject: Reject
) -> Iterator[FileSegment]:
    """`units` are the elements that are `WANTED`, in order."""
    file: Element | None = None
    part, natives, seen = 0, {}, dict[str, int]()
    for unit in units:
        if unit.tag.endswith("header"):
            natives = trados.native_codes(unit) if options.keeps_tags else {}
            continue
        lineage, line = [unit, *unit.iterancestors()], line_of(unit)
        if len(lineage) < 3:
            refuse(name, line, "a unit lies outside any <file>", "")
        if lineage[-2] is not file:
            file, part = lineage[-2], part + 1
            reader = UnitReader.of_file(file, lineage[-1], options)
            reader.natives, natives = natives, {}
            outer = Scope().within(lineage[-1]).within(file)
            version = version1 if unit.tag.endswith("trans-unit") else version2
            seen.clear()
        scope = outer
        for element in lineage[-3::-1]:
            scope = scope.within(element)
        try:
            segments = version.segments_of(unit, scope, reader)
        except RecordError as error:
            reject(name, line, str(error), as_text(unit))
            continue
        if len(seen) >= _REMEMBERED_IDS:
            seen.clear()
        for segment in segments:
            key = segment.key
            times = seen[key] = seen.get(key, 0) + 1
            yield FileSegment(line, part, key if times == 1 else f"{key}~{times}", reader, segment)
