"""How much a text says, in a measure that compares across scripts, and whether it stops short."""

import re
from collections.abc import Iterator

import regex

from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.text._scan import Scan
from corank_tools.text.signs import sign

# What one character is worth in Latin letters, where that is not one. They are rough.
_WORTH = [
    (re.compile(f"[{characters}]"), worth)
    for characters, worth in (
        ("\u3400-\u9fff", 3.0),  # Han
        ("\u3040-\u30ff", 1.3),  # kana
        ("\uac00-\ud7af", 2.2),  # Hangul
        ("\u1200-\u139f", 1.7),  # Ethiopic
        ("\u0590-\u06ff", 1.25),  # Hebrew and Arabic, which leave out vowels
        # Tamil, Malayalam, Burmese and Khmer
        ("\u0b80-\u0bff\u0d00-\u0d7f\u1000-\u109f\u1780-\u17ff", 0.8),
    )
]
_FIRST_UNLIKE_LATIN = "\u0590"
# Ethiopic's full stop is often typed as two colons, and the danda as a bar.
_FINAL_STOP = regex.compile(
    r"""(?r)(?:[\p{Sentence_Terminal}…|]|[:፡]{2})[\s"'\p{Pi}\p{Pf}\p{Pe}]*\Z"""
)
# Not the stop of an initial or a short abbreviation.
_SENTENCE_BREAK = re.compile(
    r"(?:\w{4}\.|\b[a-z]{2,3}\.|[!?।۔؟])[\"'”’»)]*\s+(?![a-z\s])|[。！？](?=\w)"
)
# A terse translation may have half its source's letters, so the more clearly a text is unfinished,
# the more it may have and still be too short. Each bound is a share, less some letters.
_IF_CUT_OFF, _IF_SENTENCES_ARE_LOST, _OTHERWISE = (0.55, 4), (0.45, 8), (0.36, 6)
_SURELY_ENOUGH = 0.75  # of the source's size: the trigger, since size is quicker to measure
_KANA, _ETHIOPIC = sign("[\u3040-\u30ff]"), sign("[\u1200-\u139f]")
_TIMES_SHORTER_THAN_OTHER = 1.5
_NO_FINAL_STOP = ("Thai", "Laoo", "Tibt")


def letters_in(words: list[str]) -> float:
    letters = "".join(words)
    if letters.isascii() or max(letters) < _FIRST_UNLIKE_LATIN:
        return len(letters)
    return len(letters) + sum((worth - 1) * len(kind.findall(letters)) for kind, worth in _WORTH)


def ends_a_sentence(text: str) -> bool:
    return bool(_FINAL_STOP.match(text))


def sentences_in(text: str) -> list[str]:
    starts = [0, *(found.end() for found in _SENTENCE_BREAK.finditer(text.rstrip()))]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)])]


def _least_letters(context: CheckContext, text: str, wanted: float) -> float:
    has_stops = not (context.target and context.target.script in _NO_FINAL_STOP)
    if has_stops and ends_a_sentence(context.source) and not ends_a_sentence(text):
        share, slack = _IF_CUT_OFF
    elif has_stops and len(sentences_in(text)) < len(sentences_in(context.source)):
        share, slack = _IF_SENTENCES_ARE_LOST
    else:
        share, slack = _OTHERWISE
    return share * wanted - slack


def _is_small(context: CheckContext, text: Scan) -> bool:
    """Size overrates kana and underrates Ethiopic, so with those any smaller text may be short."""
    if text.size > (source := context.source_scan).size:
        return False
    share = 1 if text.signs & _KANA or source.signs & _ETHIOPIC else _SURELY_ENOUGH
    return text.size <= share * source.size


def too_short(context: CheckContext) -> Iterator[int]:
    wanted, letters = letters_in(context.source_words), list(map(letters_in, context.words))
    longest = max(size for size in [0, *letters] if size <= 2 * wanted)
    for index, size in enumerate(letters):
        # Where all the others are as short, it is the source that is wordy.
        is_shorter = len(letters) == 1 or longest > _TIMES_SHORTER_THAN_OTHER * size
        is_short = is_shorter and 0 < size < _IF_CUT_OFF[0] * wanted  # the highest bound
        if is_short and size < _least_letters(context, context.texts[index], wanted):
            yield index


TOO_SHORT = Check("too-short", "is far too short", 80, too_short, _is_small, may_be_meant=True)
