"""Signals from the look of a text. Each is level in a script that lacks what it looks for."""

import re
from collections.abc import Callable
from math import log
from statistics import median

import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.selection.signals._vocabulary import uncapitalised_uses
from corank_tools.selection.signals.context import SignalContext
from corank_tools.text.metrics._shapes import has_faulty_spacing

_CUSHION = 5  # characters, so that a letter more or less in a short text is no great difference
_MOST_COUNTED = 3
_OPENERS, _CLOSERS = " \"'“‘«„([¿¡", " \n\"'”’“»)]」』"
_STOPS = {
    **dict.fromkeys(".。।۔։።။|", "."),
    **dict.fromkeys("?？؟", "?"),
    **dict.fromkeys("!！", "!"),
    **dict.fromkeys(":：", ":"),
}
_COMMA = re.compile(r"[,，、،](?<!\d.(?=\d))")  # in any script, but not within a number
_DIGITS = re.compile(r"\d{1,18}")


def _each(context: SignalContext, measure: Callable[[str], float]) -> Floats:
    return np.fromiter(map(measure, context.pool.texts), float, len(context))


def length(context: SignalContext) -> Floats:
    """The log of the number of tokens, against the segment's mean."""
    logs: Floats = np.log1p(context.tokens.lengths())
    return logs - float(logs.mean())


def _beyond_median(context: SignalContext, direction: int) -> Floats:
    texts = context.pool.texts
    usual = median(map(len, set(texts)))
    logs: Floats = np.log((_each(context, len) + _CUSHION) / (usual + _CUSHION))
    return np.minimum(np.maximum(direction * logs, 0), 1)


def shorter(context: SignalContext) -> Floats:
    """Than the median of the distinct texts, as a log of at most 1."""
    return _beyond_median(context, -1)


def longer(context: SignalContext) -> Floats:
    return _beyond_median(context, 1)


def word_length(context: SignalContext) -> Floats:
    """The log of the mean. Over many segments, it tells an exact vocabulary from a basic one."""
    logs: Floats = np.log(np.maximum(context.words.mean_length(), 1))
    return logs


def _lower_starts(texts: list[str]) -> list[bool]:
    return [text.lstrip(_OPENERS)[:1].islower() for text in texts]


def lower_case_start(context: SignalContext) -> Floats:
    if _lower_starts([context.source])[0]:
        return np.zeros(len(context))
    return np.array(_lower_starts(context.pool.texts), float)


def capitals(context: SignalContext) -> Floats:
    """Whether it is all in capitals, unlike its source. One Latin acronym in Chinese is not."""
    source, texts = context.source, context.pool.texts
    if not any(map(str.isupper, texts)) or (source.isascii() and source.isupper()):
        return np.zeros(len(context))
    return _each(context, lambda t: t.isupper() and sum(map(str.isupper, t)) > max(3, len(t) / 2))


def uncapitalised(context: SignalContext) -> Floats:
    """Words in lower case that others capitalise in mid-sentence, as they would a name."""
    return np.minimum(uncapitalised_uses(context.tokens), _MOST_COUNTED)


def _stops(texts: list[str]) -> list[str | None]:
    return [_STOPS.get(text.rstrip(_CLOSERS)[-1:]) for text in texts]


def final_stop(context: SignalContext) -> Floats:
    """Whether it ends as a sentence does."""
    return np.array([stop is not None for stop in _stops(context.pool.texts)], float)


def wrong_ending(context: SignalContext) -> Floats:
    """Whether its last mark is unlike the source's."""
    if not context.source:
        return np.zeros(len(context))
    wanted, *stops = _stops([context.source, *context.pool.texts])
    return np.array([stop != wanted for stop in stops], float)


def spacing(context: SignalContext) -> Floats:
    return _each(context, has_faulty_spacing)


def commas(context: SignalContext) -> Floats:
    """Careful writers use more."""
    return np.array([log(1 + len(_COMMA.findall(text))) for text in context.pool.texts])


def missing_numbers(context: SignalContext) -> Floats:
    """The share of the source's numbers that it lacks, whatever the script of their digits."""
    wanted = set(map(int, _DIGITS.findall(context.source)))
    if not wanted:
        return np.zeros(len(context))
    missing = _each(context, lambda text: len(wanted.difference(map(int, _DIGITS.findall(text)))))
    return missing / len(wanted)


def repetition(context: SignalContext) -> Floats:
    """The bigrams that it has used before, for each of its words."""
    return context.words.repetition()


def untranslated(context: SignalContext) -> Floats:
    """The share of its words that are the source's."""
    return context.words.share(context.in_source)
