"""Additions: a candidate that is another one plus some words, and too long for the source.

This is not a fault, since the other candidate may have omitted those words.
"""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from corank_tools.checks.rules.lengths import letters_in, sentences_in
from corank_tools.text.identification import identify
from corank_tools.text.tokenizers import lowercase_words

# The letters that a language takes to say what English says in one. They are rough.
_WORDINESS = {
    **dict.fromkeys(("zh", "ar", "he"), 0.9),
    **dict.fromkeys(("en", "cs", "et", "ja", "ko", "hi", "bn", "ta", "ur", "sv", "da", "no"), 1.0),
    **dict.fromkeys(("de", "fr", "it", "nl", "el", "fi", "id"), 1.15),
}
_OTHER_WORDINESS = 1.08
_LEAST_WORDS = 2
_LEAST_SOURCE_LETTERS = 20
# How far over the source's length the two texts must be on average.
_EXCESS, _EXCESS_WITH_SENTENCE = 1.1, 1.0


def _insertion(words: list[str], other: list[str]) -> list[str]:
    """The run of words that was inserted into `other`, if that is the only difference."""
    size = len(words) - len(other)
    if size < _LEAST_WORDS:
        return []
    start = next((i for i, word in enumerate(other) if word != words[i]), len(other))
    return words[start : start + size] if words[start + size :] == other[start:] else []


def _wordiness(text: str, language: str | None) -> float:
    return _WORDINESS.get(language or identify(text) or "", _OTHER_WORDINESS)


def without_addition(
    index: int, texts: Sequence[str], source: str, source_lang: str | None, target_lang: str | None
) -> Iterator[int]:
    """The indices of the texts that are this one, less words that seem to be invented."""
    words = [lowercase_words(text).split() for text in texts]
    own, source_words = words[index], lowercase_words(source).split()
    if (wanted := letters_in(source_words)) < _LEAST_SOURCE_LETTERS:
        return
    for other, theirs in enumerate(words):
        if not theirs or not (added := {*_insertion(own, theirs)}.difference(theirs)):
            continue
        with_them = sum(2 * len(added.intersection(each)) >= len(added) for each in words)
        if with_them > 1 or 2 * len(added.intersection(source_words)) >= len(added):
            continue  # a third text or the source confirms them
        ratio = _wordiness(texts[other], target_lang) / _wordiness(source, source_lang)
        sentences = [len(sentences_in(text)) for text in (texts[index], texts[other], source)]
        excess = _EXCESS_WITH_SENTENCE if sentences[0] > max(sentences[1:]) else _EXCESS
        if geometric_mean(map(letters_in, (own, theirs))) > excess * ratio * wanted:
            yield other
