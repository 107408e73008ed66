# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""How alike each two texts are, from their `shared_ngrams`.

A segment's matrices are so small that NumPy would spend its time on the calls.
"""

import numpy as np


def f_scores(const int[:, :, ::1] shared, double beta=1):
    """Of all the orders pooled. A `beta` over 1 weighs what i lacks of j above what it adds."""
    cdef Py_ssize_t size = shared.shape[1], n, i, j
    result = np.zeros((size + 1, size))
    cdef double[:, ::1] scores = result  # the last row has each text's total
    for n in range(shared.shape[0]):
        for i in range(size):
            for j in range(size):
                scores[i, j] += shared[n, i, j]
    for i in range(size):
        scores[size, i] = max(scores[i, i], 1) / (1 + beta * beta)
    for i in range(size):
        for j in range(size):
            scores[i, j] /= scores[size, i] + beta * beta * scores[size, j]
    return result[:size]


def mean_recall(const int[:, :, ::1] shared, list places not None):
    """[i, j]: the share of j's n-grams that i has, as a mean over the orders that j has any of.

    Text i is the one at places[i] in `shared`, which need not have a repeated text twice.
    """
    if places and not 0 <= min(places) <= max(places) < shared.shape[1]:
        raise ValueError("a place is out of range")
    result = np.zeros((len(places), len(places)))
    cdef double[:, ::1] recall = result
    cdef Py_ssize_t orders, n, i, j, ours, theirs
    for j, theirs in enumerate(places):
        orders = 0
        while orders < shared.shape[0] and shared[orders, theirs, theirs]:
            orders += 1
        for i, ours in enumerate(places):
            for n in range(orders):
                recall[i, j] += shared[n, ours, theirs] / <double>shared[n, theirs, theirs]
            recall[i, j] /= max(orders, 1)
    return result
