"""N-best lists: Moses and Marian's, fairseq-generate's, or N plain lines for each source line."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Literal

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Record
from corank_tools.core.store import open_store
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.gathering import SegmentStore
from corank_tools.formats.lines import (
    Imported,
    Reject,
    check_decoded,
    read_lines,
    refuse,
    without_end,
)
from corank_tools.formats.plain_text.decoder_lines import FAIRSEQ, MOSES, fairseq, moses, plain
from corank_tools.formats.plain_text.parallel import aligned_lines

Style = Literal["auto", "moses", "fairseq"]

MAX_ID_GAP = 100_000
_LINES_TO_SNIFF = 1_000  # fairseq logs its settings before the first sentence


def read_nbest(
    lists: Sequence[Source], style: Style = "auto", reject: Reject = refuse
) -> Iterator[Imported]:
    """A segment for every id from the first to the last, so that the output stays aligned."""
    with open_store() as parts:
        store = SegmentStore(parts)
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
        first = next((text for text in start if MOSES.match(text) or FAIRSEQ.match(text)), None)
        if first is None:
            refuse(
                source.name,
                1,
                "not a Moses or fairseq list; for plain lines give --per-source N",
                "",
            )
        style = "moses" if MOSES.match(first) else "fairseq"
    for number, text in enumerate(chain(start, lines), 1):
        try:
            check_decoded(text, source.encoding)
            piece = (moses if style == "moses" else fairseq)(text) if text.strip() else None
            if piece is not None:
                fields, candidates = piece
                store.add(fields["id"], source.name, number, fields, candidates)
        except RecordError as error:
            reject(source.name, number, str(error), text)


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
            candidates: list[Record] = [{"text": None} for _ in block]
            for place, texts in enumerate(block):
                try:
                    candidates[place] = plain(texts[0]) if texts else candidates[place]
                except RecordError as error:
                    reject(source.name, first_line + place, str(error), (texts or [""])[0])
            yield Imported(source.name, first_line, {"id": segments, "candidates": candidates})
            segments, first_line = segments + 1, first_line + size


def with_best_highest(
    segments: Iterable[Imported], lower_is_better: bool, note: Callable[[str], None]
) -> Iterator[Imported]:
    """Negate costs. Decoders list the best first, so scores that always rise are upside down."""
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
