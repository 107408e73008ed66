"""Make a segment or a pair from one row that has the user's own field names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from itertools import repeat
from typing import Any

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.records import OWNED_FIELDS, Json, Record
from corank_tools.formats.json.chats import cut_off_reason, is_one_text, text_in, unpack_chat
from corank_tools.formats.json.paths import (
    PathMatch,
    find_all,
    is_answer,
    parallel_values,
    value_at,
)
from corank_tools.formats.packed import AS_TEXT, is_bracketed, is_packed, unpacked
from corank_tools.text.markup import has_markup

LANGUAGES = ("source_lang", "target_lang")
USUAL_NAMES = frozenset(
    {"id", "source", "candidates", "references", "reference", "mt", "post_edit", *LANGUAGES}
)
CUT_OFF = "answers cut off, and set aside in cut_off"


@dataclass
class FieldNames:
    """The path to each role's value in a row."""

    id: str | None = None
    source: str | None = None
    candidates: Sequence[str] = ()
    translator: str | None = None
    references: Sequence[str] = ()
    mt: str | None = None
    post_edit: str | None = None
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.candidates and (self.mt or self.post_edit):
            raise UsageError("give --candidates for segments, or --mt and --post-edit for pairs")
        if taken := (OWNED_FIELDS - {"editor", *LANGUAGES}).intersection(self.keep):
            raise UsageError(f"cannot keep {min(taken)!r}: records have such a field")

    def paths(self) -> list[str]:
        values = filter(None, astuple(self))
        return [path for value in values for path in ([value] if isinstance(value, str) else value)]

    def with_defaults(self, row: Record) -> "FieldNames":
        """A role with no flag takes the field of its own name, if the row has one."""
        usual = {name: name for name in USUAL_NAMES.intersection(row).difference(self.paths())}
        mt = None if self.candidates else self.mt or usual.get("mt")
        candidates = self.candidates or ([] if mt or "candidates" not in usual else ["candidates"])
        if not mt and not candidates:
            if "custom_id" in row:
                raise RecordError("this is a batch's file; give --format openai-batch")
            raise RecordError(
                "name the translations with --candidates (or --mt); "
                f"the fields are {', '.join(map(repr, list(row)[:30]))}"
            )
        return FieldNames(
            self.id or usual.get("id"),
            self.source or usual.get("source"),
            candidates,
            self.translator,
            self.references or [name for name in ("references", "reference") if name in usual],
            mt,
            mt and (self.post_edit or usual.get("post_edit")),
            self.keep,
        )


