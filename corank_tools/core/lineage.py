"""Who wrote each candidate of a segment, and which candidate it is an edit of."""

from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import NO_NAME, Record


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
    editors, targets = _names(candidates, "editor"), _names(candidates, "edit_of")
    lineage = Lineage(
        _names(candidates, "translator"),
        editors,
        [bool(editor or target) for editor, target in zip(editors, targets)],
        [None] * len(candidates),
        list(range(len(candidates))),
    )
    if any(lineage.is_edit):
        _find_originals(lineage, _names(candidates, "id"), targets)
        _inherit(lineage)
    return lineage


def _names(candidates: list[Record], key: str) -> list[str | None]:
    """As `records.name_of` gives them."""
    return [None if (name := each.get(key)) is None else str(name) or None for each in candidates]


def _find_originals(lineage: Lineage, ids: list[str | None], targets: list[str | None]) -> None:
    by_id: dict[str | None, list[int]] = {}
    unedited_by: dict[str | None, list[int]] = {}
    for index, translator in enumerate(lineage.translators):
        by_id.setdefault(ids[index], []).append(index)
        if translator is not None and not lineage.is_edit[index]:
            unedited_by.setdefault(translator, []).append(index)

    first_orphan: dict[str, int] = {}
    for index, target in enumerate(targets):
        if target is None:
            own = unedited_by.get(lineage.translators[index], ())
            if lineage.is_edit[index] and len(own) == 1:
                lineage.originals[index] = own[0]
        elif target not in by_id:
            lineage.families[index] = first_orphan.setdefault(target, index)
        elif len(by_id[target]) > 1:
            raise RecordError(f"candidates[{index}].edit_of: several candidates have id {target!r}")
        else:
            lineage.originals[index] = by_id[target][0]


def _inherit(lineage: Lineage) -> None:
    """Pass each original's family and translator down to its edits, in whatever order they are."""
    waiting, families, translators = lineage.originals.copy(), lineage.families, lineage.translators
    for start in range(len(waiting)):
        chain, index = [], start
        while (original := waiting[index]) is not None:
            chain.append((index, original))
            if len(chain) > len(waiting):
                raise RecordError(f"candidates[{start}].edit_of: the edits form a cycle")
            index = original
        for edit, original in reversed(chain):
            waiting[edit] = None
            families[edit] = families[original]
            translators[edit] = translators[edit] or translators[original]
