cdef class Arena:
    cdef void** blocks
    cdef void* take(self, size_t size) except NULL


cdef class Texts:
    cdef Arena arena
    cdef list sources
    cdef readonly int count
    cdef readonly int total
    cdef readonly int longest
    cdef readonly int vocabulary_size
    cdef int* ids  # every text's units, end to end
    cdef int* starts  # text i is ids[starts[i]:starts[i + 1]]
    cdef const char** spellings
    cdef int* spelling_sizes
    cdef int _read_words(self, size_t size) except -1
    cdef int _read_characters(self, size_t size) except -1
