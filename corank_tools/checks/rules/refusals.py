"""A refusal in place of a translation.

People apologise and decline in real texts too. So the words of a refusal prove nothing until the
source, the target language or the rivals show that they translate nothing.
"""

import re
from collections.abc import Iterator

from corank_tools.checks.rules import phrases
from corank_tools.checks.rules.context import ALIKE, CheckContext
from corank_tools.text.identification import identify

_OPENING_CHARACTERS = 160
_DECLINING = re.compile("|".join(f"(?P<{code}>{x})" for code, x in phrases.DECLINING.items()))
# Every refusal has one of these among its first words, and few other texts do.
_FIRST_WORDS = 12
_TELLING_WORDS = frozenset().union(
    ("i", "ai", "idea", "text", "sentence", "ich", "ki", "ik", "je", "ia", "modelo", "puedo"),
    (
        "podré",
        "posso",
        "sono",
        "consigo",
        "могу",
        "我",
        "作",
        "申",
        "せ",
        "め",
        "없습니다",
        "없어요",
    ),
)


def _speaks_of_translating(text: str, source: str) -> bool:
    """Unlike the source."""
    is_about_it = phrases.ABOUT_TRANSLATING.search(text)
    return bool(is_about_it) and not phrases.AKIN_TO_TRANSLATING.search(source)


def _could_account_for_one(text: str) -> bool:
    return bool(phrases.REGRET.search(text) or phrases.NEGATION.search(text))


def _is_suspect(opening: str) -> bool:
    patterns = _DECLINING, phrases.AS_A_MODEL, phrases.ASKING_FOR_THE_TEXT
    return any(pattern.search(opening) for pattern in patterns)


def refusals(context: CheckContext) -> Iterator[int]:
    suspects = {
        place: opening
        for place, words in enumerate(context.words)
        if not _TELLING_WORDS.isdisjoint(words[:_FIRST_WORDS])
        and _is_suspect(opening := context.texts[place][:_OPENING_CHARACTERS].lower())
    }
    if not suspects:
        return
    rivals = context.panel(suspects)
    are_rivals_plain = not any(_could_account_for_one(context.texts[i].lower()) for i in rivals)
    is_outvoted = are_rivals_plain and context.any_agree(rivals)
    for place, opening in suspects.items():
        if _is_unfounded(context, place, opening, is_outvoted) and not any(
            context.likeness_of(place, rival) >= ALIKE for rival in rivals
        ):
            yield place


def _is_unfounded(context: CheckContext, place: int, opening: str, is_outvoted: bool) -> bool:
    source, declining = context.source.lower(), _DECLINING.search(opening)
    fits = context.fits_source(place)
    if not source:
        is_about_the_task = _speaks_of_translating(opening, "") or _declines_request(opening)
        return is_outvoted and (is_about_the_task or bool(phrases.AS_A_MODEL.search(opening)))
    if declining and _is_in_english_unasked(context, place, declining):
        return declining[0] not in source  # or it is a copy
    if phrases.AS_A_MODEL.search(opening) and not phrases.NAMES_A_MODEL.search(source):
        return bool(declining) or not fits or context.source_language in phrases.REGRET_IS_KNOWN_IN
    regrets, denies = phrases.REGRET.search(source), phrases.NEGATION.search(source)
    if _speaks_of_translating(opening, source):
        return not (fits and denies) or bool(phrases.REGRET.search(opening) and not regrets)
    if not _declines_request(opening):
        return is_outvoted and not (fits or regrets or denies)
    if fits and _declines_request(source):
        return False
    if not fits or is_outvoted:
        return not (regrets and fits)
    # Finding no regret in the source means much only in a language whose words for it are listed.
    if context.source_language not in phrases.REGRET_IS_KNOWN_IN:
        return bool(phrases.STOCK_REFUSAL.match(opening)) and not (regrets or denies)
    return not regrets and (not denies or bool(phrases.REGRET.search(opening)))


def _declines_request(opening: str) -> bool:
    """In one breath, and at the start: "I'm sorry, but I can't help with that"."""
    declining = _DECLINING.search(opening)
    if declining is None or declining.start() > 40:
        return False
    return bool(phrases.THE_REQUEST.search(opening[: declining.end() + 30]))


def _is_in_english_unasked(context: CheckContext, place: int, declining: re.Match[str]) -> bool:
    """Only English is safe to tell by a phrase, and then only in a text that opens in English."""
    if declining.lastgroup != "en" or context.target is None or context.target.base == "en":
        return False
    before = declining.string[: declining.start()]
    opens_with_it = not before or bool(phrases.REGRET.search(before))
    return opens_with_it and identify(context.texts[place]) in (None, "en")
