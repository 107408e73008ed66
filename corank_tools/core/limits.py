"""The sizes past which input is refused. corank-tools(7) states them for users."""

from corank_tools.core.errors import RecordError

MAX_LINE_BYTES = 64 << 20
MAX_NESTING = 100
MAX_CANDIDATES = 2_048
MAX_REFERENCES = 2_048
MAX_TOKENS = 10_000
MAX_SEGMENT_UNITS = 5_000_000  # tokens (for chrF, characters) in all the texts compared at once

MAX_OVERLAP_WORK = 2_000_000_000  # texts times their total length
MAX_EMBEDDED_CHARACTERS = 1_000_000  # in one segment's distinct texts
MAX_TER_WORK = 4_000_000_000  # see metrics.ter.ter_cost

LINE_TOO_LONG = f"the line is over the limit of {MAX_LINE_BYTES >> 20} MiB"
TOO_MANY_TOKENS = f"a text is over the limit of {MAX_TOKENS:,} tokens"


def check_work(measure: str, work: int, limit: int) -> None:
    if work > limit:
        raise RecordError(
            f"comparing these texts by {measure} takes {work:,} units of work, "
            f"over the limit of {limit:,}; use fewer or shorter texts"
        )


def check_length(text: str | None) -> None:
    if text and len(text) > 2 * MAX_TOKENS and len(text.split(None, MAX_TOKENS)) > MAX_TOKENS:
        raise RecordError(TOO_MANY_TOKENS)
