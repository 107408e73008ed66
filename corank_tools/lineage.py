"""Who wrote each candidate of a segment, and which candidate it is an edit of."""

from typing import NamedTuple

from corank_tools._lineage import trace
from corank_tools.records import NO_NAME, Record


class Lineage(NamedTuple):
    """One entry for each candidate."""

    translators: list[str | None]  # an edit inherits its original's
    editors: list[str | None]
    is_edit: list[bool]
    originals: list[int | None]  # the index of the candidate that was edited, where known
    families: list[int]  # equal for a translation and all its edits


def is_edit(candidate: Record) -> bool:
    return candidate.get("editor") not in NO_NAME or candidate.get("edit_of") not in NO_NAME


def trace_lineage(candidates: list[Record]) -> Lineage:
    """Resolve ``edit_of`` in candidates that ``records.candidates_of`` has checked."""
    return Lineage(*trace(candidates))
