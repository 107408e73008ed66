"""A number of the source that has become another.

A number that is only missing proves nothing, since it may be spelt out. Nor does one that is only
new. It takes both, and nothing in either text that would explain them.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from unicodedata import decimal

from msgspec import Struct, structs

from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.checks.rules.placeholders import ADDRESS, without_placeholders
from corank_tools.text._scan import Scan
from corank_tools.text.identification import identify
from corank_tools.text.languages import country_of, names_a_month, words_for
from corank_tools.text.signs import sign
from corank_tools.text.tokenizers import lowercase_words

_NUMERAL = re.compile(
    r"\d+(?:[.,:'’٫٬，．：]\d+|[ \xa0\u202f\u2009]\d{3}(?!\d)|(?<=\d)[万萬億亿兆만억조]\d+)*"
)
_UNIT = re.compile(r"[\s-]?°?\s?([%'′\u3400-\u9fff]|[^\W\d_]+)")
_MOST_DIGITS, _CONTEXT = 40, 24
_GROUPED = re.compile(r"\d{1,3}(?:\D\d{2,3})*\D\d{3}")
_MYRIADS = re.compile("[万萬億亿兆만억조]")
_DIGITS, _WORD = re.compile(r"\d+"), re.compile(r"[^\W\d]+")
# Translators convert these. The amount is then rounded, or at the day's rate.
_IMPERIAL = re.compile(  # a group for each unit, and the last for all others
    r"(mi|mph|miles?|meilen?|mil(?:la|ha|le)s?|migli[ao]|mijl(?:en)?|m[ií]l[ií]|мил[иьяею]\w?|英)"
    r"|(f(?:ee|oo)?t|fu(?:ß|ss)|pie[sd]s?|pés|piedi|voet|фут\w*|['′])"
    r"|(in(?:ch|ches)|zoll|p[uo]le?gadas?|pouces?|pollici|дюйм\w*)"
    r"|(lbs?|pounds?|pfund|libb?r[ae]s?|фунт\w*)"
    r"|(f|fahrenheit|degrees?|yards?|yds?|acres?|oz|ounces?|gal(?:lon)?s?|pints?|cups?|stone|sq"
    r"|square|折|亩|里|斤|坪)"
)
_WORDS_TO_UNIT = 3  # as in "50 or so miles"
# In the languages of these countries, seven o'clock is hour one.
_COUNTS_FROM_DAWN = frozenset({"BI", "DJ", "ER", "ET", "KE", "RW", "SO", "SS", "TZ", "UG"})
# "Half past 9" is "halb 10", and "a quarter to 10" is 9:45.
_PART_OF_HOUR = r"hal[fbv]|quart|viertel|kwart|puoli|p[oóů][lł]\W|fél\W|пол[оу]"
_PART_OF_HOUR_SIGN = sign(*_PART_OF_HOUR.split("|"))
_GREGORIAN_SCRIPTS = frozenset({"Latn", "Cyrl", "Grek"})
_LAST_DAY, _YEARS = 31, range(1200, 2700)
_HOURS = re.compile(
    r"[ap]m?|o|h|u|uhr|uur|h?or[ae]s?|h[eo]ures?|hours|hrs|hod\w*|ч\w*|[時时点點시].*"
)
_ERAS = (543, 1911, 1925, 1988, 2018)  # Thai; Taiwan's and Japan's
_LUNAR_ERAS = range(578, 624)  # the Islamic and Persian calendars, in our own times
_CURRENCIES = {
    **dict.fromkeys(("$", "dollar", "dólar", "usd", "доллар", "ドル", "美元"), "USD"),
    **dict.fromkeys(("€", "eur", "евро", "ユーロ", "欧元"), "EUR"),
    **dict.fromkeys(("£", "gbp"), "GBP"),
    **dict.fromkeys(("¥", "円", "yen"), "JPY"),
}
_LONGEST_RUN = 3
_MOST_NUMERALS = 200


class Numeral(Struct, frozen=True):
    """A number, read so that each language's way of writing it gives the same."""

    parts: tuple[int, ...]  # its runs of digits
    written: str  # in ASCII digits
    nonzero: str  # its digits but for zeros
    digits: frozenset[str]  # without separators or powers of ten: 1.5 million has those of 150万
    values: frozenset[float]  # 1,500 has two, since a comma may be a decimal point
    amount: float  # the likelier of them
    unit: str = ""  # the word after it, if any
    after: str = ""  # the next few characters


