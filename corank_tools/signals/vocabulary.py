"""A segment's tokens as arrays, so that a word is looked up once however many texts have it."""

from functools import cached_property

import numpy as np

from corank_tools.metrics._texts import Texts
from corank_tools.metrics.arrays import Flags, Floats, Ints


class Vocabulary:
    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        self.words = texts.words()  # the distinct tokens, punctuation included
        self.ids: Ints = np.frombuffer(texts.unit_ids(), np.intc).astype(np.intp)  # end to end
        self.owner: Ints = np.repeat(np.arange(texts.count), texts.lengths())

    @cached_property
    def opens(self) -> Flags:
        """For each token, whether it is its text's first."""
        opens = np.ones(len(self.ids), bool)
        np.not_equal(self.owner[1:], self.owner[:-1], out=opens[1:])
        return opens

    @cached_property
    def is_word(self) -> Flags:
        """For each distinct token, whether it is a word, and no number or mark."""
        return np.array(
            [w.isalpha() or (w[0].isalpha() and not w.isascii()) for w in self.words], bool
        )

    @cached_property
    def word_counts(self) -> Floats:
        """For each text, and at least 1."""
        return np.maximum(self.total(self.is_word), 1)

    def total(self, by_word: Floats | Flags) -> Floats:
        """Sum a number of each distinct token over each text."""
        return self.total_by_token(by_word[self.ids])

    def total_by_token(self, values: Floats | Flags) -> Floats:
        return np.bincount(self.owner, values, self.texts.count).astype(float, copy=False)

    def of_one_voice(self, voices: Ints) -> Flags:
        """For each distinct token, whether only one voice uses it."""
        voice, last = voices[self.owner], np.zeros(len(self.words), int)
        last[self.ids] = voice
        alone: Flags = np.bincount(self.ids, last[self.ids] != voice, len(self.words)) == 0
        return alone
