"""Turn one row of a table into pairs, or into parts of segments."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import OWNED_FIELDS, Json, is_usable
from corank_tools.core.states import APPROVED, REJECTED
from corank_tools.formats.packed import AS_TEXT, is_bracketed, is_packed, unpacked
from corank_tools.formats.tables.columns import REVIEW_ROLES, USUAL_NAMES, Cells, Columns
from corank_tools.formats.tables.opening import TableOptions

_SEGMENT_ROLES = ("id", "source", "source_lang", "target_lang")
_AUTHOR_ROLES = ("translator", "editor", "edit_of")
_TEXT_ROLES = frozenset({"text", "mt", "post_edit", "reference"})
_NAME_ROLES = {"id", "candidate_id", "source_lang", "target_lang", *_AUTHOR_ROLES, *REVIEW_ROLES}
_DECISIONS = {"approved": APPROVED, "accepted": APPROVED, "rejected": REJECTED}  # by a requester


class Layout:
    """A row has one *slot* for each column of text. Any other role has one column, or one a slot.

    If the slots have their own ids or sources, the row holds several sentences. Otherwise its
    slots are competing translations of one, unless `is_survey` makes each column a sentence.
    """

    def __init__(self, header: Cells, columns: Columns, options: TableOptions) -> None:
        self.columns = columns
        self.is_pairs = "text" not in columns or "mt" in columns
        self.slots = len(columns.get("mt") or columns["post_edit" if self.is_pairs else "text"])
        self.is_survey = False
        self._header = [name.strip() for name in header]
        self._options = options
        sentences = max(len(columns.get(role, ())) for role in ("id", "source"))
        self._is_wide = self.slots > 1 and sentences <= 1 and not self.is_pairs
        self._is_one_sentence = self._is_wide or self.slots == 1
        per_slot = (role for role, found in columns.items() if len(found) == self.slots > 1)
        self._slot_roles = [role for role in per_slot if not role.startswith(("keep", "reference"))]
        self._check()

    def _check(self) -> None:
        names = {role: [self._header[i] for i in found] for role, found in self.columns.items()}
        for role, own in names.items():
            is_free = role.startswith("keep") or (role == "reference" and self._is_one_sentence)
            if not is_free and len(own) not in (1, self.slots):
                given = f"{len(own)} columns give the {role} ({', '.join(own)})"
                raise RecordError(f"{given}, but {self.slots} give texts")
        # Columns pair up in order, so x1, x2, x3 must not meet y1, y3, y4.
        by_numbering = {}
        for own in map(names.__getitem__, self._slot_roles):
            numbers = [int(end[0]) for name in own if (end := re.search("[0-9]{1,9}$", name))]
            if len(numbers) == len(own):
                by_numbering[tuple(number - numbers[0] for number in numbers)] = ", ".join(own)
        if len(by_numbering) > 1:
            first, second, *_ = by_numbering.values()
            raise RecordError(f"the columns {first} are not numbered like {second}")
        for name in names.get("keep", []) + names.get("keep_number", []):
            if name in OWNED_FIELDS or name in USUAL_NAMES:
                raise RecordError(f"cannot keep column {name!r}: records have such a field")

    def value(self, cells: Cells, role: str, slot: int = 0) -> str | None:
        """A cell that packs one text, as Label Studio's {"text": ["a"]} does, gives that text."""
        cell = self._cell(cells, role, slot)
        if cell is None or role not in _TEXT_ROLES or not is_packed(cell):
            return cell
        if self._options.json_as_text or is_bracketed(self._cell(cells, "source", slot)):
            return cell
        value, found = unpacked(cell), self.columns[role]
        while type(value) in (list, dict) and len(value) == 1:
            value = value[0] if type(value) is list else value.get("text")
        if type(value) is not str or value is cell:
            raise RecordError(
                f"column {self._header[found[slot % len(found)]]!r} holds a list or an object, "
                f"not one text: {cell[:60]!r}; give each text a cell of its own, or give {AS_TEXT}"
            )
        return value

    def _cell(self, cells: Cells, role: str, slot: int) -> str | None:
        if (found := self.columns.get(role)) is None:
            return None
        cell = cells[found[slot % len(found)]]
        if cell.strip() in self._options.missing:
            return None
        return (cell.strip() or None) if role in _NAME_ROLES else cell

    def used_slots(self, cells: Cells) -> list[int]:
        """A slot is unused if all the columns that belong to it alone are empty."""
        slots, roles = range(self.slots), self._slot_roles
        if not roles:
            return list(slots)
        return [slot for slot in slots if any(is_usable(self._cell(cells, x, slot)) for x in roles)]

    def pairs(self, cells: Cells) -> list[Json]:
        pairs, roles = [], [role for role in ("mt", "post_edit") if role in self.columns]
        for slot in self.used_slots(cells):
            texts = {role: self.value(cells, role, slot) or "" for role in roles}
            names = self._fields(cells, (*_AUTHOR_ROLES, *REVIEW_ROLES), slot)
            fields = self._segment_fields(cells, slot)
            pairs.append(fields | texts | names | self.kept(cells) | self.state(cells))
        return pairs

    def parts(self, cells: Cells) -> Iterator[tuple[str | None, Json, list[Json]]]:
        """Yield the key, fields and candidates of each segment that the row adds to."""
        slots, kept = self.used_slots(cells), self.kept(cells)
        if self.is_survey:
            for slot in range(self.slots):
                question = self._header[self.columns["text"][slot]]
                fields = self._fields(cells, ("source_lang", "target_lang"), slot)
                yield question, {"id": question, **fields}, [self._candidate(cells, slot) | kept]
        elif self._is_wide:
            # With no id, rows are grouped by source only if each row is one worker's.
            by_source = "source" in self.columns and len(self.columns.get("translator", ())) == 1
            key = self._key(cells, 0) if "id" in self.columns or by_source else None
            candidates = [self._candidate(cells, slot) for slot in slots]
            yield key, self._segment_fields(cells, 0) | kept, candidates
        else:
            for slot in slots:
                candidate = self._candidate(cells, slot) | kept
                yield self._key(cells, slot), self._segment_fields(cells, slot), [candidate]

    def _key(self, cells: Cells, slot: int) -> str:
        role = "id" if "id" in self.columns else "source"
        if not (key := squeezed(self.value(cells, role, slot))):
            raise RecordError(f"the {role} is empty, so the row belongs to no segment")
        return key

    def _fields(self, cells: Cells, roles: Sequence[str], slot: int) -> Json:
        values = {role: self.value(cells, role, slot) for role in roles}
        return {role: value for role, value in values.items() if value is not None}

    def _segment_fields(self, cells: Cells, slot: int) -> Json:
        fields = self._fields(cells, _SEGMENT_ROLES, slot)
        if "reference" in self.columns:
            indices = range(len(self.columns["reference"])) if self._is_one_sentence else [slot]
            references = [self.value(cells, "reference", index) for index in indices]
            if any(map(is_usable, references)):
                fields["references"] = references
        return fields

    def _candidate(self, cells: Cells, slot: int) -> Json:
        text, name = self.value(cells, "text", slot), self.value(cells, "candidate_id", slot)
        candidate: Json = {"text": text} if name is None else {"id": name, "text": text}
        if self._options.columns_as_workers:
            candidate["translator"] = self._header[self.columns["text"][slot]]
        return candidate | self._fields(cells, _AUTHOR_ROLES, slot) | self.state(cells)

    def state(self, cells: Cells) -> Json:
        """The ``state`` field, if the requester approved or rejected the crowd's assignment."""
        status = self._cell(cells, "assignment_status", 0) or ""
        decision = _DECISIONS.get(status.strip().lower())
        return {} if decision is None else {"state": decision}

    def kept(self, cells: Cells) -> Json:
        kept: Json = {self._header[i]: cells[i] for i in self.columns.get("keep", ())}
        for index, i in enumerate(self.columns.get("keep_number", ())):
            name = self._header[i]
            kept[name] = _number(self._cell(cells, "keep_number", index), name)
        return kept


def _number(cell: str | None, column: str) -> float | None:
    if cell is None or not cell.strip():
        return None
    with suppress(ValueError):
        if math.isfinite(number := float(cell)):
            return int(cell) if cell.strip().lstrip("+-").isdecimal() else number
    raise RecordError(f"column {column!r}: expected a number such as 1234.5, not {cell[:40]!r}")
