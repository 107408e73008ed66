"""A text's wording: what is left when case, spacing and punctuation are set aside."""

import re
import unicodedata
from functools import cache, lru_cache

from corank_tools.core.normalization import canonical
from corank_tools.text._wording import (
    Translator,
    has_question_mark,
    may_have_unit,
    split_at_numbers,
)
from corank_tools.text.scripts import LETTER_VARIANTS

_MEANINGFUL = "%‰#&@′″"  # Unicode files these under punctuation
_APOSTROPHES = "´`ʼ"  # and these elsewhere
# These are no mere variants of their digits: 10² is not 102.
_OTHER_NUMBERS = ("<super>", "<sub>", "<fraction>")
_FEET_OR_INCHES = re.compile(r"""\A([^'"]*\d)(['"])(?=[^'"]*\Z)(?![a-z])""")
# Only its case tells milli from mega, and pico from peta.
_SMALL_PREFIX = re.compile(r"(\d\s?[mp])(?=[A-ZΩ][a-z]?\b)")
# Case folding would make "Massen" of "Maßen".
_SPECIAL_LETTERS = {"ß": "ß", "ẞ": "ß"}
# Hangul's jamo and Kirat Rai's vowels: the only letters that NFC joins to the one before.
_JOINING_LETTERS = re.compile("[\u1160-\u11ff\U00016d67\U00016d68]")


def _counts(letter: str) -> bool:
    is_ignored = unicodedata.category(letter).startswith(("P", "Z", "Cc", "Cf"))
    return letter in _MEANINGFUL or not is_ignored


@cache
def _folded(letter: str) -> str:
    if letter in _APOSTROPHES:
        return ""
    if letter in _MEANINGFUL:
        return letter
    if not unicodedata.decomposition(letter).startswith(_OTHER_NUMBERS):
        letter = unicodedata.normalize("NFKC", letter)
    folded = _SPECIAL_LETTERS.get(letter) or letter.casefold()
    return "".join(LETTER_VARIANTS.get(x, x) for x in folded if _counts(x))


def _folded_if_stable(letter: str) -> str | None:
    """None if `canonical` might change it, as it does a mark that joins the letter before it."""
    for each in letter + _folded(letter):
        is_mark = unicodedata.category(each) in ("Mn", "Mc", "Cf")
        if is_mark or canonical(each) != each or _JOINING_LETTERS.match(each):
            return None
    return _folded(letter)


_fold_stable_text = Translator(_folded_if_stable).translate


def letters_and_digits(text: str, language: str | None = None) -> str:
    """With symbols such as € too."""
    if language in ("tr", "az"):
        text = text.replace("I", "ı").replace("İ", "i")
    if (folded := _fold_stable_text(text)) is not None:
        return folded
    return canonical("".join(map(_folded, canonical(text))))


@lru_cache(1024)
def _separator(marks: str) -> str:
    return "".join(re.sub("[–—−]", "-", unicodedata.normalize("NFKC", marks)).split()) or " "


def wording(text: str, language: str | None = None) -> str:
    """Numbers stay apart, so 1.5 is not 15, and a question ends in "?".

    A text of nothing but marks is its own wording.
    """
    if may_have_unit(text):
        text = _SMALL_PREFIX.sub(r"\1′", text)
        text = _FEET_OR_INCHES.sub(lambda found: found[1] + "′″"[found[2] == '"'], text)
    parts = split_at_numbers(text)
    words = letters_and_digits(parts[0], language)
    if len(parts) > 1:
        for marks, part in zip(parts[1::2], parts[2::2]):
            words += _separator(marks) + letters_and_digits(part, language)
    if not words:
        return "".join(text.split())
    return words + "?" if has_question_mark(text) else words
