"""Import n-best lists: from Moses, Marian or fairseq-generate, or N plain lines a source."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, zip_longest
from typing import Literal

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Json, Record
from corank_tools.core.store import open_store
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.grouping import SegmentStore
from corank_tools.formats.lines import (
    Imported,
    Note,
    Reject,
    aligned_lines,
    decoded_lines,
    refuse,
    rejecting,
)

Style = Literal["auto", "moses", "fairseq"]

_MAX_ID_GAP = 100_000
_PREVIEW_LINES = 1_000  # fairseq logs its settings before the first sentence

_MOSES = re.compile(r"\s*([0-9]{1,15}) *\|\|\|")
_FAIRSEQ = re.compile(r"([A-Z]+)-([0-9]{1,15})\t(.*)", re.DOTALL)

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:inf|nan)"
_LONE_NUMBER = re.compile(rf"\s*(?:{_NUMBER})\s*", re.IGNORECASE)
_FIGURES = re.compile(r"\s*(?:WordScores=)?[-+\d\s.,e]*")  # alignments, or a score for each word
_SCORE = rf"(?:\[|tensor\()?(?P<score>{_NUMBER})[\])]?"  # OpenNMT may print a tensor
_SCORE_COLUMNS = (
    re.compile(rf" *{_SCORE} *\t(?P<text>.*)", re.I | re.S),
    re.compile(rf"(?P<text>.*)\t *{_SCORE}\s*", re.I | re.S),
)
_SCORE_AND_SPACE = re.compile(r" *(?P<score>-?\d+\.\d{3,}) +(?P<text>.*)", re.S)


def read_nbest(lists: Sequence[Source], style: Style, reject: Reject) -> Iterator[Imported]:
    """Yield a segment for every id from the first to the last, so that lines stay aligned."""
    with open_store() as parts:
        store = SegmentStore(parts)
        for source in lists:
            _load(source, style, store, reject)
        expected = None
        for file, line, record in store.segments(by_key=True):
            skipped = range(record["id"] if expected is None else expected, record["id"])
            if len(skipped) > _MAX_ID_GAP:
                refuse(file, line, f"the ids jump by more than the limit of {_MAX_ID_GAP:,}")
            blank = {"source": ""} if "source" in record else {}
            for number in skipped:
                yield Imported(file, line, {"id": number, **blank, "candidates": []})
            expected = record["id"] + 1
            # fairseq prints each hypothesis as H and, in newer releases, detokenized as D.
            kinds = [candidate.pop("kind", None) for candidate in record["candidates"]]
            if "D" in kinds:
                record["candidates"] = [x for x, k in zip(record["candidates"], kinds) if k == "D"]
            yield Imported(file, line, record)


def _load(source: Source, style: Style, store: SegmentStore, reject: Reject) -> None:
    lines = ((n, x) for n, x in enumerate(decoded_lines(source, reject), 1) if x and x.strip())
    start = list(islice(lines, _PREVIEW_LINES))
    if style == "auto" and start:
        first = next((text for _, text in start if _MOSES.match(text) or _FAIRSEQ.match(text)), "")
        if not first:
            cause = "not a Moses or fairseq list; for plain lines give --per-source N"
            refuse(source.name, 1, cause)
        style = "moses" if _MOSES.match(first) else "fairseq"
    for number, text in chain(start, lines):
        with rejecting(reject, source.name, number, text):
            if parsed := _parse_moses(text) if style == "moses" else _parse_fairseq(text):
                fields, candidates = parsed
                store.add(fields["id"], source.name, number, fields, candidates)


def read_blocks(lists: Sequence[Source], size: int, reject: Reject) -> Iterator[Imported]:
    """Yield a segment for every `size` lines. A rejected line leaves a null candidate."""
    ids = count()
    for source in lists:
        lines = enumerate(aligned_lines([source], reject), 1)
        start = list(islice(lines, _PREVIEW_LINES))
        layout = _score_column(source.name, [texts[0] for _, texts in start if texts and texts[0]])
        numbered = chain(start, lines)
        while block := list(islice(numbered, size)):
            if (last := block[-1][0]) % size:
                raise InputError(f"{source.name}: its {last} lines are not a multiple of {size}")
            candidates: list[Record] = [{"text": None} for _ in block]
            for candidate, (number, texts) in zip(candidates, block):
                if texts is not None:
                    with rejecting(reject, source.name, number, texts[0]):
                        candidate |= _parse_plain(texts[0], layout)
            yield Imported(source.name, block[0][0], {"id": next(ids), "candidates": candidates})


def _score_column(file: str, lines: list[str]) -> re.Pattern[str] | None:
    """The pattern of the score column, if most of a file's first lines have one."""
    for layout in (*_SCORE_COLUMNS, _SCORE_AND_SPACE):
        found = [match for match in map(layout.fullmatch, lines) if match]
        scores = {match["score"] for match in found}
        # With no tab, a repeated number is more likely the sentence's own, as in "1.000 Euro".
        if 2 * len(scores if layout is _SCORE_AND_SPACE else found) <= len(lines):
            continue
        if all(map(str.isdecimal, scores)) or _score_column(file, [m["text"] for m in found]):
            cause = "the lines have a column of numbers besides any score; remove it, as with cut"
            refuse(file, 1, cause)
        return layout
    return None


