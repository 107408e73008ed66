"""Text that is no translation but a reply: a refusal, a remark, or spam.

An outlier among the candidates is a stock answer, in any wording, if several sources got it.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from corank_tools.checks.rules import phrases
from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.checks.rules.wrappers import BREAK, WRAPPER, Original, has_chatter
from corank_tools.text._scan import size_of
from corank_tools.text.identification import identify
from corank_tools.text.signs import sign
from corank_tools.text.tokenizers import lowercase_words

_OPENING_CHARACTERS = 160
_DECLINING = re.compile("|".join(f"(?P<{code}>{x})" for code, x in phrases.DECLINING.items()))
# Every refusal has one of these among its first words, and few other texts do.
_FIRST_WORDS = 12
_REFUSAL_WORDS = {
    *("i", "ai", "idea", "text", "sentence", "ich", "ki", "ik", "je", "ia", "modelo", "puedo"),
    *("podré", "posso", "sono", "consigo", "могу", "我", "作", "申", "せ", "め"),
    *("없습니다", "없어요"),
}
_REFUSAL_SIGN = sign(*(f"[^A-Za-z]{x}[^A-Za-z]" if x.isascii() else x for x in _REFUSAL_WORDS))
_ASIDE_WORDS = 4
_ASIDE_EXCESS = 1.3
_WHOLE_SHARE = 0.8
_UNLIKE = 0.2  # an outlier has less likeness than this to every other text
_STOCK_SOURCES = 3
_STOCK_WORDS = 2
_LEAST_COMPARED_WORDS = 6  # a shorter text may share most of its words by chance
_FORMULA_SIZE = 25  # shorter sources, such as ways to say thanks, often have one translation
_TIMES_SHORTER = 3


def _has_regret_or_negation(text: str) -> bool:
    return bool(phrases.REGRET.search(text) or phrases.NEGATION.search(text))


def _is_suspect(opening: str) -> bool:
    patterns = _DECLINING, phrases.AS_A_MODEL, phrases.ASKING_FOR_THE_TEXT
    return any(pattern.search(opening) for pattern in patterns)


def _refusals(context: CheckContext) -> Iterator[int]:
    """An apology may be a translation. The source, language or other texts must rule that out."""
    suspects = {
        index: opening
        for index, words in enumerate(context.words)
        if not _REFUSAL_WORDS.isdisjoint(words[:_FIRST_WORDS])
        and _is_suspect(opening := context.texts[index][:_OPENING_CHARACTERS].lower())
    }
    if not suspects:
        return
    others = context.panel(suspects)
    are_others_neutral = not any(_has_regret_or_negation(context.texts[i].lower()) for i in others)
    is_outvoted = are_others_neutral and context.any_agree(others)
    for index, opening in suspects.items():
        is_refusal = _is_refusal(context, index, opening, is_outvoted)
        if is_refusal and not context.is_like_any(index, others):
            yield index


def _is_refusal(context: CheckContext, index: int, opening: str, is_outvoted: bool) -> bool:
    source, declining = context.source.lower(), _DECLINING.search(opening)
    fits = context.fits_source(index)
    if not source:
        is_about_the_task = phrases.speaks_of_translating(opening, "") or _declines_request(opening)
        return is_outvoted and (is_about_the_task or bool(phrases.AS_A_MODEL.search(opening)))
    if declining and _is_in_english_unasked(context, index, declining):
        return declining[0] not in source  # or it is a copy
    if phrases.AS_A_MODEL.search(opening) and not phrases.NAMES_A_MODEL.search(source):
        return bool(declining) or not fits or context.source_language in phrases.REGRET_IS_KNOWN_IN
    regrets, denies = phrases.REGRET.search(source), phrases.NEGATION.search(source)
    if phrases.speaks_of_translating(opening, source):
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
    """At the start, and in one clause: "I'm sorry, but I can't help with that"."""
    declining = _DECLINING.search(opening)
    if declining is None or declining.start() > 40:
        return False
    return bool(phrases.THE_REQUEST.search(opening[: declining.end() + 30]))


def _is_in_english_unasked(context: CheckContext, index: int, declining: re.Match[str]) -> bool:
    """Whether the text opens with a refusal in English, though the target is another language."""
    if declining.lastgroup != "en" or context.target is None or context.target.base == "en":
        return False
    before = declining.string[: declining.start()]
    opens_with_it = not before or bool(phrases.REGRET.search(before))
    return opens_with_it and identify(context.texts[index]) in (None, "en")


def chatter(context: CheckContext) -> Iterator[int]:
    if context.signs & _REFUSAL_SIGN:
        yield from _refusals(context)
    if context.signs & WRAPPER:
        original = Original(context.tagged_source, *context.stated_languages)
        for index, text in enumerate(context.tagged_texts):
            if has_chatter(text, original):
                yield index
        if len(context.texts) > 1 and context.source:
            yield from _asides(context)


def _asides(context: CheckContext) -> Iterator[int]:
    """Texts with a remark before or after a colon or line break that the source and others lack."""
    source_parts = len(BREAK.findall(context.source)) + 1
    ends: dict[int, tuple[str, str]] = {}
    for index, text in enumerate(context.texts):
        parts = [part for part in BREAK.split(text) if part.strip()]
        if len(parts) > source_parts:
            ends[index] = parts[0], parts[-1]
    if ends and (plain := context.panel(ends)):
        for index, own in ends.items():
            if any(_is_aside(context, index, part, plain) for part in own):
                yield index


def _is_aside(context: CheckContext, index: int, part: str, plain: list[int]) -> bool:
    """A remark in unknown words counts only if the rest is as long as a whole translation."""
    words = set(lowercase_words(part).split())
    size, usual = context.scans[index].size, context.usual_size(plain)
    rest = size - size_of(part)
    if len(words) < _ASIDE_WORDS or rest < max(_WHOLE_SHARE * usual, context.source_scan.size / 2):
        return False
    if size <= _ASIDE_EXCESS * max(usual, context.source_scan.size):
        return False
    return not _are_mostly_in_any(context, words, plain) and context.is_like_any(index, plain)


def _are_mostly_in_any(context: CheckContext, words: set[str], others: list[int]) -> bool:
    return any(2 * len(words.intersection(context.words[other])) > len(words) for other in others)


CHATTER = Check(
    "chatter",
    "is a refusal, or has words round the translation",
    30,
    chatter,
    lambda context, text: context.signs & (_REFUSAL_SIGN | WRAPPER),
)


def _is_unlike_all(context: CheckContext, index: int, others: list[int]) -> bool:
    words = set(context.words[index])
    # Most texts share their words with another, which is far quicker to test than likeness.
    if len(words) >= _LEAST_COMPARED_WORDS and _are_mostly_in_any(context, words, others):
        return False
    return all(context.likeness_of(index, other) < _UNLIKE for other in others)


def _is_implausible(context: CheckContext, index: int, others: list[int]) -> bool:
    """Whether the others agree, so are not junk themselves, or the text's size is wrong."""
    if not context.source:
        return context.any_agree(others) or len(others) > 1
    is_short = _TIMES_SHORTER * context.scans[index].size < context.source_scan.size
    if is_short or not context.fits_source(index):
        return True
    return context.source_scan.size >= _FORMULA_SIZE and context.any_agree(others)


def outliers(context: CheckContext) -> dict[int, str]:
    """The digest of each text that is unlike all the other candidates, for `StockAnswers`."""
    found, panel = {}, context.panel(())
    for index, words in enumerate(context.words):
        others = [other for other in panel if other != index]
        if not others or len(set(words)) < _STOCK_WORDS:
            continue
        if _is_unlike_all(context, index, others) and _is_implausible(context, index, others):
            found[index] = blake2b(" ".join(words).encode(), digest_size=8).hexdigest()
    return found


class StockAnswers:
    """Collects a corpus's outliers. Sources that differ only in case or punctuation are one."""

    def __init__(self) -> None:
        self._sources: dict[str, set[int]] = defaultdict(set)

    def add(self, digests: Iterable[str], source: str) -> None:
        for digest in digests:
            if len(sources := self._sources[digest]) < _STOCK_SOURCES:
                sources.add(zlib.crc32("".join(lowercase_words(source).split()).encode()))

    def found(self) -> list[str]:
        return sorted(key for key, seen in self._sources.items() if len(seen) >= _STOCK_SOURCES)
