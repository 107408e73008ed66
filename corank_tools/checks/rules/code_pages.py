"""Text that was read in the wrong single-byte code page, such as Serbian "kuæa" for "kuća".

Letters outside the language's alphabet are only a hint, since names have them too. The evidence is
that another code page turns them into words of the language.
"""

import re
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

import regex

from corank_tools.text.identification import are_one_standard, best_guess, identify
from corank_tools.text.languages import Language
from corank_tools.text.scripts import alphabets_of, letters_of
from corank_tools.text.signs import sign
from corank_tools.text.word_lists import word_list

_WINDOWS = tuple(f"cp{number}" for number in range(1250, 1258))
_WRITTEN_IN = (*_WINDOWS, "cp874", "iso8859_2", "koi8_r")
_WESTERN = ("cp1252", "latin_1")
_ALSO_READ_AS = ("cp1250", "cp1251", "cp1254", "cp1257", "iso8859_2", "iso8859_4")
_LEAST_COVERAGE = 0.7  # of an alphabet, by a code page that is used for it
_QUOTES = frozenset("«»“”„‘’‚‹›\xa0")  # letters in some pages, but no sign of one
_KNOWN_ZIPF, _KNOWN_IF_SHORT_ZIPF, _SHORT_WORD = 1.0, 4.0, 3
_LEAST_UNLISTED_LETTERS = 2
_NAME_STEM = 4  # letters that an inflected name shares with the other side
_WORD = regex.compile(r"[\w\p{No}\p{So}\p{Sc}\p{Sk}\x80-\x9f¡¿§¶±×÷]+")
_ASCII_LETTER = re.compile("[A-Za-z]")
GEORGIAN = sign("[ა-ჰ]")
# Old Georgian fonts put their letters in the place of Cyrillic's, in order.
_GEORGIAN_AS_CYRILLIC = {ord("ა") + i: ord("а") + i for i in range(32)}
_LEAST_GEORGIAN_WORDS, _CYRILLIC_ZIPF = 3, 3.0


class _Misreading(NamedTuple):
    table: dict[int, str]  # from the character that shows to the one that was meant
    shown: frozenset[str]  # all that the wrong page can show
    hints: frozenset[str]  # those outside the alphabet that stand for a letter in it
    alphabet: frozenset[str]
    is_latin: bool
    is_common: bool  # it was read as Western European, which is most programs' default


@cache
def _characters(page: str) -> str:
    return bytes(range(0x80, 0x100)).decode(page, "replace")


@cache
def _misreadings(language: Language) -> list[_Misreading]:
    found, own = [], letters_of(language)
    for script, alphabet in alphabets_of(language).items():
        coverage = {page: len(alphabet.intersection(_characters(page))) for page in _WRITTEN_IN}
        needed = max(*coverage.values(), _LEAST_COVERAGE * len(alphabet))
        for right in (_characters(page) for page in _WRITTEN_IN if coverage[page] >= needed):
            for page in (*_WESTERN, *_ALSO_READ_AS):
                wrong = _characters(page)
                table = {ord(a): b for a, b in zip(wrong, right) if a not in (b, "\ufffd")}
                hints = {chr(a) for a, b in table.items() if b.lower() in alphabet} - _QUOTES
                if foreign := frozenset(hint for hint in hints if hint.lower() not in own):
                    kind = script == "Latn", page in _WESTERN
                    found.append(_Misreading(table, frozenset(wrong), foreign, alphabet, *kind))
    return found


@cache
def _hint(language: Language) -> re.Pattern[str]:
    """Finds a hint of any misreading. A text without one costs nothing more."""
    hints = "".join({hint for each in _misreadings(language) for hint in each.hints})
    return re.compile(f"[{hints}]" if hints else "\\A(?!)")


def _fits_alphabet(word: str, misreading: _Misreading) -> bool:
    if not misreading.is_latin and _ASCII_LETTER.search(word):
        return False
    meant = [misreading.table.get(ord(character)) for character in word]
    return all(x.lower() in misreading.alphabet or x in "–—…№،؛؟" for x in meant if x)


