"""Entries of a glossary that is a table, with or without a header."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from corank_tools.checks.terms.columns import Column, code_of, columns_of, is_heading, is_one_sided
from corank_tools.checks.terms.entries import SOURCE, TARGET, Entry, Term, is_rejection, is_yes
from corank_tools.core.errors import InputError
from corank_tools.formats.tables.delimited import Row

_HEADER_SEARCH_ROWS = 10
_SAMPLE_ROWS = 200
_NOT_ONE_TERM = re.compile(r"[|;\n,/(；、，،]")
_LIST = re.compile(r"[|;\n；]| / ")
_LETTER = r"(?:[^\W\d]|[\u0900-\u0eff])"  # \w lacks the vowel signs of Indic scripts and Thai
# Between whole words, so not in km/h.
_WEAK_LIST = re.compile(rf"(?<=(?:{_LETTER}|\d){{3}})(?:, ?|/)(?={_LETTER}{{3}})|[、，،]")
_REMARK = re.compile(r"\s+\([^()]*\)\s*$|^\s*\([^()]*\)\s+")  # as in "file (noun)"
_NO = frozenset({"", "no", "n", "false", "0", "-", "–", "—", "n/a", "#n/a"})
_NOT_A_TERM = _NO - {"no", "n", "false", "0"}


def table_entries(name: str, rows: list[Row], note: Callable[[str], None]) -> Iterator[Entry]:
    """A status may be about a whole row. A term that another row approves is then not meant."""
    entries = list(_row_entries(name, rows, note))
    approved = {term[:2] for entry in entries for term in entry if not term.is_forbidden}
    for entry in entries:
        is_whole_row = all(term.is_forbidden for term in entry)
        if is_whole_row and not all(term[:2] in approved for term in entry):
            entry = [term._replace(is_forbidden=term[:2] not in approved) for term in entry]
        yield entry


def _row_entries(name: str, rows: list[Row], note: Callable[[str], None]) -> Iterator[Entry]:
    columns, body = _layout(name, rows, note)
    is_plain = all(column.role in ("term", "other") for column in columns)
    for row in body:
        if any(map(str.strip, row.cells[len(columns) :])):
            found = f"expected {len(columns)} columns, found {len(row.cells)}"
            raise InputError(f"{name}:{row.line}: {found}; put quotation marks around a list")
        for index, fault in row.cell_faults.items():
            if index < len(columns) and columns[index].role != "other":
                raise InputError(f"{name}:{row.line}: {fault}")
        cells = list(zip(columns, row.cells))
        yield _terms(cells) if is_plain else _annotated(cells)


def _layout(
    name: str, rows: list[Row], note: Callable[[str], None]
) -> tuple[list[Column], list[Row]]:
    """The columns, and the rows below their header."""
    for index, row in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        # Below other entries, "to, zu" is an entry too, and not Tongan and Zulu.
        is_below_entries = index and _width(rows[index - 1]) >= _width(row)
        is_doubtful = is_below_entries and rows[index - 1].line == row.line - 1
        if not is_doubtful and not _has_codes(row) and (columns := columns_of(row.cells)):
            if index:
                note(f"{name}: the header is on line {row.line}; skipped what is above")
            body = [other for other in rows[index + 1 :] if other.cells != row.cells]
            return _without_numbering(columns, body[:_SAMPLE_ROWS]), body
    titles = len(list(takewhile(lambda row: _width(row) < 2, rows)))
    if titles == len(rows):
        raise InputError(
            f"{name}:{rows[0].line}: expected a term and its translation, "
            "separated by a tab, a comma or a semicolon"
        )
    if is_one_sided(rows[titles].cells):
        raise InputError(
            f"{name}:{rows[titles].line}: the header has no column of translations; "
            "head one with its language's code, or with target"
        )
    return _unnamed_columns(name, rows[titles:]), rows[titles:]


def _has_codes(row: Row) -> bool:
    """As DeepL's glossaries have: account,Konto,EN,DE."""
    codes = [bool(code_of(cell.strip())) for cell in row.cells]
    return codes == [False, False, True, True] and not any(map(is_heading, row.cells[:2]))


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _filled(rows: list[Row], index: int) -> list[str]:
    return [cell for row in rows if index < len(row.cells) and (cell := row.cells[index].strip())]


