# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""One pass over a text, which counts its words and finds many short patterns at once.

The patterns run side by side as bits of 64-bit lanes, by the shift-and algorithm of Baeza-Yates
and Gonnet (1992). What a character matches is asked of `re` once, when it is first seen.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free

from corank_tools.text.metrics._texts cimport Arena

import re
from array import array
from functools import cache, partial

from corank_tools.text._tokenize import space_words

cdef extern from *:
    int __builtin_ctzll(uint64_t) noexcept

cdef enum:
    LANES = 32
    SIGNS = 64
    EDGE = 0x110000  # stands before and after each text
    MOST_WORDS = 1 << 14  # more than a text within the limit on tokens can have

cdef enum:  # a role, which is the number of words that two such characters make
    SEPARATOR, LETTER, WHOLE_WORD

cdef struct Character:
    const uint64_t* row  # the positions in the patterns that it matches; NULL until it is seen
    uint32_t folded
    unsigned char role, is_digit, is_capital

cdef struct Word:
    uint32_t hash  # 0 in a free slot
    uint32_t count
    bint is_lowercase  # at least once

_NO_NUMBERS = frozenset()
_ATOM = re.compile(r"\[(?:\\.|[^\]])+\]|\\.|.", re.S)
_pattern = cache(partial(re.compile, flags=re.S))


cpdef Py_ssize_t size_of(str text) except -1:
    """A length that compares across scripts: a Han character says as much as three letters."""
    cdef Py_UCS4 letter
    cdef Py_ssize_t size = 0
    for letter in text:
        size += 3 if 0x3000 <= <uint32_t>letter < 0xD800 else 1  # also kana and Hangul
    return size


