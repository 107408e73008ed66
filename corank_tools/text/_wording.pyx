# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""Loops over characters: those behind `wording`, and writing cells as a line."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

from corank_tools.text.metrics._texts cimport Arena

cdef enum:
    CODE_POINTS = 0x110000
    UNSEEN = 0  # in the table, where a replacement is stored as its code point plus FIRST
    DELETED = 1
    COMPLEX = 2
    FIRST = 3


@cython.final
cdef class Translator:
    """`str.translate`, for texts in which `replace` gives at most one character for each.

    It gives None for any other text, and for one with a character for which `replace` does.
    """

    cdef object replace
    cdef unsigned int[CODE_POINTS] table

    def __init__(self, replace):
        self.replace = replace

    cdef int learn(self, Py_UCS4 letter) except -1:
        found = self.replace(letter)
        if found is None or len(found) > 1:
            self.table[<unsigned int>letter] = COMPLEX
        else:
            self.table[<unsigned int>letter] = ord(found) + FIRST if found else DELETED
        return 0

    def translate(self, str text not None):
        cdef Arena arena = Arena.__new__(Arena)
        cdef Py_UCS4* out = <Py_UCS4*>arena.take((len(text) + 1) * sizeof(Py_UCS4))
        cdef Py_ssize_t size = 0
        cdef Py_UCS4 letter
        cdef unsigned int entry
        for letter in text:
            if self.table[<unsigned int>letter] == UNSEEN:
                self.learn(letter)
            entry = self.table[<unsigned int>letter]
            if entry == COMPLEX:
                return None
            out[size] = entry - FIRST
            size += entry != DELETED
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, size)


cdef inline bint is_digit(Py_UCS4 letter) noexcept:
    return "0" <= letter <= "9" or (letter > "\xff" and letter.isdecimal())


cdef Py_ssize_t end_of_marks(str text, Py_ssize_t start) noexcept:
    """Where the marks that start here end, if they lie between two digits. Otherwise `start`."""
    cdef Py_ssize_t end = start
    while end < len(text) and not text[end].isalnum():
        end += 1
    return end if end < len(text) and is_digit(text[end]) else start


cdef bint is_sign(str text, Py_ssize_t at) noexcept:
    """A minus or a point that comes before a number or a price, and not after a word."""
    cdef Py_UCS4 before = text[at - 1] if at else " "
    if before in ".0123456789" or "A" <= before <= "Z" or "a" <= before <= "z":
        return False
    if "\xc0" <= before <= "\u052f":  # Latin, Greek and Cyrillic
        return False
    at += 1
    if at < len(text) and text[at] in "$€£¥":
        at += 1
    return at < len(text) and is_digit(text[at])


def split_at_numbers(str text not None):
    """As `re.split` would, at the marks between two numbers and at the sign before one."""
    cdef Py_ssize_t start = 0, at = -1, end
    cdef Py_UCS4 letter
    cdef bint follows_digit = False
    parts = []
    for letter in text:
        at += 1
        if at >= start and (follows_digit or letter in "-−–."):
            end = end_of_marks(text, at) if follows_digit else at
            if end == at and letter in "-−–." and is_sign(text, at):
                end += 1
            if end > at:
                parts += [text[start:at], text[at:end]]
                start = end
        follows_digit = is_digit(letter)
    parts.append(text[start:])
    return parts


def may_have_unit(str text not None):
    """Whether a quotation mark follows a digit, or a capital follows an m or a p."""
    cdef Py_UCS4 letter, before = 0
    for letter in text:
        if ("A" <= letter <= "Z" or letter == "Ω") and before in "mp":
            return True
        if letter in "'\"" and is_digit(before):
            return True
        before = letter
    return False


def has_question_mark(str text not None):
    """Greek asks with a semicolon."""
    cdef Py_UCS4 letter, before = 0
    for letter in text:
        if letter in "?？؟՞፧\u037e" or (letter == ";" and "\u0370" <= before <= "\u03ff"):
            return True
        before = letter
    return False


def tab_separated(list cells not None):
    """One line. A space replaces a tab, or anything that some program takes for a line's end."""
    cdef Py_UCS4 letter
    cdef str cell, original
    cleaned = []
    for original in cells:
        cell = original
        for letter in original:
            if letter in "\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029":
                cell = cell.replace(letter, " ")
        cleaned.append(cell)
    return ("\t".join(cleaned) + "\n").encode("utf-8", "surrogateescape")
