"""Words' dictionary forms, by simplemma."""

from functools import cache, lru_cache

from corank_tools.checks.terms.words import folded
from corank_tools.text.languages import language_of

_ITS_CODES = {"no": "nb", **dict.fromkeys(("bs", "hr", "sr"), "hbs")}
# These inflect not at all, or only at a stem's end.
_UNINFLECTED = frozenset({"zh", "yue", "ja", "vi", "th", "lo", "km", "my"})


@cache
def _code(language: str | None) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if (parsed := language_of(language)) is None:
        return None
    # The code as stated comes first, since Nynorsk has its own dictionary within Norwegian.
    codes = parsed.tag.partition("-")[0], _ITS_CODES.get(parsed.base, parsed.base)
    return next((code for code in codes if code in SUPPORTED_LANGUAGES), None)


def has_known_forms(language: str | None) -> bool:
    """Whether a term that is not found can be taken to be absent. With no language, it is."""
    return language is None or language in _UNINFLECTED or _code(language) is not None


@lru_cache(1 << 16)
def lemma_of(word: str, language: str | None) -> str:
    """Of a word as it is written, and folded. A word that is not listed is its own."""
    # Only the first character, since a vowel sign is not a letter to isalpha().
    if (code := _code(language)) is None or not word[:1].isalpha():
        return folded(word)
    import simplemma

    return folded(simplemma.lemmatize(word, code, low_memory=True))


def is_listed(word: str, language: str | None) -> bool:
    import simplemma

    return (code := _code(language)) is not None and simplemma.is_known(word, code, low_memory=True)
