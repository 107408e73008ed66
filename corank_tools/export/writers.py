"""One function for each format of mt-export(1). After `output` come that format's flags."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from corank_tools.checks.reasons import problems_in, shipped_texts
from corank_tools.checks.terms.fields import FLAW_FIELDS
from corank_tools.core.errors import UsageError
from corank_tools.core.records import Record, field, is_usable, name_of
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sinks import Sink
from corank_tools.core.stream.text_files import Source
from corank_tools.export.deliveries import Deliveries
from corank_tools.export.fields import TARGET, cell_of, plain_line, value_of
from corank_tools.export.preferences import Preferences, Rejected, export_preferences
from corank_tools.export.prompts import check_template, filled, message
from corank_tools.export.rows import Rows, provenance
from corank_tools.formats.tmx import writer as tmx_format
from corank_tools.formats.xml.escaping import language_code
from corank_tools.text.markup import has_markup, tag_remover

Fields = list[str] | None


@dataclass
class _Counts(Tally):
    empty: int = 0


def _paths(fields: Fields, *default: str) -> list[str]:
    return [path.strip() for group in fields or default for path in group.split(",")]


def _columns(fields: Fields, *default: str) -> dict[str, str]:
    """The path for each column. NAME=FIELD gives a column a name of its own."""
    paths = _paths(fields, *default)
    named = {path.partition("=")[0]: path.split("=", 1)[-1] for path in paths}
    if len(named) < len(paths):
        raise UsageError("--fields names a column twice")
    return named


def _values(columns: dict[str, str], record: Record, candidate: Record | None) -> Record:
    return {name: value_of(record, path, candidate) for name, path in columns.items()}


def _objects(
    corpus: Corpus, rows: Rows, write: Callable[[bytes], object], columns: dict[str, str]
) -> None:
    rows.export(corpus, lambda *row: encode_line(_values(columns, *row)), write, columns.values())


def _refuse_terminal(output: Sink, what: str) -> None:
    if os.isatty(output.descriptor):
        raise UsageError(f"{what} is not text; redirect it, or give --output FILE")


def text(corpus: Corpus, rows: Rows, output: Sink, fields: Fields, source_out: Sink | None) -> None:
    paths = _paths(fields, TARGET)

    def serialize(record: Record, candidate: Record | None) -> tuple[bytes, bytes]:
        source = b"" if source_out is None else plain_line([cell_of(record, "source")])
        return source, plain_line([cell_of(record, path, candidate) for path in paths])

    def write(lines: tuple[bytes, bytes]) -> None:
        output.write(lines[1])
        if source_out is not None:
            source_out.write(lines[0])

    try:
        is_aligned = source_out is None and not rows.drop_faults
        rows.export(corpus, serialize, write, paths, (b"", b"\n") if is_aligned else None)
    finally:
        if source_out is not None:
            source_out.flush()


def tsv(
    corpus: Corpus, rows: Rows, output: Sink, fields: Fields, header: bool, spreadsheet: bool
) -> None:
    paths = _paths(fields, "source", TARGET)
    opening = [plain_line(paths)] if header else []

    def serialize(record: Record, candidate: Record | None) -> bytes:
        return plain_line([cell_of(record, path, candidate) for path in paths], spreadsheet)

    def write_with_header(line: bytes) -> None:
        output.write(opening.pop() + line if opening else line)

    rows.export(corpus, serialize, write_with_header if header else output.write, paths)
    if opening and corpus.passed:
        output.write(opening.pop())


def jsonl(corpus: Corpus, rows: Rows, output: Sink, fields: Fields) -> None:
    _objects(corpus, rows, output.write, _columns(fields, "source", TARGET))


def parquet(corpus: Corpus, rows: Rows, output: Sink, fields: Fields) -> None:
    from corank_tools.formats.json.parquet import ParquetWriter

    _refuse_terminal(output, "Parquet")
    columns = _columns(fields, "source", TARGET)
    table, corpus.jobs = ParquetWriter(list(columns)), 1  # Arrow's threads must not be forked
    _objects(corpus, rows, table.add, columns)
    if corpus.passed and (mixed := table.write_to(output)):
        corpus.note(f"warning: written as text, having no one type: {', '.join(mixed)}")


def xlsx(corpus: Corpus, rows: Rows, output: Sink, fields: Fields) -> None:
    from corank_tools.formats.tables.xlsx_writer import Sheet, Value, storable

    _refuse_terminal(output, "a workbook")
    paths = _columns(fields)
    sheet, numbers = Sheet(list(paths) or ["where", "source", "translation", "problem"]), count(1)

    def cell(record: Record, path: str, candidate: Record | None) -> Value:
        if path in FLAW_FIELDS and path not in record and candidate is None:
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
    if paths:  # a reviewer is the one reader who must see the junk
        rows = replace(rows, keep_faults=not rows.drop_faults)
        rows.export(corpus, cells, sheet.add, paths.values())
    else:
        rows.each_record(corpus, problems, sheet.add)
    if corpus.passed:
        output.write(sheet.as_bytes())


def chat(corpus: Corpus, rows: Rows, output: Sink, prompt: str, fields: Fields) -> None:
    check_template(prompt)
    if "messages" in (columns := _columns(fields)):
        raise UsageError("--fields cannot name a column messages")

    def serialize(record: Record, candidate: Record | None) -> bytes:
        asked, answer = filled(prompt, record), cell_of(record, TARGET, candidate)
        messages = [message("user", asked), message("assistant", answer)]
        return encode_line({"messages": messages} | _values(columns, record, candidate))

    replace(rows, lists_all_candidates=False).export(corpus, serialize, output.write)


def preferences(
    corpus: Corpus,
    rows: Rows,
    output: Sink,
    prompt: str,
    conversational: bool,
    min_margin: float | None,
    judged_only: bool,
    rejected: Rejected,
    allow_faults: bool,
    fields: Fields,
) -> None:
    columns = _columns(fields)
    pairing = Preferences(prompt, min_margin, rejected, allow_faults, conversational, judged_only)
    if columns.keys() & {"prompt", "chosen", "rejected"}:
        raise UsageError("--fields cannot name a column prompt, chosen or rejected")
    export_preferences(corpus, rows, pairing, columns, output.write)


def tmx(
    corpus: Corpus,
    rows: Rows,
    output: Sink,
    fields: Fields,
    source_lang: str | None,
    target_lang: str | None,
    tags: Literal["keep", "strip"],
) -> None:
    paths = _paths(fields, "source", TARGET)
    if len(paths) != 2:
        raise UsageError("--fields takes two for TMX: the source and the target")
    started = False

    def serialize(record: Record, candidate: Record | None) -> tuple[str, bytes] | None:
        source, target = (cell_of(record, path, candidate) for path in paths)
        from_code = language_code(source_lang or record.get("source_lang"), "source")
        to_code = language_code(target_lang or record.get("target_lang"), "target")
        if not is_usable(target if tags == "keep" else tag_remover(record)(target)):
            corpus.tally(_Counts).empty += 1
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

    def write(unit: tuple[str, bytes] | None) -> None:
        nonlocal started
        if unit is not None:
            output.write(unit[1] if started else tmx_format.header(unit[0]) + unit[1])
            started = True

    replace(rows, lists_all_candidates=False).export(corpus, serialize, write, paths)
    if corpus.passed:
        opening = b"" if started else tmx_format.header(tmx_format.ANY_LANGUAGE)
        output.write(opening + tmx_format.FOOTER)
    corpus.warn_if_any(corpus.tally(_Counts).empty, "left out records with no target text")


def xliff(
    corpus: Corpus,
    rows: Rows,
    output: Sink,
    into: str | None,
    overwrite: bool,
    target: str,
    review_below: float,
    source_lang: str | None,
    target_lang: str | None,
) -> None:
    from corank_tools.formats.xliff.job import Job
    from corank_tools.formats.xliff.new_file import NewFile

    deliveries = _deliveries(into, overwrite, target, review_below)
    if into is None:
        file = NewFile(source_lang, target_lang, output.write)
        deliveries.export(corpus, rows, file)
        if corpus.passed:
            file.finish()
        return
    job = Job(Source.of(into), overwrite, target_lang, corpus.note)
    if job.document.is_package:
        _refuse_terminal(output, "a zip")
    deliveries.export(corpus, rows, job)
    _write_copy(corpus, output, job.as_bytes(), into)


def po(
    corpus: Corpus,
    rows: Rows,
    output: Sink,
    into: str | None,
    overwrite: bool,
    target: str,
    review_below: float,
    target_lang: str | None,
) -> None:
    from corank_tools.formats.po.catalogue import Catalogue
    from corank_tools.formats.po.job import Job

    deliveries = _deliveries(into, overwrite, target, review_below)
    catalogue = None if into is None else Catalogue.read(Source.of(into))
    job = Job(catalogue, overwrite, target_lang, corpus.note)
    deliveries.export(corpus, rows, job)
    if into is not None:
        _write_copy(corpus, output, job.as_bytes(), into)
    elif corpus.passed:
        output.write(job.as_bytes())


def _deliveries(into: str | None, overwrite: bool, target: str, review_below: float) -> Deliveries:
    if overwrite and into is None:
        raise UsageError("--overwrite goes with --into")
    return Deliveries(target, review_below, into or "")


def _write_copy(corpus: Corpus, output: Sink, copy: bytes, name: str) -> None:
    output.write(copy)
    if not corpus.passed:
        # A job may have nothing to import, but a failed stage gives no input either.
        output.is_empty = True  # so the unchanged copy replaces no file
        corpus.note(f"warning: there were no records, so no target of {name} has changed")