@cython.final
cdef class Scan:
    """The words are those of `lowercase_words`, kept as hashes."""

    cdef readonly uint64_t signs
    cdef readonly frozenset numbers  # its runs of digits
    cdef readonly Py_ssize_t size, words, distinct_words, lowercase_words
    cdef Word* table
    cdef uint32_t slots

    def __dealloc__(self):
        free(self.table)

    cdef int reserve(self, Py_ssize_t words) except -1:
        self.slots = 4
        while self.slots <= min(words + words // 2, MOST_WORDS):
            self.slots *= 2
        self.table = <Word*>calloc(self.slots, sizeof(Word))
        if not self.table:
            raise MemoryError
        return 0

    cdef inline Word* slot_of(self, uint32_t hash) noexcept:
        cdef uint32_t slot = (hash >> 16) & (self.slots - 1)
        while self.table[slot].hash and self.table[slot].hash != hash:
            slot = (slot + 1) & (self.slots - 1)
        return self.table + slot

    cdef inline void add(self, Word word) noexcept:
        cdef Word* slot = self.slot_of(word.hash)
        self.words += word.count
        self.distinct_words += not slot.hash
        if slot.hash or self.distinct_words <= MOST_WORDS:
            self.lowercase_words -= slot.count * slot.is_lowercase
            slot[0] = Word(word.hash, slot.count + word.count, slot.is_lowercase | word.is_lowercase)
            self.lowercase_words += slot.count * slot.is_lowercase

    def without(self, Scan other not None):
        """Only its words that the other text lacks."""
        cdef Scan rest = Scan.__new__(Scan)
        cdef uint32_t slot
        rest.reserve(self.distinct_words)
        for slot in range(self.slots):
            if self.table[slot].hash and not other.slot_of(self.table[slot].hash).hash:
                rest.add(self.table[slot])
        return rest


@cython.final
cdef class Scanner:
    """A scan's `signs` has a bit for each group of patterns that was added, if any is found."""

    cdef public uint64_t always  # signs that every scan gets, to test that none hides anything
    cdef Character* characters
    cdef dict rows, literals, classes
    cdef uint64_t[LANES] firsts, lasts
    cdef unsigned char[64 * LANES] sign_at
    cdef int lanes, position, count

    def __dealloc__(self):
        free(self.characters)

    def __cinit__(self):
        self.rows, self.literals, self.classes = {}, {}, {}

    def add(self, patterns):
        """Return their bit."""
        cdef int last
        for atoms in map(_ATOM.findall, patterns):
            if self.position % 64 + len(atoms) > 64:  # no bit is carried between lanes
                self.position += 64 - self.position % 64
            last = self.position + len(atoms) - 1
            if self.count >= SIGNS or not 0 < len(atoms) <= 64 or last >= 64 * LANES:
                raise ValueError("the patterns do not fit in a scanner")
            self.firsts[last // 64] |= <uint64_t>1 << self.position % 64
            self.lasts[last // 64] |= <uint64_t>1 << last % 64
            self.sign_at[last], self.lanes = self.count, last // 64 + 1
            for atom in atoms:
                found = self.literals if len(atom) == 1 and atom not in "^$." else self.classes
                found[atom] = found.get(atom, 0) | 1 << <object>self.position
                self.position += 1
        self.count += 1
        free(self.characters)  # what each matches must be learnt again
        self.characters = NULL
        return 1 << <object>(self.count - 1)

    cdef int start(self) except -1:
        edges = self.classes.get("^", 0) | self.classes.get("$", 0) | self.in_classes(" ")
        cdef const uint64_t* row = self.row_of(edges)
        self.characters = <Character*>calloc(EDGE + 1, sizeof(Character))
        if not self.characters:
            raise MemoryError
        self.characters[EDGE].row = row
        return 0

    cdef in_classes(self, str letter):
        found = self.classes.items()
        return sum([bits for atom, bits in found if _pattern(atom).fullmatch(letter)])

    cdef const uint64_t* row_of(self, bits) except NULL:
        lanes = [bits >> 64 * lane & 0xFFFFFFFFFFFFFFFF for lane in range(self.lanes)]
        cdef bytes row = array("Q", lanes).tobytes()
        row = self.rows.setdefault(row, row)
        return <const uint64_t*><const char*>row

    cdef int learn(self, uint32_t code) except -1:
        letter, bits = chr(code), 0
        for form in {letter, letter.lower()[0]}:
            bits |= self.literals.get(form, 0) | self.in_classes(form)
        cdef int role = len(space_words(2 * letter.lower(), False).split())
        # Lower case spells İ with a combining dot, which must not make it another word.
        folded = 0 if letter == "\u0307" else ord(letter.lower().casefold()[0])
        is_digit, is_capital = letter.isdecimal(), letter != letter.lower()
        self.characters[code] = Character(self.row_of(bits), folded, role, is_digit, is_capital)
        return 0

    def scan(self, str text not None):
        cdef Scan scan = Scan.__new__(Scan)
        cdef Arena arena = Arena.__new__(Arena)
        cdef Py_ssize_t length = len(text), count = 0, digits = 0, i
        cdef Word* words = <Word*>arena.take((length + 1) * sizeof(Word))
        cdef uint64_t[LANES] matching, matched
        cdef uint64_t ended
        cdef uint32_t code, word = 0
        cdef bint is_in_word = False, has_capital = False
        cdef Character* character
        cdef int lane, lanes = self.lanes
        cdef list numbers = []
        if not self.characters:
            self.start()
        scan.signs = self.always
        for lane in range(lanes):
            matching[lane] = matched[lane] = 0
        for i in range(-1, length + 1):
            code = <uint32_t>text[i] if 0 <= i < length else EDGE
            character = self.characters + code
            if not character.row:
                self.learn(code)
            for lane in range(lanes):
                matching[lane] = (matching[lane] << 1 | self.firsts[lane]) & character.row[lane]
                matched[lane] |= matching[lane]
            if is_in_word and character.role != LETTER:
                words[count] = Word(word | 1, 1, not has_capital)
                count, word, has_capital = count + 1, 0, False
            is_in_word = character.role == LETTER
            if is_in_word and character.folded:
                word = (word + character.folded) * <uint32_t>0x9E3779B1
                has_capital |= character.is_capital
            elif character.role == WHOLE_WORD:
                words[count] = Word(2 * character.folded * <uint32_t>0x9E3779B1 | 1, 1, True)
                count += 1
            if character.is_digit:
                digits += 1
            elif digits:
                numbers.append(text[i - digits : i])
                digits = 0
        scan.size, scan.numbers = size_of(text), frozenset(numbers) if numbers else _NO_NUMBERS
        scan.reserve(count)
        for i in range(count):
            scan.add(words[i])
        for lane in range(lanes):
            ended = matched[lane] & self.lasts[lane]
            while ended:
                scan.signs |= <uint64_t>1 << self.sign_at[64 * lane + __builtin_ctzll(ended)]
                ended &= ended - 1
        return scan
