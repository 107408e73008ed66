"""How a language writes numbers, months and the names of languages, from Unicode's CLDR.

Each takes a base code, and finds nothing for a language that CLDR lacks.
"""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from corank_tools.text.languages import language_of

if TYPE_CHECKING:
    from babel import Locale
    from unicode_rbnf import RbnfEngine

_LARGEST_SPELT = 1_000_000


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
    return name and name + f" ({', '.join(filter(None, details))})" * any(details)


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
            try:
                words |= {*speller.format_number(number, purpose).text_by_ruleset.values()}
            except (RbnfError, ValueError):  # the language has no rules for that purpose
                continue
    return frozenset(word.lower().replace("\xad", "") for word in words)


def names_a_month(text: str, language: str | None) -> bool:
    """A Gregorian month, by its full name. English "may" and "march" are none."""
    locale = _locale(language)
    months = locale.months["format"]["wide"].values() if locale else ()
    return any(month in text for month in months)
