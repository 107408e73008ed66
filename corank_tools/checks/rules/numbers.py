"""A number of the source that has become another.

A number that is only missing proves nothing, since it may be spelt out. Nor does one that is only
new. It takes both, and nothing in either text that would explain them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from corank_tools.checks.rules.context import CheckContext
from corank_tools.checks.rules.numerals import Numeral, numerals_in
from corank_tools.checks.rules.placeholders import ADDRESS, without_placeholders
from corank_tools.text.identification import identify
from corank_tools.text.languages import country_of
from corank_tools.text.locales import names_a_month, words_for
from corank_tools.text.tokenizers import lowercase_words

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
_PART_OF_HOUR = re.compile(
    r"\b(?:hal[fbv]|quart|viertel|kwart|puoli|p[oóů][lł]\b|fél\b|пол[оу])", re.I
)
_GREGORIAN_SCRIPTS = frozenset({"Latn", "Cyrl", "Grek"})
_LAST_DAY, _YEARS = 31, range(1200, 2700)
_HOURS = re.compile(
    r"[ap]m?|o|h|u|uhr|uur|h?or[ae]s?|h[eo]ures?|hours|hrs|hod\w*|ч\w*|[時时点點시].*"
)
_ERAS = (543, 1911, 1925, 1988, 2018)  # Thai; Taiwan's and Japan's
_LUNAR_ERAS = range(578, 624)  # the Islamic and Persian calendars, in our own times
_CURRENCIES = [
    re.compile(signs, re.I)
    for signs in (
        r"\$|dollar|dólar|usd|доллар|ドル|美元",
        "€|eur|евро|ユーロ|欧元",
        "£|gbp",
        "¥|円|yen",
    )
]
_LONGEST_RUN = 3
_MOST_NUMERALS = 200


def _numerals(text: str) -> list[Numeral]:
    bare = without_placeholders(text)
    bare = ADDRESS.sub(" ", bare) if "/" in bare or "@" in bare else bare
    return list(numerals_in(bare))[:_MOST_NUMERALS]


def _is_same_hour_or_year(one: int, other: int, is_time: bool) -> bool:
    """3 pm and 15:00; the 60s and the 1960s; the 1800s and the 19th century; other calendars."""
    low, high = sorted((one, other))
    if high <= 24:
        return is_time and (high - low == 12 or (low, high) == (0, 24))
    if not 1000 <= high <= 2700:
        return False
    is_century = high % 100 == 0 and low == high // 100 + 1
    is_other_era = high - low in _ERAS or (high > 1900 and high - low in _LUNAR_ERAS)
    return low == high % 100 or is_century or is_other_era


def _is_time(numeral: Numeral) -> bool:
    return len(numeral.parts) > 1 or not numeral.unit or bool(_HOURS.fullmatch(numeral.unit))


def _is_rounded(one: float, other: float) -> bool:
    """5.25 and 5.3, or 23.5 and 24."""
    return abs(one - other) <= 0.5001 and any(
        exact != rough and abs(exact - rough) <= 0.5001 * 10**-places
        for exact, rough in ((one, other), (other, one))
        for places in range(3)
        if round(rough, places) == rough and round(exact, places) != exact
    )


def _is_among(numeral: Numeral, others: list[Numeral]) -> bool:
    for other in others:
        # With no word for a power of ten to explain it, 15 mg is not 150 mg.
        is_same_unit = numeral.unit == other.unit != "" and len(numeral.parts + other.parts) <= 4
        if numeral.values & other.values or (numeral.digits & other.digits and not is_same_unit):
            return True
    if any(_is_rounded(numeral.amount, other.amount) for other in others):
        return True
    # A date, a time or a list may be cut up differently.
    return all(
        not own
        or any(
            own == part or _is_same_hour_or_year(own, part, _is_time(numeral) or _is_time(other))
            for other in others
            for part in map(int, other.parts)
        )
        for own in map(int, numeral.parts)
    )


def _runs(numerals: list[Numeral]) -> Iterator[tuple[str, list[Numeral]]]:
    """Each few in a row, with their digits but for zeros: "1 crore 38 lakh" is 13.8 million."""
    for start in range(len(numerals)):
        for end in range(start + 1, min(start + _LONGEST_RUN, len(numerals)) + 1):
            run = numerals[start:end]
            yield "".join(part for each in run for part in each.parts).replace("0", ""), run


def _unmatched(ours: list[Numeral], theirs: list[Numeral]) -> list[Numeral]:
    written = {numeral.written for numeral in theirs}
    left = [each for each in ours if each.written not in written and not _is_among(each, theirs)]
    if not left:
        return left
    lengths: dict[str, set[int]] = defaultdict(set)
    for digits, run in _runs(theirs):
        lengths[digits].add(len(run))
    cut_otherwise = (run for digits, run in _runs(ours) if lengths[digits] - {len(run)})
    matched = {numeral for run in cut_otherwise for numeral in run}
    return [numeral for numeral in left if numeral not in matched]


def _is_spelt_in(numeral: Numeral, text: str, language: str | None) -> bool:
    """In any inflection, which is why a long word may lack its last letters."""
    words = f" {' '.join(lowercase_words(text).split())} "
    language = language or identify(text)

    def is_spelt(number: int) -> bool:
        names = (" ".join(lowercase_words(name).split()) for name in words_for(number, language))
        return any(f" {name[:-1] if len(name) > 4 else name + ' '}" in words for name in names)

    wholes = (int(value) for value in numeral.values if value.is_integer())
    return any(map(is_spelt, wholes)) or all(is_spelt(int(part)) for part in numeral.parts)


def _imperial_unit(numeral: Numeral) -> int | None:
    """The number of its group. A short name may be an ordinary word, unless it comes first."""
    later = _WORD.findall(_DIGITS.split(numeral.after)[0])[:_WORDS_TO_UNIT]
    words = [numeral.unit, *(word for word in later if len(word) > 3)]
    return next((found.lastindex for found in map(_IMPERIAL.fullmatch, words) if found), None)


def _is_converted(ours: list[Numeral], theirs: list[Numeral]) -> bool:
    """Miles that are still miles were not. One unit may govern several numbers, as in a range."""
    kept = {None, *map(_imperial_unit, theirs)} - {_IMPERIAL.groups}
    return any(_imperial_unit(numeral) not in kept for numeral in ours)


def _hour_gaps(context: CheckContext, text: str) -> set[int]:
    """By how much another way of telling the time may change the hour."""
    gaps = {1, 11} if _PART_OF_HOUR.search(f"{context.source} {text}") else set()
    if not _COUNTS_FROM_DAWN.isdisjoint(map(country_of, context.stated_languages)):
        gaps.add(6)
    return gaps


def _is_same_time(one: Numeral, other: Numeral, gaps: set[int]) -> bool:
    hours = int(one.parts[0]), int(other.parts[0])
    return max(hours) <= 24 and (hours[0] - hours[1]) % 12 in gaps


def _may_change_calendar(context: CheckContext, text: str) -> bool:
    """Only one side names a Gregorian month, and the other's script has other calendars."""
    sides = (context.source, context.source_lang), (text, context.target)
    unnamed = [x for own, x in sides if not names_a_month(own, x.base if x else identify(own))]
    return (
        len(unnamed) == 1 and unnamed[0] is not None and unnamed[0].script not in _GREGORIAN_SCRIPTS
    )


