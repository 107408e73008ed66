"""A text's wording: what is left when case, spacing and punctuation are set aside."""

import re
import unicodedata

from corank_tools.core.sameness import canonical

_MEANINGFUL = "%‰#&@"  # Unicode files these under punctuation
# These are no mere variants of their digits: 10² is not 102.
_OTHER_NUMBERS = ("<super>", "<sub>", "<fraction>")
# What parts two numbers, and a sign or a point before one.
_AT_NUMBERS = re.compile(r"(?<=\d)([\W_]+)(?=\d)|(?<![\w.])([-−.])(?=\d)")
_DOTTED_I = str.maketrans("Iİ", "ıi")


class _Kept(dict[int, str]):
    """For `str.translate`: what stands for each character. It is filled as they are met."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if not unicodedata.decomposition(letter).startswith(_OTHER_NUMBERS):
            letter = unicodedata.normalize("NFKC", letter)
        self[code] = "".join(
            each
            for each in letter.casefold()
            if (unicodedata.category(each)[0] not in "PZ" and not each.isspace())
            or each in _MEANINGFUL
        )
        return self[code]


_KEPT = _Kept()


def wording(text: str, language: str | None = None) -> str:
    """Numbers stay apart, so 1.5 is not 15. A text of nothing but marks is its own wording."""
    text = canonical(text)
    if language in ("tr", "az"):
        text = text.translate(_DOTTED_I)
    words, *rest = _AT_NUMBERS.split(text)
    parts = [words.translate(_KEPT)]
    for between, before, words in zip(rest[::3], rest[1::3], rest[2::3]):
        marks = unicodedata.normalize("NFKC", between or before).replace("–", "-").replace("−", "-")
        parts += ["".join(marks.split()) or " ", words.translate(_KEPT)]
    return "".join(parts) or "".join(text.split())
