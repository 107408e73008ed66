"""The segment or pair that one row of the user's own fields makes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.json.chats import cut_off_reason, is_one_text, text_in, with_chat_unpacked
from corank_tools.formats.json.fields import LANGUAGES, FieldNames
from corank_tools.formats.json.paths import Found, each_at, is_answer, value_at
from corank_tools.formats.json.rows import SET_ASIDE
from corank_tools.formats.packed import AS_TEXT, is_bracketed, is_packed, unpacked
from corank_tools.text.markup import has_markup

_SOME_PACKED = "samples that are JSON or a list, taken as they are"


class _Answer(NamedTuple):
    candidate: Record
    path: str
    items: tuple[Any, ...]  # the item of each list on that path
    name: str  # its key, in an object keyed by system
    is_cut_off: bool


@dataclass
class RecordMaker:
    json_as_text: bool = False
    counts: Counter[str] = field(default_factory=Counter)  # by warning
    per_candidate: Sequence[str] = ()  # the kept fields that have an item for each candidate

    def count_matches(self, rows: list[Record], names: FieldNames, path: str) -> Counter[bool]:
        """Among the rows where a field has items, count whether it has one for each candidate."""
        matches = Counter[bool]()
        for row in rows:
            with suppress(RecordError):  # a bad row is reported when its turn comes
                answers = self._candidates(row, names, None)
                if answers and all(answer.items for answer in answers):
                    try:
                        matches[True] += _value_for_each(row, path, answers) is not None
                    except RecordError:
                        matches[False] += 1
        return matches

    def record_of(self, row: Record, number: int, names: FieldNames, is_piece: bool) -> Record:
        """In a piece of a segment, the candidates have the kept fields too."""
        record: Record = {"id": number if names.id is None else value_at(row, names.id)}
        if names.source is not None:
            record["source"] = text_in(source_in(row, names.source), names.source, "user")
        for key in (*LANGUAGES, "markup", "source_codes") if has_markup(row) else LANGUAGES:
            if row.get(key) is not None:
                record[key] = row[key]
        source = record.get("source")
        for path in names.references:
            texts = [answer.candidate["text"] for answer in self._answers(row, path, source)]
            record.setdefault("references", []).extend(texts)
        kept = {path: value_at(row, path) for path in names.keep if path not in self.per_candidate}
        if names.mt is not None:
            return record | self._pair(row, names, source) | kept
        if not self.per_candidate and (texts := _plain_samples(row, names)):
            own = kept if is_piece else {}
            return record | {"candidates": [{"text": text, **own} for text in texts]} | kept
        record["candidates"] = []
        for candidate, *_, is_unfinished in self._candidates(row, names, source):
            if is_unfinished:
                record.setdefault("cut_off", []).append(candidate["text"])
                self.counts[SET_ASIDE] += 1
            else:
                record["candidates"].append(candidate | kept if is_piece else candidate)
        return record | kept

    def _pair(self, row: Record, names: FieldNames, source: str | None) -> Record:
        pair: Record = {}
        for role, path in (("mt", names.mt), ("post_edit", names.post_edit)):
            if path is not None:
                pair[role] = text_in(with_chat_unpacked(value_at(row, path)), path, "assistant")
                if pair[role] is None:  # as an empty text it would be scored
                    raise RecordError(f"{path}: expected a text, not null")
                self._check_unpacked([pair[role]], path, source)
        if names.translator is not None:
            pair["translator"] = value_at(row, names.translator)
        if "post_edit" in pair and row.get("machine_edit") is not None:
            pair["machine_edit"] = row["machine_edit"]  # or it would pass for a person's
        return pair | _target_codes(row)

    def _candidates(self, row: Record, names: FieldNames, source: str | None) -> list[_Answer]:
        """Texts in a list are anonymous samples. A text's key or field names its translator."""
        if len(names.candidates) > 1:
            # How the row as a whole ended says nothing of any one of its fields.
            answers = [a for path in names.candidates for a in self._answers(row, path, source, 1)]
            for answer in answers:
                if not answer.items:
                    answer.candidate["translator"] = answer.path
        else:
            answers = self._answers(row, names.candidates[0], source)
            if answers and not answers[0].items:  # the row's one text
                answers[0].candidate.update(_target_codes(row))
                if answers[0].candidate["text"] is None and not answers[0].is_cut_off:
                    return []
        for answer in answers:
            if answer.name:
                answer.candidate.setdefault("translator", answer.name)
        paths = {"translator": names.translator} | {path: path for path in self.per_candidate}
        for key, path in paths.items():
            if path is not None and answers:
                values = _value_for_each(row, path, answers) or repeat(value_at(row, path))
                for answer, value in zip(answers, values):
                    answer.candidate[key] = value
        return answers

    def _answers(self, row: Record, path: str, source: str | None, depth: int = 0) -> list[_Answer]:
        """An object on the way, from this `depth` down, may say that an answer was cut off."""
        matches = each_at(row, path, self.counts)
        _check_one_question(matches, path)
        answers = [answer for found in matches for answer in self._answers_at(found, path, depth)]
        texts = [answer.candidate["text"] for answer in answers if not answer.is_cut_off]
        is_list = bool(answers and answers[0].items) and ".*" not in path
        self._check_unpacked(texts, f"{path}.*" if is_list else path, source)
        return answers

    def _answers_at(self, found: Found, path: str, depth: int) -> Iterator[_Answer]:
        value = with_chat_unpacked(found.trail[-1])
        is_unfinished = any(
            type(each) is dict and cut_off_reason(each) for each in found.trail[depth:]
        )
        if is_one_text(value):
            candidate = _listed(value, path) if found.items else _candidate(value, path)
            yield _Answer(candidate, path, found.items, found.name, is_unfinished)
            return
        for item in value:
            if is_answer(item, self.counts):
                is_cut_off = is_unfinished or (type(item) is dict and bool(cut_off_reason(item)))
                candidate = _listed(item, f"{path}.*")
                yield _Answer(candidate, path, (*found.items, item), found.name, is_cut_off)

    def _check_unpacked(self, texts: list[Any], path: str, source: str | None) -> None:
        """One such sample among plain ones is a model's mistake, which the checks will find."""
        packed = list(filter(is_packed, texts))
        if not packed or self.json_as_text or is_bracketed(source):
            return
        if len(packed) < sum(map(bool, texts)):
            self.counts[_SOME_PACKED] += len(packed)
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


