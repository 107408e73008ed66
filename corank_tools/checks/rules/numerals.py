"""The numbers in a text, read so that each language's way of writing one gives the same."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import decimal

DIGIT = re.compile(r"\d")
_NUMERAL = re.compile(
    r"\d+(?:[.,:'’٫٬，．：]\d+|[ \xa0\u202f\u2009]\d{3}(?!\d)|(?<=\d)[万萬億亿兆만억조]\d+)*"
)
_UNIT = re.compile(r"[\s-]?°?\s?([%'′\u3400-\u9fff]|[^\W\d_]+)")
_MOST_DIGITS = 40
_GROUPED = re.compile(r"\d{1,3}(?:\D\d{2,3})*\D\d{3}")
_MYRIADS = re.compile("[万萬億亿兆만억조]")


class Numeral(NamedTuple):
    parts: tuple[str, ...]  # its runs of digits, in ASCII
    written: str
    unit: str  # the word after it, if any

    @property
    def digits(self) -> set[str]:
        """Without separators or powers of ten, so 1.5 million has those of 150万."""
        whole = {"".join(self.parts)}
        if _MYRIADS.search(self.written):  # 3万500 is 30500
            whole.add("".join(part.zfill(4) for part in self.parts))
        return set(map(significant, whole))

    @property
    def amount(self) -> float:
        """The likelier of its values."""
        return max(self.values)

    @property
    def values(self) -> set[float]:
        """1,500 has two, since a comma may be a decimal point."""
        *before, last = self.parts
        values = {float(f"{''.join(before)}.{last}" if before else last)}
        if _GROUPED.fullmatch(self.written):
            values.add(float("".join(self.parts)))
        return values


def significant(digits: str) -> str:
    return digits.strip("0") or "0"


def numerals_in(text: str) -> Iterator[Numeral]:
    for found in _NUMERAL.finditer(text):
        written = found[0][:_MOST_DIGITS]
        if not written.isascii():
            written = DIGIT.sub(lambda digit: str(decimal(digit[0])), written)
        unit = _UNIT.match(text, found.end())
        yield Numeral(tuple(re.findall(r"\d+", written)), written, unit[1].lower() if unit else "")
