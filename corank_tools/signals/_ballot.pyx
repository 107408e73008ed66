# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Who votes for whom among a segment's candidates, and how loudly."""

cimport cython

from corank_tools.metrics._texts cimport Arena

import numpy as np

OWN_FAMILY_VOTE = 0.5  # against 1 for another voice
OWN_VOTE = 0.3
DOUBT = 0.3  # a vote against every winner, so that confidence grows with the number of voices


@cython.final
cdef class Ballot:
    """Each candidate has one vote on each of the others, until `weigh` says otherwise."""

    cdef Arena arena
    cdef Py_ssize_t size
    cdef double* vote  # each candidate's weight as a voter
    cdef double* say  # [i, j]: how much of j's vote counts toward i
    cdef double* heard  # the weight of the others' votes on each candidate
    cdef double* family_say  # the part of that which is its own family's
    cdef double own_share  # of its vote, that a candidate gives itself

    def __cinit__(self, Py_ssize_t size):
        cdef Py_ssize_t i, j
        self.arena, self.size = Arena.__new__(Arena), size
        self.vote = <double*>self.arena.take((size + 3) * size * sizeof(double))
        self.heard, self.family_say = self.vote + size, self.vote + 2 * size
        self.say = self.vote + 3 * size
        for i in range(size):
            self.vote[i], self.heard[i], self.family_say[i] = 1, size - 1, 0
            for j in range(size):
                self.say[i * size + j] = i != j

    def weigh(self, const double[::1] weights, const int[::1] voices, list families not None):
        """The candidates of a voice share one vote. Within it, only a family hears its own."""
        cdef Py_ssize_t size = self.size, i, j
        if not weights.shape[0] == voices.shape[0] == len(families) == size:
            raise ValueError("expected a weight, a voice and a family for each candidate")
        cdef int* family = <int*>self.arena.take(size * sizeof(int))
        cdef int sharing
        cdef double say, family_vote = OWN_FAMILY_VOTE
        for i in range(size):
            family[i], sharing = families[i], 0
            for j in range(size):
                sharing += voices[j] == voices[i]
            self.vote[i] = weights[i] / sharing
        self.own_share = OWN_VOTE
        for i in range(size):
            self.heard[i] = self.family_say[i] = 0
            for j in range(size):
                if family[i] == family[j]:
                    say = family_vote * self.vote[j] * (i != j)
                    self.family_say[i] += say
                else:
                    say = self.vote[j] * (voices[i] != voices[j])
                self.say[i * size + j] = say
                self.heard[i] += say

    cdef double support(self, const double[:, :] likeness, Py_ssize_t i) except? -1:
        """The part of the others' votes which is in this candidate's favour."""
        if not likeness.shape[0] == likeness.shape[1] == self.size:
            raise ValueError("expected a likeness for each two candidates")
        cdef double support = 0
        cdef Py_ssize_t j
        for j in range(self.size):
            support += self.say[i * self.size + j] * likeness[i, j]
        return support

    cdef inline double with_own(self, double support, Py_ssize_t i) noexcept:
        cdef double own = self.own_share * self.vote[i]
        return (support + own) / (self.heard[i] + own) if self.heard[i] + own else 0

    def mean(self, const double[:, :] likeness):
        """Each candidate's likeness to the voters, itself among them."""
        result = np.empty(self.size)
        cdef double[::1] means = result
        cdef Py_ssize_t i
        for i in range(self.size):
            means[i] = self.with_own(self.support(likeness, i), i)
        return result

    def confidence(self, const double[:, :] likeness):
        """Each candidate's likeness to the others, discounted where few are heard."""
        result = np.empty(self.size)
        cdef double[::1] confidence = result
        cdef double doubt = DOUBT
        cdef Py_ssize_t i
        for i in range(self.size):
            confidence[i] = self.support(likeness, i) / (self.heard[i] + doubt)
        return result

    def family_shares(self):
        """Of the votes on each candidate, the share that is its own and its family's."""
        return [self.with_own(self.family_say[i], i) for i in range(self.size)]

    def average(self, const double[::1] values):
        """Of a number for each candidate, weighted by their votes."""
        if values.shape[0] != self.size:
            raise ValueError("expected a value for each candidate")
        cdef double total = 0, votes = 0
        cdef Py_ssize_t i
        for i in range(self.size):
            total += values[i] * self.vote[i]
            votes += self.vote[i]
        return total / votes