@dataclass
class RecordMaker:
    json_as_text: bool = False
    warnings: Counter[str] = field(default_factory=Counter)
    per_candidate: Sequence[str] = ()  # the kept fields that have an item for each candidate

    def record(self, row: Record, number: int, names: FieldNames, is_part: bool) -> Record:
        """If the row is only a part of a segment, its candidates get the kept fields too."""
        record: Json = {"id": number if names.id is None else value_at(row, names.id)}
        source = None
        if names.source is not None:
            source = text_in(unpack_chat(value_at(row, names.source)), names.source, "user")
            record["source"] = source
        copied = (*LANGUAGES, "markup", "source_codes") if has_markup(row) else LANGUAGES
        record.update({key: row[key] for key in copied if row.get(key) is not None})
        if names.references:
            found = (each for path in names.references for each in self._texts(row, path, source))
            record["references"] = [each.value["text"] for each in found]
        kept = {path: value_at(row, path) for path in names.keep if path not in self.per_candidate}
        if names.mt is not None:
            return record | self._pair(row, names, source) | kept
        if texts := self._plain_samples(row, names):
            own = kept if is_part else {}
            return record | {"candidates": [{"text": text, **own} for text in texts]} | kept
        record["candidates"] = []
        for each in self.candidates(row, names, source):
            if each.is_cut_off:
                record.setdefault("cut_off", []).append(each.value["text"])
                self.warnings[CUT_OFF] += 1
            else:
                record["candidates"].append(each.value | kept if is_part else each.value)
        return record | kept

    def _plain_samples(self, row: Record, names: FieldNames) -> list[str]:
        """A short cut for the commonest large input: one list of plain texts in each row."""
        texts = row.get(names.candidates[0]) if len(names.candidates) == 1 else None
        if type(texts) is not list or names.translator is not None or self.per_candidate:
            return []
        is_plain = all(type(text) is str and not is_packed(text) for text in texts)
        return texts if is_plain and not cut_off_reason(row) else []

    def _pair(self, row: Record, names: FieldNames, source: str | None) -> Record:
        pair: Record = {}
        for role, path in (("mt", names.mt), ("post_edit", names.post_edit)):
            if path is not None:
                pair[role] = text_in(unpack_chat(value_at(row, path)), path, "assistant")
                if pair[role] is None:  # it would be scored as an empty text
                    raise RecordError(f"{path}: expected a text, not null")
                self._check_not_packed([pair[role]], path, source)
        if names.translator is not None:
            pair["translator"] = value_at(row, names.translator)
        if "post_edit" in pair and row.get("machine_edit") is not None:
            pair["machine_edit"] = row["machine_edit"]  # or it would count as a person's edit
        return pair | _target_codes(row)

    def candidates(self, row: Record, names: FieldNames, source: str | None) -> list[PathMatch]:
        """Texts in a list are anonymous samples. Otherwise the key or field is the translator."""
        if len(names.candidates) > 1:
            found = [x for path in names.candidates for x in self._texts(row, path, source, False)]
        else:
            found = self._texts(row, names.candidates[0], source)
            if found and not found[0].items:  # the row's only text
                found[0].value.update(_target_codes(row))
                if found[0].value["text"] is None and not found[0].is_cut_off:
                    return []
        for each in found:
            if each.key or (len(names.candidates) > 1 and not each.items):
                each.value.setdefault("translator", each.key or each.path)
        paths = {"translator": names.translator} | {path: path for path in self.per_candidate}
        for key, path in paths.items():
            if path is not None and found:
                values = parallel_values(row, path, found) or repeat(value_at(row, path))
                for each, value in zip(found, values):
                    each.value[key] = value
        return found

    def _texts(self, row: Record, path: str, source: Any, is_sole: bool = True) -> list[PathMatch]:
        """Each match's value is a candidate. The row's finish_reason holds for a sole field."""
        matches, found = find_all(row, path, self.warnings), []
        _check_one_box(matches, path)
        for match in matches:
            value, items, key = unpack_chat(match.value), match.items, match.key
            is_cut_off = match.is_cut_off or (is_sole and bool(cut_off_reason(row)))
            if is_one_text(value):
                candidate = _candidate(value, path, is_item=bool(items))
                found.append(PathMatch(path, candidate, items, key, is_cut_off))
                continue
            for item in (each for each in value if is_answer(each, self.warnings)):
                candidate = _candidate(item, f"{path}.*", is_item=True)
                is_unfinished = is_cut_off or bool(cut_off_reason(item))
                found.append(PathMatch(path, candidate, (*items, item), key, is_unfinished))
        texts = [each.value["text"] for each in found if not each.is_cut_off]
        is_list = bool(found and found[0].items) and ".*" not in path
        self._check_not_packed(texts, f"{path}.*" if is_list else path, source)
        return found

    def _check_not_packed(self, texts: list[Any], path: str, source: str | None) -> None:
        """JSON among plain samples is a model's mistake, so it is left for the checks to find."""
        packed = list(filter(is_packed, texts))
        if not packed or self.json_as_text or is_bracketed(source):
            return
        if len(packed) < sum(map(bool, texts)):
            self.warnings["samples that are JSON or a list, taken as they are"] += len(packed)
            return
        inside = unpacked(packed[0])
        if type(inside) is dict:
            paths = " or ".join(f"{path}.{key}" for key in list(inside)[:10])
            cause = f"a JSON object; name {paths} to read inside it"
        elif type(inside) is list:
            cause = f"a JSON list, or Python's; name '{path}.*' to read its items"
        else:
            cause = "a JSON list or object, but a malformed one; repair it"
        raise RecordError(f"{path}: this text is {cause}, or give {AS_TEXT}")


def _candidate(value: Any, path: str, is_item: bool) -> Record:
    """An item of a list that looks like a candidate keeps its other fields."""
    if is_item and type(value) is str:
        return {"text": value}
    if is_item and type(value) is dict and "text" in value:
        return dict(value)
    return {"text": text_in(unpack_chat(value), path, "assistant")}


def _target_codes(row: Record) -> Record:
    has_codes = has_markup(row) and row.get("target_codes") is not None
    return {"target_codes": row["target_codes"]} if has_codes else {}


def _check_one_box(matches: list[PathMatch], path: str) -> None:
    """A Label Studio form may have a box for comments beside the box for the translation."""
    items = (item for match in matches for item in match.items if type(item) is dict)
    boxes = {str(item["from_name"]) for item in items if "from_name" in item}
    if len(boxes) > 1:
        raise RecordError(
            f"{path}: it leads to the answers of several boxes ({', '.join(sorted(boxes))}); "
            "name one by its number in place of a *, or select it with jq"
        )
