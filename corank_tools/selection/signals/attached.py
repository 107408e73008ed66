"""Read another program's scores: one a line, or in COMET's or MetricX's format."""

import json
import math
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import as_number
from corank_tools.core.stream.sources import display_name
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import read_lines, refuse, without_end

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?|[nN]a[nN])"
_SCORE = re.compile(rf"\s*(?:({_NUMBER})|None|null|NA)?\s*", re.ASCII)
# comet-score prints these for the segments, and then lines about the whole file.
_COMET_SCORE = re.compile(rf".*\tSegment (\d+)\tscore: ({_NUMBER})(?:\t.*)?\s*", re.ASCII)
_COMET_SUMMARY = re.compile(r"[^\t]*\tscore: .*|Predictions saved in: .*|CacheInfo\(.*|\s*")
_COMET_JSON = re.compile(r'\s*\{\s*(?:$|"[^"]*"\s*:\s*\[\s*\{.*"COMET")')
_ONE_SYSTEM = "these are the scores of several systems; give comet-score one file to score"
_METRICX_FIELD = "prediction"
_FIELDS = (_METRICX_FIELD, "COMET", "score")

Lines = Iterable[tuple[int, str]]


def read_scores(path: str, note: Callable[[str], None] = lambda _: None) -> Sequence[float]:
    """A blank line is NaN, for a text that has no score."""
    name = display_name(path)
    lines = map(without_end, read_lines(Source.of(path)))
    start = []
    for line in lines:
        start.append(line)
        if line.strip():
            break
    first, numbered = "".join(start[-1:]), enumerate(chain(start, lines), 1)
    if _COMET_SCORE.fullmatch(first):
        return array("d", _from_comet(name, numbered))
    if _COMET_JSON.match(first):
        return array("d", _from_comet_json(name, numbered))
    if first.lstrip().startswith("{") and f'"{_METRICX_FIELD}"' in first:
        note(f"{name}: MetricX's scores count errors, so give them to consensus as --qe-error")
    return array("d", _one_a_line(name, numbered))


def _one_a_line(name: str, lines: Lines) -> Iterator[float]:
    for number, line in lines:
        if found := _SCORE.fullmatch(line):
            yield float(found[1] or math.nan)
        elif line.lstrip().startswith("{"):
            yield _score_in(_decoded(name, number, line), f"{name}:{number}")
        else:
            refuse(name, number, f"expected one number, such as 0.83, not {line[:60]!r}")


def _from_comet(name: str, lines: Lines) -> Iterator[float]:
    count = 0
    for number, line in lines:
        if found := _COMET_SCORE.fullmatch(line):
            if (stated := int(found[1])) != count:
                cause = _ONE_SYSTEM if stated < count else f"segment {count} is missing"
                refuse(name, number, cause)
            count += 1
            yield float(found[2])
        elif not _COMET_SUMMARY.fullmatch(line):
            refuse(name, number, f"expected a line of comet-score's, not {line[:60]!r}")


def _from_comet_json(name: str, lines: Lines) -> Iterator[float]:
    """What ``--to_json`` writes: each system's list of segments."""
    systems = list(_decoded(name, 1, "\n".join(line for _, line in lines)).values())
    if not systems or any(type(segments) is not list for segments in systems):
        raise InputError(f"{name}: expected one JSON object a line, or comet-score's --to_json")
    if len(systems) > 1:
        raise InputError(f"{name}: {_ONE_SYSTEM}")
    return (_score_in(each, f"{name}: segment {i}") for i, each in enumerate(systems[0]))


def _decoded(name: str, first_line: int, text: str) -> Any:
    """With the standard library's parser, since these programs write NaN."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        refuse(name, first_line + getattr(error, "lineno", 1) - 1, "invalid JSON")


def _score_in(row: Any, where: str) -> float:
    keys = [key for key in _FIELDS if key in row] if type(row) is dict else []
    if len(keys) != 1:
        raise InputError(f"{where}: expected just one of the fields {', '.join(_FIELDS)}")
    value = row[keys[0]]
    try:
        return math.nan if value is None or value != value else as_number(value, keys[0])
    except RecordError as error:
        raise InputError(f"{where}: {error}") from None
