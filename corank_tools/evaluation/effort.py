"""How fast the editors worked, in words of the source an hour."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number, text_field
from corank_tools.text.markup import tag_remover
from corank_tools.text.tokenizers import count_words

_SECONDS_AN_HOUR = 3600


class Effort(NamedTuple):
    words: int
    seconds: float


def effort_of(record: Record) -> Effort | None:
    """None where no time was taken, which CAT tools write as 0."""
    if record.get("seconds") is None:
        return None
    if (seconds := as_number(record["seconds"], "seconds")) < 0:
        raise RecordError("seconds: expected 0 or more")
    words = count_words(tag_remover(record)(text_field(record, "source")))
    return Effort(words, seconds) if seconds and words else None


def speed_columns(efforts: Sequence[Effort]) -> Record:
    overall = typical = None
    if efforts:
        words, seconds = map(sum, zip(*efforts))
        overall = _SECONDS_AN_HOUR * words / seconds
        typical = _SECONDS_AN_HOUR * median(each.words / each.seconds for each in efforts)
    return {"timed": len(efforts), "words_per_hour": overall, "median_words_per_hour": typical}
