"""The two records, segment and pair, and their checks. Records stay plain dictionaries."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from corank_tools.core.derived import DERIVED
from corank_tools.core.errors import RecordError
from corank_tools.core.limits import MAX_CANDIDATES, MAX_REFERENCES
from corank_tools.core.normalization import is_blank

if TYPE_CHECKING:
    from corank_tools.core import schema

    # mypy checks each `record["field"]` against the schema. The Any lets a parsed or merged
    # dictionary stand for a record without a cast.
    Record = schema.Record | Any
    Json = dict[str, Any] | Any  # any other object: a report, a request, another program's row
else:
    Record = Json = dict[str, Any]

Struct = TypeVar("Struct", bound=msgspec.Struct)

NO_NAME = (None, "")
# An importer must not fill these with a column of the user's that happens to share the name.
OWNED_FIELDS = frozenset(
    {"id", "source", "source_lang", "target_lang", "references", "candidates", "selected", "graph"}
    | {"mt", "post_edit", "text", "translator", "editor", "edit_of", "score"}
)
# With any other field, its translations may be there under a wrong name.
_SOURCE_ONLY = frozenset({"id", "source", "source_lang", "target_lang", "doc", "references"})
_TEXT = frozenset({str, type(None)})
_NAME = frozenset({str, int, type(None)})
_REQUIRED: Any = object()
_LARGEST = 1e100  # keeps squares and sums of users' numbers finite


def is_usable(text: str | None) -> bool:
    """A null or blank text is no candidate and no reference."""
    return text is not None and not is_blank(text)


def name_of(value: str | int | None) -> str | None:
    """An id or worker as it is compared: 7 and "7" are one name, and "" is none."""
    return None if value in NO_NAME else str(value)


def strings_in(value: object) -> list[str]:
    """The items of a list. A user's own field of the same name need not be one."""
    return list(map(str, value)) if type(value) is list else []


def is_segment(record: Record) -> bool:
    return "candidates" in record


def as_segment(record: Record) -> Record:
    """A source that nobody has answered yet is a segment with no candidates."""
    if type(record.get("source")) is str and record.keys() <= _SOURCE_ONLY:
        record["candidates"] = []
    return record


def check_shared_fields(record: Record) -> None:
    """Check the optional fields that segments and pairs have in common.

    Every command does, so this is also where a candidate given as plain text becomes an object.
    """
    if type(candidates := record.get("candidates")) is list:
        for index, candidate in enumerate(candidates):
            if type(candidate) in _TEXT:
                candidates[index] = {"text": candidate}
    if type(record.get("id")) not in _NAME:
        raise RecordError("id: expected a string or an integer")
    for key in ("source", "source_lang", "target_lang"):
        if type(record.get(key)) not in _TEXT:
            raise RecordError(f"{key}: expected a string")
    if record.get("references") is not None:
        text_slots(record["references"], "references")


def candidates_of(record: Record) -> list[Record]:
    """Check a segment and return its candidates."""
    candidates = record.get("candidates")
    if type(candidates) is not list:
        if is_segment(record):
            raise RecordError("candidates: expected a list")
        found = "; this is a pair, not a segment" if "mt" in record else ""
        raise RecordError(f"candidates: missing{found}")
    if len(candidates) > MAX_CANDIDATES:
        raise RecordError(
            f"candidates: {len(candidates):,} is over the limit of {MAX_CANDIDATES:,}"
        )
    check_shared_fields(record)
    for index, candidate in enumerate(candidates):
        _check_candidate(candidate, index)
    return candidates


def _check_candidate(candidate: Any, index: int) -> None:
    if type(candidate) is not dict:
        raise RecordError(f"candidates[{index}]: expected a string or an object")
    if type(candidate.get("text", _REQUIRED)) not in _TEXT:
        cause = "expected a string" if "text" in candidate else "missing"
        raise RecordError(f"candidates[{index}].text: {cause}")
    for key in ("id", "translator", "editor", "edit_of"):
        if type(candidate.get(key)) not in _NAME:
            raise RecordError(f"candidates[{index}].{key}: expected a string or an integer")


def pair_texts(record: Record) -> tuple[str, str]:
    """Check a pair and return its translation and post-edit."""
    if is_segment(record) and "mt" not in record:
        raise RecordError("mt: missing; this is a segment, so pipe through edit-pairs")
    check_shared_fields(record)
    return text_field(record, "mt"), text_field(record, "post_edit")