def _may_be_date(numeral: Numeral) -> bool:
    return all(part <= _LAST_DAY or part in _YEARS for part in map(int, numeral.parts))


def _has_changed(
    context: CheckContext, place: int, missing: list[Numeral], new: list[Numeral]
) -> bool:
    text, target = context.texts[place], context.target and context.target.base
    kept = [(bool(each.search(context.source)), bool(each.search(text))) for each in _CURRENCIES]
    if (True, False) in kept and (False, True) in kept:
        return False  # one currency has become another
    if _is_converted(missing, new) or _is_converted(new, missing):
        return False
    gaps = _hour_gaps(context, text)
    missing = [n for n in missing if not any(_is_same_time(n, other, gaps) for other in new)]
    if _may_change_calendar(context, text):
        missing = [n for n in missing if not _may_be_date(n)]
    return (
        bool(missing and new)
        and not all(_is_spelt_in(n, context.source, context.source_language) for n in new)
        and not all(_is_spelt_in(n, text, target or None) for n in missing)
    )


def numbers(context: CheckContext) -> Iterator[int]:
    if not (runs := sorted(_DIGITS.findall(context.source))):
        return
    found = [sorted(_DIGITS.findall(text)) for text in context.texts]
    differing = [i for i, own in enumerate(found) if own != runs]
    if not any(found[place] for place in differing):
        return
    if len(found) == 1 and ({*runs} < {*found[0]} or {*found[0]} < {*runs}):
        return  # only lost or only new
    wanted, suspects = _numerals(context.source), {}
    has_exact_rival = len(differing) < len(context.texts)
    for place in differing:
        own = _numerals(context.texts[place])
        missing, new = _unmatched(wanted, own), _unmatched(own, wanted)
        has_exact_rival |= not missing and not new
        if missing and new:
            suspects[place] = missing, new
    for place, (missing, new) in suspects.items():
        # Where all the rivals differ from the source too, it is the source that is misread.
        if (has_exact_rival or len(context.texts) == 1) and _has_changed(
            context, place, missing, new
        ):
            yield place
