# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Counts over a segment's tokens, in which a word is looked up once however many texts have it."""

cimport cython
from libc.math cimport M_LN10, log
from libc.stdint cimport uint64_t
from libc.string cimport memset

from corank_tools.text.metrics._texts cimport Arena, Texts
from corank_tools.text._lexicon cimport Lexicon, extended, key_of

import numpy as np

cdef double LOG_WEB_WORDS = log(1e12)  # behind the counts of pairs
cdef double LOG_UNLISTED_COUNT = log(5e4)  # half the count of the rarest pair that is listed
cdef double TOP_ZIPF = 9
cdef double START_ZIPF = 8  # a sentence starts every ten words or so
cdef uint64_t START_KEY = key_of(b"<s> ", 4)


@cython.final
cdef class Vocabulary:
    """Each result has a number for each text. A *word* is a token that is no number or mark."""

    cdef readonly Texts texts
    cdef readonly list tokens  # the distinct ones, in the order of their ids
    cdef Arena arena
    cdef int* letters  # for each of `tokens`, its length, or 0 if it is no word
    cdef int* word_counts  # for each text

    def __cinit__(self, Texts texts not None):
        cdef str token
        cdef int i, at
        self.texts, self.tokens, self.arena = texts, texts.words(), Arena.__new__(Arena)
        self.letters = self.zeros(texts.vocabulary_size)
        self.word_counts = self.zeros(texts.count)
        for i, token in enumerate(self.tokens):
            # Outside ASCII, a word may go on with combining marks.
            if token[0].isalpha() and (len(token) < texts.spelling_sizes[i] or token.isalpha()):
                self.letters[i] = len(token)
        for i in range(texts.count):
            for at in range(texts.starts[i], texts.starts[i + 1]):
                self.word_counts[i] += self.letters[texts.ids[at]] > 0

    cdef int* zeros(self, size_t size) except NULL:
        return <int*>memset(self.arena.take(size * sizeof(int)), 0, size * sizeof(int))

    cdef object sums(self, const int* values, bint per_word):
        """Of a number for each of `tokens`, over each text's words."""
        result = np.zeros(self.texts.count)
        cdef double[::1] sums = result
        cdef int text, at, token
        for text in range(self.texts.count):
            for at in range(self.texts.starts[text], self.texts.starts[text + 1]):
                token = self.texts.ids[at]
                sums[text] += values[token] * (self.letters[token] > 0)
            sums[text] /= max(self.word_counts[text], 1) if per_word else 1
        return result

    cdef int* flags(self, list wanted) except NULL:
        if len(wanted) != len(self.tokens):
            raise ValueError("expected one value for each token")
        cdef int* flags = self.zeros(len(wanted))
        cdef int i
        for i in range(len(wanted)):
            flags[i] = bool(wanted[i])
        return flags

    def among(self, set known not None):
        """For each of `tokens`."""
        return [token in known for token in self.tokens]

    def mean_length(self):
        """Of its words, or 0 if it has none."""
        return self.sums(self.letters, True)

    def share(self, list wanted not None):
        """Of its words that are wanted. Here and below, a list has a value for each of `tokens`."""
        return self.sums(self.flags(wanted), True)

    def are_most(self, list wanted not None):
        """Whether most of the words in all the texts are wanted."""
        cdef int* flags = self.flags(wanted)
        cdef int at, token, lead = 0
        for at in range(self.texts.total):
            token = self.texts.ids[at]
            lead += (self.letters[token] > 0) * (2 * flags[token] - 1)
        return lead > 0

    def lone_uses(self, list wanted not None, const int[::1] voices):
        """Of the wanted words that no other voice uses."""
        if voices.shape[0] != self.texts.count:
            raise ValueError("expected one voice for each text")
        cdef int* flags = self.flags(wanted)
        cdef int* last_user = self.zeros(self.texts.vocabulary_size)  # a voice plus one
        cdef int text, at, token
        for text in range(self.texts.count):
            for at in range(self.texts.starts[text], self.texts.starts[text + 1]):
                token = self.texts.ids[at]
                flags[token] &= last_user[token] in (0, voices[text] + 1)
                last_user[token] = voices[text] + 1
        return self.sums(flags, False)

    def repetition(self):
        """The bigrams that it has used before, for each of its words."""
        result = np.zeros(self.texts.count)
        cdef const int* ids = self.texts.ids
        cdef int text, at
        for text in range(self.texts.count):
            bigrams = [
                (ids[at - 1], ids[at])
                for at in range(self.texts.starts[text] + 1, self.texts.starts[text + 1])
            ]
            result[text] = (len(bigrams) - len(set(bigrams))) / max(self.word_counts[text], 1.0)
        return result

    def mutual_information(self, list zipfs not None, Lexicon pair_counts not None):
        """The mean over its pairs of neighbouring words, with the sentence's start as a word."""
        if len(zipfs) != len(self.tokens):
            raise ValueError("expected one value for each token")
        result = np.zeros(self.texts.count)
        cdef double[::1] means = result
        cdef double zipf, last_zipf, count, by_chance
        cdef uint64_t last_key
        cdef const char* spelling
        cdef int text, at, token, size
        for text in range(self.texts.count):
            last_zipf, last_key = START_ZIPF, START_KEY
            for at in range(self.texts.starts[text], self.texts.starts[text + 1]):
                token = self.texts.ids[at]
                spelling, size = self.texts.spellings[token], self.texts.spelling_sizes[token]
                zipf = zipfs[token] if self.letters[token] else 0
                if zipf * last_zipf > 0:
                    by_chance = LOG_WEB_WORDS + M_LN10 * (last_zipf + zipf - 2 * TOP_ZIPF)
                    count = pair_counts.find(extended(last_key, spelling, size)).value
                    means[text] += (
                        log(count) if count else min(by_chance, LOG_UNLISTED_COUNT)
                    ) - by_chance
                last_zipf, last_key = zipf, extended(key_of(spelling, size), b" ", 1)
            means[text] /= max(self.word_counts[text], 1) + 1
        return result


def rare_and_own(list zipfs not None, list in_source not None, double rare):
    """For each token: whether it is less common than this, and the source lacks it."""
    cdef Py_ssize_t i, size = min(len(zipfs), len(in_source))
    return [<double>zipfs[i] < rare and not in_source[i] for i in range(size)]


def uncapitalised_uses(Texts texts not None):
    """Each text's tokens in lower case, each counted by how often others capitalise it.

    The first token of a text has its capital anyway, so it shows nothing.
    """
    result = np.zeros(texts.count)
    cdef double[::1] uses = result
    cdef Arena arena = Arena.__new__(Arena)
    cdef size_t size = 2 * texts.vocabulary_size * sizeof(int)
    cdef int* inside = <int*>memset(arena.take(size), 0, size)
    cdef int* capitalised = inside + texts.vocabulary_size
    cdef list tokens = texts.words()
    cdef str spelling
    cdef int text, at, token
    for text in range(texts.count):
        for at in range(texts.starts[text] + 1, texts.starts[text + 1]):
            inside[texts.ids[at]] += 1
    names = {}
    for token, spelling in enumerate(tokens):
        if inside[token] and spelling[0].isupper():
            names[spelling.lower()] = inside[token]
    for token, spelling in enumerate(tokens if names else ()):
        capitalised[token] = names.get(spelling, 0)
    for text in range(texts.count):
        for at in range(texts.starts[text], texts.starts[text + 1]):
            token = texts.ids[at]
            if capitalised[token]:
                uses[text] += capitalised[token] / <double>(capitalised[token] + inside[token])
    return result