def with_best_highest(
    segments: Iterable[Imported], lower_is_better: bool, note: Note
) -> Iterator[Imported]:
    """Negate costs. Decoders list the best first, so scores that always rise are probably costs."""
    rises: Counter[bool] = Counter()
    for segment in segments:
        scored = [c for c in segment.record["candidates"] if c.get("model_score") is not None]
        for candidate in scored if lower_is_better else ():
            candidate["model_score"] = 0.0 - candidate["model_score"]
        scores = [candidate["model_score"] for candidate in scored]
        if len(set(scores)) > 1:
            rises[scores == sorted(scores)] += 1
        yield segment
    if rises[True] and not rises[False]:
        advice = "drop" if lower_is_better else "if they are costs, give"
        note(f"warning: the scores rise down every list; {advice} --lower-is-better")


def with_texts(
    segments: Iterator[Imported], files: list[Source], has_source: bool, reject: Reject, note: Note
) -> Iterator[Imported]:
    """Give segment N, counted from 0, line N + 1 of the source and reference files."""
    first = next(segments, None)
    if first is not None:
        file, line, start = first.file, first.line, first.record["id"]
        if start > _MAX_ID_GAP and files:
            refuse(file, line, f"the first id is over the limit of {_MAX_ID_GAP:,}")
        if start and not files:
            note(f"warning: the first id is {start}, not 0; --source fills the gap")
        empty = (Imported(file, line, {"id": n, "candidates": []}) for n in range(start))
        segments = chain(empty if files else (), [first], segments)
    if not files:
        yield from segments
        return
    lines = aligned_lines(files, reject)
    for done, (segment, texts) in enumerate(zip_longest(segments, lines, fillvalue=False)):
        if isinstance(segment, bool) or isinstance(texts, bool):
            listed = done + bool(segment) + sum(1 for _ in segments)
            aligned = done + (texts is not False) + sum(1 for _ in lines)
            one, other = first.file if first else "the n-best list", files[0].name
            raise InputError(f"{one} has {listed} segments, but {other} has {aligned} lines")
        if texts is not None:
            if has_source:
                segment.record["source"] = texts.pop(0)
            if texts:
                segment.record["references"] = texts
            yield segment


def _score(text: str) -> float | None:
    try:
        score = float(text)
    except ValueError:
        raise RecordError(f"expected a score, not {text.strip()[:40]!r}") from None
    return score if math.isfinite(score) else None


def _parse_moses(line: str) -> tuple[Record, list[Record]]:
    """Marian puts alignments and word scores before the features, and Moses after the score."""
    start, parts = _MOSES.match(line), line.split("|||")
    if start is None or len(parts) < 3:
        raise RecordError("expected 'ID ||| TEXT ||| FEATURES ||| SCORE'")
    candidate: Record = {"text": parts[1].strip(" ")}
    if len(parts) == 3:
        return {"id": int(start[1])}, [candidate | {"model_score": _score(parts[2])}]
    index = next((i for i in range(3, len(parts)) if _LONE_NUMBER.fullmatch(parts[i])), 3)
    if not all(map(_FIGURES.fullmatch, parts[2 : index - 1])):
        raise RecordError("the text seems to hold '|||', which also separates the fields")
    candidate |= {"model_score": _score(parts[index]), "model_features": parts[index - 1].strip()}
    return {"id": int(start[1])}, [candidate]


def _parse_fairseq(line: str) -> tuple[Json, list[Json]] | None:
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


def _parse_plain(line: str, layout: re.Pattern[str] | None) -> Record:
    """A score may be in the file's `layout`, or as in CTranslate2's 'SCORE ||| TEXT'."""
    if layout is not None:
        if not (found := layout.fullmatch(line)):
            raise RecordError("expected a score beside the text, as the other lines have")
        return {"text": found["text"], "model_score": _score(found["score"])}
    parts = [part.strip(" ") for part in line.split("|||")]
    if re.match(r"[SHD]-[0-9]+\t", line) or (_MOSES.match(line) and len(parts) > 2):
        raise RecordError("this list numbers its own lines, so drop --per-source")
    if len(parts) > 1:
        if _LONE_NUMBER.fullmatch(parts[0]) and all(map(_FIGURES.fullmatch, parts[2:])):
            return {"text": parts[1], "model_score": _score(parts[0])}
        if len(parts) == 2 and _LONE_NUMBER.fullmatch(parts[1]):
            return {"text": parts[0], "model_score": _score(parts[1])}
        if any(part and _FIGURES.fullmatch(part) for part in parts):
            raise RecordError("expected a text, or 'SCORE ||| TEXT'")
    return {"text": line}
