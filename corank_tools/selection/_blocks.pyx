# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""The product of a block-diagonal matrix and a vector, with no index stored for each entry."""

import numpy as np


def multiply(const double[::1] entries, const int[::1] sizes, const double[::1] vector):
    """`entries` holds square blocks of the given sizes, end to end and row by row."""
    cdef Py_ssize_t block, i, j, size, at = 0, first = 0
    for block in range(sizes.shape[0]):
        first += sizes[block]
        at += <Py_ssize_t>sizes[block] * sizes[block]
    if first != vector.shape[0] or at != entries.shape[0]:
        raise ValueError("the blocks do not fit the vector")
    result = np.empty(first)
    cdef double[::1] product = result
    cdef double total
    at = first = 0
    with nogil:
        for block in range(sizes.shape[0]):
            size = sizes[block]
            for i in range(first, first + size):
                total = 0
                for j in range(size):
                    total += entries[at + j] * vector[first + j]
                product[i] = total
                at += size
            first += size
    return result
