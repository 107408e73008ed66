"""Link edits to the translations that they edit, in the same table or from a second one."""

from collections.abc import Sequence

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record
from corank_tools.core.store import Key, Store
from corank_tools.formats.grouping import SegmentStore
from corank_tools.formats.tables.columns import (
    USUAL_NAMES,
    WORKER_NAMES,
    Columns,
    listing,
    resolve,
    turk_columns,
)
from corank_tools.formats.tables.reader import JoinedTable

_EDIT_NAMES = {
    "id": USUAL_NAMES["id"],
    "source": USUAL_NAMES["source"],
    "text": ["text", "post_edit"],
    "editor": ["editor", *WORKER_NAMES],
    "of": ["edit_of", "original", "mt", "translator"],
    "translator": ["translator"],
    "assignment_status": USUAL_NAMES["assignment_status"],
}


def find_original(candidates: list[Record], edit: Record) -> int | None:
    """The candidate that an edit's ``edit_of`` means: by its id, its translator or its text."""
    mention = edit["edit_of"]
    if isinstance(mention, int):  # already found, as the edit was joined from a second table
        return mention
    wanted = squeezed(mention)
    others = [(i, candidate) for i, candidate in enumerate(candidates) if candidate is not edit]
    for index, candidate in others:
        if squeezed(candidate.get("id")) == wanted != "":
            return index
    edited = {i for i, candidate in others if "editor" in candidate or "edit_of" in candidate}
    by_translator = [
        i for i, c in others if i not in edited and squeezed(c.get("translator")) == wanted != ""
    ]
    if len(by_translator) > 1:
        raise RecordError(f"{wanted!r} has several translations here; name one by its id or text")

    def unlikeliness(index: int) -> tuple[bool, bool]:
        named = edit.get("translator")
        return index in edited, named is not None and candidates[index].get("translator") != named

    by_text = (i for i, candidate in others if squeezed(candidate["text"]) == wanted)
    return by_translator[0] if by_translator else min(by_text, key=unlikeliness, default=None)


def link_edits(candidates: list[Record]) -> int:
    """Turn each ``edit_of`` into an id, and return how many name no candidate.

    Candidates with no id get one, but only in a segment whose edits need them.
    """
    edits = [candidate for candidate in candidates if "edit_of" in candidate]
    originals = [find_original(candidates, edit) for edit in edits]
    taken = {candidate.get(key) for candidate in candidates for key in ("id", "edit_of")}
    for number, candidate in enumerate(candidates if edits else [], 1):
        if "id" not in candidate:
            name = f"c{number}"
            while name in taken:
                name += "'"
            candidates[number - 1] = {"id": name, **candidate}
    edits = [candidate for candidate in candidates if "edit_of" in candidate]
    for edit, original in zip(edits, originals):
        if original is not None:
            edit["edit_of"] = candidates[original]["id"]
            if "translator" in candidates[original]:
                edit.setdefault("translator", candidates[original]["translator"])
    return originals.count(None)


class EditsTable(JoinedTable):
    def join(self, store: SegmentStore, labels: Store) -> bool:
        """Whether it has any rows."""
        with self.reader.rows(self.source, self._columns, self.options, given=self.names) as opened:
            if opened is None:
                return False
            (layout, rows), row = opened, None
            for row in rows:
                for slot in range(layout.slots):
                    if not layout.is_padding(row.cells, slot):
                        with self.reader.row_errors(self.source, row):
                            edit = {
                                role: layout.value(row.cells, role, slot) for role in layout.columns
                            }
                            kept = layout.kept(row.cells) | layout.state(row.cells)
                            _join_edit(store, labels, edit, kept)
            return row is not None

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


def label_for_edits(labels: Store, key: Key, fields: Record, candidates: list[Record]) -> None:
    """Let an edit find this segment by its source, or by a candidate's text or id."""
    labels.add(f"source {squeezed(fields.get('source'))}", key)
    for candidate in candidates:
        for name in ("text", "id"):
            labels.add(f"candidate {squeezed(candidate.get(name))}", key)


def _only_segment(labels: Store, label: str) -> Key:
    keys = labels.values(label)
    first: Key = next(keys, "")
    if any(key != first for key in keys):
        raise RecordError("this edit fits several segments; give --edits-id or --edits-source")
    return first


def _join_edit(
    store: SegmentStore, labels: Store, cells: dict[str, str | None], kept: Record
) -> None:
    mention = squeezed(cells["of"])
    if not mention and not squeezed(cells["text"]):
        return  # the editor was shown a blank translation
    label = f"source {squeezed(cells['source'])}" if "source" in cells else f"candidate {mention}"
    key = squeezed(cells["id"]) if "id" in cells else _only_segment(labels, label)
    authors = {role: cells[role] for role in ("translator", "editor") if cells.get(role)}
    edit = {"text": cells["text"], **authors, "edit_of": mention, **kept}
    original = find_original(store.candidates(key), edit)
    if original is None:
        raise RecordError(f"no translation matches this edit's original, {mention[:60]!r}")
    store.add(key, "", 0, {}, [edit | {"edit_of": original}])
    labels.add(f"candidate {squeezed(cells['text'])}", key)  # it may be edited in turn
