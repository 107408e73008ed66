# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Measures of word order, between two texts and within one, each in linear memory."""

cimport cython
from libc.math cimport pow
from libc.string cimport memcpy, memset

from corank_tools.text.metrics._texts cimport Arena, Texts

cdef enum:
    LONGEST_PERIOD = 200


@cython.final
cdef class WordOrder:
    cdef Texts texts
    cdef Arena arena
    cdef int* hyp
    cdef int* ref
    cdef int hyp_length, ref_length

    def __cinit__(self, Texts texts not None):
        if texts.count != 2:
            raise ValueError("expected a hypothesis and a reference")
        self.texts, self.arena = texts, Arena.__new__(Arena)
        self.hyp, self.hyp_length = texts.ids, texts.starts[1]
        self.ref, self.ref_length = texts.ids + texts.starts[1], texts.total - texts.starts[1]

    cdef void* zeros(self, size_t count, size_t size) except NULL:
        return memset(self.arena.take(count * size), 0, count * size)

    def weighted_lcs(self, double weight):
        """Lin's (2004) WLCS, where k consecutive matches count k ** weight. Weight 1 is the LCS."""
        cdef int i, j, run, run_above, width = self.ref_length + 1
        cdef double* score = <double*>self.zeros(width, sizeof(double))
        cdef double* gain = <double*>self.zeros(width, sizeof(double))
        cdef int* runs = <int*>self.zeros(width, sizeof(int))
        cdef double diagonal, above
        with nogil:
            for run in range(width):
                gain[run] = pow(run + 1, weight) - pow(run, weight)
            for i in range(self.hyp_length):
                diagonal, run = 0, 0
                for j in range(1, width):
                    above, run_above = score[j], runs[j]
                    if self.hyp[i] == self.ref[j - 1]:
                        score[j], runs[j] = diagonal + gain[run], run + 1
                    else:
                        score[j], runs[j] = max(above, score[j - 1]), 0
                    diagonal, run = above, run_above
        return score[self.ref_length]

    def skip_bigram_matches(self):
        """Clipped matches of ordered word pairs with any gap, one first word at a time."""
        cdef int first, i, seen, word, words = self.texts.vocabulary_size
        cdef long long* in_hyp = <long long*>self.zeros(2 * words, sizeof(long long))
        cdef long long* in_ref = in_hyp + words
        cdef long long matches = 0
        with nogil:
            for first in range(words):
                seen = 0
                for i in range(self.hyp_length):
                    in_hyp[self.hyp[i]] += seen
                    seen += self.hyp[i] == first
                seen = 0
                for i in range(self.ref_length):
                    in_ref[self.ref[i]] += seen
                    seen += self.ref[i] == first
                for word in range(words):
                    matches += min(in_hyp[word], in_ref[word])
                    in_hyp[word] = in_ref[word] = 0
        return matches

    def lesk_overlap(self):
        """The summed squares of the lengths of disjoint matches, taken longest and earliest first."""
        cdef int* hyp = <int*>self.arena.take(self.texts.total * sizeof(int))
        cdef int* ref = hyp + self.hyp_length
        cdef int* rows = <int*>self.zeros(2 * (self.ref_length + 1), sizeof(int))
        cdef long long total = 0
        cdef int longest
        memcpy(hyp, self.hyp, self.texts.total * sizeof(int))
        with nogil:
            while True:
                longest = self.scan_runs(hyp, ref, rows, 0)
                if not longest:
                    break
                total += <long long>longest * longest * self.scan_runs(hyp, ref, rows, longest)
        return total

    cdef int scan_runs(self, int* hyp, int* ref, int* rows, int take) noexcept nogil:
        """Strike out the common runs of length `take` and count them. With 0, find the longest."""
        cdef int width = self.ref_length + 1, i, j, k, word, in_row, longest = 0, taken = 0
        cdef int* above = rows
        cdef int* row = rows + width
        memset(rows, 0, 2 * width * sizeof(int))
        for i in range(self.hyp_length):
            word, in_row = hyp[i], 0
            for j in range(width - 1):
                row[j + 1] = (above[j] + 1) * (ref[j] == word)
                in_row = max(in_row, row[j + 1])
            longest = max(longest, in_row)
            if take and in_row == take:
                j = 0
                while row[j + 1] != take:
                    j += 1
                for k in range(take):
                    hyp[i - k], ref[j - k] = -1, -2
                memset(row, 0, width * sizeof(int))
                taken += 1
            above, row = row, above
        return taken if take else longest


def longest_loops(Texts texts not None, int times, int long_unit):
    """For each text, the most tokens that only repeat a run just before them.

    The run must come `times` in a row, or twice if it has `long_unit` tokens.
    """
    cdef int text, start, end, period, at, run, longest
    cdef const int* ids = texts.ids
    loops = []
    for text in range(texts.count):
        start, end, longest = texts.starts[text], texts.starts[text + 1], 0
        for period in range(1, min((end - start) // 2, <int>LONGEST_PERIOD) + 1):
            run = 0
            for at in range(start + period, end):
                run = run + 1 if ids[at] == ids[at - period] else 0
                if run > longest and run >= period * (1 if period >= long_unit else times - 1):
                    longest = run
        loops.append(longest)
    return loops
