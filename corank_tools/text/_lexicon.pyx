# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""A number for each of very many words. As a dict, one takes half a second and 50 MB to fill."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdlib cimport calloc, free, strtoll
from libc.string cimport strchr


@cython.final
cdef class Lexicon:
    """It keeps a 64-bit key for each word, not the word. What it lacks has the number 0."""

    def __cinit__(self, Py_ssize_t room):
        self.room, self.bits = room, 1
        while (<Py_ssize_t>1) << self.bits <= room + room // 2:
            self.bits += 1
        self.entries = <Entry*>calloc((<size_t>1) << self.bits, sizeof(Entry))
        if self.entries == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.entries)

    cdef Entry* find(self, uint64_t key) noexcept:
        """The key's entry, or the free one where it would go."""
        cdef size_t slot = (key * 0x9E3779B97F4A7C15ULL) >> (64 - self.bits)
        while self.entries[slot].key != key and self.entries[slot].key != 0:
            slot = (slot + 1) & (((<size_t>1) << self.bits) - 1)
        return self.entries + slot

    cdef int increase(self, uint64_t key, double amount) except -1:
        if self.room <= 0:
            raise ValueError("the lexicon is full")
        self.room -= 1
        cdef Entry* entry = self.find(key)
        entry[0] = Entry(key, entry.value + amount)
        return 0

    def add(self, list words not None, double value):
        cdef Py_ssize_t size
        cdef const char* text
        for word in words:
            text = PyUnicode_AsUTF8AndSize(word, &size)
            self.increase(key_of(text, size), value)

    def add_counts(self, bytes table not None):
        """From lines of a text, a tab and a whole number."""
        cdef char* line = table
        cdef char* tab = strchr(line, 9)
        cdef uint64_t key
        while tab != NULL:
            key = key_of(line, tab - line)
            self.increase(key, strtoll(tab + 1, &line, 10))
            while line[0] == 10 or line[0] == 13:
                line += 1
            tab = strchr(line, 9)

    def numbers(self, list words not None, otherwise=None):
        """`otherwise` gives the number of a word that it lacks."""
        cdef Py_ssize_t size
        cdef const char* text
        cdef double number
        numbers = []
        for word in words:
            text = PyUnicode_AsUTF8AndSize(word, &size)
            number = self.find(key_of(text, size)).value
            numbers.append(number if number or otherwise is None else otherwise(word))
        return numbers
