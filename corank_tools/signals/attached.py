"""Scores that another program wrote, one a line."""

import math
import re
from array import array
from collections.abc import Sequence

from corank_tools.errors import InputError
from corank_tools.formats.lines import Source, read_lines, without_end
from corank_tools.stream.sources import display_name, open_source

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?|[nN]a[nN]"
_SCORE = re.compile(rf"\s*({_NUMBER})?\s*", re.ASCII)
# comet-score prints these for the segments, and then a line without "Segment" for the whole file.
_COMET_SCORE = re.compile(rf".*\tSegment (\d+)\tscore: ({_NUMBER})\s*", re.ASCII)
_COMET_MEAN = re.compile(rf"[^\t]*\tscore: ({_NUMBER})\s*", re.ASCII)


def read_scores(path: str) -> Sequence[float]:
    """A blank line is NaN, for a text that has no score."""
    scores, is_comet = array("d"), False
    source = Source(display_name(path), lambda: open_source(path))
    for number, line in enumerate(map(without_end, read_lines(source)), 1):
        if (found := _COMET_SCORE.fullmatch(line)) and int(found[1]) == len(scores):
            is_comet = True
            scores.append(float(found[2]))
        elif not is_comet and (found := _SCORE.fullmatch(line)):
            scores.append(float(found[1] or math.nan))
        elif not (is_comet and _COMET_MEAN.fullmatch(line)):
            raise InputError(
                f"{source.name}:{number}: expected one number, such as 0.83, not {line[:60]!r}"
            )
    return scores
