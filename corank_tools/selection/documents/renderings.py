"""Find the names and terms that recur in a document's source, and settle on one word for each.

Nothing is aligned. A word renders a source word if it is offered in the same segments, and hardly
anywhere else.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise

import numpy as np

from corank_tools.checks.terms.inflection import inflection_of
from corank_tools.checks.terms.words import dictionary_words, folded, words_of, written_words
from corank_tools.core.arrays import Floats
from corank_tools.text._tokenize import has_unspaced
from corank_tools.text.word_lists import word_list

COMMON_ZIPF = 5.0  # once in 10,000 words: a commoner word is no name or term
LEAST_DICE = 0.75
LEAST_USED = 1 / 3  # of the segments that offer a rendering, the share whose winners have it
# The share of words in common at which a replacement begins to count, and counts in full. Other
# wording brings other errors.
LIKENESS = (0.5, 0.85)
_HAN = re.compile("[\u3400-\u9fff]+")
_SHORTEST = 3  # letters, or 2 characters of a script without spaces


class _Segment:
    """Its candidates that are still in the running, and the words that they offer."""

    def __init__(self, texts: list[str], merit: Floats, language: str | None) -> None:
        self.texts = texts
        ranked: list[int] = np.argsort(-merit, kind="stable").tolist()
        self.stems = {i: _rare_stems(texts[i], language) for i in ranked if merit[i] > -np.inf}
        self.offered = dict.fromkeys(stem for own in self.stems.values() for stem in own)
        self._first_winner = self.winner

    @property
    def winner(self) -> int:
        return next(iter(self.stems))

    def with_stem(self, stem: str) -> list[int]:
        return [place for place, own in self.stems.items() if stem in own]

    def is_divided(self, stem: str) -> bool:
        return 0 < len(self.with_stem(stem)) < len(self.stems)

    def keep_to(self, stem: str) -> None:
        keeping = {place: self.stems[place] for place in self.with_stem(stem)}
        # A winner with no word of its own may have a pronoun there, which is no other rendering.
        has_rival = not self.stems[self.winner].keys() <= next(iter(keeping.values())).keys()
        if has_rival or self.winner in keeping:
            self.stems = keeping

    def likeness(self) -> Floats:
        """If the first winner was dropped, how many of its words each remaining text has."""
        shares = np.zeros(len(self.texts))
        if self.winner != self._first_winner:
            dropped = set(words_of(self.texts[self._first_winner]))
            for place in self.stems:
                own = set(words_of(self.texts[place]))
                shares[place] = 2 * len(own & dropped) / (len(own) + len(dropped))
        likeness: Floats = np.interp(shares, LIKENESS, (0, 1))
        return likeness


def keeping_to_renderings(
    sources: list[str],
    texts: list[list[str]],
    merits: list[Floats],
    source_lang: str | None,
    target_lang: str | None,
) -> list[Floats]:
    """For each candidate, from 0 to 1: how well it can replace a winner that renders otherwise.

    It is 0 without the settled renderings, and grows with its likeness to that winner. A candidate
    whose merit is minus infinity takes no part.
    """
    segments = [_Segment(own, merit, target_lang) for own, merit in zip(texts, merits)]
    offered = Counter(stem for segment in segments for stem in segment.offered)
    for positions in _recurring(sources, source_lang):
        stem = _rendering([segments[position] for position in positions], offered)
        for position in positions:
            segment = segments[position]
            if stem and segment.is_divided(stem):
                segment.keep_to(stem)
    return [segment.likeness() for segment in segments]


def _rendering(segments: list[_Segment], offered: Counter[str]) -> str | None:
    """Of the words that go with these segments, one that the winners do not all have yet."""
    together = Counter(stem for segment in segments for stem in segment.offered)
    used = Counter(stem for segment in segments for stem in segment.stems[segment.winner])
    disputed = [
        stem
        for stem, count in together.items()
        if 2 * count >= LEAST_DICE * (len(segments) + offered[stem])
        and max(1, LEAST_USED * count) <= used[stem] < count
    ]
    # The one that most segments can have, and then that most winners have already.
    return max(disputed, key=lambda stem: (together[stem], used[stem]), default=None)


def _recurring(sources: list[str], language: str | None) -> list[list[int]]:
    """For each name or term in two segments or more, their positions. The commonest is first."""
    positions = defaultdict(list)
    for position, source in enumerate(sources):
        for stem in _rare_stems(source, language):
            positions[stem].append(position)
    return sorted((own for own in positions.values() if len(own) > 1), key=len, reverse=True)


def _rare_stems(text: str, language: str | None) -> dict[str, None]:
    """As a set that keeps its order."""
    if has_unspaced(text):
        # A name that the dictionary lacks comes out as single characters.
        words = dictionary_words(text)
        words += [a + b for a, b in pairwise(words) if len(a + b) == 2 and _HAN.fullmatch(a + b)]
    else:
        words = written_words(text)
    return dict.fromkeys(filter(None, (_rare_stem(word, language) for word in words)))


@lru_cache(1 << 16)
def _rare_stem(word: str, language: str | None) -> str | None:
    """None for a number, a mark, or a word that is short or common."""
    is_hiragana = all("ぁ" <= letter <= "ゖ" for letter in word)
    if not word[0].isalpha() or is_hiragana or len(word) + has_unspaced(word) < _SHORTEST:
        return None
    known = word_list(language, "small")
    if known and known.zipfs([word.lower()])[0] >= COMMON_ZIPF:
        return None
    return inflection_of(language).stem(folded(word))
