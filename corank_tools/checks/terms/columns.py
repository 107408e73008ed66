"""What each column of a glossary holds, from its header."""

import re
from functools import cache
from typing import Literal, NamedTuple

from corank_tools.checks.terms.entries import SOURCE, TARGET, is_rejection
from corank_tools.text.languages import language_of
from corank_tools.text.locales import name_of_language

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
_ABOUT = re.compile(
    r"\b(?:key|concept|domain|subject|category|context|pos"
    r"|(?:definition|description|note|comment|remark)s?)\b"
)
_FILLERS = {"term", "terms", "text", "word", "phrase", "canform", "preferred", "approved", "in"}
_CODE = re.compile(r"(?i)[a-z]{2,3}(?:[-_](?:[a-z]{4}|[a-z]{2}|\d{3})\b){0,2}")
_NAMING_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "ru", "ja", "zh")


class Column(NamedTuple):
    role: Role
    language: str | None = None


def columns_of(header: list[str]) -> list[Column] | None:
    """None unless it names two sides or languages: "source, Quelle" is an entry like any other."""
    columns: list[Column] = []
    for name in header:
        sides = [column.language for column in columns if column.role == "term"]
        columns.append(_column(name.strip(), sides[-1] if sides else None))
    return columns if len({c.language for c in columns if c.role == "term"}) > 1 else None


def is_one_sided(header: list[str]) -> bool:
    """As "en, status" is, whose statuses would otherwise pass for translations."""
    roles = [_column(name.strip(), None).role for name in header]
    return roles.count("term") == 1 and all(map(is_heading, header))


def is_heading(name: str) -> bool:
    """Whether it is a usual name for a column beside the terms."""
    return not name.strip() or _is_about(name) or _column(name, None).role != "other"


def _is_about(name: str) -> bool:
    return bool(_ABOUT.search(" ".join(_parts(name)).lower()))


def _column(name: str, previous: str | None) -> Column:
    if _is_about(name):  # or "de note" would pass for a language and a script
        return Column("other")
    plain = " ".join(re.findall(r"[^\W\d_]+", name.lower()))
    for role, pattern in _ROLES.items():
        if re.fullmatch(pattern, plain):
            return Column(role)
    words = re.findall(r"[^\s()\[\]:,/]+", re.sub(r"(?i)do not use|avoid", "forbidden", name))
    words = [part for word in words for part in ([word] if code_of(word) else _parts(word))]
    role = "forbidden" if any(map(is_rejection, words)) else "term"
    words = [word for word in words if not is_rejection(word)]
    side = next((_SIDES[word.lower()] for word in words if word.lower() in _SIDES), None)
    if rest := [word for word in words if not _says_nothing(word.lower())]:
        language = code_of("-".join(rest)) or _language_named(rest)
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


def _says_nothing(word: str) -> bool:
    return word in _FILLERS or word in _SIDES or bool(_SYNONYM.search(word))


def code_of(text: str) -> str | None:
    """The text, if it is a language's code. Most words of three letters are some rare one's."""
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
    code = code_of(rest[0]) if len(rest) == 1 else None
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
        for code in sorted(codes, key=len, reverse=True)  # so that the better known prevails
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
