from dataclasses import replace
from itertools import count
from typing import Annotated

from corank_tools.checks.reasons import problems_in, shipped_texts
from corank_tools.checks.terms.fields import FLAW_FIELDS
from corank_tools.commands.common import command
from corank_tools.commands.file_flags import output_file
from corank_tools.commands.flags import flag, usage_error
from corank_tools.commands.mt_export.shared import (
    ROW_FLAGS,
    Fields,
    app,
    named_paths_in,
    paths_in,
    refuse_terminal,
)
from corank_tools.core.records import Record
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.export.fields import TARGET, cell_of, plain_line, value_of
from corank_tools.export.rows import Rows


def _values(paths: dict[str, str], record: Record, candidate: Record | None) -> Record:
    return {name: value_of(record, path, candidate) for name, path in paths.items()}


@command(
    app,
    "mt-export text --min-confidence 0.4 --source-out corpus.ur selected.jsonl > corpus.en",
    grouped=ROW_FLAGS,
    writes_jsonl=False,
)
def text(
    stream: Stream,
    rows: Rows,
    fields: Fields = None,
    source_out: Annotated[
        str | None, output_file("--source-out", "Write the same rows' sources here.")
    ] = None,
) -> None:
    """One line for each record."""
    paths = paths_in(fields, [TARGET])
    sources = None if source_out is None else stream.files.growing(source_out)

    def spell(record: Record, candidate: Record | None) -> tuple[bytes, bytes]:
        source = b"" if sources is None else plain_line([cell_of(record, "source")])
        return source, plain_line([cell_of(record, path, candidate) for path in paths])

    def write(lines: tuple[bytes, bytes]) -> None:
        stream.output.write(lines[1])
        if sources is not None:
            sources.write(lines[0])

    try:
        is_aligned = sources is None and not rows.drop_faults
        rows.export(stream, spell, write, paths, (b"", b"\n") if is_aligned else None)
    finally:
        if sources is not None:
            sources.flush()


@command(
    app,
    "mt-export tsv --fields id,source,target --header selected.jsonl > corpus.tsv",
    grouped=ROW_FLAGS,
    writes_jsonl=False,
)
def tsv(
    stream: Stream,
    rows: Rows,
    fields: Fields = None,
    header: Annotated[bool, flag("--header", "Start with the fields' names.")] = False,
    spreadsheet: Annotated[
        bool, flag("--spreadsheet", "Put ' before a cell that a spreadsheet would interpret.")
    ] = False,
) -> None:
    """Tab-separated fields, never quoted."""
    paths = paths_in(fields, ["source", TARGET])
    opening = [plain_line(paths)] if header else []

    def spell(record: Record, candidate: Record | None) -> bytes:
        return plain_line([cell_of(record, path, candidate) for path in paths], spreadsheet)

    def write(line: bytes) -> None:
        stream.output.write(opening.pop() + line if opening else line)

    rows.export(stream, spell, write, paths)
    if opening and stream.passed:
        stream.output.write(opening.pop())


@command(
    app, "mt-export jsonl --top 2 --fields id,en=source,de=target selected.jsonl", grouped=ROW_FLAGS
)
def jsonl(stream: Stream, rows: Rows, fields: Fields = None) -> None:
    """An object of the fields for each row."""
    paths = named_paths_in(fields, ["source", TARGET])
    rows.export(
        stream, lambda *row: encode_line(_values(paths, *row)), stream.output.write, paths.values()
    )


@command(
    app,
    "mt-export parquet --best 80% selected.jsonl > train.parquet",
    grouped=ROW_FLAGS,
    writes_jsonl=False,
)
def parquet(stream: Stream, rows: Rows, fields: Fields = None) -> None:
    """A Parquet table of the fields."""
    from corank_tools.formats.json.parquet import ParquetWriter

    refuse_terminal(stream, "Parquet")
    paths = named_paths_in(fields, ["source", TARGET])
    table, stream.jobs = ParquetWriter(list(paths)), 1  # Arrow's threads must not be forked
    rows.export(stream, lambda *row: encode_line(_values(paths, *row)), table.add, paths.values())
    if stream.passed and (mixed := table.write_to(stream.output)):
        stream.note(f"warning: written as text, having no one type: {', '.join(mixed)}")


@command(
    app,
    "mt-import po --unedited de.po | mt-check | mt-export xlsx > review.xlsx",
    grouped=ROW_FLAGS,
    writes_jsonl=False,
)
def xlsx(stream: Stream, rows: Rows, fields: Fields = None) -> None:
    """A workbook of each fault and breach for a reviewer, or of the fields that you name."""
    from corank_tools.formats.tables.xlsx_writer import Sheet, Value, storable

    refuse_terminal(stream, "a workbook")
    paths = named_paths_in(fields, [])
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
        usage_error("--candidates, --top and --drop-faults go with --fields")
    stream.jobs = 1  # the records are numbered
    if paths:  # a reviewer is the one reader who must see the junk
        rows = replace(rows, keep_faults=not rows.drop_faults)
        rows.export(stream, cells, sheet.add, paths.values())
    else:
        rows.each_record(stream, problems, sheet.add)
    if stream.passed:
        stream.output.write(sheet.as_bytes())