@lru_cache(4096)
def _read(written: str) -> Numeral:
    if not written.isascii():
        written = re.sub(r"\d", lambda digit: str(decimal(digit[0])), written)
    *before, last = parts = tuple(re.findall(r"\d+", written))
    whole = {"".join(parts)}
    if _MYRIADS.search(written):  # 3万500 is 30500
        whole.add("".join(part.zfill(4) for part in parts))
    values = {float(f"{''.join(before)}.{last}" if before else last)}
    if _GROUPED.fullmatch(written):
        values.add(float("".join(parts)))
    digits = frozenset(each.strip("0") or "0" for each in whole)
    nonzero = "".join(parts).replace("0", "")
    return Numeral((*map(int, parts),), written, nonzero, digits, frozenset(values), max(values))


def _numerals(text: str) -> list[Numeral]:
    bare = without_placeholders(text)
    bare = ADDRESS.sub(" ", bare) if "/" in bare or "@" in bare else bare
    numerals = []
    for found in islice(_NUMERAL.finditer(bare), _MOST_NUMERALS):
        unit, after = _UNIT.match(bare, end := found.end()), bare[end : end + _CONTEXT].lower()
        number = _read(found[0][:_MOST_DIGITS])
        numerals.append(structs.replace(number, unit=unit[1].lower() if unit else "", after=after))
    return numerals


def _is_same_year(low: int, high: int) -> bool:
    """The 60s and the 1960s; the 1800s and the 19th century; other calendars."""
    is_century = high % 100 == 0 and low == high // 100 + 1
    is_other_era = high - low in _ERAS or (high > 1900 and high - low in _LUNAR_ERAS)
    return low == high % 100 or is_century or is_other_era


def _is_time(numeral: Numeral) -> bool:
    return len(numeral.parts) > 1 or not numeral.unit or bool(_HOURS.fullmatch(numeral.unit))


def _is_rounded(one: float, other: float) -> bool:
    """5.25 and 5.3, or 23.5 and 24."""
    return any(
        exact != rough and abs(exact - rough) <= 0.5001 * 10**-decimals
        for exact, rough in ((one, other), (other, one))
        for decimals in range(3)
        if round(rough, decimals) == rough and round(exact, decimals) != exact
    )


def _is_among(numeral: Numeral, others: list[Numeral]) -> bool:
    for other in others:
        # With no word for a power of ten to explain it, 15 mg is not 150 mg.
        is_same_unit = numeral.unit == other.unit != "" and len(numeral.parts + other.parts) <= 4
        if numeral.values & other.values or (numeral.digits & other.digits and not is_same_unit):
            return True
        if abs(numeral.amount - other.amount) < 1 and _is_rounded(numeral.amount, other.amount):
            return True
    # A date, a time or a list may be cut up differently.
    return all(not own or _has_part(own, numeral, others) for own in numeral.parts)


def _has_part(own: int, numeral: Numeral, others: list[Numeral]) -> bool:
    for other in others:
        for part in other.parts:
            low, high = (own, part) if own < part else (part, own)
            if low == high or (1000 <= high <= 2700 and _is_same_year(low, high)):
                return True
            if high <= 24 and high - low in (12, 24) and (_is_time(numeral) or _is_time(other)):
                return True  # 3 pm and 15:00
    return False


def _runs(numerals: list[Numeral]) -> list[tuple[str, int, int]]:
    """Each run's nonzero digits, start and size. "1 crore 38 lakh" is 13.8 million."""
    runs = []
    for start in range(len(numerals)):
        digits = ""
        for size, numeral in enumerate(numerals[start : start + _LONGEST_RUN], 1):
            digits += numeral.nonzero
            runs.append((digits, start, size))
    return runs


def _unmatched(ours: list[Numeral], theirs: list[Numeral]) -> list[Numeral]:
    written = {numeral.written for numeral in theirs}
    left = [each for each in ours if each.written not in written and not _is_among(each, theirs)]
    if not left or len(ours) == len(theirs) == 1:
        return left
    sizes: dict[str, set[int]] = {}
    for digits, _, size in _runs(theirs):
        sizes.setdefault(digits, set()).add(size)
    for digits, start, size in _runs(ours):
        if digits in sizes and sizes[digits] != {size}:  # the same digits, cut otherwise
            left = [numeral for numeral in left if numeral not in ours[start : start + size]]
    return left


@lru_cache(4096)
def _spellings(number: int, language: str | None) -> list[str]:
    """The number in words. A long word lacks its last letter, so as to match any inflection."""
    names = (" ".join(lowercase_words(name).split()) for name in words_for(number, language))
    return [f" {name[:-1]}" if len(name) > 4 else f" {name} " for name in names]


