from libc.stdint cimport uint64_t


cdef struct Entry:
    uint64_t key
    double value


cdef inline uint64_t extended(uint64_t key, const char* text, Py_ssize_t size) noexcept:
    """The key of a text that goes on with these bytes, by FNV-1a."""
    cdef Py_ssize_t i
    for i in range(size):
        key = (key ^ <unsigned char>text[i]) * 0x100000001B3ULL
    return key


cdef inline uint64_t key_of(const char* text, Py_ssize_t size) noexcept:
    return extended(0xCBF29CE484222325ULL, text, size)


cdef class Lexicon:
    cdef Entry* entries
    cdef int bits
    cdef Py_ssize_t room
    cdef Entry* find(self, uint64_t key) noexcept
    cdef int increase(self, uint64_t key, double amount) except -1
