"""The segment or pair that one row of the user's own fields makes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.formats.json.chats import cut_off_reason, is_one_text, text_in, with_chat_unpacked
from corank_tools.formats.json.fields import LANGUAGES, FieldNames
from corank_tools.formats.json.paths import Found, answers_among, each_at, value_at
from corank_tools.formats.json.rows import SET_ASIDE
from corank_tools.formats.packed import AS_TEXT, is_bracketed, is_packed, unpacked
from corank_tools.text.markup import has_markup

_SOME_PACKED = "samples that are JSON or a list, taken as they are"


class _Answer(NamedTuple):
    candidate: Record
    path: str
    items: tuple[Any, ...]  # the item of each list on that path
    is_cut_off: bool


@dataclass
class RecordMaker:
    json_as_text: bool = False
    counts: Counter[str] = field(default_factory=Counter)  # by warning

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
        kept = {path: value_at(row, path) for path in names.keep}
        if names.mt is not None:
            return record | self._pair(row, names, source) | kept
        if texts := _plain_samples(row, names):
            own = kept if is_piece else {}
            return record | {"candidates": [{"text": text, **own} for text in texts]} | kept
        record["candidates"] = []
        for candidate, _, _, is_unfinished in self._candidates(row, names, source):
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
        """Texts in a list are anonymous samples. A field of one text is named for its author."""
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
        if names.translator is not None:
            for answer, author in zip(answers, _authors(row, names.translator, answers)):
                answer.candidate["translator"] = author
        return answers

    def _answers(self, row: Record, path: str, source: str | None, depth: int = 0) -> list[_Answer]:
        """An object on the way, from this `depth` down, may say that an answer was cut off."""
        places = each_at(row, path, self.counts)
        _check_one_question(places, path)
        answers = [answer for found in places for answer in self._answers_at(found, path, depth)]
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
            yield _Answer(candidate, path, found.items, is_unfinished)
            return
        for item in answers_among(value, self.counts):
            is_own_unfinished = is_unfinished or (type(item) is dict and bool(cut_off_reason(item)))
            yield _Answer(_listed(item, f"{path}.*"), path, (*found.items, item), is_own_unfinished)

    def _check_unpacked(self, texts: list[Any], path: str, source: str | None) -> None:
        """One such sample among plain ones is a model's lapse, which the checks will find."""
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
            cause = "a JSON list or object, but a malformed one; mend it"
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


def _authors(row: Record, path: str, answers: list[_Answer]) -> list[Any]:
    """From the item of a list that holds each answer, or else one for all, or one for each."""
    shared, is_each, rest = path.rpartition(".*")
    if is_each and all(
        answer.items and f"{answer.path}.*".startswith(f"{shared}.*") for answer in answers
    ):
        depth = shared.count(".*")
        if all(len(answer.items) > depth for answer in answers):
            return [value_at(answer.items[depth], rest.removeprefix(".")) for answer in answers]
    authors = unpacked(value_at(row, path))
    authors = authors if type(authors) is list else [authors] * len(answers)
    if len(authors) != len(answers):
        raise RecordError(f"{path}: {len(authors)} names for {len(answers)} texts")
    return list(authors)


def _check_one_question(places: list[Found], path: str) -> None:
    """A form of Label Studio's may have a box for comments beside that for the translation."""
    items = (item for found in places for item in found.items if type(item) is dict)
    boxes = {str(item["from_name"]) for item in items if "from_name" in item}
    if len(boxes) > 1:
        raise RecordError(
            f"{path}: it leads to the answers of several boxes ({', '.join(sorted(boxes))}); "
            "name one by its number in place of a *, or select it with jq"
        )
