# cython: language_level=3, auto_pickle=False
"""Counts over a segment's tokens, in which a word is looked up once however many texts have it."""

cimport cython
from libc.math cimport M_LN10, log
from libc.stdint cimport uint64_t

from corank_tools.text.metrics._texts cimport Texts
from corank_tools.text._lexicon cimport Lexicon, extended, key_of

import numpy as np

cdef double LOG_WEB_WORDS = log(1e12)  # behind the counts of pairs
cdef double LOG_UNLISTED_COUNT = log(5e4)  # half the count of the rarest pair that is listed
cdef double TOP_ZIPF = 9
cdef double START_ZIPF = 8  # a sentence starts every ten words or so
cdef uint64_t START_KEY = key_of(b"<s> ", 4)


cdef object token_sums(Texts texts, list values, list wanted):
    """For each text, the sum of its wanted tokens' values. The lists go by the tokens' ids."""
    result = np.zeros(texts.count)
    cdef double[::1] sums = result
    cdef int text, at
    for text in range(texts.count):
        for at in range(texts.starts[text], texts.starts[text + 1]):
            if (value := values[texts.ids[at]]) and wanted[texts.ids[at]]:
                sums[text] += <double>value
    return result


cdef int word_length(str token):
    """0 for a number or a mark. Outside ASCII, a word may go on with combining marks."""
    return len(token) if token[0].isalpha() and (token.isalpha() or not token.isascii()) else 0


@cython.final
cdef class Vocabulary:
    """A list has a value for each of `tokens`, and a result has a number for each text."""

    cdef readonly Texts texts
    cdef readonly list tokens  # the distinct ones, in the order of their ids
    cdef readonly list word_lengths
    cdef object word_counts  # for each text; at least 1, since it is a divisor

    def __cinit__(self, Texts texts not None):
        self.texts, self.tokens = texts, texts.words()
        self.word_lengths = [word_length(token) for token in self.tokens]
        self.word_counts = np.maximum(self.sums([1.0] * len(self.tokens)), 1.0)

    def sums(self, list values not None):
        """The sum of the values of each text's words. Numbers and marks do not count."""
        return token_sums(self.texts, values, self.word_lengths)

    def means(self, list values not None):
        """`sums` per word. It is 0 for a text with no words."""
        return self.sums(values) / self.word_counts

    def are_most(self, list wanted not None):
        """Whether most of the words in all the texts are wanted."""
        return sum(self.sums([1.0 if flag else -1.0 for flag in wanted]).tolist()) > 0

    def lone_uses(self, list wanted not None, const int[::1] voices):
        """The number of each text's wanted words that no other voice uses."""
        cdef list is_lone = wanted.copy(), first_user = [None] * len(wanted)
        cdef int text, at, token
        for text in range(self.texts.count):
            for at in range(self.texts.starts[text], self.texts.starts[text + 1]):
                token = self.texts.ids[at]
                if first_user[token] is None:
                    first_user[token] = voices[text]
                elif is_lone[token] and first_user[token] != voices[text]:
                    is_lone[token] = False
        return self.sums(is_lone)

    def repetition(self):
        """The number of repeated bigrams per word."""
        result = np.zeros(self.texts.count)
        cdef const int* ids = self.texts.ids
        cdef int text, at
        for text in range(self.texts.count):
            bigrams = [
                (ids[at - 1], ids[at])
                for at in range(self.texts.starts[text] + 1, self.texts.starts[text + 1])
            ]
            result[text] = len(bigrams) - len(set(bigrams))
        return result / self.word_counts

    def mutual_information(self, list zipfs not None, Lexicon pair_counts not None):
        """The mean over its pairs of neighbouring words, with the sentence's start as a word."""
        result = np.zeros(self.texts.count)
        cdef double[::1] sums = result
        cdef double zipf, last_zipf, count, by_chance
        cdef uint64_t last_key
        cdef const char* spelling
        cdef int text, at, token, size
        for text in range(self.texts.count):
            last_zipf, last_key = START_ZIPF, START_KEY
            for at in range(self.texts.starts[text], self.texts.starts[text + 1]):
                token = self.texts.ids[at]
                spelling, size = self.texts.spellings[token], self.texts.spelling_sizes[token]
                zipf = zipfs[token] if self.word_lengths[token] else 0
                if zipf * last_zipf > 0:
                    by_chance = LOG_WEB_WORDS + M_LN10 * (last_zipf + zipf - 2 * TOP_ZIPF)
                    count = pair_counts.find(extended(last_key, spelling, size)).value
                    sums[text] += (
                        log(count) if count else min(by_chance, LOG_UNLISTED_COUNT)
                    ) - by_chance
                last_zipf, last_key = zipf, extended(key_of(spelling, size), b" ", 1)
        return result / (self.word_counts + 1)


def uncapitalised_uses(Texts texts not None):
    """For each text, a sum over its lower-case tokens: the share of their uses with a capital.

    The first token of a text has its capital anyway, so it shows nothing.
    """
    cdef list tokens = texts.words(), inner_uses = [0] * len(tokens)
    cdef str token
    cdef int text, at
    for text in range(texts.count):
        for at in range(texts.starts[text] + 1, texts.starts[text + 1]):
            inner_uses[texts.ids[at]] += 1
    names = {token.lower(): n for token, n in zip(tokens, inner_uses) if n and token[0].isupper()}
    shares = [0.0] * len(tokens)
    for at, token in enumerate(tokens):
        if token in names:
            shares[at] = names[token] / (names[token] + inner_uses[at])
    return token_sums(texts, shares, shares)
