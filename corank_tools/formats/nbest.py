"""N-best lists: Moses and Marian's, fairseq-generate's, or N plain lines for each source line."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Literal

from corank_tools.errors import InputError, RecordError
from corank_tools.formats.lines import (
    Reject,
    Source,
    check_decoded,
    read_lines,
    refuse,
    without_end,
)
from corank_tools.formats.parallel_text import Imported, aligned_lines
from corank_tools.formats.store import SegmentStore, segment_store
from corank_tools.records import Record

Style = Literal["auto", "moses", "fairseq"]

MAX_ID_GAP = 100_000
_MOSES = re.compile(r"\s*([0-9]{1,15}) *\|\|\|")
_FAIRSEQ = re.compile(r"([A-Z]+)-([0-9]{1,15})\t(.*)", re.DOTALL)
_LINES_TO_SNIFF = 1_000  # fairseq logs its settings before the first sentence


def read_nbest(
    lists: Sequence[Source], style: Style = "auto", reject: Reject = refuse
) -> Iterator[Imported]:
    """A segment for every id from the first to the last, so that the output stays aligned."""
    with segment_store() as store:
        for source in lists:
            _load(source, style, store, reject)
        expected = None
        for file, line, record in store.segments(by_key=True):
            skipped = range(record["id"] if expected is None else expected, record["id"])
            if len(skipped) > MAX_ID_GAP:
                refuse(file, line, f"the ids jump by more than the limit of {MAX_ID_GAP:,}", "")
            blank = {"source": ""} if "source" in record else {}
            for number in skipped:
                yield Imported(file, line, {"id": number, **blank, "candidates": []})
            expected = record["id"] + 1
            record["candidates"] = _prefer_detokenized(record["candidates"])
            yield Imported(file, line, record)


def _load(source: Source, style: Style, store: SegmentStore, reject: Reject) -> None:
    lines = map(without_end, read_lines(source))
    start = list(islice(lines, _LINES_TO_SNIFF))
    if style == "auto" and any(map(str.strip, start)):
        first = next((text for text in start if _MOSES.match(text) or _FAIRSEQ.match(text)), None)
        if first is None:
            refuse(
                source.name,
                1,
                "not a Moses or fairseq list; for plain lines give --per-source N",
                "",
            )
        style = "moses" if _MOSES.match(first) else "fairseq"
    for number, text in enumerate(chain(start, lines), 1):
        try:
            check_decoded(text, source.encoding)
            piece = (_moses if style == "moses" else _fairseq)(text) if text.strip() else None
            if piece is not None:
                fields, candidates = piece
                store.add(fields["id"], source.name, number, fields, candidates)
        except RecordError as error:
            reject(source.name, number, str(error), text)


def _score(text: str) -> float | None:
    try:
        score = float(text)
    except ValueError:
        raise RecordError(f"expected a score, not {text.strip()[:40]!r}") from None
    return score if math.isfinite(score) else None


def _moses(line: str) -> tuple[Record, list[Record]]:
    start = _MOSES.match(line)
    parts = line.split("|||")
    if start is None or len(parts) < 3:
        raise RecordError("expected 'ID ||| TEXT ||| FEATURES ||| SCORE'")
    candidate: Record = {"text": parts[1].strip(" ")}
    if len(parts) > 3:
        candidate |= {"model_score": _score(parts[3]), "model_features": parts[2].strip()}
    else:
        candidate["model_score"] = _score(parts[2])
    return {"id": int(start[1])}, [candidate]


def _fairseq(line: str) -> tuple[Record, list[Record]] | None:
    parts = _FAIRSEQ.match(line)
    if parts is None:
        if re.match(r"[STHD]-[0-9]", line):
            raise RecordError("expected a tab after the sentence's number")
        return None  # a line of the log
    kind, fields, rest = parts[1], {"id": int(parts[2])}, parts[3]
    if kind == "S":
        return {**fields, "source": rest}, []
    if kind == "T":
        return {**fields, "references": [rest]}, []
    if kind not in ("H", "D"):
        return None
    score, _, text = rest.partition("\t")
    return fields, [{"text": text, "model_score": _score(score), "kind": kind}]


def _prefer_detokenized(candidates: list[Record]) -> list[Record]:
    """fairseq prints each hypothesis as H and, in newer releases, again detokenized as D."""
    kinds = [candidate.pop("kind", None) for candidate in candidates]
    return [c for c, kind in zip(candidates, kinds) if kind == "D" or "D" not in kinds]


def read_blocks(lists: Sequence[Source], size: int, reject: Reject = refuse) -> Iterator[Imported]:
    """A segment for every `size` lines. A rejected line leaves a null candidate."""
    segments = 0
    for source in lists:
        lines, first_line = aligned_lines([source], reject), 1
        while block := list(islice(lines, size)):
            if len(block) < size:
                total = first_line - 1 + len(block)
                raise InputError(f"{source.name}: its {total} lines are not a multiple of {size}")
            candidates = [{"text": texts and texts[0]} for texts in block]
            yield Imported(source.name, first_line, {"id": segments, "candidates": candidates})
            segments, first_line = segments + 1, first_line + size


def with_aligned_files(
    segments: Iterator[Imported],
    source: Source | None,
    references: Sequence[Source],
    reject: Reject,
    note: Callable[[str], None],
) -> Iterator[Imported]:
    """Give segment N, counted from 0, its source and references from line N + 1."""
    files = [*([source] if source else []), *references]
    first = next(segments, None)
    if first is not None:
        if first.record["id"] > MAX_ID_GAP and files:
            refuse(first.file, first.line, f"the first id is over the limit of {MAX_ID_GAP:,}", "")
        if first.record["id"] and not files:
            note(f"warning: the first id is {first.record['id']}, not 0; --source fills the gap")
        missing = range(first.record["id"] if files else 0)
        empty = (first._replace(record={"id": number, "candidates": []}) for number in missing)
        segments = chain(empty, [first], segments)
    if not files:
        yield from segments
        return
    lines = aligned_lines(files, reject)
    for done, (segment, texts) in enumerate(zip_longest(segments, lines, fillvalue=False)):
        if isinstance(segment, bool) or isinstance(texts, bool):
            listed = done + bool(segment) + sum(1 for _ in segments)
            aligned = done + (texts is not False) + sum(1 for _ in lines)
            name = first.file if first else "the n-best list"
            raise InputError(
                f"{name} has {listed} segments, but {files[0].name} has {aligned} lines"
            )
        if texts is not None:
            if source is not None:
                segment.record["source"] = texts.pop(0)
            if references:
                segment.record["references"] = texts
            yield segment
