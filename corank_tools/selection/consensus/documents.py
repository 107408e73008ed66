"""Choose a document's segments together, so that its author and its terms stay consistent.

The Viterbi algorithm finds the candidates with the best total score, less a cost for each change of
author. Where no authors recur, a candidate instead gains by using the document's usual translation
of a name or term. Those are found by co-occurrence, without word alignment.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np

from corank_tools.checks.terms.inflection import inflection_of
from corank_tools.checks.terms.words import dictionary_words, folded, words_of, written_words
from corank_tools.core.arrays import Floats
from corank_tools.text._tokenize import has_unspaced
from corank_tools.text.word_lists import word_list

# The first three are in units of the document's `usual_spread`.
CHANGE_COST = 1.5
CONSISTENCY_GAIN = 4.0  # for a text that differs from the best in little else
MAX_BEHIND = 4.0  # a candidate that is further behind the best is never chosen
MIN_AGREEMENT = 0.5  # nor is one with less than this share of the best's agreement
_DETOUR_COST = 1.5  # the cost, in changes, of leaving an author for one segment and returning
_NO_SPREAD = 1e-9

COMMON_ZIPF = 5.0  # once in 10,000 words: a commoner word is no name or term
MIN_DICE = 0.75
MIN_USED = 1 / 3  # of the segments that offer a word, the share whose winners must use it
# The word overlap with the winner at which a replacement starts to gain, and gains in full. One
# that is worded very differently may bring errors of its own.
OVERLAP = (0.5, 0.85)
_HAN = re.compile("[\u3400-\u9fff]+")
_SHORTEST = 3  # letters, or 2 characters of a script without spaces


class Alternatives(NamedTuple):
    """The candidates that a segment may choose from."""

    source: str
    texts: list[str]
    authors: list[str | None]
    scores: Floats
    agreement: Floats  # with the other candidates, from 0 to 1


class _Path(NamedTuple):
    total: float
    choice: int
    before: "_Path | None"
    is_interrupted: bool = False  # its author had no usable candidate in the last segment


def usual_spread(scores: list[Floats]) -> float:
    """The standard deviation within the median segment, so that a few disasters do not set it."""
    spreads = [float(own.std()) for own in scores]
    return median_low([spread for spread in spreads if spread > _NO_SPREAD] or [1.0])


def consistent_choices(
    segments: list[Alternatives], spread: float, source_lang: str | None, target_lang: str | None
) -> list[int]:
    """The index of each segment's winner."""
    leads = [_leads(segment, spread) for segment in segments]
    authors = [segment.authors for segment in segments]
    if not all(follows_author := _has_authors_to_follow(authors)):
        consistency = _consistency(segments, leads, source_lang, target_lang)
        for lead, gain, has_author in zip(leads, consistency, follows_author):
            if not has_author:
                lead += CONSISTENCY_GAIN * gain
    return _viterbi(authors, leads)


def _leads(segment: Alternatives, spread: float) -> Floats:
    """Each score less the best, in spreads. A much worse candidate gets minus infinity."""
    best = segment.scores.argmax()
    behind = (segment.scores[best] - segment.scores) / spread
    is_near = segment.agreement >= MIN_AGREEMENT * segment.agreement[best]
    return np.where(is_near & (behind <= MAX_BEHIND), -behind, -np.inf)


def _has_authors_to_follow(authors: list[list[str | None]]) -> list[bool]:
    """For each segment, whether it has a choice between authors who recur in the document."""
    segments = Counter(name for names in authors for name in set(names) if name is not None)
    return [sum(segments[name] > 1 for name in set(names) if name) > 1 for names in authors]


def _viterbi(authors: list[list[str | None]], leads: list[Floats]) -> list[int]:
    """The states are authors, and an anonymous one is always a change. Ties go to the earlier."""
    paths: dict[str | None, _Path] = {}
    for names, lead in zip(authors, leads):
        best = max(paths.values(), key=lambda path: path.total, default=None)
        changed = best.total - CHANGE_COST if best else 0.0
        extended: dict[str | None, _Path] = {}
        for index in np.flatnonzero(lead > -np.inf).tolist():
            name = names[index]
            own = None if name is None else paths.get(name)
            total, before = (own.total, own) if own and own.total > changed else (changed, best)
            if name not in extended or total + lead[index] > extended[name].total:
                extended[name] = _Path(total + lead[index], index, before)
        # Where an author has no usable candidate, the path takes the best one and goes on.
        for name, own in paths.items():
            if name is not None and name not in extended and not own.is_interrupted:
                total = own.total + lead.max() - _DETOUR_COST * CHANGE_COST
                extended[name] = _Path(total, int(lead.argmax()), own, True)
        paths = extended
    indices, path = [], max(paths.values(), key=lambda path: path.total, default=None)
    while path is not None:
        indices.append(path.choice)
        path = path.before
    return indices[::-1]


