"""Who wrote each candidate of a segment, and which candidate it is an edit of."""

from typing import NamedTuple

from corank_tools.errors import RecordError
from corank_tools.records import NO_NAME, Record, name_of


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
    translators = [name_of(candidate.get("translator")) for candidate in candidates]
    editors = [name_of(candidate.get("editor")) for candidate in candidates]
    targets = [name_of(candidate.get("edit_of")) for candidate in candidates]
    edits = list(map(is_edit, candidates))
    families = list(range(len(candidates)))
    originals: list[int | None] = [None] * len(candidates)
    if not any(edits):
        return Lineage(translators, editors, edits, originals, families)

    by_id: dict[str | None, list[int]] = {}
    unedited_by: dict[str | None, list[int]] = {}
    for index, candidate in enumerate(candidates):
        by_id.setdefault(name_of(candidate.get("id")), []).append(index)
        if not edits[index] and translators[index] is not None:
            unedited_by.setdefault(translators[index], []).append(index)

    first_orphan: dict[str, int] = {}
    for index, target in enumerate(targets):
        if target is None:
            if edits[index] and len(own := unedited_by.get(translators[index], [])) == 1:
                originals[index] = own[0]
        elif target not in by_id:
            families[index] = first_orphan.setdefault(target, index)
        elif len(by_id[target]) > 1:
            raise RecordError(f"candidates[{index}].edit_of: several candidates have id {target!r}")
        else:
            originals[index] = by_id[target][0]

    _inherit(originals, families, translators)
    return Lineage(translators, editors, edits, originals, families)


def _inherit(
    originals: list[int | None], families: list[int], translators: list[str | None]
) -> None:
    """Pass each original's family and translator down to its edits, in whatever order they are."""
    waiting = originals.copy()
    for start in range(len(originals)):
        chain = []
        index = start
        while (original := waiting[index]) is not None:
            chain.append((index, original))
            if len(chain) > len(originals):
                raise RecordError(f"candidates[{start}].edit_of: the edits form a cycle")
            index = original
        for edit, original in reversed(chain):
            families[edit] = families[original]
            translators[edit] = translators[edit] or translators[original]
            waiting[edit] = None
