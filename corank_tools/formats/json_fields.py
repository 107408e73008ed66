"""Segments or pairs from rows that have the user's own field names."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from itertools import chain, islice
from typing import Any

from corank_tools.errors import RecordError, UsageError
from corank_tools.formats.gathering import gathered, merged
from corank_tools.formats.json_rows import (
    CUT_OFF,
    SET_ASIDE,
    as_text,
    is_chat,
    json_rows,
    text_in,
    value_at,
)
from corank_tools.formats.lines import Reject, Source, refuse
from corank_tools.formats.parallel_text import Imported
from corank_tools.formats.tables.links import squeezed
from corank_tools.records import OWNED_FIELDS, Record, name_of

_PEEKED_ROWS = 1_000
_PACKED_LIST = re.compile(r'\[\s*".*",\s*".*"\s*\]', re.DOTALL)
_LANGUAGES = ("source_lang", "target_lang")
_USUAL = frozenset(
    {"id", "source", "candidates", "references", "reference", "mt", "post_edit", *_LANGUAGES}
)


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
        if taken := (OWNED_FIELDS - {"editor", *_LANGUAGES}).intersection(self.keep):
            raise UsageError(f"cannot keep {min(taken)!r}: records have such a field")

    def paths(self) -> list[str]:
        values = (getattr(self, role.name) or () for role in fields(self))
        return [path for value in values for path in ([value] if isinstance(value, str) else value)]

    def completed(self, row: Record) -> "FieldNames":
        """A role with no flag takes the field of its own name, if the row has one."""
        usual = {name: name for name in _USUAL if name in row and name not in self.paths()}
        mt = None if self.candidates else self.mt or usual.get("mt")
        candidates = self.candidates or ([] if mt or "candidates" not in usual else ["candidates"])
        if not mt and not candidates and "custom_id" in row:
            raise RecordError("this is a batch's file; give --format openai-batch")
        if not mt and not candidates:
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


def _is_one_text(value: Any) -> bool:
    """A conversation is one text. Several answers with no question between them are samples."""
    is_talk = is_chat(value) and (len(value) == 1 or any(m["role"] != "assistant" for m in value))
    return type(value) is not list or is_talk


def _candidates(row: Record, names: FieldNames) -> list[Record]:
    """Texts in a list are anonymous samples. A field of one text is named for its author."""
    found: list[Record] = []
    for path in names.candidates:
        value = value_at(row, path)
        if value is None and len(names.candidates) == 1:
            continue
        if type(value) is str and _PACKED_LIST.fullmatch(value):
            raise RecordError(f"{path}: this text is a JSON list; unpack it, as with jq's fromjson")
        if _is_one_text(value):
            found.append({"text": text_in(value, path, "assistant")})
            if len(names.candidates) > 1:
                found[-1]["translator"] = path
        else:
            found += [
                {"text": item} if type(item) is str else _listed_candidate(item, f"{path}.*")
                for item in value
            ]
    if names.translator is not None:
        authors = value_at(row, names.translator)
        authors = authors if type(authors) is list else [authors] * len(found)
        if len(authors) != len(found):
            raise RecordError(f"{names.translator}: {len(authors)} names for {len(found)} texts")
        for candidate, author in zip(found, authors):
            candidate["translator"] = author
    return found


def _listed_candidate(item: Any, path: str) -> Record:
    if type(item) is dict and "text" in item:
        return item
    return {"text": text_in(item, path, "assistant")}


def _record(row: Record, number: int, names: FieldNames, gathers: bool) -> Record:
    record: Record = {"id": number if names.id is None else value_at(row, names.id)}
    if names.source is not None:
        record["source"] = text_in(value_at(row, names.source), names.source, "user")
    for key in _LANGUAGES:
        if row.get(key) is not None:
            record[key] = row[key]
    for path in names.references:
        value = value_at(row, path)
        items = [value] if _is_one_text(value) else value
        record.setdefault("references", []).extend(text_in(x, path, "assistant") for x in items)
    kept = {path: value_at(row, path) for path in names.keep}
    if names.mt is None:
        record["candidates"] = candidates = _candidates(row, names)
        if cut_off := [c["text"] for c in candidates if c.get("finish_reason") in CUT_OFF]:
            record["candidates"] = [c for c in candidates if c.get("finish_reason") not in CUT_OFF]
            record["cut_off"] = cut_off
        for candidate in candidates if gathers else ():
            candidate |= kept
        return record | kept
    for role, place in (("mt", names.mt), ("post_edit", names.post_edit)):
        if place is not None:
            record[role] = text_in(value_at(row, place), place, "assistant")
            if record[role] is None:  # as an empty text it would be scored
                raise RecordError(f"{place}: expected a text, not null")
    if names.translator is not None:
        record["translator"] = value_at(row, names.translator)
    return record | kept


def _key(record: Record, by_id: bool) -> str:
    if by_id and type(record["id"]) not in (str, int):
        raise RecordError("id: expected a string or an integer")
    key = name_of(record["id"]) if by_id else squeezed(record.get("source"))
    if not key:
        raise RecordError(
            f"the {'id' if by_id else 'source'} is empty, so the row belongs to no segment"
        )
    return f"{record.get('target_lang')} {key}"


def read_json(
    sources: Sequence[Source],
    given: FieldNames,
    merge: bool = False,
    reject: Reject = refuse,
    note: Callable[[str], None] = lambda _: None,
) -> Iterator[Imported]:
    """Rows of one text each are gathered by id or source. With `merge`, any rows are, by source."""
    wanted = [*given.paths(), *_USUAL]
    rows = (row for source in sources for row in json_rows(source, reject, wanted))
    if not (start := list(islice(rows, _PEEKED_ROWS))):
        return
    try:
        names = given.completed(start[0].record)
    except RecordError as error:
        refuse(start[0].file, start[0].line, str(error), "")
    if merge and (names.mt or not names.source):
        raise UsageError("--merge needs --source and --candidates")
    _say_guesses(start[0], given, names, note)
    by_id = names.id is not None and not merge
    gathers = merge or (_has_one_text_a_row(start, names) and bool(names.id or names.source))
    counts: Counter[str] = Counter()

    def pieces() -> Iterator[tuple[str, Imported]]:
        by_shape: dict[frozenset[str], FieldNames] = {}  # rows may differ in their optional fields
        for number, (file, line, row) in enumerate(chain(start, rows), 1):
            try:
                if (shape := _USUAL.intersection(row)) not in by_shape:
                    by_shape[shape] = given.completed(row)
                record = _record(row, number, by_shape[shape], gathers)
                key = _key(record, by_id) if gathers else ""
            except RecordError as error:
                reject(file, line, str(error), as_text(row))
                continue
            if "cut_off" in record:
                counts[SET_ASIDE] += len(record["cut_off"])
            yield key, Imported(file, line, record)

    if gathers:
        has_rivals = False
        for group in gathered(pieces()):
            has_rivals |= len(group) > 1
            group, first = _of_one_source(group, reject), group[0].record
            for path in names.keep:  # the segment keeps only what holds for all of it
                if any(piece.record[path] != first[path] for piece in group):
                    del first[path]
                    counts[f"merged segments whose rows differ in {path}"] += merge
            yield from merged(group, note)
        if by_id and not has_rivals:
            note("warning: every segment has one candidate; --merge joins rows that share a source")
    else:
        yield from (piece for _, piece in pieces())
    for what, count in (+counts).items():
        note(f"warning: {what}: {count:,}")


def _has_one_text_a_row(start: list[Imported], names: FieldNames) -> bool:
    for row in start if len(names.candidates) == 1 else ():
        with suppress(RecordError):  # it is reported when its turn comes
            if (value := value_at(row.record, names.candidates[0])) is not None:
                return _is_one_text(value)
    return False


def _of_one_source(group: list[Imported], reject: Reject) -> list[Imported]:
    first, agreeing = group[0], []
    for piece in group:
        if squeezed(piece.record.get("source")) == squeezed(first.record.get("source")):
            agreeing.append(piece)
        else:
            cause = f"source differs from that of the same segment at {first.file}:{first.line}"
            reject(piece.file, piece.line, cause, as_text(piece.record))
    return agreeing


def _say_guesses(
    first: Imported, given: FieldNames, names: FieldNames, note: Callable[[str], None]
) -> None:
    guessed = [path for path in names.paths() if path not in given.paths()]
    used = {*_LANGUAGES, *names.paths(), *(path.partition(".")[0] for path in names.paths())}
    if guessed and (left := [name for name in first.record if name not in used]):
        took, rest = (", ".join(map(repr, some[:10])) for some in (guessed, left))
        note(f"{first.file}: took {took} for what they are named; left {rest}")
