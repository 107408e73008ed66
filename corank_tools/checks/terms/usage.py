"""Whether translations use a term, in any case or inflection, or as part of a compound.

A doubtful form counts as a use, since the other mistake would demote a right answer.
"""

import re
from collections import defaultdict
from functools import lru_cache

from corank_tools.checks.rules.literals import ACCELERATOR
from corank_tools.checks.terms.inflection import Inflection, inflection_of
from corank_tools.checks.terms.lemmas import is_listed, lemma_of
from corank_tools.checks.terms.words import folded, without_ending, words_of, written_words
from corank_tools.text._tokenize import has_unspaced
from corank_tools.text.languages import base_of
from corank_tools.text.word_lists import word_list

_LONGEST_COMPOUND = 80
_DISTINCTIVE = 5  # letters. A shorter term is often inside another word by chance: Art, Start.
_COMMON_ZIPF = 4.3  # lists hold every three letters, so only a common word of three is believed
_PARTICIPLE = 6  # letters after a verb's stem
_LINKS = ("s", "es", "n", "en", "e")  # between the parts of a compound


class TermSearch:
    """One segment's texts, which share most of their words."""

    def __init__(self, texts: list[str], language: str | None) -> None:
        self._language, self._inflection = language, inflection_of(base_of(language))
        self._written, self._lemmas = list(map(_without_accelerator, texts)), dict[str, str]()
        self._texts = list(map(words_of, self._written))
        self._indexes: dict[str, set[int]] = defaultdict(set)  # by word: the texts that have it
        for index, words in enumerate(self._texts):
            for word in words:
                self._indexes[word].add(index)
        self._all_words = " ".join(self._indexes)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for word in self._indexes:
            for key in self._inflection.text_keys(word):
                self._by_key[key].append(word)

    def using(self, term: str) -> set[int]:
        """The indexes of the texts that use it."""
        words = _term_words(term)
        indexes = self._with_phrase(words)
        if len(indexes) < len(self._texts) and words and not has_unspaced(term):
            indexes |= self._respaced(words) | self._with_particle_apart(words)
            if len(indexes) < len(self._texts):  # the dictionary takes a second to load
                indexes |= self._by_lemma(term)
        return indexes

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
        return {index for index, words in enumerate(self._texts) if _has_run(words, forms)}

    def _forms(self, of: str) -> set[str]:
        keys = self._inflection.term_keys(of)
        forms = {word for key in keys for word in self._by_key.get(key, ())}
        if self._inflection.grammar.compounds:
            roots = [root for root in _roots(of, self._inflection) if root in self._all_words]
            compounds = {word for root in roots for word in self._indexes if root in word} - forms
            forms.update(word for word in compounds if _is_compound(word, of, self._inflection))
        return forms

    def _with_any(self, words: set[str]) -> set[int]:
        return set[int]().union(*(self._indexes[word] for word in words))

    def _with_phrase(self, words: tuple[str, ...]) -> set[int]:
        forms, indexes = [], set(range(len(self._texts)))
        for position, word in enumerate(words, 1):
            listed = {word, self._inflection.without_gender(word) if words[position:] else word}
            forms.append(set[str]().union(*map(self._forms, listed)))
            if not (indexes := indexes & self._with_any(forms[-1])):
                break
        if len(words) < 2:
            return indexes
        return {index for index in indexes if _has_run(self._texts[index], forms)}

    def _respaced(self, words: tuple[str, ...]) -> set[int]:
        """Audit-Protokoll for Auditprotokoll, and the other way round."""
        whole = "".join(words)
        indexes = self._with_phrase((whole,)) if len(words) > 1 else set()
        for end in range(1, min(len(whole) - 2, _LONGEST_COMPOUND)):
            if whole[:end] in self._indexes and len(whole) >= _DISTINCTIVE:
                indexes |= self._with_phrase((whole[:end], whole[end:]))
        return indexes

    def _with_particle_apart(self, words: tuple[str, ...]) -> set[int]:
        """As in "Wählen Sie es aus", for "auswählen"."""
        particles = self._inflection.grammar.particles
        verb = particles and len(words) == 1 and re.fullmatch(f"({particles})(.{{3,}}n)", words[0])
        if not verb:
            return set()
        ends_clause = [{verb[1]}, {*".,;:!?(", "und", "oder", "en", "of"}]
        indexes = self._with_phrase((verb[2],))
        return {index for index in indexes if _has_run([*self._texts[index], "."], ends_clause)}


def _without_accelerator(text: str) -> str:
    """As in "Da&tei". The text comes twice, since the mark may instead separate two words."""
    if text.count("&") + text.count("_") != 1:
        return text
    return f"{text} . {ACCELERATOR.sub('', text).replace('_', '')}"


@lru_cache(1 << 16)
def _term_words(term: str) -> tuple[str, ...]:
    return tuple(words_of(without_ending(term)))


def _has_run(words: list[str], forms: list[set[str]]) -> bool:
    starts = (i for i, word in enumerate(words[: len(words) - len(forms) + 1]) if word in forms[0])
    return any(all(words[i + k] in own for k, own in enumerate(forms)) for i in starts)


@lru_cache(1 << 16)
def _roots(of: str, inflection: Inflection) -> list[str]:
    """What may stand for a word within a compound."""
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
