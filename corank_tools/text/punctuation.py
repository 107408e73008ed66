"""Each language's marks, from CLDR as ICU has it."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from corank_tools.text.languages import Language, language_of

# Every way in which some language opens and closes a quotation.
PAIRS = frozenset({'""', "“”", "„“", "„”", "””", "”“", "«»", "»«", "»»", "「」", "『』"})
FULL_WIDTH = {",": "，、", ".": "。．", "?": "？", "!": "！", ":": "：", ";": "；"}
ARABIC = {",": "،", ".": "۔", "?": "؟", ";": "؛"}

_FULL_WIDTH_SCRIPTS = ("Hans", "Hant", "Hani", "Jpan")
_PUNCTUATION = 3  # ICU's ULOCDATA_ES_PUNCTUATION, which PyICU does not name
_RIGHT_TO_LEFT = ("Arab", "Hebr")
_LETTERS = "\u0620-\u065f\u066e-\u06d3\u3041-\u30ff\u3400-\u9fff"  # that take marks of their own


class Conventions(NamedTuple):
    quotes: frozenset[str] = PAIRS
    is_spaced: bool | None = None  # within guillemets; None where either will do
    foreign: re.Pattern[str] | None = None  # finds other punctuation that is out of place
    opens_questions: bool = False


@lru_cache(256)
def conventions_of(code: str | None) -> Conventions:
    """Where the language is unknown, only broken marks are wrong."""
    language = language_of(code)
    if language is None or not (locales := _locales(language)):
        return Conventions()
    import icu

    data = [icu.LocaleData(name) for name in locales]
    marks = set(data[0].getExemplarSet(0, _PUNCTUATION))
    # Delimiters 0 and 1 open and close a quotation, and 2 and 3 one within it.
    outer, inner = ([d.getDelimiter(i) + d.getDelimiter(i + 1) for d in data] for i in (0, 2))
    return Conventions(
        frozenset({*outer, *inner, *_also_usual(language, outer[0], marks)}),
        None if language.tag == "fr-CH" else language.base == "fr",
        _foreign(language, marks),
        language.base == "es",
    )


def _locales(language: Language) -> list[str]:
    """The one that was asked for or, with no region, the language's own and then its regions'."""
    import icu

    stated = icu.Locale.forLanguageTag(language.tag)
    script, region = language.script, stated.getCountry()
    if not (known := _regions().get((language.base, script))):
        return []
    regions = [region] if region else ["", *sorted(known)]
    return [f"{language.base}_{script}_{each}".rstrip("_") for each in regions]


@cache
def _regions() -> dict[tuple[str, str | None], set[str]]:
    import icu

    regions: dict[tuple[str, str | None], set[str]] = {}
    for name in icu.Locale.getAvailableLocales():
        full = icu.Locale(name).addLikelySubtags()
        regions.setdefault((full.getLanguage(), full.getScript()), set()).add(full.getCountry())
    return regions


def _also_usual(language: Language, own: str, marks: set[str]) -> set[str]:
    """CLDR names one style, where careful writers have several."""
    if language.script in _FULL_WIDTH_SCRIPTS:
        return set()
    usual = {"«»"} if "«" in marks else set()
    if own != "«»":
        usual.add("»«")
    if own in ("“”", "‘’") or language.script in _RIGHT_TO_LEFT:
        usual |= {'""', "“”"}
    return usual | {"nl": {"„”"}, "da": {"„“", "””"}, "hr": {"„”"}, "sr": {"„“"}}.get(
        language.base, set()
    )


def _foreign(language: Language, marks: set[str]) -> re.Pattern[str]:
    wide = "".join(FULL_WIDTH.values())
    if language.script in _FULL_WIDTH_SCRIPTS:
        # Japanese software writes its labels with a narrow colon.
        narrow = [mark for mark in FULL_WIDTH if (mark, language.base) != (":", "ja")]
    elif language.script == "Arab":
        narrow = [mark for mark, own in ARABIC.items() if own in marks]
    else:
        return re.compile(f"(?<![{_LETTERS}])[{wide}{''.join(ARABIC.values())}]")
    # Not the dot of a file's name or of an ellipsis.
    return re.compile(f"(?<=[{_LETTERS}”」』）])[{''.join(narrow) or ','}](?![.A-Za-z0-9])")
