"""The numbers in a text, read so that each language's way of writing one gives the same."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from unicodedata import decimal

DIGIT = re.compile(r"\d")
_NUMERAL = re.compile(
    r"\d+(?:[.,:'’٫٬，．：]\d+|[ \xa0\u202f\u2009]\d{3}(?!\d)|(?<=\d)[万萬億亿兆만억조]\d+)*"
)
_UNIT = re.compile(r"[\s-]?°?\s?([%'′\u3400-\u9fff]|[^\W\d_]+)")
_MOST_DIGITS, _CONTEXT = 40, 24
_GROUPED = re.compile(r"\d{1,3}(?:\D\d{2,3})*\D\d{3}")
_MYRIADS = re.compile("[万萬億亿兆만억조]")


class Numeral(NamedTuple):
    parts: tuple[str, ...]  # its runs of digits, in ASCII
    written: str
    digits: frozenset[str]  # without separators or powers of ten: 1.5 million has those of 150万
    values: frozenset[float]  # 1,500 has two, since a comma may be a decimal point
    amount: float  # the likelier of them
    unit: str = ""  # the word after it, if any
    after: str = ""  # the next few characters


def significant(digits: str) -> str:
    return digits.strip("0") or "0"


@lru_cache(4096)
def _read(written: str) -> Numeral:
    if not written.isascii():
        written = DIGIT.sub(lambda digit: str(decimal(digit[0])), written)
    *before, last = parts = tuple(re.findall(r"\d+", written))
    whole = {"".join(parts)}
    if _MYRIADS.search(written):  # 3万500 is 30500
        whole.add("".join(part.zfill(4) for part in parts))
    values = {float(f"{''.join(before)}.{last}" if before else last)}
    if _GROUPED.fullmatch(written):
        values.add(float("".join(parts)))
    return Numeral(
        parts, written, frozenset(map(significant, whole)), frozenset(values), max(values)
    )


def numerals_in(text: str) -> Iterator[Numeral]:
    for found in _NUMERAL.finditer(text):
        unit, after = _UNIT.match(text, end := found.end()), text[end : end + _CONTEXT].lower()
        yield Numeral(*_read(found[0][:_MOST_DIGITS])[:5], unit[1].lower() if unit else "", after)
