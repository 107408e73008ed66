"""A second table, of edits, joined to the translations that were edited."""

from collections.abc import Sequence

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.store import SegmentStore
from corank_tools.formats.tables.columns import (
    USUAL_NAMES,
    WORKER_NAMES,
    Columns,
    listing,
    resolve,
    turk_columns,
)
from corank_tools.formats.tables.links import find_original, squeezed
from corank_tools.formats.tables.reader import JoinedTable

_EDIT_NAMES = {
    "id": USUAL_NAMES["id"],
    "source": USUAL_NAMES["source"],
    "text": ["text", "post_edit"],
    "editor": ["editor", *WORKER_NAMES],
    "of": ["edit_of", "original", "mt", "translator"],
    "translator": ["translator"],
}


class EditsTable(JoinedTable):
    def join(self, store: SegmentStore) -> None:
        with self.reader.rows(self.source, self._columns, self.options, given=self.names) as opened:
            if opened is None:
                return
            layout, rows = opened
            for row in rows:
                for slot in range(layout.slots):
                    if not layout.is_padding(row.cells, slot):
                        with self.reader.row_errors(self.source, row):
                            edit = {
                                role: layout.value(row.cells, role, slot) for role in layout.columns
                            }
                            _join_edit(store, edit, layout.kept(row.cells))

    def _columns(self, header: list[str]) -> Columns:
        usual: dict[str, Sequence[str]] = {
            **_EDIT_NAMES,
            "id": [*self.main_names.get("id", ()), *_EDIT_NAMES["id"]],
        }
        usual |= {role: self.main_names.get(role, ()) for role in ("keep", "keep_number")}
        columns = resolve(header, self.names, usual, "edits-")
        for role, prefix, what in (
            ("text", "answer", "edited texts"),
            ("of", "input", "what was edited"),
        ):
            if role not in columns and not columns.setdefault(role, turk_columns(header, prefix)):
                raise RecordError(
                    f"name the column of {what} with --edits-{role}; {listing(header)}"
                )
        return columns


def label_for_edits(
    store: SegmentStore, number: int, fields: Record, candidates: list[Record]
) -> None:
    """Let an edit find this segment by its source, or by a candidate's text or id."""
    store.label(number, f"source {squeezed(fields.get('source'))}")
    for candidate in candidates:
        for key in ("text", "id"):
            store.label(number, f"candidate {squeezed(candidate.get(key))}")


def _join_edit(store: SegmentStore, cells: dict[str, str | None], kept: Record) -> None:
    mention = squeezed(cells["of"])
    if not mention and not squeezed(cells["text"]):
        return  # the editor was shown a blank translation
    if "id" in cells:
        numbers = [number for number in [store.find(squeezed(cells["id"]))] if number is not None]
    elif "source" in cells:
        numbers = store.labelled(f"source {squeezed(cells['source'])}")
    else:
        numbers = store.labelled(f"candidate {mention}")
    if len(numbers) > 1:
        raise RecordError("this edit fits several segments; give --edits-id or --edits-source")
    authors = {role: cells[role] for role in ("translator", "editor") if cells.get(role)}
    edit = {"text": cells["text"], **authors, "edit_of": mention, **kept}
    original = find_original(store.candidates(numbers[0]), edit) if numbers else None
    if original is None:
        raise RecordError(f"no translation matches this edit's original, {mention[:60]!r}")
    store.append(numbers[0], edit | {"edit_of": original})
    store.label(numbers[0], f"candidate {squeezed(cells['text'])}")  # it may be edited in turn
