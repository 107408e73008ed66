"""Read a glossary that is a table, with or without a header."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import takewhile
from typing import Literal, NamedTuple

from corank_tools.checks.terms.glossary import SOURCE, TARGET, Entry, Term, is_rejection, is_yes
from corank_tools.core.errors import InputError
from corank_tools.formats.tables.delimited import Row
from corank_tools.text.languages import language_of, name_of_language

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

Role = Literal["term", "forbidden", "status", "untranslated", "source_lang", "target_lang", "other"]

_ROLES: dict[Role, str] = {
    "source_lang": "(?:source|src) lang(?:uage)?(?: code)?",
    "target_lang": "(?:target|tgt|trg) lang(?:uage)?(?: code)?",
    "untranslated": "dnt|do not translate|(?:non|un) ?translatable",
    "status": "(?:term |usage |administrative ?)?status|usage",
}
_SIDES = {
    **dict.fromkeys(("source", "src", "original"), SOURCE),
    **dict.fromkeys(("target", "tgt", "trg", "translation", "translations"), TARGET),
}
_SYNONYM = re.compile("synonym|alternat|variant|^alt$|^allowed$")
_METADATA = re.compile(
    r"\b(?:key|concept|domain|subject|category|context|pos"
    r"|(?:definition|description|note|comment|remark)s?)\b"
)
_FILLERS = {"term", "terms", "text", "word", "phrase", "canform", "preferred", "approved", "in"}
_CODE = re.compile(r"(?i)[a-z]{2,3}(?:[-_](?:[a-z]{4}|[a-z]{2}|\d{3})\b){0,2}")
_NAMING_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "ru", "ja", "zh")


class Column(NamedTuple):
    role: Role
    language: str | None = None


def table_entries(name: str, rows: list[Row], note: Callable[[str], None]) -> Iterator[Entry]:
    """In a row that is rejected as a whole, a term that another row approves stays allowed."""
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
        for index, error in row.cell_errors.items():
            if index < len(columns) and columns[index].role != "other":
                raise InputError(f"{name}:{row.line}: {error}")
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
        if not is_doubtful and not _has_codes(row) and (columns := _columns_of(row.cells)):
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
    if _is_one_sided(rows[titles].cells):
        raise InputError(
            f"{name}:{rows[titles].line}: the header has no column of translations; "
            "head one with its language's code, or with target"
        )
    return _unnamed_columns(name, rows[titles:]), rows[titles:]


def _has_codes(row: Row) -> bool:
    """As DeepL's glossaries have: account,Konto,EN,DE."""
    codes = [bool(_code_of(cell.strip())) for cell in row.cells]
    return codes == [False, False, True, True] and not any(map(_is_heading, row.cells[:2]))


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
    if len(used) == 4 and all(map(_code_of, {*cells[used[2]], *cells[used[3]]})):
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
            entry += [Term(language, text) for text in _split_terms(cell, entry)]
    return entry


def _split_terms(cell: str, earlier: Entry) -> list[str]:
    """A comma or a slash separates terms only if the source term has none."""
    texts = [cell]
    if _NOT_ONE_TERM.search(cell):
        texts = [_REMARK.sub("", text) for text in _LIST.split(_REMARK.sub("", cell))]
        if earlier and not _NOT_ONE_TERM.search(earlier[0].text):
            texts = [part for text in texts for part in _WEAK_LIST.split(text)]
    return [text for text in map(str.strip, texts) if text.lower() not in _NOT_A_TERM]


def _annotated(cells: list[tuple[Column, str]]) -> Entry:
    """The terms of a row that also has columns such as a status or a language."""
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
            texts = _split_terms(cell, entry)
            entry += [
                Term(code, text, True) for code in sorted(filter(None, about)) for text in texts
            ]
        elif role == "untranslated" and is_yes(cell):
            entry = [term for term in entry if term.language == source]
            entry += [Term(code, t.text) for code in sorted(filter(None, targets)) for t in entry]
        elif role in ("source_lang", "target_lang") and cell.strip():
            renamed[SOURCE if role == "source_lang" else TARGET] = cell.strip()
    return [term._replace(language=renamed.get(term.language, term.language)) for term in entry]