def _are_spelt_in(numerals: list[Numeral], text: str, language: str | None) -> bool:
    words = f" {' '.join(lowercase_words(text).split())} "
    language = language or identify(text)

    def is_spelt(number: int) -> bool:
        return any(spelling in words for spelling in _spellings(number, language))

    for numeral in numerals:
        wholes = (int(value) for value in numeral.values if value.is_integer())
        if not (any(map(is_spelt, wholes)) or all(map(is_spelt, numeral.parts))):
            return False
    return True


def _imperial_unit(numeral: Numeral) -> int | None:
    """The unit's group in `_IMPERIAL`. A short name counts only directly after the numeral."""
    found = _IMPERIAL.fullmatch(numeral.unit)
    for word in _WORD.findall(_DIGITS.split(numeral.after, 1)[0])[:_WORDS_TO_UNIT]:
        if not found and len(word) > 3:
            found = _IMPERIAL.fullmatch(word)
    return found.lastindex if found else None


def _is_converted(ours: set[int | None], theirs: set[int | None]) -> bool:
    """Whether an imperial unit is gone. One unit may govern several numbers, as in a range."""
    return bool(ours - {None} - (theirs - {_IMPERIAL.groups}))


def _is_same_time(one: Numeral, other: Numeral, context: CheckContext, text: str) -> bool:
    """Whether they are one time of day, counted from dawn or as a part of the next hour."""
    hours = one.parts[0], other.parts[0]
    gap = (hours[0] - hours[1]) % 12
    if max(hours) > 24:
        return False
    if gap == 6:
        return not _COUNTS_FROM_DAWN.isdisjoint(map(country_of, context.stated_languages))
    if gap not in (1, 11) or not (context.signs | context.source_signs) & _PART_OF_HOUR_SIGN:
        return False
    return bool(re.search(rf"\b(?:{_PART_OF_HOUR})", f"{context.source} {text} ".lower()))


def _may_change_calendar(context: CheckContext, text: str) -> bool:
    """Only one side names a Gregorian month, and the other's script has other calendars."""
    sides = (context.source, context.source_lang), (text, context.target)
    if {x.script for _, x in sides if x} <= _GREGORIAN_SCRIPTS:
        return False
    unnamed = [x for own, x in sides if not names_a_month(own, x.base if x else identify(own))]
    return len(unnamed) == 1 and any(x and x.script not in _GREGORIAN_SCRIPTS for x in unnamed)


def _may_be_date(numeral: Numeral) -> bool:
    return all(part <= _LAST_DAY or part in _YEARS for part in numeral.parts)


def _currencies(text: str) -> set[str]:
    lowercase = text.lower()
    return {currency for name, currency in _CURRENCIES.items() if name in lowercase}


def _has_changed(
    context: CheckContext, index: int, missing: list[Numeral], new: list[Numeral]
) -> bool:
    text = context.texts[index]
    ours = _currencies(context.source)
    if ours and ours - (theirs := _currencies(text)) and theirs - ours:
        return False  # one currency has become another
    units = {*map(_imperial_unit, missing)}, {*map(_imperial_unit, new)}
    if _is_converted(*units) or _is_converted(*units[::-1]):
        return False
    missing = [n for n in missing if not any(_is_same_time(n, x, context, text) for x in new)]
    if _may_change_calendar(context, text):
        missing = [n for n in missing if not _may_be_date(n)]
    return (
        bool(missing and new)
        and not _are_spelt_in(new, context.source, context.source_language)
        and not _are_spelt_in(missing, text, context.stated_languages[1])
    )


def _has_other_digits(context: CheckContext, text: Scan) -> bool:
    """Whether it has both lost a run of digits and gained one."""
    wanted = context.source_scan.numbers
    return not (text.numbers <= wanted or wanted <= text.numbers)


def numbers(context: CheckContext) -> Iterator[int]:
    scans = context.scans
    differing = [i for i, text in enumerate(scans) if text.numbers != context.source_scan.numbers]
    wanted, suspects = _numerals(context.source), {}
    has_exact_other = len(differing) < len(context.texts)
    for index in differing:
        own = _numerals(context.texts[index])
        missing, new = _unmatched(wanted, own), _unmatched(own, wanted)
        has_exact_other |= not missing and not new
        if missing and new and _has_other_digits(context, scans[index]):
            suspects[index] = missing, new
    # Where all the others differ from the source too, it is the source that is misread.
    if has_exact_other or len(context.texts) == 1:
        yield from (i for i, unmatched in suspects.items() if _has_changed(context, i, *unmatched))


NUMBERS = Check(
    "numbers",
    "changes a number of the source",
    60,
    numbers,
    _has_other_digits,
    may_be_meant=True,
)
