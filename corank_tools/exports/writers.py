"""The formats of mt-export(1). JSON formats yield their rows, and the others write to `output`."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Literal

from corank_tools.checks.reasons import problems_in, shipped_texts
from corank_tools.checks.terms.fields import FINDING_FIELDS
from corank_tools.core.errors import UsageError
from corank_tools.core.records import Record, field, is_usable, name_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sinks import Sink
from corank_tools.core.stream.text_files import Source
from corank_tools.exports.deliveries import Deliveries
from corank_tools.exports.fields import (
    TARGET,
    Fields,
    cell_of,
    check_template,
    columns_in,
    filled,
    line_of,
    message,
    paths_in,
    value_of,
)
from corank_tools.exports.rows import Rows, provenance
from corank_tools.formats.tmx import writer as tmx_format
from corank_tools.formats.xml.escaping import language_code
from corank_tools.text._wording import tab_separated
from corank_tools.text.markup import has_markup, tag_remover


def _values(columns: dict[str, str], record: Record, candidate: Record | None) -> Record:
    return {name: value_of(record, path, candidate) for name, path in columns.items()}


def _refuse_terminal(output: Sink, what: str) -> None:
    if os.isatty(output.descriptor):
        raise UsageError(f"{what} is not text; redirect it, or give --output FILE")


def jsonl(corpus: Corpus, rows: Rows, fields: Fields = None) -> Iterator[Record]:
    columns = columns_in(fields, "source", TARGET)
    return rows.of_corpus(corpus, lambda *row: _values(columns, *row), columns.values())


def chat(
    corpus: Corpus, rows: Rows, prompt: str = "{source}", fields: Fields = None
) -> Iterator[Record]:
    check_template(prompt)
    if "messages" in (columns := columns_in(fields)):
        raise UsageError("--fields cannot name a column messages")

    def serialize(record: Record, candidate: Record | None) -> Record:
        asked, answer = filled(prompt, record), cell_of(record, TARGET, candidate)
        messages = [message("user", asked), message("assistant", answer)]
        return {"messages": messages} | _values(columns, record, candidate)

    return rows.of_corpus(corpus, serialize, aligns_candidates=False)


def text(corpus: Corpus, rows: Rows, output: Sink, fields: Fields, source_out: Sink | None) -> None:
    paths = paths_in(fields, TARGET)

    def serialize(record: Record, candidate: Record | None) -> tuple[bytes, bytes]:
        source = b"" if source_out is None else line_of(["source"], False, record, None)
        return source, line_of(paths, False, record, candidate)

    blank = (b"", b"\n") if source_out is None and not rows.drop_faults else None
    for source, target in rows.of_corpus(corpus, serialize, paths, blank):
        output.write(target)
        if source_out is not None:
            source_out.write(source)


def tsv(
    corpus: Corpus, rows: Rows, output: Sink, fields: Fields, header: bool, spreadsheet: bool
) -> None:
    paths = paths_in(fields, "source", TARGET)
    lines = rows.of_corpus(corpus, partial(line_of, paths, spreadsheet), paths)
    first = next(lines, b"")
    if corpus.passed:  # empty input gives empty output, so that it replaces no file
        output.write(tab_separated(paths) + first if header else first)
    for line in lines:
        output.write(line)


def parquet(corpus: Corpus, rows: Rows, output: Sink, fields: Fields) -> None:
    from corank_tools.formats.json.parquet import ParquetWriter

    _refuse_terminal(output, "Parquet")
    table = ParquetWriter(list(columns_in(fields, "source", TARGET)))
    corpus.jobs = 1  # Arrow's threads must not be forked
    for row in jsonl(corpus, rows, fields):
        table.add(encode_line(row))
    if corpus.passed and (mixed := table.write_to(output)):
        corpus.note(f"warning: written as text, having no one type: {', '.join(mixed)}")


def xlsx(corpus: Corpus, rows: Rows, output: Sink, fields: Fields) -> None:
    from corank_tools.formats.tables.xlsx_writer import Sheet, Value, storable

    _refuse_terminal(output, "a workbook")
    paths = columns_in(fields)
    sheet, numbers = Sheet(list(paths) or ["where", "source", "translation", "problem"]), count(1)

    def cell(record: Record, path: str, candidate: Record | None) -> Value:
        if path in FINDING_FIELDS and path not in record and candidate is None:
            return ""
        value = value_of(record, path, candidate)
        is_exact = type(value) is float or (type(value) is int and abs(value) < 10**15)
        return value if is_exact else storable(cell_of(record, path, candidate))

    def cells(record: Record, candidate: Record | None) -> list[Value]:
        return [cell(record, path, candidate) for path in paths.values()]

    def problems(record: Record) -> list[list[Value]]:
        found = problems_in(record, next(numbers), shipped_texts(record))
        return [[*map(storable, (*each[:3], "\n".join(each.reasons)))] for each in found]

    if not paths and (rows.candidates or rows.top or rows.drop_faults):
        raise UsageError("--candidates, --top and --drop-faults go with --fields")
    corpus.jobs = 1  # the records are numbered
    rows = replace(rows, keep_faults=not rows.drop_faults)  # a reviewer must see the junk
    if paths:
        table = rows.of_corpus(corpus, cells, paths.values())
    else:
        table = rows.of_records(corpus, problems)
    for row in table:
        sheet.add(row)
    if corpus.passed:
        output.write(sheet.as_bytes())


def tmx(
    corpus: Corpus,
    rows: Rows,
    output: Sink,
    fields: Fields,
    source_lang: str | None,
    target_lang: str | None,
    tags: Literal["keep", "strip"],
) -> None:
    paths = paths_in(fields, "source", TARGET)
    if len(paths) != 2:
        raise UsageError("--fields takes two for TMX: the source and the target")

    def serialize(record: Record, candidate: Record | None) -> tuple[str, bytes] | None:
        source, target = (cell_of(record, path, candidate) for path in paths)
        from_code = language_code(source_lang or record.get("source_lang"), "source")
        to_code = language_code(target_lang or record.get("target_lang"), "target")
        if not is_usable(target if tags == "keep" else tag_remover(record)(target)):
            return None
        if has_markup(record):
            from corank_tools.formats.tmx.inline import segs

            owner = candidate or field(record, "selected", None) or record
            codes = record.get("source_codes"), field(owner, "target_codes", None)
            source, target = segs(source, target, codes, tags == "keep")
        sides = (from_code, source), (to_code, target)
        about = provenance(record, candidate, paths[1])
        unit = tmx_format.unit(name_of(record.get("id")), *sides, about, has_markup(record))
        return from_code, unit

    written = empty = 0
    for unit in rows.of_corpus(corpus, serialize, paths, aligns_candidates=False):
        if unit is None:
            empty += 1
        else:
            output.write(unit[1] if written else tmx_format.header(unit[0]) + unit[1])
            written += 1
    if corpus.passed:
        opening = b"" if written else tmx_format.header(tmx_format.ANY_LANGUAGE)
        output.write(opening + tmx_format.FOOTER)
    corpus.warn_if_any(empty, "left out records with no target text")


def xliff(
    corpus: Corpus,
    rows: Rows,
    output: Sink,
    deliveries: Deliveries,
    source_lang: str | None,
    target_lang: str | None,
) -> None:
    from corank_tools.formats.xliff.job import XliffJob
    from corank_tools.formats.xliff.new_file import NewXliff

    if (into := deliveries.into) is None:
        file = NewXliff(source_lang, target_lang, output.write)
        deliveries.export(corpus, rows, file)
        if corpus.passed:
            file.finish()
        return
    job = XliffJob(Source.of(into), deliveries.overwrite, target_lang, corpus.note)
    if job.document.is_package:
        _refuse_terminal(output, "a zip")
    deliveries.export(corpus, rows, job)
    _write_copy(corpus, output, job.as_bytes(), into)


def po(
    corpus: Corpus, rows: Rows, output: Sink, deliveries: Deliveries, target_lang: str | None
) -> None:
    from corank_tools.formats.po.catalogue import Catalogue
    from corank_tools.formats.po.job import PoJob

    into = deliveries.into
    catalogue = None if into is None else Catalogue.read(Source.of(into))
    job = PoJob(catalogue, deliveries.overwrite, target_lang, corpus.note)
    deliveries.export(corpus, rows, job)
    if into is not None:
        _write_copy(corpus, output, job.as_bytes(), into)
    elif corpus.passed:
        output.write(job.as_bytes())


def _write_copy(corpus: Corpus, output: Sink, copy: bytes, name: str) -> None:
    output.write(copy)
    if not corpus.passed:
        # Empty input may mean that an earlier command in the pipe failed.
        output.is_empty = True  # so the unchanged copy replaces no file
        corpus.note(f"warning: there were no records, so no target of {name} has changed")
