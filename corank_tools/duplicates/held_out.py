"""The texts of a test set, which `mt-dedup --against` keeps out of a training set."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from corank_tools.checks.repair import repair_text
from corank_tools.checks.rules.garbled import without_leftovers
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import (
    Record,
    candidates_of,
    check_shared_fields,
    is_segment,
    is_usable,
    references_of,
    text_field,
)
from corank_tools.core.stream.jsonl import decode_line
from corank_tools.core.stream.sources import Batch, display_name, unless_failed
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import read_lines, without_end
from corank_tools.formats.sniffing import START_BYTES, refuse_other_format

_SAMPLED_LINES = 100  # of a test set, to tell its format
_JSON_OBJECT = re.compile(r"""\s*\{\s*(["'])[^"']*\1\s*:""")
_OTHER_SUFFIX = re.compile(r"(?i)\.(csv|jsonl?|pot?|srt|vtt)(\.\w{2,3})?\Z")
# A line of CSV (no space follows the separator, outside Chinese), of PO, or of aligners' input.
_OTHER_LINE = re.compile(
    r'[^\d\s][,;][^\s\u2e80-\uffff]|[^\d\s\u2e80-\uffff][,;]\S|^(msgid|msgstr|#[:,.] |".*\\n"$)'
    r"| \|\|\| "
)


def read_test_set(path: str) -> Iterator[tuple[Record, list[str]]]:
    """Each record with its texts. The file is JSONL, or has tab-separated texts on each line.

    A bad line is never skipped, since its sentence would then leak into the training set.
    """
    name, lines = display_name(path), read_lines(Source.of(path))
    start = list(islice(lines, _SAMPLED_LINES))
    sample = [line for line in start if line.strip()]
    is_jsonl = bool(sample and _JSON_OBJECT.match(sample[0]))
    if sample and not is_jsonl:
        _refuse_unless_text(name, sample)
    for number, line in enumerate(chain(start, lines), 1):
        try:
            data = unless_failed(Batch(name, number, line.encode())).data
            record = decode_line(data) if is_jsonl else _as_record(without_end(line))
            if record is not None:
                yield record, texts_in(record)
        except (RecordError, UnicodeEncodeError) as error:
            cause = error if type(error) is RecordError else "not UTF-8; convert it with iconv"
            raise InputError(f"{name}:{number}: {cause}") from None


def _as_record(line: str) -> Record:
    """A tab may separate two texts or be part of one, so both readings count."""
    if _JSON_OBJECT.match(line):
        raise RecordError("this is JSON, but the file starts as plain text")
    return {"source": line, "references": line.split("\t")}


def _refuse_unless_text(name: str, lines: list[str]) -> None:
    """Another format would be read as sentences that match nothing."""
    refuse_other_format(name, "".join(lines)[:START_BYTES].encode(errors="replace"))
    odd = sum("\t" not in line and bool(_OTHER_LINE.search(line)) for line in lines)
    if 2 * odd > len(lines) or _OTHER_SUFFIX.search(name):
        raise InputError(
            f"{name}: this does not look like JSONL, TSV or plain text; read it with mt-import"
        )


def texts_in(record: Record) -> list[str]:
    check_shared_fields(record)
    keys = ("mt", "post_edit", "target", "unrepaired", "unrepaired_source")
    texts = [text_field(record, key) for key in keys if record.get(key) is not None]
    texts += references_of(record)
    if type(record.get("reference")) is str:
        texts.append(record["reference"])
    else:
        texts += references_of(record, "reference")
    if is_segment(record):
        texts += [candidate["text"] for candidate in candidates_of(record)]
    if not texts and "source" not in record:
        raise RecordError("expected a source, or a translation such as mt or references")
    texts = [text for text in (record.get("source"), *texts) if text and is_usable(text)]
    # The corpus may have been repaired, or have a clean copy of what the test set has garbled.
    repaired = [repair_text(text, {}) for text in texts]
    return [*{*texts, *repaired, *(without_leftovers(text, "") for text in repaired)}]
