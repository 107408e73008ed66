"""Link edits to the translations that they edit, in the same table or from a second one."""

from typing import NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Json, Record
from corank_tools.core.store import Key, Store
from corank_tools.formats.grouping import SegmentStore


def _find_original(candidates: list[Record], edit: Record) -> int | None:
    """Find the candidate that an edit's ``edit_of`` names, by its id, translator or text."""
    if isinstance(edit["edit_of"], int):  # `EditIndex.join` has found it already
        return edit["edit_of"]
    wanted = squeezed(edit["edit_of"])
    others = [(i, candidate) for i, candidate in enumerate(candidates) if candidate is not edit]
    for index, candidate in others:
        if squeezed(candidate.get("id")) == wanted != "":
            return index
    edited = {i for i, candidate in others if "editor" in candidate or "edit_of" in candidate}
    originals = ((i, candidate) for i, candidate in others if i not in edited)
    by_translator = [i for i, x in originals if squeezed(x.get("translator")) == wanted != ""]
    if len(by_translator) > 1:
        raise RecordError(f"{wanted!r} has several translations here; name one by its id or text")

    def rank(index: int) -> tuple[bool, bool]:
        named = edit.get("translator")
        return index in edited, named is not None and candidates[index].get("translator") != named

    by_text = (i for i, candidate in others if squeezed(candidate["text"]) == wanted)
    return by_translator[0] if by_translator else min(by_text, key=rank, default=None)


def link_edits(candidates: list[Record]) -> int:
    """Turn each ``edit_of`` into an id, and return how many name no candidate.

    Candidates with no id get one, but only in a segment whose edits need them.
    """
    edits = [i for i, candidate in enumerate(candidates) if "edit_of" in candidate]
    originals = [_find_original(candidates, candidates[i]) for i in edits]
    taken = {candidate.get(key) for candidate in candidates for key in ("id", "edit_of")}
    for i, candidate in enumerate(candidates if edits else []):
        name = f"c{i + 1}"
        while name in taken:
            name += "'"
        if "id" not in candidate:
            candidates[i] = {"id": name, **candidate}
    for edit, original in zip((candidates[i] for i in edits), originals):
        if original is not None:
            edit["edit_of"] = candidates[original]["id"]
            if "translator" in candidates[original]:
                edit.setdefault("translator", candidates[original]["translator"])
    return originals.count(None)


class EditIndex(NamedTuple):
    """Finds the segment of an edit from a second table, by its source or a candidate's text."""

    store: SegmentStore
    labels: Store  # the keys of the segments that have each source, text or candidate id

    def add(self, key: Key, fields: Json, candidates: list[Json]) -> None:
        self.labels.add(f"source {squeezed(fields.get('source'))}", key)
        for candidate in candidates:
            for name in ("text", "id"):
                self.labels.add(f"candidate {squeezed(candidate.get(name))}", key)

    def join(self, values: dict[str, str | None], kept: Record) -> None:
        """Add an edit to its segment. `values` has the row's cell for each role."""
        mention = squeezed(values["of"])
        if not mention and not squeezed(values["text"]):
            return  # the editor was shown a blank translation
        key = squeezed(values["id"]) if "id" in values else self._only_segment(values, mention)
        authors = {role: values[role] for role in ("translator", "editor") if values.get(role)}
        edit = {"text": values["text"], **authors, "edit_of": mention, **kept}
        if (original := _find_original(self.store.candidates(key), edit)) is None:
            raise RecordError(f"no translation matches this edit's original, {mention[:60]!r}")
        self.store.add(key, "", 0, {}, [edit | {"edit_of": original}])
        self.labels.add(f"candidate {squeezed(values['text'])}", key)  # it may be edited in turn

    def _only_segment(self, values: dict[str, str | None], mention: str) -> Key:
        by_source = f"source {squeezed(values.get('source'))}"
        keys = self.labels.values(by_source if "source" in values else f"candidate {mention}")
        first: Key = next(keys, "")
        if any(key != first for key in keys):
            raise RecordError("this edit fits several segments; give --edits-id or --edits-source")
        return first
