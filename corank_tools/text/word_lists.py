"""How common words are, from wordfreq, and English word pairs, from wordsegment."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from corank_tools.text._lexicon import Lexicon
from corank_tools.text.languages import base_of

Size = Literal["small", "best"]

_NEED_A_SEGMENTER = ("ja", "ko", "zh")
_SHARED_LISTS = {"hr": "sr", "bs": "sr"}  # wordfreq has one for all three, which it calls "sh"
_TOP_ZIPF, _BUCKETS_A_STEP = 9, 100  # wordfreq keeps words in buckets, a centibel apart


class WordList:
    def __init__(self, code: str, path: str) -> None:
        from langcodes import Language
        from wordfreq import read_cBpack
        from wordfreq.preprocess import preprocess_text

        language = Language.get(code)
        buckets = read_cBpack(path)
        self._zipfs = zipfs = Lexicon(sum(map(len, buckets)))
        for bucket, words in enumerate(buckets):
            zipfs.add(words, _TOP_ZIPF - bucket / _BUCKETS_A_STEP)
        self._once_normalised = lru_cache(1 << 16)(
            lambda word: zipfs.numbers([preprocess_text(word, language)])[0]
        )

    def zipfs(self, words: list[str]) -> list[float]:
        """The log10 of each lowercased word's uses in a billion, or 0 if the list lacks it."""
        return self._zipfs.numbers(words, self._once_normalised)


@cache
def _paths(size: Size) -> dict[str | None, tuple[str, str]]:
    from wordfreq import available_languages

    paths = available_languages(size)
    return {base_of(code): (code, paths[code]) for code in paths if code not in _NEED_A_SEGMENTER}


def prepare() -> None:
    """Before workers are forked, so that each does not import wordfreq for itself."""
    _paths("small")


def word_list(language: str | None, size: Size = "best") -> WordList | None:
    """For a base code. None if there is no list."""
    found = language and _paths(size).get(_SHARED_LISTS.get(language, language))
    return _loaded(*found) if found else None


_loaded = cache(WordList)


@cache
def english_pairs() -> Lexicon:
    """How often each common pair of lowercased words came in a million million words of the web."""
    table = files("wordsegment").joinpath("bigrams.txt").read_bytes()
    pairs = Lexicon(table.count(b"\t"))
    pairs.add_counts(table)  # a pair is listed once for each way it is capitalised
    return pairs
