"""Language codes, however they are written: ``pt-BR``, ``zh-Hant``, ``deu_Latn``, ``arb``."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

# Codes that the tables keep apart, though stemmers, word lists and identifiers do not.
_ONE_LANGUAGE = {"nb": "no", "nn": "no", "fil": "tl"}
_NO_LANGUAGE = frozenset({None, "und", "mul", "mis", "zxx"})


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
    exact = [
        code for code in codes if code.lower().replace("_", "-") == wanted.lower().replace("_", "-")
    ]
    if exact or (language := language_of(wanted)) is None:
        return exact
    return [code for code in codes if (language_of(code) or ())[:2] == language[:2]]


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
