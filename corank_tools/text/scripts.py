"""Which scripts and letters a language code allows, and whether a text is written in them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec
import regex

from corank_tools.text.languages import Language

# Each language's lowercase letters beyond ASCII, from CLDR. `research.cldr` writes it.
ALPHABETS = Path(__file__).with_name("alphabets.json")
# Older keyboards and code pages lack the first of each pair, so people write the second.
LETTER_VARIANTS = {"ș": "ş", "ț": "ţ", "ک": "ك", "ی": "ي"}
_LEAST_SHARE = 0.1  # of the letters; names and terms may keep their own script
_PARTS = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hani Hira Kana", "Kore": "Hang Hani"}
_HAN = ("Hans", "Hant")
_LEAST_TELLING_HAN = 2


@cache
def asks_for_script(target: Language) -> bool:
    """``sr-Latn`` and ``zh-TW`` do. Plain ``sr`` and ``zh`` leave the choice open."""
    subtags = target.tag.split("-")[1:]
    return target.script in subtags or (target.script in _HAN and bool(subtags))


@cache
def has_settled_script(target: Language) -> bool:
    """Whether the code asks for a script, or BCP 47 says that its language has only one."""
    import langcodes

    has_only_one = langcodes.Language.get(target.base).assume_script().script is not None
    return has_only_one or asks_for_script(target) or target.script in _HAN


@cache
def scripts_of(target: Language) -> frozenset[str]:
    """The one that it asks for, or else all that the language is commonly written in."""
    if target.script is None:
        return frozenset()
    if has_settled_script(target):
        return frozenset({target.script})
    from babel.localedata import locale_identifiers

    locales = (name.split("_") for name in locale_identifiers())
    others = (tags[1] for tags in locales if tags[0] == target.base and len(tags) > 1)
    return frozenset({target.script, *(tag for tag in others if tag.istitle())})


@cache
def alphabets_of(target: Language | None) -> dict[str, frozenset[str]]:
    """By script, its lowercase letters beyond ASCII. Empty for a language that CLDR lacks."""
    table = msgspec.json.decode(ALPHABETS.read_bytes(), type=dict[str, str])
    names = {script: f"{target.base}_{script}" for script in scripts_of(target)} if target else {}
    return {
        script: frozenset(table[name]).union(LETTER_VARIANTS.get(x, x) for x in table[name])
        for script, name in sorted(names.items())
        if name in table
    }


@cache
def letters_of(target: Language | None) -> frozenset[str]:
    """Those of all its alphabets."""
    return frozenset().union(*alphabets_of(target).values())


@cache
def _runs_in(scripts: frozenset[str]) -> Callable[[str], list[str]]:
    parts = [part for script in scripts for part in _PARTS.get(script, script).split()]
    try:
        pattern = regex.compile("[" + "".join(rf"\p{{scx={part}}}" for part in parts) + "]+")
    except regex.error:  # ISO 15924 has scripts that Unicode lacks
        return list
    find: Callable[[str], list[str]] = pattern.findall
    return find


def is_off_script(letters: str, target: Language) -> bool:
    scripts = scripts_of(target)
    if not scripts or ("Latn" in scripts and letters.isascii()):
        return False
    return sum(map(len, _runs_in(scripts)(letters))) < _LEAST_SHARE * len(letters)


def is_other_han(text: str, target: Language) -> bool:
    """Whether it is in Simplified characters where Traditional were asked for, or the reverse."""
    if target.script not in _HAN or not asks_for_script(target):
        return False
    from hanzidentifier import SIMPLIFIED, TRADITIONAL, identify

    kinds = list(map(identify, set(text)))
    right = kinds.count(SIMPLIFIED if target.script == "Hans" else TRADITIONAL)
    wrong = kinds.count(TRADITIONAL if target.script == "Hans" else SIMPLIFIED)
    return wrong >= _LEAST_TELLING_HAN and wrong > 2 * right
