"""Signals from the look of a text. Each is level in a script that lacks what it looks for."""

import re
from collections.abc import Callable
from math import log
from statistics import median

import numpy as np

from corank_tools.metrics.arrays import Floats
from corank_tools.signals._shapes import has_faulty_spacing, log_lengths
from corank_tools.signals._vocabulary import uncapitalised_uses
from corank_tools.signals.contest import Contest

_CUSHION = 5  # characters, so that a letter more or less in a short text is no great difference
_MOST_COUNTED = 3
_OPENERS, _CLOSERS = " \"'“‘«„([¿¡", " \n\"'”’“»)]」』"
_STOPS = {
    **dict.fromkeys(".。।۔։።။|", "."),
    **dict.fromkeys("?？؟", "?"),
    **dict.fromkeys("!！", "!"),
    **dict.fromkeys(":：", ":"),
}
_DIGITS = re.compile(r"\d{1,18}")


def _each(contest: Contest, measure: Callable[[str], float]) -> Floats:
    return np.fromiter(map(measure, contest.pool.texts), float, len(contest))


def length(contest: Contest) -> Floats:
    """The log of the number of tokens, against the segment's mean."""
    logs: Floats = np.log1p(contest.tokens.lengths())
    return logs - float(logs.mean())


def _beyond_median(contest: Contest, direction: int) -> Floats:
    texts = contest.pool.texts
    return np.array(log_lengths(texts, median(map(len, set(texts))), _CUSHION, direction))


def shorter(contest: Contest) -> Floats:
    """Than the median of the distinct texts, as a log of at most 1."""
    return _beyond_median(contest, -1)


def longer(contest: Contest) -> Floats:
    return _beyond_median(contest, 1)


def word_length(contest: Contest) -> Floats:
    """The log of the mean. Over many segments, it tells an exact vocabulary from a basic one."""
    logs: Floats = np.log(np.maximum(contest.words.mean_length(), 1))
    return logs


def _lower_starts(texts: list[str]) -> list[bool]:
    return [text.lstrip(_OPENERS)[:1].islower() for text in texts]


def lower_case_start(contest: Contest) -> Floats:
    if _lower_starts([contest.source])[0]:
        return np.zeros(len(contest))
    return np.array(_lower_starts(contest.pool.texts), float)


def capitals(contest: Contest) -> Floats:
    """Whether it is all in capitals, unlike its source. One Latin acronym in Chinese is not."""
    source, texts = contest.source, contest.pool.texts
    if not any(map(str.isupper, texts)) or (source.isascii() and source.isupper()):
        return np.zeros(len(contest))
    return _each(contest, lambda t: t.isupper() and sum(map(str.isupper, t)) > max(3, len(t) / 2))


def uncapitalised(contest: Contest) -> Floats:
    """Words in lower case that others capitalise in mid-sentence, as they would a name."""
    return np.minimum(uncapitalised_uses(contest.tokens), _MOST_COUNTED)


def _stops(texts: list[str]) -> list[str | None]:
    return [_STOPS.get(text.rstrip(_CLOSERS)[-1:]) for text in texts]


def final_stop(contest: Contest) -> Floats:
    """Whether it ends as a sentence does."""
    return np.array([stop is not None for stop in _stops(contest.pool.texts)], float)


def wrong_ending(contest: Contest) -> Floats:
    """Whether its last mark is unlike the source's."""
    if not contest.source:
        return np.zeros(len(contest))
    wanted, *stops = _stops([contest.source, *contest.pool.texts])
    return np.array([stop != wanted for stop in stops], float)


def spacing(contest: Contest) -> Floats:
    return _each(contest, has_faulty_spacing)


def commas(contest: Contest) -> Floats:
    """Careful writers use more."""
    return np.array([log(1 + text.count(",")) for text in contest.pool.texts])


def missing_numbers(contest: Contest) -> Floats:
    """The share of the source's numbers that it lacks, whatever the script of their digits."""
    wanted = set(map(int, _DIGITS.findall(contest.source)))
    if not wanted:
        return np.zeros(len(contest))
    return _each(contest, lambda t: len(wanted.difference(map(int, _DIGITS.findall(t))))) / len(
        wanted
    )


def repetition(contest: Contest) -> Floats:
    """The bigrams that it has used before, for each of its words."""
    return contest.words.repetition()


def untranslated(contest: Contest) -> Floats:
    """The share of its words that are the source's."""
    return contest.words.share(contest.in_source)
