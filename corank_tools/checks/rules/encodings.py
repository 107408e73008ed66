"""Text that was decoded wrongly: UTF-8 as a code page ("cafÃ©"), or one code page as another.

In Serbian "kuæa" for "kuća", the foreign letter is only a hint, since names have such letters too.
The evidence is that another code page turns it into a word of the language.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

import regex

from corank_tools.text.identification import are_one_standard, best_guess, identify
from corank_tools.text.languages import Language, language_of
from corank_tools.text.scripts import alphabets_of, letters_of
from corank_tools.text.signs import sign
from corank_tools.text.tokenizers import lowercase_words
from corank_tools.text.word_lists import WordList, word_list

_PAGES = ("latin_1", "sloppy-windows-1252", "sloppy-windows-1250", "iso8859_2", "iso8859_16")
_TRAILING = "\x80-\xbf" + "".join(
    bytes(range(0x80, 0xC0)).decode(page, "ignore")
    for page in ("cp1252", "cp1250", "cp1251", "iso8859_2", "iso8859_16")
)
# ftfy is slow, so it sees only a text with the first two bytes of a character in UTF-8, as these
# code pages show them, or with what Mac Roman and DOS make of the commonest.
_SUSPECT = re.compile(
    rf"[Â-ôĂĹĐŃРСв√‚├](?:(?<=[Â-ôĂĹĐŃРСв])[{_TRAILING}]+|(?<=[ÂÃ]) |(?<=[√├])\S|(?<=‚)Ä)"
)
MOJIBAKE = sign(f"[Â-ôĂĹĐŃРСв][{_TRAILING}]", "Ã", "Â ", "[√├]", "‚Ä")
# No word has these, though ftfy would want more evidence: a capital, or "â", and then a symbol.
_CERTAIN = re.compile("[ÂÃ][\x80-\xaa\xac-\xba\xbc-\xbf]|[a-z][ÂÃĂÄÅ][^\0-\x7f]|â[€\x80]|Å[’“]\\w")
# A word in capitals that ends a quotation, as in «ROMÃ», only looks like two bytes.
_QUOTED_CAPITALS = re.compile(r"(?<=[A-ZÇ])(?:[ÃĂÄ-Ý][»”’…]|Â[”’…])(?!\w)")
# One garbled letter that stands by itself, as in a text about encodings.
_SPECIMEN = re.compile(rf"(?<!\w)[ÃÄÅ][{_TRAILING}](?!\w)")

# The first byte of a character whose second was dropped, or became a space.
_HALF = re.compile(r"[a-z]Ã(?![A-Z]|[^\0-\x7f])|â€(?![^\0-\x7f\ufffd])")
_INITIAL_HALF = re.compile(r"(?<!\w)(?:Ã(?=[a-z]| [ a-z])|Â(?=[ \xa0]))")
_LONE_LEAD = re.compile(r"Ã(?![^\0-\x7f])|Å(?= [a-z])")
_MARKED_WORD = re.compile(r"([^\W\d_]*)\0(.)( ?)([^\W\d_]*)")
_STRAY_LEAD = re.compile(rf"(?:[ÂÃĂÄÅĹÈ]|â(?![a-z]))(?![{_TRAILING}])")
# Two bytes of another code page may be valid UTF-8 by chance.
_MIXED_SCRIPTS = re.compile("[À-ÿ][\u02b0-\u02ff\u0370-\u1dff]|[\u02b0-\u02ff\u0370-\u1dff][À-ÿ]")
_SURE_ZIPF_GAP = 1.5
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


@lru_cache(4)  # the repair and the check both ask, of each side
def is_mojibake(text: str, other: str, language: Language | None) -> bool:
    """`other` is the pair's other side. A garbled letter that both have may be their subject."""
    for specimen in _specimens(text, other):
        text = text.replace(specimen, " ")
    text = _QUOTED_CAPITALS.sub("", text)
    if any(_is_foreign(lead, text, language) for lead in _INITIAL_HALF.findall(text)):
        return True
    text = _INITIAL_HALF.sub("A", text)
    if _HALF.search(text) or not _SUSPECT.search(text):
        return bool(_HALF.search(text))
    return (
        bool(_CERTAIN.search(text) and any(_decodings(text)))
        or _by_ftfy(text, may_guess=True) != text
    )


