"""A text's wording: what is left when case, spacing and punctuation are set aside."""

import re
import unicodedata

from corank_tools.core.normalization import canonical
from corank_tools.text.scripts import LETTER_VARIANTS

_MEANINGFUL = "%‰#&@′″"  # Unicode files these under punctuation
_APOSTROPHES = "´`ʼ"  # and these elsewhere
# These are no mere variants of their digits: 10² is not 102.
_OTHER_NUMBERS = ("<super>", "<sub>", "<fraction>")
# What parts two numbers, and a sign or a point before one.
_AT_NUMBERS = re.compile(r"(?<=\d)([\W_]+)(?=\d)|(?<![.0-9A-Za-z\xc0-\u052f])([-−–.])(?=[$€£¥]?\d)")
_FEET_OR_INCHES = re.compile(r"""\A([^'"]*\d)(['"])(?=[^'"]*\Z)(?![a-z])""")
# Greek asks with a semicolon.
_QUESTION_MARK = re.compile("[?？؟՞፧\u037e;](?:(?<!;)|(?<=[\u0370-\u03ff].))")
# Only its case tells milli from mega, and pico from peta.
_SMALL_PREFIX = re.compile(r"(\d\s?[mp])(?=[A-ZΩ][a-z]?\b)")
# Case folding would make "Massen" of "Maßen".
_SPECIAL_LETTERS = {"ß": "ß", "ẞ": "ß"}
_DOTTED_I = str.maketrans("Iİ", "ıi")


def _counts(letter: str) -> bool:
    kind = unicodedata.category(letter)
    return letter in _MEANINGFUL or not (kind[0] in "PZ" or kind == "Cf" or letter.isspace())


class _Kept(dict[int, str]):
    """For `str.translate`: what stands for each character. It is filled as they are met."""

    def __missing__(self, code: int) -> str:
        letter = "" if chr(code) in _APOSTROPHES else chr(code)
        if letter and letter not in _MEANINGFUL:
            if not unicodedata.decomposition(letter).startswith(_OTHER_NUMBERS):
                letter = unicodedata.normalize("NFKC", letter)
            folded = _SPECIAL_LETTERS.get(letter) or letter.casefold()
            letter = "".join(LETTER_VARIANTS.get(x, x) for x in folded if _counts(x))
        self[code] = letter
        return letter


_KEPT = _Kept()


def letters_and_digits(text: str, language: str | None = None) -> str:
    """With symbols such as € too."""
    if language in ("tr", "az"):
        text = text.translate(_DOTTED_I)
    return canonical(canonical(text).translate(_KEPT))


def wording(text: str, language: str | None = None) -> str:
    """Numbers stay apart, so 1.5 is not 15, and a question ends in "?".

    A text of nothing but marks is its own wording.
    """
    text = _SMALL_PREFIX.sub(r"\1′", text)
    if "'" in text or '"' in text:
        text = _FEET_OR_INCHES.sub(lambda found: found[1] + "′″"[found[2] == '"'], text)
    words, *rest = _AT_NUMBERS.split(text)
    parts = [letters_and_digits(words, language)]
    for between, before, words in zip(rest[::3], rest[1::3], rest[2::3]):
        marks = re.sub("[–—−]", "-", unicodedata.normalize("NFKC", between or before))
        parts += ["".join(marks.split()) or " ", letters_and_digits(words, language)]
    if not any(parts):
        return "".join(text.split())
    return "".join(parts) + ("?" if _QUESTION_MARK.search(text) else "")
