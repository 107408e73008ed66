"""Find listed terms in a text: as whole words, inflected ones too, and the longest first."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from corank_tools.checks.terms.inflection import inflection_of
from corank_tools.checks.terms.words import (
    folded,
    without_ending,
    word_starts,
    words_of,
    written_words,
)
from corank_tools.text._tokenize import has_unspaced

Words = tuple[str, ...]

_LONGEST_ACRONYM = 4
_HAN = re.compile("[\u3400-\u9fff]{2,}")
_SENTENCE_ENDS = frozenset(".!?:")


class _Match(NamedTuple):
    start: int
    end: int
    terms: list[str]
    is_inflected: bool


class TermIndex:
    """A trie over words. A word of the text leads on to every term's word that it is a form of."""

    def __init__(
        self, terms: Iterable[str], language: str | None, names: Collection[str] = ()
    ) -> None:
        """`names` are the terms that are other words without their capitals, as Apple is."""
        self._names = names
        self._terms: dict[Words, list[str]] = defaultdict(list)
        for term in terms:
            self._terms[tuple(words_of(without_ending(term)))].append(term)
        self._beginnings = {words[:end] for words in self._terms for end in range(1, len(words))}
        self._vocabulary = {word for words in self._terms for word in words}
        self._inflection = inflection_of(language)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        last_words = {words[-1] for words in self._terms if words}
        for word in self._vocabulary:
            keys = self._inflection.term_keys(word)
            if word not in last_words:
                keys |= self._inflection.term_keys(self._inflection.without_gender(word))
            for key in keys:
                if key != word:
                    self._by_key[key].append(word)
        self._listed = lru_cache(1 << 16)(self._listed_words)

    def find(self, text: str) -> list[list[str]]:
        """The terms of each match, in order. Matches do not overlap."""
        written = written_words(text)
        matches = list(self._matches(written))
        if matches and has_unspaced(text):
            starts = word_starts(written)
            matches = [match for match in matches if _is_whole(match, written, starts)]
        taken: set[int] = set()
        found: dict[tuple[int, int], _Match] = {}
        for match in sorted(matches, key=lambda m: (m.start - m.end, m.is_inflected, m.start)):
            span = match.start, match.end
            if taken.isdisjoint(range(*span)):
                taken.update(range(*span))
                found[span] = match
            elif span in found and found[span].is_inflected:  # it may be a form of either
                found[span].terms.extend(match.terms)
        return [found[span].terms for span in sorted(found)]

    def _listed_words(self, written: str) -> list[str]:
        """The terms' words that this one is a form of."""
        keys = self._inflection.text_keys(folded(written))
        derived = (word for key in keys for word in self._by_key.get(key, ()))
        return sorted({*(keys & self._vocabulary), *derived})

    def _matches(self, written: list[str]) -> Iterator[_Match]:
        paths: list[Words] = []
        for end, listed in enumerate(map(self._listed, written), 1):
            longer = [(*path, word) for path in ((), *paths) for word in listed]
            paths = [path for path in longer if path in self._beginnings]
            for path in longer:
                start = end - len(path)
                if path in self._terms and (terms := self._by_case(path, written, start, end)):
                    is_inflected = tuple(map(folded, written[start:end])) != path
                    yield _Match(start, end, terms, is_inflected)

    def _by_case(self, path: Words, written: list[str], start: int, end: int) -> list[str]:
        """Of terms that are spelt alike, those whose capitals suit the text's."""
        text = "".join(written[start:end])
        terms = [term for term in self._terms[path] if not self._lacks_capitals(term, text)]
        if len(terms) > 1 and start and written[start - 1] not in _SENTENCE_ENDS:
            return [term for term in terms if term[0].isupper() == text[0].isupper()] or terms
        return terms

    def _lacks_capitals(self, term: str, text: str) -> bool:
        if term.isupper() and len(term) <= _LONGEST_ACRONYM:  # IT, but not "It"
            return sum(map(str.isupper, text)) < sum(map(str.isupper, term))
        return term in self._names and term.istitle() and text.islower()


def _is_whole(match: _Match, written: list[str], starts: set[int]) -> bool:
    """In a script without spaces. Han characters keep their meaning within a longer word."""
    start, end = match.start, match.end
    is_cut = (start not in starts and has_unspaced(written[start])) or (
        end not in starts and has_unspaced(written[end - 1]) and not _has_ending(written, end)
    )
    is_within_a_word = starts.isdisjoint(range(start + 1, end))
    return not is_cut or (is_within_a_word and bool(_HAN.fullmatch("".join(written[start:end]))))


def _has_ending(written: list[str], end: int) -> bool:
    """Japanese inflects in hiragana."""
    return end < len(written) and ("ぁ" <= written[end] <= "ゖ" or written[end] == "ー")