def _specimens(text: str, other: str) -> list[str]:
    return [found for found in _SPECIMEN.findall(other) if found in text]


def _is_foreign(lead: str, text: str, language: Language | None) -> bool:
    """Whether an initial Ã or Â is garbled. In many small languages, words do begin with one."""
    if (language := language or language_of(identify(text))) is None:
        return text.replace(lead, "").isascii()
    return word_list(language.base, "small") is not None


def _by_ftfy(text: str, may_guess: bool = False) -> str:
    """ftfy also decodes a text that is garbled twice, or only in part."""
    import ftfy

    return ftfy.fix_encoding(
        text, fix_c1_controls=False, restore_byte_a0=may_guess, replace_lossy_sequences=may_guess
    )


def _decodings(text: str) -> Iterator[str]:
    """The text decoded by each code page in which the whole text is valid UTF-8."""
    import ftfy.bad_codecs  # noqa: F401  # registers the sloppy codecs

    for page in _PAGES:
        with suppress(UnicodeError):
            yield text.encode(page).decode()


def _clear_winner(choices: list[tuple[float, str]]) -> str | None:
    (most, best), (next_most, _), *_ = sorted([*choices, (0, "")], reverse=True)
    return best if most - next_most >= _SURE_ZIPF_GAP else None


def _decoded(text: str, known: WordList | None) -> str | None:
    """Where code pages disagree, a letter beats a symbol, and then the language's words decide."""
    if text.isascii():
        return text
    found = {_by_ftfy(each) for each in set(_decodings(text))}
    if not found:
        return None if _STRAY_LEAD.search(text) or _HALF.search(text) else _by_ftfy(text)
    letters = {each: sum(map(str.isalpha, each)) for each in found}
    found = {each for each in found if letters[each] == max(letters.values())}
    if len(found) == 1:
        return found.pop()
    if known is None:
        return None
    return _clear_winner(
        [(sum(known.zipfs(lowercase_words(each).split())), each) for each in found]
    )


def _with_lost_letter(found: re.Match[str], known: WordList | None) -> str:
    """Of the letters whose second byte is blank in Windows-1252, the one that makes a word."""
    start, lead, space, end = found.groups()
    if known is None:
        return "à" if lead + space == "A " and not start + end else found[0]
    if lead == "S":
        letters = "Š"
    elif len(start) > 1 and start.isupper():
        letters = "ÁÍÏÝ"
    else:
        letters = "àí" if space or start else "ÁÍÏÝ"
    words = [start + letter + end for letter in letters]
    choices = list(zip(known.zipfs([word.lower() for word in words]), words))
    if "à" in letters and space and end:  # two spaces became one
        choices.append((min(known.zipfs([f"{start.lower()}à", end.lower()])), f"{start}à {end}"))
    return _clear_winner(choices) or found[0]


def without_mojibake(text: str, other: str, language: Language | None) -> str:
    """The right text or, where any of it is uncertain, the text unchanged."""
    if not is_mojibake(text, other, language) or _specimens(text, other) or "\0" in text:
        return text
    known = word_list(language.base if language else identify(text))
    # A lone first byte is marked in ASCII, so that the rest decodes.
    marked = _LONE_LEAD.sub(lambda lead: "\0A" if lead[0] == "Ã" else "\0S", text)
    decoded = _decoded(marked.replace("Â ", "Â\xa0"), known) or "\0"
    whole = _MARKED_WORD.sub(lambda found: _with_lost_letter(found, known), decoded)
    is_uncertain = "\0" in whole or _MIXED_SCRIPTS.search(whole) or is_mojibake(whole, "", language)
    return text if is_uncertain else whole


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
        # With no word list, CLD2 decides. A capitalized word may be a name.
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
    """Whether another code page would turn a foreign character into a letter of the language."""
    return not text.isascii() and language is not None and bool(_hint(language).search(text))


def rereadings(text: str, other: str, language: Language | None) -> frozenset[str]:
    """What the text was meant to be, by each code page that fits. Empty for a correct text.

    A reading that leaves any word uncertain gives the text unchanged. `other` is the pair's other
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
