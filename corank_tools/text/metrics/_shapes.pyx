# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Scans of every character or token, too slow in Python."""

from corank_tools.text.metrics._texts cimport Texts

cdef enum:
    LONGEST_PERIOD = 200


def has_faulty_spacing(str text not None):
    """A space before a comma or full stop, none after one, two together, or brackets set wrong.

    It looks only at cased letters and ASCII marks, so other scripts keep their own customs.
    """
    cdef Py_UCS4 earlier = 0, before = 0, letter, after, later
    cdef Py_ssize_t i, size = len(text)
    for i in range(size):
        letter = text[i]
        after = text[i + 1] if i + 1 < size else 0
        # Most characters are letters, or spaces before one, and a single branch passes them all.
        if (<int>letter < 65) & ((letter != " ") | (<int>after < 65)) and letter in " ,;.()":
            later = text[i + 2] if i + 2 < size else 0
            if letter == " ":
                if after == " " or after == ")" or after in ",." and later in "\0 ":
                    return True
            elif letter == "(":
                if after == " " or before.islower() and later != ")":
                    return True
            elif letter == ".":
                if after == "." and before != "." and later != ".":
                    return True
                # Not "e.g." or "example.com".
                if earlier.islower() and before.islower() and after.isupper() and later.isalpha():
                    return True
            elif letter != ")" and before.isalpha() and (after.islower() or after.isupper()):
                return True
        earlier, before = before, letter
    return False


def longest_loops(Texts texts not None, int times, int long_unit):
    """For each text, the most tokens that only repeat a run just before them.

    The run must come `times` in a row, or twice if it has `long_unit` tokens.
    """
    cdef int text, start, end, period, at, run, longest
    cdef const int* ids = texts.ids
    loops = []
    for text in range(texts.count):
        start, end, longest = texts.starts[text], texts.starts[text + 1], 0
        for period in range(1, min((end - start) // 2, <int>LONGEST_PERIOD) + 1):
            run = 0
            for at in range(start + period, end):
                run = run + 1 if ids[at] == ids[at - period] else 0
                if run > longest and run >= period * (1 if period >= long_unit else times - 1):
                    longest = run
        loops.append(longest)
    return loops
