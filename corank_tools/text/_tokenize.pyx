# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""Rules for where spaces go, too slow as regular expressions."""

from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

from corank_tools.text.metrics._texts cimport Arena

from unicodedata import category

cdef bint[128] ascii_in_word = [chr(code).isalnum() for code in range(128)]
cdef bint[128] ascii_symbol = [chr(code) in '!"#$%&()*+/:;<=>?@[\\]^_`{|}~' for code in range(128)]


cdef inline bint is_digit(Py_UCS4 letter) noexcept:
    return "0" <= letter <= "9"


cdef inline bint is_unspaced(Py_UCS4 letter) noexcept:
    """Whether the character is of a script that puts no spaces between words."""
    cdef unsigned int code = letter
    return code >= 0x0E00 and (
        code <= 0x109F  # Thai, Lao, Tibetan, Myanmar
        or 0x1780 <= code <= 0x17FF  # Khmer
        or 0x2E80 <= code <= 0x312F and code != 0x3000  # radicals, CJK punctuation, kana, bopomofo
        or 0x3190 <= code <= 0x9FFF  # Han
        or 0xF900 <= code <= 0xFAFF
        or 0xFF01 <= code <= 0xFF9F  # full-width forms, half-width kana
        or 0x20000 <= code <= 0x323AF
    )


cdef inline Py_ssize_t put_apart(Py_UCS4* out, Py_ssize_t size, Py_UCS4 letter) noexcept:
    out[size], out[size + 1], out[size + 2] = " ", letter, " "
    return size + 3


def has_unspaced_run(str text not None):
    """Whether a split on white space would take a whole clause of such a script for one word.

    That is a run of twelve characters, or of two in a text with no other word.
    """
    cdef Py_UCS4 letter
    cdef int run = 0, longest = 0
    for letter in text:
        run = run + 1 if is_unspaced(letter) else 0
        longest = max(longest, run)
    return longest >= 12 or longest >= 2 and len(text.split(None, 1)) == 1


def has_unspaced(str text not None):
    cdef Py_UCS4 letter
    for letter in text:
        if is_unspaced(letter):
            return True
    return False


def space_13a(str text not None, bint split_unspaced=False):
    """Put spaces where mteval-v13a does, and if asked around each unspaced character.

    The standard has two substitutions for full stops and commas, applied in turn. Each consumes
    two characters, so it skips every other stop in a row of them; `paired` reproduces that.
    """
    cdef Arena arena = Arena.__new__(Arena)
    cdef Py_ssize_t length = len(text), size = 0, i
    cdef Py_UCS4* out = <Py_UCS4*>arena.take((3 * length + 1) * sizeof(Py_UCS4))
    cdef Py_UCS4 before = " ", letter, after
    cdef bint paired = False, is_token
    for i in range(length):
        letter = text[i]
        if letter in ".,":
            after = text[i + 1] if i + 1 < length else " "
            paired = not paired and not is_digit(before)
            is_token = paired or not is_digit(after)
        elif <unsigned int>letter < 128:
            paired = False
            is_token = ascii_symbol[<unsigned int>letter] or letter == "-" and is_digit(before)
        else:
            paired, is_token = False, split_unspaced and is_unspaced(letter)
        if is_token:
            size = put_apart(out, size, letter)
        else:
            out[size] = letter
            size += 1
        before = letter
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, size)


def space_words(str text not None, bint keep_punctuation):
    """Separate runs of letters, digits and combining marks from all else, in any script."""
    cdef Arena arena = Arena.__new__(Arena)
    cdef Py_UCS4* out = <Py_UCS4*>arena.take((3 * len(text) + 1) * sizeof(Py_UCS4))
    cdef Py_ssize_t size = 0
    cdef Py_UCS4 letter
    cdef bint in_word
    for letter in text:
        if <unsigned int>letter < 128:
            in_word = ascii_in_word[<unsigned int>letter]
            # Where words end cannot be predicted, so they share a branch with their spaces.
            if in_word | (letter == " ") | (not keep_punctuation):
                out[size] = 32 + in_word * (<int>letter - 32)
                size += 1
                continue
        else:
            in_word = letter.isalnum() or <unsigned int>letter >= 0x300 and (
                letter in "\u200c\u200d" or category(letter)[0] == "M"
            )
        if in_word and not is_unspaced(letter):
            out[size] = letter
            size += 1
        elif in_word or keep_punctuation and letter != " ":
            size = put_apart(out, size, letter)
        else:
            out[size] = " "
            size += 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out, size)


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