def _plain_samples(row: Record, names: FieldNames) -> list[str]:
    """The commonest large input has one list of texts in a row, and nothing to look into."""
    texts = row.get(names.candidates[0]) if len(names.candidates) == 1 else None
    if type(texts) is not list or names.translator is not None or cut_off_reason(row):
        return []
    return texts if all(type(text) is str and not is_packed(text) for text in texts) else []


def source_in(row: Record, path: str) -> Any:
    """A text, or a chat that ends in one."""
    return with_chat_unpacked(value_at(row, path))


def _candidate(value: Any, path: str) -> Record:
    return {"text": text_in(with_chat_unpacked(value), path, "assistant")}


def _listed(item: Any, path: str) -> Record:
    """An object in a list keeps its fields."""
    if type(item) is str:
        return {"text": item}
    return dict(item) if type(item) is dict and "text" in item else _candidate(item, path)


def _target_codes(row: Record) -> Record:
    has_codes = has_markup(row) and row.get("target_codes") is not None
    return {"target_codes": row["target_codes"]} if has_codes else {}


def _value_for_each(row: Record, path: str, answers: list[_Answer]) -> list[Any] | None:
    """Match a field's items to the answers: by the item that holds both, by key, or in order.

    Returns None if the field is a single value, and raises an error if its items do not match.
    """
    shared, is_each, rest = path.rpartition(".*")
    depth = shared.count(".*")
    if is_each and all(
        len(answer.items) > depth and f"{answer.path}.*".startswith(f"{shared}.*")
        for answer in answers
    ):
        return [value_at(answer.items[depth], rest.removeprefix(".")) for answer in answers]
    if not is_each and type(unpacked(value_at(row, path))) not in (list, dict):
        return None
    found = each_at(row, path if is_each else f"{path}.*", Counter())
    if by_name := {each.name: each.trail[-1] for each in found if each.name}:
        if len(by_name) < len(found) or not any(answer.name in by_name for answer in answers):
            raise RecordError(f"{path}: its keys are not those of the texts")
        return [by_name.get(answer.name) for answer in answers]
    if len(found) != len(answers):
        raise RecordError(f"{path}: {len(found)} values for {len(answers)} texts")
    return [each.trail[-1] for each in found]


def _check_one_question(matches: list[Found], path: str) -> None:
    """A form of Label Studio's may have a box for comments beside that for the translation."""
    items = (item for found in matches for item in found.items if type(item) is dict)
    boxes = {str(item["from_name"]) for item in items if "from_name" in item}
    if len(boxes) > 1:
        raise RecordError(
            f"{path}: it leads to the answers of several boxes ({', '.join(sorted(boxes))}); "
            "name one by its number in place of a *, or select it with jq"
        )
