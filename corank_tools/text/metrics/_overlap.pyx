# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Counts of the n-grams that texts share.

Give the k-th occurrence of an n-gram within a text a *mark* of its own. The clipped matches
between two texts are then just the marks that both have.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from corank_tools.text.metrics._texts cimport Arena, Texts

import numpy as np

cdef enum:
    BLEU_ORDER = 4


@cython.final
cdef class Marks:
    """The marks of one n-gram order at a time. Those of text i start at texts.starts[i]."""

    cdef Texts texts
    cdef Arena arena
    cdef int order
    cdef int count  # marks are below this
    cdef int* marks
    cdef int* grams  # the n-gram that starts at each position, named by its first mark
    cdef int* next_mark  # the mark for one more occurrence of the same n-gram
    cdef int* last_mark  # for each n-gram, the latest mark given out, and to which text
    cdef int* last_text
    cdef uint64_t* keys  # for each n-gram, its shorter prefix and its last unit
    cdef int* table
    cdef int table_bits

    def __cinit__(self, Texts texts not None):
        cdef size_t size = texts.total
        self.texts, self.arena = texts, Arena.__new__(Arena)
        self.table_bits = 4
        while (<size_t>1) << self.table_bits < size + size // 2:
            self.table_bits += 1
        self.marks = <int*>self.arena.take(5 * size * sizeof(int))
        self.grams, self.next_mark = self.marks + size, self.marks + 2 * size
        self.last_mark, self.last_text = self.marks + 3 * size, self.marks + 4 * size
        self.keys = <uint64_t*>self.arena.take(size * sizeof(uint64_t))
        self.table = <int*>self.arena.take(sizeof(int) << self.table_bits)
        memset(self.grams, 0, size * sizeof(int))

    cdef inline int end(self, int text) noexcept nogil:
        return max(self.texts.starts[text], self.texts.starts[text + 1] - self.order + 1)

    cdef inline int new_mark(self) noexcept nogil:
        self.next_mark[self.count] = -1
        self.count += 1
        return self.count - 1

    cdef inline int find_gram(self, uint64_t key) noexcept nogil:
        cdef size_t slot = (key * 0x9E3779B97F4A7C15ULL) >> (64 - self.table_bits)
        while self.table[slot] >= 0 and self.keys[self.table[slot]] != key:
            slot = (slot + 1) & (((<size_t>1) << self.table_bits) - 1)
        if self.table[slot] < 0:
            self.table[slot] = self.new_mark()
            self.keys[self.table[slot]] = key
            self.last_text[self.table[slot]] = -1
        return self.table[slot]

    cdef void lengthen(self) noexcept nogil:
        """Move on to n-grams one unit longer."""
        cdef int text, at, gram, mark
        cdef int* last_units = self.texts.ids + self.order
        self.order += 1
        self.count = 0
        memset(self.table, 0xFF, sizeof(int) << self.table_bits)
        for text in range(self.texts.count):
            for at in range(self.texts.starts[text], self.end(text)):
                gram = self.find_gram(<uint64_t>self.grams[at] << 32 | last_units[at])
                mark = gram
                if self.last_text[gram] == text:
                    if self.next_mark[self.last_mark[gram]] < 0:
                        mark = self.new_mark()
                        self.next_mark[self.last_mark[gram]] = mark
                    mark = self.next_mark[self.last_mark[gram]]
                self.last_text[gram], self.last_mark[gram] = text, mark
                self.grams[at], self.marks[at] = gram, mark