def is_from_scratch(record: Record) -> bool:
    """Whether a pair's translator had no MT to edit. Its post-edit then says nothing about MT."""
    post_edit, mt = record.get("post_edit"), record.get("mt")
    if type(post_edit) is not str or not is_usable(post_edit) or is_segment(record):
        return False
    return is_blank(mt) if type(mt) is str else mt is None and "source" in record


def text_slots(value: Any, path: str) -> list[str | None]:
    """Check a list of references. A blank one keeps its place, as None."""
    if type(value) is not list:
        raise RecordError(f"{path}: expected a list of strings")
    if len(value) > MAX_REFERENCES:
        raise RecordError(f"{path}: {len(value):,} is over the limit of {MAX_REFERENCES:,}")
    slots = []
    for index, text in enumerate(value):
        if type(text) not in _TEXT:
            raise RecordError(f"{path}[{index}]: expected a string")
        slots.append(text if is_usable(text) else None)
    return slots


def usable_texts(value: Any, path: str) -> list[str]:
    """The references in a field that must have at least one."""
    if type(value) is not list:
        raise RecordError(f"{path}: expected a string or a list of strings")
    texts = [text for text in text_slots(value, path) if text is not None]
    if not texts:
        raise RecordError(f"{path}: has no text to compare with")
    return texts


def references_of(record: Record, key: str = "references") -> list[str]:
    """The record's usable references, of which there may be none."""
    if record.get(key) is None:
        return []
    return [text for text in text_slots(record[key], key) if text is not None]


def selection_of(record: Record) -> Record:
    """Check and return what a selector chose."""
    selected = record.get("selected")
    if selected is None:
        raise RecordError("selected: missing; pipe through consensus or another selector")
    if type(selected) is not dict:
        raise RecordError("selected: expected an object")
    if type(selected.get("text", _REQUIRED)) not in _TEXT:
        raise RecordError("selected.text: expected a string")
    if type(selected.get("by")) not in _NAME:
        raise RecordError("selected.by: expected a string")
    return selected


def field(record: Record, path: str, default: Any = _REQUIRED) -> Any:
    """Follow a dotted path such as ``ter.score`` or ``references.0``."""
    if path in record:
        return record[path]
    value: Any = record
    for key in path.split("."):
        if type(value) is dict and key in value:
            value = value[key]
        elif type(value) is list and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        elif default is _REQUIRED:
            raise RecordError(f"{path}: missing{_stage_that_adds(record, path)}")
        else:
            return default
    return value


def text_field(record: Record, path: str) -> str:
    """A string field. Where a selector found nothing to select, its text is empty."""
    value = record[path] if path in record else field(record, path)
    if type(value) is str:
        return value
    if value is None and path == "selected.text":
        return ""
    raise RecordError(f"{path}: expected a string")


def as_number(value: Any, path: str) -> float:
    if type(value) is not int and not isinstance(value, float):  # NumPy's are floats too
        raise RecordError(f"{path}: expected a number")
    if not abs(value) <= _LARGEST:
        raise RecordError(f"{path}: the number is over the limit of {_LARGEST:g}")
    return float(value)


def number_field(record: Record, path: str) -> float:
    return as_number(field(record, path), path)


def struct_field(record: Record, key: str, struct: type[Struct]) -> Struct | None:
    """An optional object, checked against the fields of `struct`."""
    try:
        return None if record.get(key) is None else msgspec.convert(record[key], struct)
    except msgspec.ValidationError as error:
        raise RecordError(f"{key}: {error}") from None


def judgements_of(record: Record, path: str) -> dict[int, float]:
    """By index, for each usable candidate that has one. A null or an absent one is unjudged."""
    judgements = {}
    for index, candidate in enumerate(candidates_of(record)):
        value = field(candidate, path, None)
        if value is not None and is_usable(candidate["text"]):
            judgements[index] = as_number(value, f"candidates[{index}].{path}")
    return judgements


def numbers_in(values: Record, names: Sequence[str], path: str) -> list[float]:
    """The named numbers of the object at `path`."""
    numbers: list[Any] = [values.get(name) for name in names]
    if not set(map(type, numbers)) <= {int, float} or max(map(abs, numbers)) > _LARGEST:
        for name, number in zip(names, numbers):
            as_number(number, f"{path}.{name}")
    return list(map(float, numbers))


def label_of(record: Record, path: str = "label") -> int:
    label = field(record, path)
    if type(label) not in (int, float) or label not in (1, -1):
        raise RecordError(f"{path}: expected 1 or -1")
    return int(label)


def _stage_that_adds(record: Record, path: str) -> str:
    top = path.partition(".")[0]
    derived = DERIVED.get(path) or (None if top in record else DERIVED.get(top))
    return f"; pipe through {derived.command}" if derived and top != "score" else ""
