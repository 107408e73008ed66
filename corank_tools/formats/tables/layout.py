"""How one row of a table becomes pairs, or pieces of segments."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import OWNED_FIELDS, Record, is_usable
from corank_tools.core.states import APPROVED, REJECTED
from corank_tools.formats.packed import is_bracketed, is_packed, only_text
from corank_tools.formats.tables.columns import (
    USUAL_NAMES,
    Columns,
    listing,
    matching,
    resolve,
    turk_columns,
    unused,
)

_SEGMENT_ROLES = ("id", "source", "source_lang", "target_lang")
_AUTHOR_ROLES = ("translator", "editor", "edit_of")
_TEXT_ROLES = frozenset({"text", "mt", "post_edit", "reference"})
_REVIEW_ROLES = ("state", "review")  # a table of pairs passes these through
_NAME_ROLES = {"id", "candidate_id", "source_lang", "target_lang", *_AUTHOR_ROLES, *_REVIEW_ROLES}
_DECISIONS = {"approved": APPROVED, "accepted": APPROVED, "rejected": REJECTED}  # by a requester
_OWNED_FIELDS = OWNED_FIELDS.union(USUAL_NAMES)


def main_columns(header: Sequence[str], given: Mapping[str, Sequence[str]]) -> Columns:
    """The columns of a table of translations. It holds pairs if they include mt or post_edit."""
    columns = resolve(header, given, USUAL_NAMES)

    def ask(what: str) -> NoReturn:
        raise RecordError(f"{what}; {listing(header)}")

    if not given.get("text") and not given.get("mt"):
        taken = {i for role in given for i in columns[role]}
        answers = {i for name in (*USUAL_NAMES["text"], "mt") for i in matching(header, name)}
        if len({header[i].strip().lower() for i in answers - taken}) > 1:
            ask("several columns could be the answers, so name one with --text or --mt")
        if "post_edit" in columns and "mt" not in columns:
            reviews = {i for role in _REVIEW_ROLES for i in matching(header, role)}
            if "text" in columns or "source" not in columns or {*unused(header, columns)} - reviews:
                ask("name the column that was edited with --mt, or the answers with --text")
    if ("mt" in columns or "post_edit" in columns) and not given.get("text"):
        worker = columns.get("translator", [])
        is_editor = (
            worker and "translator" not in given and worker != matching(header, "translator")
        )
        if is_editor and "editor" not in columns and "post_edit" in columns:
            columns["editor"] = columns.pop("translator")
        free = unused(header, columns)
        columns |= {x: [i for i in matching(header, x) if i in free] for x in _REVIEW_ROLES}
        return {x: found for x, found in columns.items() if found and x not in ("text", "edit_of")}

    columns = {role: found for role, found in columns.items() if role not in ("mt", "post_edit")}
    if "text" not in columns and not columns.setdefault("text", turk_columns(header, "answer")):
        ask("name the column of answers with --text (or --mt)")
    slots = len(columns["text"])
    if "source" not in columns and "id" not in given:
        if len(inputs := turk_columns(header, "input")) in (1, slots):
            columns["source"] = inputs
        elif matching(header, "input.*") if slots > 1 else "id" not in columns:
            ask("name the segments' column with --id or --source")
    if len(columns.get("id", ())) == 1 < len(columns.get("source", ())):
        if "id" in given:
            ask("a row has several sources, so it needs as many --id columns, or none")
        del columns["id"]  # it names the row, not its sentences
    return columns


def _check_numbering(header: Sequence[str], series: list[list[int]]) -> None:
    """Columns pair up in order, so x1, x2, x3 must not meet y1, y3, y4."""
    steps = {}
    for found in series:
        endings = [re.search("[0-9]{1,9}$", header[i]) for i in found]
        numbers = [int(ending[0]) for ending in endings if ending]
        if len(numbers) == len(found):
            steps[tuple(number - numbers[0] for number in numbers)] = [header[i] for i in found]
    if len(steps) > 1:
        first, second, *_ = (", ".join(names) for names in steps.values())
        raise RecordError(f"the columns {first} are not numbered like {second}")


class Layout:
    """A row has one *slot* for each column of text. Any other role has one column, or one a slot.

    If the slots have their own ids or sources, the row holds several sentences. Otherwise its
    slots are competing translations of one, unless `is_survey` makes each column a sentence.
    """

    def __init__(
        self,
        header: Sequence[str],
        columns: Columns,
        missing: Sequence[str],
        by_column: bool = False,
        json_as_text: bool = False,
    ) -> None:
        self.columns = columns
        self.is_pairs = "text" not in columns or "mt" in columns
        self.slots = len(columns.get("mt") or columns["post_edit" if self.is_pairs else "text"])
        self.is_survey = False
        self._header = [name.strip() for name in header]
        self._missing = frozenset(missing)
        self._by_column = by_column
        self._json_as_text = json_as_text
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
        self._slot_roles = [
            role
            for role, found in columns.items()
            if len(found) == self.slots > 1 and not role.startswith(("keep", "reference"))
        ]
        _check_numbering(self._header, [columns[role] for role in self._slot_roles])
        for i in columns.get("keep", []) + columns.get("keep_number", []):
            if self._header[i] in _OWNED_FIELDS:
                raise RecordError(
                    f"cannot keep column {self._header[i]!r}: records have such a field"
                )

    def value(self, cells: list[str], role: str, slot: int = 0) -> str | None:
        cell = self._cell(cells, role, slot)
        if cell is None or role not in _TEXT_ROLES or self._json_as_text or not is_packed(cell):
            return cell
        if is_bracketed(self._cell(cells, "source", slot)):  # JSON is what was translated
            return cell
        found = self.columns[role]
        return only_text(cell, self._header[found[slot % len(found)]])

    def _cell(self, cells: list[str], role: str, slot: int) -> str | None:
        found = self.columns.get(role)
        if found is None:
            return None
        cell = cells[found[slot % len(found)]]
        if cell.strip() in self._missing:
            return None
        return (cell.strip() or None) if role in _NAME_ROLES else cell

    def is_padding(self, cells: list[str], slot: int) -> bool:
        """An unused slot: nothing in the columns that are its alone."""
        roles = self._slot_roles
        return bool(roles) and not any(is_usable(self._cell(cells, role, slot)) for role in roles)

    def pairs(self, cells: list[str]) -> Iterator[Record]:
        for slot in range(self.slots):
            if not self.is_padding(cells, slot):
                texts = {
                    role: self.value(cells, role, slot) or ""
                    for role in ("mt", "post_edit")
                    if role in self.columns
                }
                names = self._fields(cells, (*_AUTHOR_ROLES, *_REVIEW_ROLES), slot)
                yield (
                    self._segment_fields(cells, slot)
                    | texts
                    | names
                    | self.kept(cells)
                    | self.state(cells)
                )

    def pieces(self, cells: list[str]) -> Iterator[tuple[str | None, Record, list[Record]]]:
        """The key, fields and candidates of each segment that the row adds to."""
        slots = [slot for slot in range(self.slots) if not self.is_padding(cells, slot)]
        kept = self.kept(cells)
        if self.is_survey:
            for slot in range(self.slots):
                question = self._header[self.columns["text"][slot]]
                fields = self._fields(cells, ("source_lang", "target_lang"), slot)
                yield question, {"id": question, **fields}, [self._candidate(cells, slot) | kept]
        elif self._is_wide:
            # With no id, rows meet by their source only if each is one worker's.
            is_one_workers = (
                "source" in self.columns and len(self.columns.get("translator", ())) == 1
            )
            key = self._key(cells, 0) if "id" in self.columns or is_one_workers else None
            candidates = [self._candidate(cells, slot) for slot in slots]
            yield key, self._segment_fields(cells, 0) | kept, candidates
        else:
            for slot in slots:
                candidate = self._candidate(cells, slot) | kept
                yield self._key(cells, slot), self._segment_fields(cells, slot), [candidate]

    def _key(self, cells: list[str], slot: int) -> str:
        role = "id" if "id" in self.columns else "source"
        key = squeezed(self.value(cells, role, slot))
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
            indices = range(len(self.columns["reference"])) if one_sentence else [slot]
            references = [self.value(cells, "reference", index) for index in indices]
            if any(map(is_usable, references)):
                fields["references"] = references
        return fields

    def _candidate(self, cells: list[str], slot: int) -> Record:
        text, name = self.value(cells, "text", slot), self.value(cells, "candidate_id", slot)
        candidate: Record = {"text": text} if name is None else {"id": name, "text": text}
        if self._by_column:
            candidate["translator"] = self._header[self.columns["text"][slot]]
        return candidate | self._fields(cells, _AUTHOR_ROLES, slot) | self.state(cells)

    def state(self, cells: list[str]) -> Record:
        """Of a crowd's assignment that the requester approved or rejected."""
        status = self._cell(cells, "assignment_status", 0) or ""
        decision = _DECISIONS.get(status.strip().lower())
        return {} if decision is None else {"state": decision}

    def kept(self, cells: list[str]) -> Record:
        kept: Record = {self._header[i]: cells[i] for i in self.columns.get("keep", ())}
        for index, i in enumerate(self.columns.get("keep_number", ())):
            kept[self._header[i]] = _number(
                self.value(cells, "keep_number", index), self._header[i]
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