class _Shortlist:
    """A segment's remaining candidates, best first, with the stems of their rare words."""

    def __init__(self, texts: list[str], lead: Floats, language: str | None) -> None:
        self.texts = texts
        ranked: list[int] = np.argsort(-lead, kind="stable").tolist()
        self.stems = {i: _rare_stems(texts[i], language) for i in ranked if lead[i] > -np.inf}
        self.offered = dict.fromkeys(stem for own in self.stems.values() for stem in own)
        self._first_winner = self.winner

    @property
    def winner(self) -> int:
        return next(iter(self.stems))

    def prefer(self, stem: str) -> None:
        """Drop the candidates that lack this stem, if any has it."""
        if not (keeping := {index: own for index, own in self.stems.items() if stem in own}):
            return
        # A winner with no other rare word may use a pronoun there, which is not inconsistent.
        has_other_word = not self.stems[self.winner].keys() <= next(iter(keeping.values())).keys()
        if has_other_word or self.winner in keeping:
            self.stems = keeping

    def overlap(self) -> Floats:
        """If the first winner was dropped, each remaining text's overlap with it, from 0 to 1."""
        shares = np.zeros(len(self.texts))
        if self.winner != self._first_winner:
            dropped = set(words_of(self.texts[self._first_winner]))
            for index in self.stems:
                own = set(words_of(self.texts[index]))
                shares[index] = 2 * len(own & dropped) / (len(own) + len(dropped))
        overlap: Floats = np.interp(shares, OVERLAP, (0, 1))
        return overlap


def _consistency(
    options: list[Alternatives], leads: list[Floats], source_lang: str | None, language: str | None
) -> list[Floats]:
    """For each candidate, from 0 to 1: how well it replaces a winner with an inconsistent term.

    It is 0 for a candidate that lacks the usual translations, or whose lead is minus infinity.
    """
    segments = [_Shortlist(own.texts, lead, language) for own, lead in zip(options, leads)]
    offered = Counter(stem for segment in segments for stem in segment.offered)
    by_term = defaultdict(list)
    for own, segment in zip(options, segments):
        for term in _rare_stems(own.source, source_lang):
            by_term[term].append(segment)
    for sharing in sorted(by_term.values(), key=len, reverse=True):
        if len(sharing) > 1 and (stem := _usual_translation(sharing, offered)):
            for segment in sharing:
                segment.prefer(stem)
    return [segment.overlap() for segment in segments]


def _usual_translation(segments: list[_Shortlist], offered: Counter[str]) -> str | None:
    """A word that co-occurs with these segments, and that some of their winners lack."""
    together = Counter(stem for segment in segments for stem in segment.offered)
    used = Counter(stem for segment in segments for stem in segment.stems[segment.winner])
    disputed = [
        stem
        for stem, count in together.items()
        if 2 * count >= MIN_DICE * (len(segments) + offered[stem])
        and max(1, MIN_USED * count) <= used[stem] < count
    ]
    # The one that most segments can have, and then that most winners have already.
    return max(disputed, key=lambda stem: (together[stem], used[stem]), default=None)


def _rare_stems(text: str, language: str | None) -> dict[str, None]:
    """The stems of the words that may be names or terms, as an ordered set."""
    if has_unspaced(text):
        # A name that the dictionary lacks comes out as single characters.
        words = dictionary_words(text)
        words += [a + b for a, b in pairwise(words) if len(a + b) == 2 and _HAN.fullmatch(a + b)]
    else:
        words = written_words(text)
    return dict.fromkeys(filter(None, (_rare_stem(word, language) for word in words)))


@lru_cache(1 << 16)
def _rare_stem(word: str, language: str | None) -> str | None:
    """A word's stem, or None for a number, a mark, or a word that is short or common."""
    is_hiragana = all("ぁ" <= letter <= "ゖ" for letter in word)
    if not word[0].isalpha() or is_hiragana or len(word) + has_unspaced(word) < _SHORTEST:
        return None
    known = word_list(language, "small")
    if known and known.zipfs([word.lower()])[0] >= COMMON_ZIPF:
        return None
    return inflection_of(language).stem(folded(word))