cdef inline int count_bits(uint64_t bits) noexcept nogil:
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return (bits + (bits >> 4) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56


cdef void match_by_bits(Marks marks, uint64_t* bits, int* shared) noexcept nogil:
    """Give each text a bit for each mark, and count the bits that two have in common."""
    cdef int count = marks.texts.count, width = marks.count // 64 + 1
    cdef int text, other, at, matches
    memset(bits, 0, count * width * sizeof(uint64_t))
    for text in range(count):
        for at in range(marks.texts.starts[text], marks.end(text)):
            bits[text * width + (marks.marks[at] >> 6)] |= 1ULL << (marks.marks[at] & 63)
        for other in range(text + 1):
            matches = 0
            for at in range(width):
                matches += count_bits(bits[text * width + at] & bits[other * width + at])
            shared[text * count + other] = shared[other * count + text] = matches


cdef void match_by_lists(Marks marks, int* owners, int* shared) noexcept nogil:
    """List the texts that have each mark, as owners[first[mark]:last[mark]], and count those."""
    cdef int count = marks.texts.count
    cdef int* last = owners + marks.texts.total
    cdef int* first = last + marks.texts.total
    cdef int* row
    cdef int text, other, at, mark, k
    memset(first, 0, (marks.count + 1) * sizeof(int))
    for text in range(count):
        for at in range(marks.texts.starts[text], marks.end(text)):
            first[marks.marks[at] + 1] += 1
    for mark in range(marks.count):
        first[mark + 1] += first[mark]
    memcpy(last, first, marks.count * sizeof(int))
    for text in range(count):
        row = shared + text * count
        for at in range(marks.texts.starts[text], marks.end(text)):
            mark = marks.marks[at]
            owners[last[mark]] = text
            last[mark] += 1
            for k in range(first[mark], last[mark]):
                row[owners[k]] += 1
        for other in range(text):
            shared[other * count + text] = row[other]


def shared_ngrams(Texts texts not None, int max_order):
    """shared[n - 1, i, j]: the clipped n-gram matches of texts i and j. The diagonal has totals."""
    result = np.zeros((max_order, texts.count, texts.count), np.int32)
    cdef int[:, :, ::1] shared = result
    cdef Marks marks = Marks(texts)
    cdef size_t room = (3 * <size_t>texts.total + 1) * sizeof(int)
    cdef void* scratch = marks.arena.take(room)
    cdef int n
    with nogil:
        for n in range(max_order):
            marks.lengthen()
            # Bits are quicker unless many texts share little, and that is when they do not fit.
            if texts.count * (marks.count // 64 + 1) * sizeof(uint64_t) <= room:
                match_by_bits(marks, <uint64_t*>scratch, &shared[n, 0, 0])
            else:
                match_by_lists(marks, <int*>scratch, &shared[n, 0, 0])
    return result


def bleu_statistics(Texts texts not None, int reference_count):
    """BLEU's counts for every text against the first `reference_count` texts.

    statistics[text, r] leaves out reference r, and statistics[text, -1] leaves out none. Each is
    the length, the closest reference length, four match counts and four n-gram totals.
    """
    if not 0 < reference_count <= texts.count:
        raise ValueError("the references must be among the texts")
    result = np.zeros((texts.count, reference_count + 1, 2 + 2 * BLEU_ORDER), np.int32)
    cdef int[:, :, ::1] statistics = result
    cdef Marks marks = Marks(texts)
    # For each mark, the one reference that has it; reference_count if several do; else -1.
    cdef int* owner = <int*>marks.arena.take(texts.total * sizeof(int))
    cdef int n, text, at, mark, r, matches
    with nogil:
        for n in range(BLEU_ORDER):
            marks.lengthen()
            memset(owner, 0xFF, marks.count * sizeof(int))
            for r in range(reference_count):
                for at in range(texts.starts[r], marks.end(r)):
                    mark = marks.marks[at]
                    owner[mark] = r if owner[mark] < 0 else reference_count
            for text in range(texts.count):
                matches = 0
                for at in range(texts.starts[text], marks.end(text)):
                    r = owner[marks.marks[at]]
                    matches += r >= 0
                    if 0 <= r < reference_count:
                        statistics[text, r, 2 + n] -= 1
                for r in range(reference_count + 1):
                    statistics[text, r, 2 + n] += matches
                    statistics[text, r, 2 + BLEU_ORDER + n] = marks.end(text) - texts.starts[text]
        for text in range(texts.count):
            set_lengths(texts.starts, text, reference_count, &statistics[text, 0, 0])
    return result


cdef void set_lengths(const int* starts, int text, int reference_count, int* rows) noexcept nogil:
    """The closest reference length is the shorter of two equally close."""
    cdef int length = starts[text + 1] - starts[text]
    cdef int r, other, gap, closest = -1, best = 0, second = 0
    cdef int best_gap = 1 << 30, second_gap = 1 << 30
    for r in range(reference_count):
        other = starts[r + 1] - starts[r]
        gap = 2 * abs(other - length) + (other > length)
        if gap < best_gap:
            closest, best, best_gap, second, second_gap = r, other, gap, best, best_gap
        elif gap < second_gap:
            second, second_gap = other, gap
    for r in range(reference_count + 1):
        rows[r * (2 + 2 * BLEU_ORDER)] = length
        rows[r * (2 + 2 * BLEU_ORDER) + 1] = second if r == closest else best


def dot_products(Texts texts not None, const double[::1] weights):
    """The dot product of each two texts as vectors of word counts times `weights`."""
    if weights.shape[0] != texts.vocabulary_size:
        raise ValueError("expected one weight for each word")
    result = np.zeros((texts.count, texts.count))
    cdef double[:, ::1] products = result
    cdef double[::1] vector = np.zeros(texts.vocabulary_size)
    cdef double product
    cdef int text, other, at
    with nogil:
        for text in range(texts.count):
            for at in range(texts.starts[text], texts.starts[text + 1]):
                vector[texts.ids[at]] += weights[texts.ids[at]] ** 2
            for other in range(text + 1):
                product = 0
                for at in range(texts.starts[other], texts.starts[other + 1]):
                    product += vector[texts.ids[at]]
                products[text, other] = products[other, text] = product
            for at in range(texts.starts[text], texts.starts[text + 1]):
                vector[texts.ids[at]] = 0
    return result


def corroborated(Texts texts not None, const int[::1] groups, int max_order):
    """shares[n - 1, i]: the share of text i's n-grams that a text of another group has too."""
    if groups.shape[0] != texts.count:
        raise ValueError("expected one group for each text")
    result = np.zeros((max_order, texts.count))
    cdef double[:, ::1] shares = result
    cdef Marks marks = Marks(texts)
    # For each mark, the one group that has it; -2 if several do.
    cdef int* owner = <int*>marks.arena.take(texts.total * sizeof(int))
    cdef int n, text, at, mark
    with nogil:
        for n in range(max_order):
            marks.lengthen()
            memset(owner, 0xFF, marks.count * sizeof(int))
            for text in range(texts.count):
                for at in range(texts.starts[text], marks.end(text)):
                    mark = marks.marks[at]
                    owner[mark] = groups[text] if owner[mark] in (-1, groups[text]) else -2
            for text in range(texts.count):
                for at in range(texts.starts[text], marks.end(text)):
                    shares[n, text] += owner[marks.marks[at]] == -2
                shares[n, text] /= max(1, marks.end(text) - texts.starts[text])
    return result
