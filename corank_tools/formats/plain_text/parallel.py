"""Line-aligned files: one record from the same line of each."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import (
    Imported,
    Reject,
    check_decoded,
    read_lines,
    refuse,
    without_end,
)
from corank_tools.formats.sniffing import START_BYTES, refuse_document

_PROLOG_LINES = 5  # enough to reach the root element of an XML file


def _text_lines(source: Source) -> Iterator[str]:
    lines = read_lines(source)
    start = list(islice(lines, _PROLOG_LINES))
    refuse_document(source.name, "".join(start)[:START_BYTES].encode(errors="replace"))
    return chain(start, lines)


def aligned_lines(sources: Sequence[Source], reject: Reject) -> Iterator[list[str] | None]:
    """The same line of every file, or None where one of them was rejected."""
    readers = [_text_lines(source) for source in sources]
    for number, lines in enumerate(zip_longest(*readers), 1):
        if None in lines:
            counts = [
                number - (line is None) + sum(1 for _ in rest) for line, rest in zip(lines, readers)
            ]
            odd = next(i for i, count in enumerate(counts) if count != counts[0])
            raise InputError(
                f"the files differ in length: {sources[0].name} has {counts[0]} lines "
                f"and {sources[odd].name} has {counts[odd]}"
            )
        texts = [without_end(line) for line in lines]
        for source, text in zip(sources, texts):
            try:
                check_decoded(text, source.encoding)
            except RecordError as error:
                reject(source.name, number, str(error), text)
                yield None
                break
        else:
            yield texts


def read_parallel_text(
    fields: dict[str, Source],
    references: Sequence[Source],
    candidates: dict[str, Source],
    reject: Reject = refuse,
) -> Iterator[Imported]:
    """`fields` are such as ``source`` and ``mt``. `candidates` are keyed by worker."""
    sources = [*fields.values(), *references, *candidates.values()]
    for number, lines in enumerate(aligned_lines(sources, reject), 1):
        if lines is None:
            continue
        texts = iter(lines)
        record: Record = {"id": number, **dict(zip(fields, texts))}
        if references:
            record["references"] = [next(texts) for _ in references]
        if "mt" not in fields:
            record["candidates"] = [
                {"text": text, "translator": worker} for worker, text in zip(candidates, texts)
            ]
        yield Imported(sources[-1].name, number, record)
