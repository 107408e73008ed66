# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""How each of a segment's candidates compares with the voices other than its own."""

import numpy as np


def across_voices(double[:, ::1] coverage, const double[:, ::1] likeness, list voices not None):
    """Zero `coverage` within each voice. Voices are numbered from 0, and there are two or more.

    Returns each candidate's mean likeness to the other voices, and its greatest.
    """
    cdef Py_ssize_t size = len(voices), i, j
    if not size == coverage.shape[0] == coverage.shape[1] == likeness.shape[0] == likeness.shape[1]:
        raise ValueError("expected a row and a column for each candidate")
    cdef int[:, ::1] numbers = np.zeros((2, size), np.intc)
    cdef int* voice = &numbers[0, 0]
    cdef int* members = &numbers[1, 0]
    cdef int others = max(voices)
    cdef double mean, greatest
    if not 0 <= min(voices) < others < size:
        raise ValueError("expected two or more voices, numbered from 0")
    for i in range(size):
        voice[i] = voices[i]
        members[voice[i]] += 1
    means, nearest = [], []
    for i in range(size):
        mean = greatest = 0
        for j in range(size):
            if voice[i] == voice[j]:
                coverage[i, j] = 0
            else:
                mean += likeness[i, j] / (members[voice[j]] * others)
                greatest = max(greatest, likeness[i, j])
        means.append(mean)
        nearest.append(greatest)
    return means, nearest
