"""Language codes in any form (``pt-BR``, ``deu_Latn``), and CLDR's facts about each language."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from babel import Locale
    from unicode_rbnf import RbnfEngine

# Codes that the tables keep apart, though stemmers, word lists and identifiers do not.
_ONE_LANGUAGE = {"nb": "no", "nn": "no", "fil": "tl"}
_NO_LANGUAGE = frozenset({None, "und", "mul", "mis", "zxx"})
_LARGEST_SPELT = 1_000_000


class Language(NamedTuple):
    base: str  # the shortest code, of the macrolanguage where it stands for one: "ar" for "arb"
    script: str | None  # as stated, or else the usual one
    tag: str  # all that was stated, in BCP 47: "de-Latn" for "deu_Latn"


@lru_cache(maxsize=1024)
def language_of(code: str | None) -> Language | None:
    """None where the code is missing or names no language."""
    if not code:
        return None
    import langcodes

    try:
        stated = langcodes.Language.get(code.strip())
    except ValueError:
        return None
    base = stated.prefer_macrolanguage().language
    if base is None or base in _NO_LANGUAGE or not langcodes.tag_is_valid(base):
        return None
    script = stated.script or stated.update_dict({"language": base}).maximize().script
    return Language(_ONE_LANGUAGE.get(base, base), script, stated.to_tag())


def best_matches(wanted: str, codes: Collection[str]) -> list[str]:
    """The codes that are the wanted one or, if none is, that are of its language and script."""
    tag = wanted.lower().replace("_", "-")
    exact = [code for code in codes if code.lower().replace("_", "-") == tag]
    if exact or (language := language_of(wanted)) is None:
        return exact
    return [code for code in codes if (language_of(code) or ())[:2] == language[:2]]


@lru_cache(1024)
def base_of(code: str | None) -> str | None:
    language = language_of(code)
    return language.base if language else None


@lru_cache(1024)
def country_of(code: str | None) -> str | None:
    """Where the language is most likely spoken."""
    import langcodes

    return langcodes.Language.get(code).maximize().territory if code else None


@lru_cache(1024)
def variety_of(code: str | None) -> str:
    """The same for de and deu_Latn, but not for pt-BR and pt-PT."""
    if (language := language_of(code)) is None:
        return code or ""
    regions = [part for part in language.tag.split("-") if part.isupper() or part.isdigit()]
    return "-".join([language.base, language.script or "", *regions])


@cache
def _locale(language: str | None) -> "Locale | None":
    from babel import Locale, localedata

    return Locale(language) if language and localedata.exists(language) else None


@cache
def language_names(language: str | None) -> frozenset[str]:
    """What it calls each language, in lower case."""
    locale = _locale(language)
    return frozenset(name.lower() for name in locale.languages.values()) if locale else frozenset()


def name_of_language(named: str | None, language: str | None) -> str | None:
    locale = _locale(language)
    name: str | None = locale.languages.get(named) if locale and named else None
    return name and name.lower()


@lru_cache(1024)
def english_name(code: str) -> str | None:
    """Of a whole code: "German" for deu_Latn, and "Portuguese (Brazil)" for pt-BR."""
    import langcodes

    english, language = _locale("en"), language_of(code)
    if english is None or language is None:
        return None
    stated = langcodes.Language.get(language.tag).simplify_script()
    name = english.languages.get(stated.language) or english.languages.get(language.base)
    details = english.scripts.get(stated.script), english.territories.get(stated.territory)
    return f"{name} ({', '.join(filter(None, details))})" if name and any(details) else name


@cache
def puts_percent_first(language: str | None) -> bool:
    """Turkish writes 8% as %8."""
    locale = _locale(language)
    return locale is not None and locale.percent_formats[None].pattern.startswith("%")


@cache
def _speller(language: str | None) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine

    is_known = language is not None and language in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(str(language)) if is_known else None


def words_for(number: int, language: str | None) -> frozenset[str]:
    """Its cardinals and ordinals in lower case, and the month that has this number."""
    from unicode_rbnf import FormatPurpose
    from unicode_rbnf.engine import RbnfError

    words: set[str] = set()
    if (locale := _locale(language)) and 1 <= number <= 12:
        words |= {locale.months["format"][width][number] for width in ("wide", "abbreviated")}
    if (speller := _speller(language)) and number <= _LARGEST_SPELT:
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
            with suppress(RbnfError, ValueError):  # the language has no rules for that purpose
                words |= {*speller.format_number(number, purpose).text_by_ruleset.values()}
    return frozenset(word.lower().replace("\xad", "") for word in words)


def names_a_month(text: str, language: str | None) -> bool:
    """A Gregorian month, by its full name. Case counts, so English "may" is not a month."""
    locale = _locale(language)
    months = locale.months["format"]["wide"].values() if locale else ()
    return any(month in text for month in months)
