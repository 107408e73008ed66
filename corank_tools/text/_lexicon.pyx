# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""A number for each of very many words. As a dict, one takes half a second and 50 MB to fill."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdlib cimport calloc, free, strtoll
from libc.string cimport strchr

from corank_tools.text.metrics._texts cimport Arena

cdef extern from *:
    void __builtin_prefetch(const void*) noexcept

cdef enum:
    AHEAD = 16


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

    cdef inline size_t slot_of(self, uint64_t key) noexcept:
        return (key * 0x9E3779B97F4A7C15ULL) >> (64 - self.bits)

    cdef Entry* find(self, uint64_t key) noexcept:
        """The key's entry, or the free one where it would go."""
        cdef size_t slot = self.slot_of(key)
        while self.entries[slot].key != key and self.entries[slot].key != 0:
            slot = (slot + 1) & (((<size_t>1) << self.bits) - 1)
        return self.entries + slot

    cdef int enter(self, const Entry* given, Py_ssize_t count) except -1:
        """Add to each one's number. The time goes on waiting for memory, so it is asked early."""
        cdef Entry* entry
        cdef Py_ssize_t i
        if count > self.room:
            raise ValueError("the lexicon is full")
        self.room -= count
        for i in range(count):
            __builtin_prefetch(self.entries + self.slot_of(given[min(i + AHEAD, count - 1)].key))
            entry = self.find(given[i].key)
            entry[0] = Entry(given[i].key, entry.value + given[i].value)
        return 0

    def add(self, list words not None, double value):
        cdef Arena arena = Arena.__new__(Arena)
        cdef Entry* given = <Entry*>arena.take(len(words) * sizeof(Entry))
        cdef Py_ssize_t i, size
        cdef const char* text
        for i in range(len(words)):
            text = PyUnicode_AsUTF8AndSize(words[i], &size)
            given[i] = Entry(key_of(text, size), value)
        self.enter(given, len(words))

    def add_counts(self, bytes table not None):
        """From lines of a text, a tab and a whole number."""
        cdef Entry[1024] given
        cdef Py_ssize_t count = 0
        cdef char* line = table
        cdef char* tab = strchr(line, 9)
        while tab != NULL:
            given[count].key = key_of(line, tab - line)
            given[count].value = strtoll(tab + 1, &line, 10)
            count += 1
            while line[0] == 10 or line[0] == 13:
                line += 1
            tab = strchr(line, 9)
            if tab == NULL or count == 1024:
                self.enter(given, count)
                count = 0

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