def _is_numbering(cells: list[str]) -> bool:
    return bool(cells) and all(re.fullmatch(r"[\w.-]*\d[\w.-]*", cell) for cell in cells)


def _without_numbering(columns: list[Column], rows: list[Row]) -> list[Column]:
    """A column headed ID or No is seldom Indonesian or Norwegian."""
    return [
        Column("other")
        if (column.language or "").lower() in ("id", "no", "nr") and _is_numbering(_filled(rows, i))
        else column
        for i, column in enumerate(columns)
    ]


def _unnamed_columns(name: str, rows: list[Row]) -> list[Column]:
    """A term and its translation, and then either their two language codes or statuses."""
    cells = [_filled(rows, index) for index in range(max(len(row.cells) for row in rows))]
    used = [index for index, own in enumerate(cells) if own]
    if len(used) > 2 and _is_numbering(cells[used[0]][1:]):
        del used[0]
    columns = [Column("other")] * len(cells)
    columns[used[0]], columns[used[1]] = Column("term", SOURCE), Column("term", TARGET)
    if len(used) == 4 and all(map(code_of, {*cells[used[2]], *cells[used[3]]})):
        columns[used[2]], columns[used[3]] = Column("source_lang"), Column("target_lang")
        return columns
    for index in used[2:]:
        if not any(map(is_rejection, cells[index])):
            line = next(row.line for row in rows if _filled([row], index))
            raise InputError(
                f"{name}:{line}: column {index + 1} may hold translations or comments; "
                "add a header, such as source,target,synonyms or en,de,comment"
            )
        columns[index] = Column("status")
    return columns


def _terms(cells: list[tuple[Column, str]]) -> Entry:
    entry: Entry = []
    for (role, language), cell in cells:
        if role == "term" and language:
            entry += [Term(language, text) for text in _listed(cell, entry)]
    return entry


def _listed(cell: str, earlier: Entry) -> list[str]:
    """A comma or a slash makes a list only if the term that is being translated has none."""
    texts = [cell]
    if _NOT_ONE_TERM.search(cell):
        texts = [_REMARK.sub("", text) for text in _LIST.split(_REMARK.sub("", cell))]
        if earlier and not _NOT_ONE_TERM.search(earlier[0].text):
            texts = [part for text in texts for part in _WEAK_LIST.split(text)]
    return [text for text in map(str.strip, texts) if text.lower() not in _NOT_A_TERM]


def _annotated(cells: list[tuple[Column, str]]) -> Entry:
    """The terms of a row that also has columns about them."""
    entry = _terms(cells)
    source = next((column.language for column, _ in cells if column.role == "term"), None)
    targets = {c.language for c, _ in cells if c.role == "term" and c.language} - {source}
    roles = [column.role for column, _ in cells]
    latest, renamed = source, {}
    for (role, language), cell in cells:
        # A column that is repeated is about the language before it, and a lone one about the row.
        about = {language} if language else {latest} if roles.count(role) > 1 else targets
        if role == "term":
            latest = language
        elif (role == "status" and is_rejection(cell)) or (role == "forbidden" and is_yes(cell)):
            meant = about | {source} if about is targets else about
            entry = [t._replace(is_forbidden=True) if t.language in meant else t for t in entry]
        elif role == "forbidden" and cell.strip().lower() not in _NO:
            texts = _listed(cell, entry)
            entry += [
                Term(code, text, True) for code in sorted(filter(None, about)) for text in texts
            ]
        elif role == "untranslated" and is_yes(cell):
            entry = [term for term in entry if term.language == source]
            entry += [Term(code, t.text) for code in sorted(filter(None, targets)) for t in entry]
        elif role in ("source_lang", "target_lang") and cell.strip():
            renamed[SOURCE if role == "source_lang" else TARGET] = cell.strip()
    return [term._replace(language=renamed.get(term.language, term.language)) for term in entry]
