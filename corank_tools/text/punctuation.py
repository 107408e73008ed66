"""Each language's marks, from Unicode's CLDR."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from corank_tools.text.languages import Language, language_of

# By language and region: the four marks of a quotation and of one within it, and then those of
# "«" and `ARABIC` that the language uses. `research.cldr` writes it.
TABLE = Path(__file__).with_name("punctuation.json")
# Every way in which some language opens and closes a quotation.
PAIRS = frozenset({'""', "“”", "„“", "„”", "””", "”“", "«»", "»«", "»»", "「」", "『』"})
FULL_WIDTH = {",": "，、", ".": "。．", "?": "？", "!": "！", ":": "：", ";": "；"}
ARABIC = {",": "،", ".": "۔", "?": "؟", ";": "؛"}

_FULL_WIDTH_SCRIPTS = ("Hans", "Hant", "Hani", "Jpan")
_OTHER_QUOTES = {"nl": {"„”"}, "da": {"„“", "””"}, "hr": {"„”"}, "sr": {"„“"}}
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
    if language is None or not (found := _listed_marks(language)):
        return Conventions()
    outer, inner = ([own[start : start + 2] for own in found] for start in (0, 2))
    marks = set(found[0][4:])
    return Conventions(
        frozenset({*outer, *inner, *_also_usual(language, outer[0], marks)}),
        None if language.tag == "fr-CH" else language.base == "fr",
        _foreign(language, marks),
        language.base == "es",
    )


def _listed_marks(language: Language) -> list[str]:
    """Of the region that was asked for or, with none, the language's own and then its regions'."""
    import langcodes

    table = msgspec.json.decode(TABLE.read_bytes(), type=dict[str, dict[str, str]])
    regions = table.get(f"{language.base}_{language.script}", {})
    region = langcodes.Language.get(language.tag).territory
    return [regions.get(region, regions[""])] if regions and region else list(regions.values())


def _also_usual(language: Language, own: str, marks: set[str]) -> set[str]:
    """CLDR names one style, where careful writers have several."""
    if language.script in _FULL_WIDTH_SCRIPTS:
        return set()
    usual = {"«»"} if "«" in marks else set()
    if own != "«»":
        usual.add("»«")
    if own in ("“”", "‘’") or language.script in _RIGHT_TO_LEFT:
        usual |= {'""', "“”"}
    return usual | _OTHER_QUOTES.get(language.base, set())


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
