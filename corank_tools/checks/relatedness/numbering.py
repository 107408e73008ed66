"""Line numbers that were left on one side of a corpus, as in "4101- The market opens early"."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"""\s*["“«]?(\d{1,9})(?:\s*[-–.):]\s+|[-–)](?=[^\W\d])|\s+)(?=\S)""")
_LIST_MARK = re.compile(r"\W*\w{1,4}\s?[.)、）．:-]\s|\W*\w{1,3}[、）．]")
_DIGITS = re.compile(r"\d+")
_REACH, _LEAST_IN_SERIES = 4, 3  # rows
_LEAST_CHARACTERS = 12  # after the number: "2. Kapitel" may be all of "Chapter two"


def numbered_rows(texts: Sequence[str], others: Sequence[str]) -> set[int]:
    """The rows that start with a number that rises by one a row, and that the other side lacks."""
    numbers = {
        row: int(found[1])
        for row, found in enumerate(map(_NUMBER.match, texts))
        if found and not _mentions(others[row], int(found[1]))
    }

    def series(row: int) -> list[int]:
        return [i for i in _near(row) if i in numbers and numbers[i] - numbers[row] == i - row]

    # A number that counts something, as in "3 hours ago", is not followed by a whole sentence.
    sentences = {row for row in numbers if _is_a_sentence(texts[row], others[row])}
    runs = (run for run in map(series, sentences) if len(sentences & {*run}) >= _LEAST_IN_SERIES)
    in_series = {row for run in runs for row in run}
    # Rows get dropped and moved, so a number of the same size beside a series is one of them.
    sizes = {(row, len(str(numbers[row]))) for row in in_series}
    return in_series | {
        row for row in sentences if any((i, len(str(numbers[row]))) in sizes for i in _near(row))
    }


def _near(row: int) -> range:
    return range(row - _REACH, row + _REACH + 1)


def _mentions(text: str, number: int) -> bool:
    return any(len(digits) < 10 and int(digits) == number for digits in _DIGITS.findall(text))


def _is_a_sentence(text: str, other: str) -> bool:
    rest = without_number(text)
    has_mark = not text[: -len(rest)].rstrip(" ")[-1:].isdigit()
    is_long = len(rest) >= (_LEAST_CHARACTERS if has_mark else 4 * _LEAST_CHARACTERS)
    return is_long and not rest[0].islower() and not _LIST_MARK.match(other)


def without_number(text: str) -> str:
    """An opening quotation mark before the number stays."""
    found = _NUMBER.match(text)
    return text if found is None else text[: found.start(1)].strip() + text[found.end() :]
