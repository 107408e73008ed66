# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Texts as arrays of small integers: the input of every other kernel."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcmp, memset

from corank_tools.core.errors import RecordError
from corank_tools.core.limits import (
    MAX_OVERLAP_WORK, MAX_SEGMENT_UNITS, MAX_TOKENS, TOO_MANY_TOKENS, check_work
)

cdef extern from "Python.h":
    bint Py_UNICODE_ISSPACE(Py_UCS4) noexcept nogil

cdef int max_tokens = MAX_TOKENS
cdef size_t max_units = MAX_SEGMENT_UNITS


cdef class Arena:
    """Uninitialised memory that is freed with its owner. Each block links to the one before."""

    cdef void* take(self, size_t size) except NULL:
        cdef void** block = <void**>malloc(size + 2 * sizeof(void*))
        if block == NULL:
            raise MemoryError
        block[0] = self.blocks
        self.blocks = block
        return block + 2

    def __dealloc__(self):
        cdef void** block
        while self.blocks != NULL:
            block = self.blocks
            self.blocks = <void**>block[0]
            free(block)


cdef inline int space_width(const unsigned char* at) noexcept nogil:
    """The bytes in the UTF-8 character here if str.split() splits on it, else 0."""
    cdef unsigned char lead = at[0]
    cdef Py_UCS4 letter
    if 32 < lead < 0xC2:
        return 0
    if lead <= 32:
        return lead >= 28 or 9 <= lead <= 13
    if lead == 0xC2:
        return 2 if at[1] == 0x85 or at[1] == 0xA0 else 0
    if 0xE1 <= lead <= 0xE3:
        letter = (lead & 15) << 12 | (at[1] & 63) << 6 | at[2] & 63
        return 3 if Py_UNICODE_ISSPACE(letter) else 0
    return 0


cdef int refuse_size(str units) except -1:
    raise RecordError(f"the texts together are over the limit of {MAX_SEGMENT_UNITS:,} {units}")


@cython.no_gc
cdef class Texts:
    """Texts split at white space, or into characters without it. Equal units get equal ids."""

    def __cinit__(self, list texts not None, bint characters=False):
        cdef size_t size = 0
        cdef int i
        self.arena = Arena.__new__(Arena)
        self.sources = texts.copy()  # `spellings` points into these strings
        self.count = len(texts)
        for text in texts:
            size += len(<str?>text) + 1
        self.starts = <int*>self.arena.take((self.count + 1) * sizeof(int))
        self.starts[0] = 0
        if characters:
            self._read_characters(min(size, max_units))
        else:
            self._read_words(min(size // 2 + 1, max_units))
        self.total = self.starts[self.count]
        for i in range(self.count):
            self.longest = max(self.longest, self.starts[i + 1] - self.starts[i])

    cdef int _read_words(self, size_t size) except -1:
        cdef size_t slots = 64, slot
        while slots <= size:
            slots *= 2
        cdef int* table = <int*>self.arena.take(slots * sizeof(int))
        memset(table, 0xFF, slots * sizeof(int))
        self.ids = <int*>self.arena.take(size * sizeof(int))
        self.spellings = <const char**>self.arena.take(size * sizeof(char*))
        self.spelling_sizes = <int*>self.arena.take(size * sizeof(int))

        cdef const unsigned char *at
        cdef const unsigned char *end
        cdef const unsigned char *word
        cdef Py_ssize_t byte_count
        cdef uint32_t code
        cdef int i, width, word_id, used = 0
        for i in range(self.count):
            at = <const unsigned char*>PyUnicode_AsUTF8AndSize(self.sources[i], &byte_count)
            end = at + byte_count
            while at < end:
                width = space_width(at)
                if width:
                    at += width
                    continue
                if used - self.starts[i] == max_tokens:
                    raise RecordError(TOO_MANY_TOKENS)
                if <size_t>used == size:
                    refuse_size("tokens")
                word, code = at, 2166136261U
                while at < end and not space_width(at):
                    code = (code ^ at[0]) * 16777619U  # FNV-1a
                    at += 1
                width = at - word
                slot = (code ^ code >> 15) & (slots - 1)
                while True:
                    word_id = table[slot]
                    if word_id < 0:
                        word_id = table[slot] = self.vocabulary_size
                        self.spellings[word_id] = <const char*>word
                        self.spelling_sizes[word_id] = width
                        self.vocabulary_size += 1
                        break
                    if (
                        self.spelling_sizes[word_id] == width
                        and memcmp(self.spellings[word_id], word, width) == 0
                    ):
                        break
                    slot = (slot + 1) & (slots - 1)
                self.ids[used] = word_id
                used += 1
            self.starts[i + 1] = used
        return 0

    cdef int _read_characters(self, size_t size) except -1:
        cdef Py_UCS4 letter
        cdef int i, highest = -1
        cdef size_t used = 0
        cdef int* ids = <int*>self.arena.take((size + 1) * sizeof(int))
        for i in range(self.count):
            for letter in <str>self.sources[i]:
                ids[used] = letter  # a space is written over, which is quicker than a branch
                used += not letter.isspace()
                highest = max(highest, <int>letter)
                if used > size:
                    refuse_size("characters")
            self.starts[i + 1] = used
        self.ids, self.vocabulary_size = ids, highest + 1
        return 0

    def lengths(self):
        return [self.starts[i + 1] - self.starts[i] for i in range(self.count)]

    def words(self):
        """The distinct words, in the order of their ids."""
        if self.spellings == NULL:
            raise TypeError("these texts were split into characters")
        return [
            self.spellings[i][:self.spelling_sizes[i]].decode() for i in range(self.vocabulary_size)
        ]

    def text_counts(self):
        """For each of `words`, the number of texts that have it."""
        cdef int* counts = <int*>self.arena.take(2 * self.vocabulary_size * sizeof(int))
        cdef int* seen_before = counts + self.vocabulary_size
        cdef int i, position, word_id
        memset(counts, 0, 2 * self.vocabulary_size * sizeof(int))
        for i in range(self.count):
            for position in range(self.starts[i], self.starts[i + 1]):
                word_id = self.ids[position]
                counts[word_id] += seen_before[word_id] <= i
                seen_before[word_id] = i + 1
        return [counts[i] for i in range(self.vocabulary_size)]


def comparable(list texts, bint characters=False):
    """Encode texts that will each be compared with all the others, within the limit on work."""
    encoded = Texts(texts, characters)
    if characters and encoded.longest > max_tokens:
        Texts(texts)  # the token limit holds for chrF too
    check_work("n-gram overlap", <long long>encoded.count * encoded.total, MAX_OVERLAP_WORK)
    return encoded
