"""Make a segment or a pair from one row that has the user's own field names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field
from itertools import repeat
from typing import Any, NamedTuple

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.records import OWNED_FIELDS, Json, Record
from corank_tools.formats.json.chats import cut_off_reason, is_one_text, text_in, unpack_chat
from corank_tools.formats.json.paths import PathMatch, find_all, is_answer, value_at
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


class _FoundText(NamedTuple):
    candidate: Record
    path: str
    items: tuple[Any, ...]  # as in `PathMatch`
    key: str
    is_cut_off: bool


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
        record |= {key: row[key] for key in copied if row.get(key) is not None}
        if names.references:
            found = (each for path in names.references for each in self._texts(row, path, source))
            record["references"] = [each.candidate["text"] for each in found]
        kept = {path: value_at(row, path) for path in names.keep if path not in self.per_candidate}
        if names.mt is not None:
            return record | self._pair(row, names, source) | kept
        record["candidates"] = []
        for each in self.candidates(row, names, source):
            if each.is_cut_off:
                record.setdefault("cut_off", []).append(each.candidate["text"])
                self.warnings[CUT_OFF] += 1
            else:
                record["candidates"].append(each.candidate | kept if is_part else each.candidate)
        return record | kept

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

    def candidates(self, row: Record, names: FieldNames, source: str | None) -> list[_FoundText]:
        """Texts in a list are anonymous samples. Otherwise the key or field is the translator."""
        if len(names.candidates) > 1:
            # The row's own finish_reason says nothing about any one of several fields.
            found = [x for path in names.candidates for x in self._texts(row, path, source, 1)]
        else:
            found = self._texts(row, names.candidates[0], source)
            if found and not found[0].items:  # the row's only text
                found[0].candidate.update(_target_codes(row))
                if found[0].candidate["text"] is None and not found[0].is_cut_off:
                    return []
        for each in found:
            if each.key or (len(names.candidates) > 1 and not each.items):
                each.candidate.setdefault("translator", each.key or each.path)
        paths = {"translator": names.translator} | {path: path for path in self.per_candidate}
        for key, path in paths.items():
            if path is not None and found:
                values = parallel_values(row, path, found) or repeat(value_at(row, path))
                for each, value in zip(found, values):
                    each.candidate[key] = value
        return found

    def _texts(self, row: Record, path: str, source: str | None, top: int = 0) -> list[_FoundText]:
        """An object on the path, from depth `top` down, may mark the texts in it as cut off."""
        matches = find_all(row, path, self.warnings)
        _check_one_box(matches, path)
        found = [each for match in matches for each in self._texts_in(match, path, top)]
        texts = [each.candidate["text"] for each in found if not each.is_cut_off]
        is_list = bool(found and found[0].items) and ".*" not in path
        self._check_not_packed(texts, f"{path}.*" if is_list else path, source)
        return found

    def _texts_in(self, match: PathMatch, path: str, top: int) -> Iterator[_FoundText]:
        trail, items, key = match
        value, is_cut_off = unpack_chat(trail[-1]), any(map(cut_off_reason, trail[top:]))
        if is_one_text(value):
            yield _FoundText(_candidate(value, path, bool(items)), path, items, key, is_cut_off)
            return
        for item in value:
            if is_answer(item, self.warnings):
                is_unfinished = is_cut_off or bool(cut_off_reason(item))
                candidate = _candidate(item, f"{path}.*", is_item=True)
                yield _FoundText(candidate, path, (*items, item), key, is_unfinished)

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


def parallel_values(row: Record, path: str, texts: list[_FoundText]) -> list[Any] | None:
    """Match a field's items to the texts: by the item that holds both, by key, or in order.

    Returns None if the field is a single value, and raises an error if its items do not match.
    """
    shared, has_star, rest = path.rpartition(".*")
    depth = shared.count(".*")
    if has_star and all(
        len(text.items) > depth and f"{text.path}.*".startswith(f"{shared}.*") for text in texts
    ):
        return [value_at(text.items[depth], rest.removeprefix(".")) for text in texts]
    if not has_star and type(unpacked(value_at(row, path))) not in (list, dict):
        return None
    matches = find_all(row, path if has_star else f"{path}.*", Counter())
    if by_key := {match.key: match.trail[-1] for match in matches if match.key}:
        if len(by_key) < len(matches) or not any(text.key in by_key for text in texts):
            raise RecordError(f"{path}: its keys are not those of the texts")
        return [by_key.get(text.key) for text in texts]
    if len(matches) != len(texts):
        raise RecordError(f"{path}: {len(matches)} values for {len(texts)} texts")
    return [match.trail[-1] for match in matches]


def _check_one_box(matches: list[PathMatch], path: str) -> None:
    """A Label Studio form may have a box for comments beside the box for the translation."""
    items = (item for match in matches for item in match.items if type(item) is dict)
    boxes = {str(item["from_name"]) for item in items if "from_name" in item}
    if len(boxes) > 1:
        raise RecordError(
            f"{path}: it leads to the answers of several boxes ({', '.join(sorted(boxes))}); "
            "name one by its number in place of a *, or select it with jq"
        )
