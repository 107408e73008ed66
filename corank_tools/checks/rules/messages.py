"""Software messages that hold several wordings, of which a user sees only one.

Languages differ in how many they need, so lengths and repetition are judged on a single wording.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from corank_tools.checks.rules import fluent, icu

_BARS = re.compile(r"\|+")
# Symfony and Laravel may open a form with the counts that it is for: "{0}" or "[2,*]".
_INTERVAL = re.compile(r"^\s*(?:\{\d+(?:, ?\d+)*\}|[\[\]] ?[-\w*]+ ?, ?[-+\w*]+ ?[\[\]])")
_COUNT = re.compile(r"\{[^{}]*\}+|%\w+%?|:\w+|\d+")
_MOST_FORMS = 7
_ALIKE_FORMS = 0.6
_COMPARED_CHARACTERS = 120


def plural_forms(text: str) -> list[str]:
    """Its parts between bars."""
    return [_INTERVAL.sub("", form) for form in _BARS.split(text) if form.strip()] or [text]


@lru_cache(4)  # several rules ask about each side
def has_plural_forms(text: str) -> bool:
    """ "One file|{n} files" has, and "Name | Size" has not."""
    if "|" not in text or not 2 <= len(forms := plural_forms(text)) <= _MOST_FORMS:
        return False
    one, other = (_COUNT.sub("", form)[:_COMPARED_CHARACTERS].strip() for form in forms[-2:])
    matcher = SequenceMatcher(None, one, other)
    return matcher.real_quick_ratio() >= _ALIKE_FORMS and matcher.ratio() >= _ALIKE_FORMS


def one_wording(text: str, source: str) -> str:
    """The last of its plural forms, or the branch ``other`` of each ICU argument."""
    if icu.is_icu(source):
        return icu.other_wording(text)
    if fluent.is_fluent(source):
        return fluent.default_wording(text)
    if "|" in text and (has_plural_forms(source) or ("|" not in source and has_plural_forms(text))):
        return plural_forms(text)[-1]
    return text
