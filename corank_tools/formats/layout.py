"""How one row of a table becomes pairs, or pieces of segments."""

import math
from collections.abc import Iterator, Mapping, Sequence

from corank_tools.errors import RecordError
from corank_tools.formats.admission import check_length
from corank_tools.formats.columns import USUAL_NAMES, Columns, listing, resolve, turk_columns
from corank_tools.records import Record, is_usable

_SEGMENT_ROLES = ("id", "source", "source_lang", "target_lang")
_AUTHOR_ROLES = ("translator", "editor", "edit_of")
_NAME_ROLES = frozenset({"id", "candidate_id", "source_lang", "target_lang", *_AUTHOR_ROLES})
_OWNED_FIELDS = frozenset({*USUAL_NAMES, "references", "candidates", "selected", "graph", "score"})


def main_columns(header: Sequence[str], given: Mapping[str, Sequence[str]]) -> Columns:
    """The columns of a table of translations. It holds pairs if the result has ``mt``."""
    columns = resolve(header, given, USUAL_NAMES)
    if "mt" in columns and not given.get("text"):
        return {role: found for role, found in columns.items() if role not in ("text", "edit_of")}
    if given.get("post_edit"):
        raise RecordError(f"name the column that was edited with --mt; {listing(header)}")
    columns = {role: found for role, found in columns.items() if role not in ("mt", "post_edit")}
    if "text" not in columns and not columns.setdefault("text", turk_columns(header, "answer")):
        raise RecordError(f"name the column of answers with --text (or --mt); {listing(header)}")
    if "source" not in columns and "id" not in columns:
        if len(inputs := turk_columns(header, "input")) in (1, len(columns["text"])):
            columns["source"] = inputs
        elif len(columns["text"]) == 1:
            raise RecordError(f"name the segments' column with --id or --source; {listing(header)}")
    return columns


class Layout:
    """A row has one *slot* for each column of text. Any other role has one column, or one a slot.

    If the slots have their own ids or sources, the row holds several sentences. Otherwise its
    slots are competing translations of one.
    """

    def __init__(
        self,
        header: Sequence[str],
        columns: Columns,
        missing: Sequence[str],
        by_column: bool = False,
    ) -> None:
        self.columns = columns
        self.is_pairs = "mt" in columns
        self.slots = len(columns["mt" if self.is_pairs else "text"])
        self._header = [name.strip() for name in header]
        self._missing = frozenset(missing)
        self._by_column = by_column
        sentences = max(len(columns.get(role, ())) for role in ("id", "source"))
        self._is_wide = self.slots > 1 and sentences <= 1 and not self.is_pairs
        for role, found in columns.items():
            free = role.startswith("keep") or (
                role == "reference" and (self._is_wide or self.slots == 1)
            )
            if not free and len(found) not in (1, self.slots):
                names = ", ".join(self._header[i] for i in found)
                raise RecordError(
                    f"{len(found)} columns give the {role} ({names}), but {self.slots} give texts"
                )
        for i in columns.get("keep", []) + columns.get("keep_number", []):
            if self._header[i] in _OWNED_FIELDS:
                raise RecordError(
                    f"cannot keep column {self._header[i]!r}: records have such a field"
                )

    def value(self, cells: list[str], role: str, slot: int = 0) -> str | None:
        found = self.columns.get(role)
        if found is None:
            return None
        cell = cells[found[slot % len(found)]]
        if cell.strip() in self._missing:
            return None
        return (cell.strip() or None) if role in _NAME_ROLES else cell

    def is_padding(self, cells: list[str], slot: int) -> bool:
        """An unused slot: nothing in the columns that are its alone."""
        own = [role for role, found in self.columns.items() if len(found) == self.slots > 1]
        roles = [role for role in own if not role.startswith(("keep", "reference"))]
        return bool(roles) and not any(is_usable(self.value(cells, role, slot)) for role in roles)

    def pairs(self, cells: list[str]) -> Iterator[Record]:
        for slot in range(self.slots):
            if not self.is_padding(cells, slot):
                texts = {
                    role: self.value(cells, role, slot) or ""
                    for role in ("mt", "post_edit")
                    if role in self.columns
                }
                authors = self._fields(cells, _AUTHOR_ROLES, slot)
                yield self._segment_fields(cells, slot) | texts | authors | self._kept(cells)

    def pieces(self, cells: list[str]) -> Iterator[tuple[str | None, Record, list[Record]]]:
        """The key, fields and candidates of each segment that the row adds to."""
        slots = [slot for slot in range(self.slots) if not self.is_padding(cells, slot)]
        kept = self._kept(cells)
        if self._is_wide:
            key = self._key(cells, 0) if "id" in self.columns else None
            candidates = [self._candidate(cells, slot) for slot in slots]
            yield key, self._segment_fields(cells, 0) | kept, candidates
        else:
            for slot in slots:
                candidate = self._candidate(cells, slot) | kept
                yield self._key(cells, slot), self._segment_fields(cells, slot), [candidate]

    def _key(self, cells: list[str], slot: int) -> str:
        role = "id" if "id" in self.columns else "source"
        key = (self.value(cells, role, slot) or "").strip()
        if not key:
            raise RecordError(f"the {role} is empty, so the row belongs to no segment")
        return key

    def _fields(self, cells: list[str], roles: Sequence[str], slot: int) -> Record:
        values = {role: self.value(cells, role, slot) for role in roles}
        return {role: value for role, value in values.items() if value is not None}

    def _segment_fields(self, cells: list[str], slot: int) -> Record:
        fields = self._fields(cells, _SEGMENT_ROLES, slot)
        if "reference" in self.columns:
            one_sentence = self._is_wide or self.slots == 1
            places = range(len(self.columns["reference"])) if one_sentence else [slot]
            references = [self.value(cells, "reference", place) for place in places]
            if any(map(is_usable, references)):
                fields["references"] = references
        return fields

    def _candidate(self, cells: list[str], slot: int) -> Record:
        text, name = self.value(cells, "text", slot), self.value(cells, "candidate_id", slot)
        check_length(text)
        candidate: Record = {"text": text} if name is None else {"id": name, "text": text}
        if self._by_column:
            candidate["translator"] = self._header[self.columns["text"][slot]]
        return candidate | self._fields(cells, _AUTHOR_ROLES, slot)

    def _kept(self, cells: list[str]) -> Record:
        kept: Record = {self._header[i]: cells[i] for i in self.columns.get("keep", ())}
        for place, i in enumerate(self.columns.get("keep_number", ())):
            kept[self._header[i]] = _number(
                self.value(cells, "keep_number", place), self._header[i]
            )
        return kept


def _number(cell: str | None, column: str) -> float | None:
    if cell is None or not cell.strip():
        return None
    try:
        if math.isfinite(number := float(cell)):
            return int(cell) if cell.strip().lstrip("+-").isdecimal() else number
    except ValueError:
        pass
    raise RecordError(f"column {column!r}: expected a number such as 1234.5, not {cell[:40]!r}")
