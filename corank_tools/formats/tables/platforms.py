"""Turn a Mechanical Turk batch or a Qualtrics export into a plain table."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from corank_tools.formats.tables.columns import matching
from corank_tools.formats.tables.delimited import Row
from corank_tools.formats.tables.opening import Table
from corank_tools.text.markup import unescaped

_BLANK_ANSWER = "{}"

_HEADER_ROWS = 3
_IMPORT_ID = re.compile(r"""[\s"]*\{\s*["']+ImportId["']""")
# What the second row calls a column. Older exports number their columns.
_LABELS = {
    ("ResponseId", "Response ID"),
    ("StartDate", "Start Date"),
    ("RecordedDate", "Recorded Date"),
    ("V1", "ResponseID"),
}


def is_batch(header: Sequence[str]) -> bool:
    ids = ("hitid", "assignmentid", "workerid")
    return bool(matching(header, "answer.*")) and any(matching(header, name) for name in ids)


def as_plain_table(table: Table) -> Table:
    """Unescape a Mechanical Turk batch's HTML inputs, and unpack its column of JSON answers."""
    header = table.header.cells
    if not is_batch(header):
        return table
    names = [name.strip().lower() for name in header]
    packed = next(iter(matching(header, "answer.task*answers")), None)
    keys: list[str] = []
    if packed is not None:
        found = (key for row in table.preview() for key in _unpacked(row.cells[packed]) or ())
        inside = dict.fromkeys(found)
        keys = [key for key in inside if f"answer.{key}".lower() not in names]
        header = [*header, *(f"Answer.{key}" for key in keys)]
        header[packed] = "" if inside else header[packed]
    inputs, answers = matching(header, "input.*"), matching(header, "answer.*")

    def plain(rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            if row.cells == table.header.cells:  # batches were joined end to end
                yield row._replace(cells=header)
                continue
            cells, fault = row.cells[: len(names)], row.fault
            if packed is not None:
                if (own := _unpacked(cells[packed])) is None:
                    fault = fault or "Answer.taskAnswers: expected a JSON list of objects"
                cells[packed] = ""
                cells += [(own or {}).get(key, "") for key in keys]
            for i in inputs:
                cells[i] = unescaped(cells[i])
            for i in answers:
                cells[i] = "" if cells[i].strip() == _BLANK_ANSWER else cells[i]
            yield row._replace(cells=cells, fault=fault)

    return table._replace(
        header=table.header._replace(cells=header),
        rows=plain(table.rows),
        preview=lambda: plain(table.preview()),
    )


def _unpacked(cell: str) -> dict[str, str] | None:
    try:
        forms = msgspec.json.decode(cell or "[]", type=list[dict[str, object]] | dict[str, object])
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        return None
    return {
        key: value if isinstance(value, str) else msgspec.json.encode(value).decode()
        for form in ([forms] if isinstance(forms, dict) else forms)
        for key, value in form.items()
        if value is not None
    }


def extra_header_rows(table: Table) -> list[Row]:
    """Qualtrics adds the questions' wording and, except in xlsx, ``{"ImportId": ...}`` cells."""
    rows = list(islice(table.preview(), _HEADER_ROWS))
    for count, row in enumerate(rows, 1):
        filled = list(filter(str.strip, row.cells))
        if filled and all(map(_IMPORT_ID.match, filled)):
            return rows[:count]
    return [row for row in rows[:1] if _LABELS.intersection(zip(table.header.cells, row.cells))]


def without_rows(table: Table, unwanted: list[Row]) -> Table:
    """Drop these rows wherever they occur, since exports may be concatenated."""
    contents = [row.cells for row in unwanted]

    def others(rows: Iterator[Row]) -> Iterator[Row]:
        return (row for row in rows if row.cells not in contents)

    return table._replace(rows=others(table.rows), preview=lambda: others(table.preview()))
