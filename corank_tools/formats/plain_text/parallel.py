"""Import line-aligned files, making a record from the same line of each."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from corank_tools.core.errors import InputError
from corank_tools.core.records import Record
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Imported, Reject, decoding_error, read_lines, without_end
from corank_tools.formats.sniffing import START_BYTES, refuse_document

_PROLOG_LINES = 5  # enough to reach the root element of an XML file


def _text_lines(source: Source) -> Iterator[str]:
    lines = read_lines(source)
    start = list(islice(lines, _PROLOG_LINES))
    refuse_document(source.name, "".join(start)[:START_BYTES].encode(errors="replace"))
    return map(without_end, chain(start, lines))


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
        for source, line in zip(sources, lines):
            if error := decoding_error(line, source.encoding):
                reject(source.name, number, error, line)
                yield None
                break
        else:
            yield list(lines)


def read_parallel_text(
    fields: dict[str, Source],
    references: Sequence[Source],
    candidates: dict[str, Source],
    reject: Reject,
) -> Iterator[Imported]:
    """`fields` are keyed by name, such as ``source`` or ``mt``, and `candidates` by translator."""
    sources = [*fields.values(), *references, *candidates.values()]
    for number, lines in enumerate(aligned_lines(sources, reject), 1):
        if lines is None:
            continue
        texts = iter(lines)
        record: Record = {"id": number, **dict(zip(fields, texts))}
        if references:
            record["references"] = [next(texts) for _ in references]
        if "mt" not in fields:
            record["candidates"] = [{"text": next(texts), "translator": x} for x in candidates]
        yield Imported(sources[-1].name, number, record)
