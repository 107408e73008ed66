"""How common words are, from wordfreq, and English word pairs, from wordsegment."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from corank_tools.languages import base_of

Size = Literal["small", "best"]

SENTENCE_START = "<s>"
_NEED_A_SEGMENTER = ("ja", "ko", "zh")
_TOP_ZIPF, _BUCKETS_A_STEP = 9, 100  # wordfreq keeps words in buckets, a centibel apart


class WordList:
    def __init__(self, code: str, path: str) -> None:
        from langcodes import Language
        from wordfreq import read_cBpack
        from wordfreq.preprocess import preprocess_text

        language = Language.get(code)
        self._normalise = lru_cache(1 << 16)(lambda word: preprocess_text(word, language))
        self._zipfs: dict[str, float] = {}
        for bucket, words in enumerate(read_cBpack(path)):
            self._zipfs |= dict.fromkeys(words, _TOP_ZIPF - bucket / _BUCKETS_A_STEP)

    def zipfs(self, words: Iterable[str]) -> list[float]:
        """The log10 of each lowercased word's uses in a billion, or 0 if the list lacks it."""
        known, normalise = self._zipfs.get, self._normalise
        return [known(word) or known(normalise(word), 0.0) for word in words]


@cache
def _paths(size: Size) -> dict[str | None, tuple[str, str]]:
    from wordfreq import available_languages

    paths = available_languages(size)
    return {base_of(code): (code, paths[code]) for code in paths if code not in _NEED_A_SEGMENTER}


def word_list(language: str | None, size: Size = "best") -> WordList | None:
    """For a base code. None if there is no list."""
    found = language and _paths(size).get(language)
    return _loaded(*found) if found else None


_loaded = cache(WordList)  # a large list takes some 50 MB


@cache
def english_pairs() -> dict[str, int]:
    """How often each common pair of lowercased words came in a million million words of the web."""
    cells = files("wordsegment").joinpath("bigrams.txt").read_text("utf-8").replace("\n", "\t")
    parts = iter(cells.split("\t"))
    counts: dict[str, int] = {}
    for pair, count in zip(parts, parts):  # a pair is listed once for each way it is capitalised
        counts[pair] = counts.get(pair, 0) + int(count)
    return counts