def _is_confirmed(words: list[str], misreading: _Misreading, language: Language) -> bool:
    """Whether at least half of these become words of the language, which they are not now."""
    fitting = [word for word in words if _fits_alphabet(word, misreading)]
    meant = [word.translate(misreading.table).lower() for word in fitting]
    if (known := word_list(language.base)) is None:
        # CLD2 is then the witness, and a capitalized word may be a name.
        hints = [x for word in fitting if not word.istitle() for x in word if x in misreading.hints]
        return (
            len(fitting) == len(words)
            and len(hints) >= _LEAST_UNLISTED_LETTERS
            and are_one_standard(best_guess(" ".join(meant)), language.base)
        )
    before, after = known.zipfs([word.lower() for word in fitting]), known.zipfs(meant)
    confirmed = sum(
        new > max(old, _KNOWN_ZIPF if len(word) > _SHORT_WORD else _KNOWN_IF_SHORT_ZIPF)
        for word, old, new in zip(meant, before, after)
    )
    return 2 * confirmed >= len(words)


def _are_misspelt(words: list[str], text: str, other: str, language: Language) -> bool:
    """For words too rare for any list: whether none is a name, a loan word or another language."""
    lists = word_list(language.base), word_list("en")
    lowercase = [word.lower() for word in words]
    if not all(known and not any(known.zipfs(lowercase)) for known in lists):
        return False
    first_word, plain_other = _WORD.findall(text)[0], _without_accents(other)
    for word in words:
        is_name = word.istitle() and word != first_word
        if is_name or not word.isalpha() or _without_accents(word[:_NAME_STEM]) in plain_other:
            return False
    return (guess := identify(text)) is None or are_one_standard(guess, language.base)


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", text))


def may_be_misread(text: str, language: Language | None) -> bool:
    """Whether it has a foreign character that some code page would make a letter of its own."""
    return not text.isascii() and language is not None and bool(_hint(language).search(text))


def rereadings(text: str, other: str, language: Language | None) -> frozenset[str]:
    """What the text was meant to be, by each code page that fits. Empty for a correct text.

    A reading that leaves any word in doubt is given as the text itself. `other` is the pair's other
    side, whose words are names.
    """
    if language is None or not may_be_misread(text, language):
        return frozenset()
    names = set(_WORD.findall(other))
    words = [word for word in _WORD.findall(text) if not word.isascii() and word not in names]
    letters = {x for word in words for x in word if not x.isascii() and x.isalpha()}
    confirmed, likely = set(), set()
    for misreading in _misreadings(language):
        hinted = [word for word in words if len(word) > 1 and not misreading.hints.isdisjoint(word)]
        if not hinted or not letters <= misreading.shown:
            continue
        # What this reading leaves as it is may show that another is the right one.
        untouched = "".join(x for word in words for x in word if ord(x) not in misreading.table)
        is_whole = not _hint(language).search(untouched) and all(
            _fits_alphabet(word, misreading) for word in words
        )
        if _is_confirmed(hinted, misreading, language):
            confirmed.add(_reread(text, names, misreading) if is_whole else text)
        elif is_whole and misreading.is_common and _are_misspelt(hinted, text, other, language):
            likely.add(_reread(text, names, misreading))
    return frozenset(confirmed - {text} or confirmed or likely)


def _reread(text: str, names: set[str], misreading: _Misreading) -> str:
    parts: list[str] = regex.split(f"({_WORD.pattern})", text)
    return "".join(part if part in names else part.translate(misreading.table) for part in parts)


def is_cyrillic_in_georgian(text: str) -> bool:
    if (meant := text.translate(_GEORGIAN_AS_CYRILLIC)) == text:
        return False
    words = re.findall("[а-я]{4,}", meant)
    lists = filter(None, (word_list(code, "small") for code in ("ru", "bg")))
    known = max(sum(zipf >= _CYRILLIC_ZIPF for zipf in each.zipfs(words)) for each in lists)
    return known >= max(_LEAST_GEORGIAN_WORDS, len(words) / 2)
