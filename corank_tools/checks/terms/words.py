"""Split and normalize a text into the words that terms are matched against."""

import re
from functools import lru_cache
from itertools import accumulate
from unicodedata import normalize

from corank_tools.text._tokenize import space_words

# "E-Mail" is "e mail", "l'usager" holds "usager", and Persian joins its endings with U+200C.
_JOINS = re.compile("[-'\u2010\u2011\u2019\u02bc\u05be\u200c\u30fb®™]")
_OTHER_WIDTHS = re.compile("[\ufb00-\uffef]+")  # ligatures, full-width Latin, half-width kana
# The dot of a lowered İ, stress, the vowel marks of Hebrew and Arabic, and Arabic's filler.
_OPTIONAL = re.compile("[\u0301\u0307\u0591-\u05c7\u0640\u064b-\u0652\u0670]")
_SAME_LETTERS = str.maketrans("ıёşţأإآٱؤئىیکךםןףץ", "iеșțااااءءييكכמנפצ")
_STRAY_STOP = re.compile(r"(?<=[^\W\d]{5})\.$")  # after a shorter word it may abbreviate: "no."
# The ending of a Japanese verb or adjective, and the long vowel that サーバー may go without.
_JAPANESE_ENDING = re.compile(
    "(?<=[\u4e00-\u9fffァ-ー]{2})(?:する|な)$|(?<=[\u4e00-\u9fff])[うくぐすつぶむるい]$"
    "|(?<=[\u4e00-\u9fff][ぁ-ゖ])[るい]$|(?<=[ァ-ー]{3})ー$"
)


def without_ending(term: str) -> str:
    """Without a stray full stop, or the ending that inflects in a script without spaces."""
    if term.endswith("."):
        term = _STRAY_STOP.sub("", term)
    return term if term.isascii() else _JAPANESE_ENDING.sub("", term)


def written_words(text: str) -> list[str]:
    """Words and punctuation marks. In a script without spaces, each character is a word."""
    if not text.isascii():
        text = _OTHER_WIDTHS.sub(lambda run: normalize("NFKC", run[0]), text)
    return space_words(_JOINS.sub(" ", text), True).split()


def folded(text: str) -> str:
    """Without case, and without optional marks and interchangeable letters."""
    if text.isascii():
        return text.lower()
    return _OPTIONAL.sub("", text.casefold()).translate(_SAME_LETTERS)


_folded_word = lru_cache(1 << 16)(folded)


def words_of(text: str) -> list[str]:
    """The `written_words`, folded."""
    if text.isascii():
        return written_words(text.lower())
    return list(map(_folded_word, written_words(text)))


def dictionary_words(text: str) -> list[str]:
    """Cut a text that has no spaces where ICU's dictionaries do. The pieces add up to it."""
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(text, "und"))


def word_starts(words: list[str]) -> set[int]:
    """The indexes in a list of `written_words` where a dictionary's word starts, and its end."""
    cuts = {0, *accumulate(map(len, dictionary_words("".join(words))))}
    offsets = accumulate(map(len, words), initial=0)
    return {index for index, offset in enumerate(offsets) if offset in cuts}
