"""Turn a Mechanical Turk batch or a Qualtrics export into a plain table."""

import re
from collections.abc import Iterator
from itertools import islice

import msgspec

from corank_tools.formats.lines import Note
from corank_tools.formats.tables.columns import Cells, matching
from corank_tools.formats.tables.delimited import Row
from corank_tools.formats.tables.opening import Table
from corank_tools.text.markup import unescaped

_TURK_BLANK = "{}"
_QUALTRICS_HEADER_ROWS = 3
_IMPORT_ID = re.compile(r"""[\s"]*\{\s*["']+ImportId["']""")
# A Qualtrics column's name, and its label in the second row. Older exports number their columns.
_LABELS = {
    ("ResponseId", "Response ID"),
    ("StartDate", "Start Date"),
    ("RecordedDate", "Recorded Date"),
    ("V1", "ResponseID"),
}


def is_turk_batch(header: Cells) -> bool:
    ids = ("hitid", "assignmentid", "workerid")
    return bool(matching(header, "answer.*")) and any(matching(header, name) for name in ids)


def plain_turk(table: Table) -> Table:
    """Unescape a Mechanical Turk batch's HTML inputs, and unpack its column of JSON answers."""
    header = table.header.cells
    if not is_turk_batch(header):
        return table
    names = [name.strip().lower() for name in header]
    packed = next(iter(matching(header, "answer.task*answers")), None)
    keys: list[str] = []
    if packed is not None:
        found = (key for row in table.rows() for key in _unpacked(row.cells[packed]) or ())
        inside = dict.fromkeys(found)
        keys = [key for key in inside if f"answer.{key}".lower() not in names]
        header = [*header, *(f"Answer.{key}" for key in keys)]
        header[packed] = "" if inside else header[packed]
    inputs, answers = matching(header, "input.*"), matching(header, "answer.*")

    def rows() -> Iterator[Row]:
        for row in table.rows():
            if row.cells == table.header.cells:  # batches were joined end to end
                yield row._replace(cells=header)
                continue
            cells, error = row.cells[: len(names)], row.error
            if packed is not None:
                if (own := _unpacked(cells[packed])) is None:
                    error = error or "Answer.taskAnswers: expected a JSON list of objects"
                cells[packed] = ""
                cells += [(own or {}).get(key, "") for key in keys]
            for i in inputs:
                cells[i] = unescaped(cells[i])
            for i in answers:
                cells[i] = "" if cells[i].strip() == _TURK_BLANK else cells[i]
            yield row._replace(cells=cells, error=error)

    return table._replace(header=table.header._replace(cells=header), rows=rows)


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


def plain_qualtrics(table: Table, name: str, note: Note) -> Table:
    """Drop Qualtrics' rows of question wording and ``{"ImportId": ...}``, which xlsx lacks."""
    start = [row.cells for row in islice(table.rows(), _QUALTRICS_HEADER_ROWS)]
    extra = [cells for cells in start[:1] if _LABELS.intersection(zip(table.header.cells, cells))]
    for count, cells in enumerate(start, 1):
        if (filled := list(filter(str.strip, cells))) and all(map(_IMPORT_ID.match, filled)):
            extra = start[:count]
            break
    if extra:
        note(f"{name}: skipped Qualtrics' further header rows: {len(extra)}")
    # They recur where exports were concatenated.
    return table._replace(rows=lambda: (row for row in table.rows() if row.cells not in extra))
