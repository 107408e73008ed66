"""Whether a word of a text is a form of a word of a term: it is if they share a key."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from unicodedata import normalize

import Stemmer

from corank_tools.checks.terms.grammars import grammar_of

_CACHED_WORDS = 1 << 16
_LONGEST_AFFIX = 10
_SHORT_ENDING = 3  # all that a word shorter than its language's shortest root may take
_SHORTEST_VERB = 4
_STEM = "~"  # marks a stem, so that it meets only other stems

_FINAL_L = "\u11af"  # a Korean verb loses it before these endings
_AFTER_LOST_L = ["\u11ab", "\u11b8", *(normalize("NFD", each) for each in "세시는십니")]
_PARTICLE = re.compile("들?(?:[이가은는을를의도만과와로]|에서?|으로|입니다)?[는도만]?")
_ENGLISH_ENDINGS = re.compile(r"(?:ie[sd]|e?s|ed|ing)$")
_ENGLISH_IRREGULAR = {"men": "man", "children": "child", "people": "person", "ices": "ex"}
_ENGLISH_IRREGULAR |= {"yses": "ysis", "ves": "f", "ives": "ife", "eria": "erion", "mice": "mouse"}


class Inflection:
    """One language's rules. Words are folded."""

    def __init__(self, language: str | None) -> None:
        self.language, self.grammar = language, grammar_of(language)
        self.shortest_word = min(self.grammar.shortest_root, 3)  # a shorter one has no forms
        self._stem = _stemmer(language)
        self._changes = [(re.compile(old), new) for old, new in self.grammar.changes]
        self._is_ending = re.compile(self.grammar.endings).fullmatch
        self._is_prefix = re.compile(self.grammar.prefixes).fullmatch
        self.term_keys = lru_cache(_CACHED_WORDS)(self._term_keys)
        self.text_keys = lru_cache(_CACHED_WORDS)(self._text_keys)

    def is_form(self, word: str, of: str) -> bool:
        return not self.text_keys(word).isdisjoint(self.term_keys(of))

    def stem(self, word: str) -> str:
        """Snowball's, or else the word."""
        return (self._stem and self._stem(word)) or word

    def without_gender(self, word: str) -> str:
        """For a word of a phrase that may be an adjective, since it is not the last."""
        return re.sub(self.grammar.gender, "", word) if self.grammar.gender else word

    def verb_stem(self, lemma: str) -> str | None:
        stem = re.sub(self.grammar.infinitive, "", lemma) if self.grammar.infinitive else lemma
        return stem if _SHORTEST_VERB <= len(stem) < len(lemma) else None

    def _term_keys(self, word: str) -> frozenset[str]:
        """The word, its stem, and the forms and roots that its grammar derives from it."""
        if len(word) < self.shortest_word:
            return frozenset([word])
        changed = [old.sub(new, word, 1) for old, new in self._changes if old.search(word)]
        return frozenset([word, *changed, *self._stems(word)])

    def _text_keys(self, word: str) -> frozenset[str]:
        """The word, its stem, and what is left of it without an ending or a prefix."""
        keys, shortest = {word, *self._stems(word)}, self.shortest_word
        for start in range(min(len(word) - shortest, _LONGEST_AFFIX) + 1):
            if self._is_prefix(word[:start]):
                keys.update(self._roots(word[start:]))
        return frozenset(keys)

    def _roots(self, word: str) -> list[str]:
        roots = [word]
        for end in range(max(self.shortest_word, len(word) - _LONGEST_AFFIX), len(word)):
            root, ending = word[:end], word[end:]
            if self._is_ending(ending):
                if end >= self.grammar.shortest_root:
                    roots += [root, f"{root}-"]
                elif len(ending) <= _SHORT_ENDING:
                    roots.append(root)
        return roots

    def _stems(self, word: str) -> list[str]:
        stem = self._stem(word) if self._stem and self.grammar.stemmed else ""
        return [_STEM + stem] if len(stem) >= self.shortest_word else []


class _English(Inflection):
    """Its stemmer alone would take "university" for "universe", and "operator" for "operation"."""

    def _term_keys(self, word: str) -> frozenset[str]:
        return frozenset([word])

    def _text_keys(self, word: str) -> frozenset[str]:
        keys = [word]
        if ending := _ENGLISH_ENDINGS.search(word):
            root = word[: ending.start()]
            guesses = (root, root + "e", root + "y", root + "ie", root[:-1])
            keys += [guess for guess in guesses if self._is_base(guess, word)]
        keys += [
            word.removesuffix(plural) + singular
            for plural, singular in _ENGLISH_IRREGULAR.items()
            if word.endswith(plural)
        ]
        return frozenset(keys)

    def _is_base(self, guess: str, word: str) -> bool:
        is_acronym = word == guess + "s" and len(guess) == 2 and word not in ("its", "has", "was")
        is_sibilant = word == guess + "es" and guess.endswith("s")  # the stemmer cuts "bus" short
        stems = self._stems(word)
        return is_acronym or is_sibilant or (bool(stems) and self._stems(guess) == stems)


class _Korean(Inflection):
    """The lemmatizer lacks it. Endings fuse with a verb's last syllable, which is taken apart."""

    def _term_keys(self, word: str) -> frozenset[str]:
        keys = {*super()._term_keys(word)}
        if len(word) > 1 and word[-1] in "다기" and word[-2] not in "하되":
            stem = normalize("NFD", word[:-1])
            short = stem.removesuffix(_FINAL_L)
            keys |= {_STEM + stem, *(_STEM + short + ending for ending in _AFTER_LOST_L)}
        return frozenset(keys)

    def _text_keys(self, word: str) -> frozenset[str]:
        letters = normalize("NFD", word)
        stems = (
            _STEM + letters[:end] for end in range(2, min(len(letters), _LONGEST_AFFIX * 2) + 1)
        )
        noun = word[:1] if _PARTICLE.fullmatch(word[1:]) else word
        return frozenset([*super()._text_keys(word), *stems, noun])


def _stemmer(language: str | None) -> Callable[[str], str] | None:
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(language or "", 0).stemWord
    except KeyError:
        return None
    return stem


@cache
def inflection_of(language: str | None) -> Inflection:
    """For a base code."""
    return {"en": _English, "ko": _Korean}.get(language or "", Inflection)(language)
