"""Words' dictionary forms, by simplemma."""

from functools import cache, lru_cache

from corank_tools.checks.terms.words import folded

_ITS_CODES = {"no": "nb", **dict.fromkeys(("bs", "hr", "sr"), "hbs")}
# These inflect not at all, or only at a stem's end.
_UNINFLECTED = frozenset({"zh", "yue", "ja", "vi", "th", "lo", "km", "my"})


@cache
def _code(language: str | None) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _ITS_CODES.get(language or "", language)
    return code if code in SUPPORTED_LANGUAGES else None


def has_known_forms(language: str | None) -> bool:
    """Whether a term that is not found can be taken to be absent. With no language, it is."""
    return language is None or language in _UNINFLECTED or _code(language) is not None


@lru_cache(1 << 16)
def lemma_of(word: str, language: str | None) -> str:
    """Of a word as it is written, and folded. A word that is not listed is its own."""
    if (code := _code(language)) is None or not word.isalpha():
        return folded(word)
    import simplemma

    return folded(simplemma.lemmatize(word, code, low_memory=True))


def is_listed(word: str, language: str | None) -> bool:
    import simplemma

    return (code := _code(language)) is not None and simplemma.is_known(word, code, low_memory=True)
