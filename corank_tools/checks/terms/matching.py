"""Find a glossary's terms in a source, and find whether a translation uses a given term."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from operator import contains
from typing import NamedTuple

from corank_tools.checks.rules.literals import ACCELERATOR
from corank_tools.checks.terms.inflection import Inflection, inflection_of, is_listed, lemma_of
from corank_tools.checks.terms.words import (
    folded,
    without_ending,
    word_starts,
    words_of,
    written_words,
)
from corank_tools.text._tokenize import has_unspaced
from corank_tools.text.languages import base_of
from corank_tools.text.word_lists import word_list

Words = tuple[str, ...]

_LONGEST_ACRONYM = 4
_HAN = re.compile("[\u3400-\u9fff]{2,}")
_SENTENCE_ENDS = frozenset(".!?:")

_LONGEST_COMPOUND = 80
_DISTINCTIVE = 5  # letters. A shorter term is often inside another word by chance: Art, Start.
_COMMON_ZIPF = 4.3  # word lists have almost any three letters, so such a word must be common
_PARTICIPLE = 6  # letters after a verb's stem
_LINKS = ("s", "es", "n", "en", "e")  # between the parts of a compound


class _Match(NamedTuple):
    start: int
    end: int
    terms: list[str]
    is_inflected: bool


class TermIndex:
    """A trie over terms' words. It finds whole words, inflected ones too, and the longest first."""

    def __init__(
        self, terms: Iterable[str], language: str | None, names: Collection[str] = ()
    ) -> None:
        """`names` are terms that match only with their capitals, such as Apple."""
        self._names = names
        self._terms: dict[Words, list[str]] = defaultdict(list)
        for term in terms:
            self._terms[_term_words(term)].append(term)
        self._beginnings = {words[:end] for words in self._terms for end in range(1, len(words))}
        self._inflection = inflection_of(language)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        last_words = {words[-1] for words in self._terms if words}
        for word in {word for words in self._terms for word in words}:
            keys = self._inflection.term_keys(word)
            if word not in last_words:
                keys |= self._inflection.term_keys(self._inflection.without_gender(word))
            for key in keys:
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
        return sorted({word for key in keys for word in self._by_key.get(key, ())})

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


class TermSearch:
    """Finds terms in one segment's translations, in any case, inflection or compound.

    A doubtful form counts as a use, since the opposite mistake would demote a correct translation.
    """

    def __init__(self, texts: list[str], language: str | None) -> None:
        self._language, self._inflection = language, inflection_of(base_of(language))
        self._written, self._lemmas = list(map(_without_accelerator, texts)), dict[str, str]()
        self._texts = list(map(words_of, self._written))
        self._vocabulary = set[str]().union(*self._texts)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for word in self._vocabulary:
            for key in self._inflection.text_keys(word):
                self._by_key[key].append(word)

    def using(self, term: str) -> set[int]:
        """The indices of the texts that use it."""
        if not (words := _term_words(term)):
            return set(range(len(self._texts)))
        indices = self._with_phrase(words)
        if len(indices) < len(self._texts) and not has_unspaced(term):
            indices |= self._respaced(words) | self._with_particle_apart(words)
            if len(indices) < len(self._texts):  # the dictionary takes a second to load
                indices |= self._by_lemma(term)
        return indices

    def _by_lemma(self, term: str) -> set[int]:
        language, written = self._language, written_words(term)
        if not self._lemmas:
            words = {word for text in self._written for word in written_words(text)}
            self._lemmas = {word: lemma_of(word, language) for word in words}
        forms = []
        for word in written:
            lemma = lemma_of(word, language)
            # A participle is listed as an adjective of its own, which starts as its verb does.
            stem = self._inflection.verb_stem(lemma)
            found = (
                folded(each)
                for each, own in self._lemmas.items()
                if own in (lemma, folded(word))
                or (stem and own.startswith(stem) and len(own) - len(stem) <= _PARTICIPLE)
            )
            forms.append({*found, *self._forms(folded(word))})
        return self._with_sequence(forms)

    def _forms(self, of: str) -> set[str]:
        keys = self._inflection.term_keys(of)
        forms = {word for key in keys for word in self._by_key.get(key, ())}
        if self._inflection.grammar.compounds:
            roots = _roots(of, self._inflection)
            compounds = {word for root in roots for word in self._vocabulary if root in word}
            forms |= {x for x in compounds - forms if _is_compound(x, of, self._inflection)}
        return forms

    def _with_sequence(self, forms: list[set[str]]) -> set[int]:
        return {index for index, words in enumerate(self._texts) if _has_sequence(words, forms)}

    def _with_phrase(self, words: Words) -> set[int]:
        forms = list(map(self._forms, words))
        for own, word in zip(forms, words[:-1]):
            if (bare := self._inflection.without_gender(word)) != word:
                own |= self._forms(bare)
        return self._with_sequence(forms) if all(forms) else set()

    def _respaced(self, words: Words) -> set[int]:
        """Matches Audit-Protokoll to Auditprotokoll, and the other way round."""
        whole = "".join(words)
        indices = self._with_phrase((whole,)) if len(words) > 1 else set()
        for end in range(1, min(len(whole) - 2, _LONGEST_COMPOUND)):
            if whole[:end] in self._vocabulary and len(whole) >= _DISTINCTIVE:
                indices |= self._with_phrase((whole[:end], whole[end:]))
        return indices

    def _with_particle_apart(self, words: Words) -> set[int]:
        """As in "Wählen Sie es aus", for "auswählen"."""
        particles = self._inflection.grammar.particles
        verb = particles and len(words) == 1 and re.fullmatch(f"({particles})(.{{3,}}n)", words[0])
        if not verb:
            return set()
        ends_clause = [{verb[1]}, {*".,;:!?(", "und", "oder", "en", "of"}]
        indices = self._with_phrase((verb[2],))
        return {i for i in indices if _has_sequence([*self._texts[i], "."], ends_clause)}