def _columns_of(header: list[str]) -> list[Column] | None:
    """None unless it names two sides or languages: "source, Quelle" is an entry like any other."""
    columns: list[Column] = []
    for name in header:
        sides = [column.language for column in columns if column.role == "term"]
        columns.append(_column(name.strip(), sides[-1] if sides else None))
    return columns if len({c.language for c in columns if c.role == "term"}) > 1 else None


def _is_one_sided(header: list[str]) -> bool:
    """Such as "en, status", whose statuses would otherwise be read as translations."""
    roles = [_column(name.strip(), None).role for name in header]
    return roles.count("term") == 1 and all(map(_is_heading, header))


def _is_heading(name: str) -> bool:
    """Whether it is a usual name for a column beside the terms."""
    return not name.strip() or _is_metadata(name) or _column(name, None).role != "other"


def _is_metadata(name: str) -> bool:
    return bool(_METADATA.search(" ".join(_parts(name)).lower()))


def _column(name: str, previous: str | None) -> Column:
    if _is_metadata(name):  # or "de note" would pass for a language and a script
        return Column("other")
    plain = " ".join(re.findall(r"[^\W\d_]+", name.lower()))
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, plain):
            return Column(role)
    words = re.findall(r"[^\s()\[\]:,/]+", re.sub(r"(?i)do not use|avoid", "forbidden", name))
    words = [part for word in words for part in ([word] if _code_of(word) else _parts(word))]
    role = "forbidden" if any(map(is_rejection, words)) else "term"
    words = [word for word in words if not is_rejection(word)]
    side = next((_SIDES[word.lower()] for word in words if word.lower() in _SIDES), None)
    if rest := [word for word in words if not _is_filler(word.lower())]:
        language = _code_of("-".join(rest)) or _language_named(rest)
        return Column(role, language) if language else Column("other")
    if role == "forbidden":
        return Column(role, side)
    if side is None and _SYNONYM.search(plain):
        side = previous
    elif side is None and words and previous is None:
        side = SOURCE
    return Column("term", side) if side else Column("other")


def _parts(word: str) -> list[str]:
    """Of source_term, SourceTerm or target2."""
    return [part for part in re.split(r"[-_.\d]+|(?<=[a-z])(?=[A-Z])", word) if part]


def _is_filler(word: str) -> bool:
    return word in _FILLERS or word in _SIDES or bool(_SYNONYM.search(word))


def _code_of(text: str) -> str | None:
    """The text, if it is a language code. Rare languages' codes look like ordinary words."""
    language = language_of(text) if _CODE.fullmatch(text) and text not in _FILLERS else None
    is_known = language and (len(language.base) == 2 or language.base in _names().values())
    return text if is_known else None


def _language_named(words: list[str]) -> str | None:
    """From "German", "Deutsch", "Portuguese (Brazil)", "Traditional Chinese" or "German (de)"."""
    lowered = [word.lower() for word in words]
    language = next((_names()[word] for word in lowered if word in _names()), None)
    rest = [word for word in lowered if word not in _names()]
    if language is None or not rest:
        return language
    code = _code_of(rest[0]) if len(rest) == 1 else None
    if code and re.split("[-_]", code)[0] == language:
        return code
    variety = _varieties().get(" ".join(rest))
    return variety and f"{language}-{variety}"


@cache
def _names() -> dict[str, str]:
    """Codes by CLDR's names for them, in each language itself and in a few widespread ones."""
    from babel.localedata import locale_identifiers

    codes = sorted({name.partition("_")[0] for name in locale_identifiers()})
    return {
        name: code
        for code in sorted(codes, key=len, reverse=True)  # so that a two-letter code wins
        for naming in (code, *_NAMING_LANGUAGES)
        if (name := name_of_language(code, naming))
    }


@cache
def _varieties() -> dict[str, str]:
    from babel import Locale

    regions = {code: name for code, name in Locale("en").territories.items() if code.isalpha()}
    names = {name.lower(): code for code, name in regions.items()}
    names |= {code.lower(): code for code in regions}
    names |= {"simplified": "Hans", "traditional": "Hant", "latin": "Latn", "cyrillic": "Cyrl"}
    return names | {"uk": "GB", "brazilian": "BR", "canadian": "CA", "latin america": "419"}