def _without_accelerator(text: str) -> str:
    """As in "Da&tei". Both readings are kept, since the mark may instead separate two words."""
    if text.count("&") + text.count("_") != 1:
        return text
    return f"{text} . {ACCELERATOR.sub('', text).replace('_', '')}"


@lru_cache(1 << 16)
def _term_words(term: str) -> Words:
    return tuple(words_of(without_ending(term)))


def _has_sequence(words: list[str], forms: list[set[str]]) -> bool:
    """Whether some run of the words has one from each set of `forms` in turn."""
    if forms[0].isdisjoint(words):
        return False
    starts = (i for i in range(len(words) - len(forms) + 1) if words[i] in forms[0])
    return any(all(map(contains, forms, words[i : i + len(forms)])) for i in starts)


@lru_cache(1 << 16)
def _roots(of: str, inflection: Inflection) -> list[str]:
    """The forms that a word may take within a compound."""
    roots = {key.strip("~-") for key in inflection.term_keys(of)}
    return [root for root in roots if len(root) >= inflection.shortest_word]


@lru_cache(1 << 16)
def _is_compound(word: str, of: str, inflection: Inflection) -> bool:
    """Whether a form of `of` is a part of `word`, and what is around it could be words too."""
    if len(word) > _LONGEST_COMPOUND:
        return False
    for root in _roots(of, inflection):
        before, found, after = word.partition(root)
        if not found or (before and not _could_be_word(before, of, inflection, True)):
            continue
        if before and inflection.is_form(root + after, of):
            return True
        is_distinct = root == of or len(root) >= _DISTINCTIVE
        if is_distinct and _could_be_word(after, of, inflection):
            return True
    return False


def _could_be_word(part: str, beside: str, inflection: Inflection, is_first: bool = False) -> bool:
    shortest = inflection.shortest_word
    if len(part) < shortest:
        return False
    if len(beside) >= _DISTINCTIVE or inflection.language == "ko":
        return True
    if (known := word_list(inflection.language, "small")) is None:
        return len(beside) > shortest and len(part) >= _DISTINCTIVE
    bare = [part, *map(part.removesuffix, _LINKS), *map(part.removeprefix, _LINKS)]
    bare = [word for word in bare if len(word) >= shortest]
    if is_first and len(part) >= _DISTINCTIVE and is_listed(part, inflection.language):
        return True
    return any(
        zipf >= _COMMON_ZIPF or (zipf and len(word) > shortest)
        for word, zipf in zip(bare, known.zipfs(bare))
    )
