# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
"""What is measured of every pair in a corpus, where Python's loops would be most of the time."""

from libc.math cimport fabs, isnan, log, log1p, sqrt
from libc.stdint cimport uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from array import array
from functools import lru_cache
from unicodedata import normalize

from corank_tools.text._tokenize import space_words

cdef enum:
    STEM = 5  # letters; enough to join inflections in any language
    MAX_WORDS = 128  # of each side, for the surface
    TRIGRAMS = 2048  # buckets
    FOLDED = 0x530  # Latin, Greek and Cyrillic end here


@lru_cache(maxsize=1 << 16)
def _unaccented(token):
    return "".join([c for c in normalize("NFD", token) if not "\u0300" <= c <= "\u036f"]) or token


cdef class Side:
    """One text's tokens, as the lexicon reads them."""

    cdef readonly dict stems  # as a set that keeps its order
    cdef readonly Py_ssize_t letters, words
    cdef uint64_t* quadgrams  # a hash table, in which 0 is a free slot
    cdef size_t slots, quadgram_count

    def __dealloc__(self):
        free(self.quadgrams)

    cdef inline size_t slot_of(self, uint64_t quadgram) noexcept:
        cdef size_t slot = (quadgram * <uint64_t>0x9E3779B97F4A7C15 >> 32) & (self.slots - 1)
        while self.quadgrams[slot] and self.quadgrams[slot] != quadgram:
            slot = (slot + 1) & (self.slots - 1)
        return slot

    def __init__(self, tokens):
        cdef str token
        cdef Py_UCS4 letter
        cdef uint64_t window
        cdef Py_ssize_t i
        cdef size_t slot
        self.stems, self.slots = {}, 16
        for token in tokens:
            self.letters += len(token)
        while self.slots < 2 * <size_t>self.letters:
            self.slots *= 2
        # Taking a syllable apart can make it three letters.
        self.slots *= 1 if all([token.isascii() for token in tokens]) else 2
        free(self.quadgrams)
        self.quadgrams, self.quadgram_count = <uint64_t*>calloc(self.slots, sizeof(uint64_t)), 0
        if not self.quadgrams:
            raise MemoryError
        for token in tokens:
            self.words += token[0].isalnum()
            is_long = len(token) > 3
            if not token.isascii():
                token = _unaccented(token)
            if token[0].isalnum():
                self.stems[token[:STEM]] = None
            if is_long:
                window = 0
                for i, letter in enumerate(token):
                    window = window << 16 | (<uint64_t>letter & 0xFFFF)
                    if i >= 3 and window:
                        slot = self.slot_of(window)
                        self.quadgram_count += not self.quadgrams[slot]
                        self.quadgrams[slot] = window


cdef list evidence(dict known, Side ours, Side theirs):
    cdef double met = 0, unmet = 0, size = len(ours.stems) + 2
    for stem in ours.stems:
        partners = known.get(stem)
        if partners is not None:
            for word in <list?>partners.words:
                if word in theirs.stems:
                    met += <double>partners.if_met
                    break
            else:
                unmet += <double>partners.if_unmet
    return [met / size, unmet / size, (met + unmet) / sqrt(size)]


cpdef double length_ratio(Side source, Side mt):
    return log((mt.letters + 10.0) / (source.letters + 10.0))


def lexical_features(dict forward, dict backward, double usual_ratio, Side source, Side mt):
    """In the order of `lexicon.RELATEDNESS_NAMES`."""
    cdef str stem
    cdef Py_ssize_t shared = 0, unshared_numbers = 0
    cdef double ratio = length_ratio(source, mt) - usual_ratio
    cdef double quadgrams = source.quadgram_count + mt.quadgram_count, alike = 0
    cdef size_t slot
    for slot in range(source.slots):
        if source.quadgrams[slot]:
            alike += mt.quadgrams[mt.slot_of(source.quadgrams[slot])] != 0
    for stem in source.stems:
        if stem in mt.stems:
            shared += len(stem) > 3 or stem.isdigit()
        else:
            unshared_numbers += stem[0].isdigit() and stem.isdigit()
    for stem in mt.stems:
        unshared_numbers += stem[0].isdigit() and stem.isdigit() and stem not in source.stems
    return [
        *evidence(forward, source, mt),
        *evidence(backward, mt, source),
        sqrt(2 * alike / quadgrams) if quadgrams else 0.0,
        log1p(shared),
        log1p(unshared_numbers),
        ratio,
        fabs(ratio),
    ]


# Roughly how they sound, so that a name is found in another alphabet.
_AS_LATIN = str.maketrans(
    "абвгдежзиіклмнопрстуфхцчшщыэєјαβγδεζηθικλμνξοπρσςτυφχψωcwyq",
    "abvgdezziiklmnoprstufhkkssieejavgdezitiklmnxoprsstifhpokvik",
)
cdef unsigned int[FOLDED] folded = [
    ord(_unaccented(chr(code).lower()).translate(_AS_LATIN)[0]) for code in range(FOLDED)
]
cdef int[128] mark_number = [".,:;!?()[]-/|\"%&+*#=>".find(chr(code)) + 1 for code in range(128)]


cdef struct Word:
    uint64_t whole, start
    bint is_number, is_capitalised


cdef struct Surface:
    Word[MAX_WORDS] words
    int count, numbers, capitalised, letters, trigram_count
    unsigned char[TRIGRAMS] trigrams
    int[32] marks


cdef void read_surface(str text, Surface* surface):
    cdef str token
    cdef Py_UCS4 letter
    cdef uint64_t code, window
    cdef Py_ssize_t i
    cdef Word* word
    memset(surface, 0, sizeof(Surface))
    for letter in text:
        if not letter.isalnum() and letter != " ":
            surface.marks[mark_number[<unsigned int>letter] if <unsigned int>letter < 128 else 0] += 1
    for token in space_words(text, False).split(None, MAX_WORDS)[:MAX_WORDS]:
        word, window = &surface.words[surface.count], 0
        surface.count += 1
        word.is_capitalised = token[0].isupper()
        for i, letter in enumerate(token):
            code = folded[<unsigned int>letter] if <unsigned int>letter < FOLDED else <uint64_t>letter
            word.is_number |= letter.isdigit()
            if word.whole or letter != "0":
                word.whole = word.whole * 1000003 + code
            window = (window << 21 | code) & 0x7FFFFFFFFFFFFFFF
            if i < 3:
                word.start = window
            if i >= 2:
                code = window * <uint64_t>0x9E3779B97F4A7C15 >> 53
                surface.trigram_count += not surface.trigrams[code]
                surface.trigrams[code] = 1
            surface.letters += 3 if 0x3400 <= <unsigned int>letter <= 0xD7AF else 1
        word.is_capitalised &= not word.is_number
        surface.numbers += word.is_number
        surface.capitalised += word.is_capitalised


cdef list one_way(Surface* ours, Surface* theirs):
    """How much of one side is on the other."""
    cdef int i, j, numbers = 0, names = 0, later_names = 0, same = 0, same_ordinary = 0, alike = 0
    cdef bint has_whole, has_start, was_whole = False
    cdef int lost_beside_kept = 0
    cdef Word* word
    for i in range(ours.count):
        word, has_whole, has_start = &ours.words[i], False, False
        for j in range(theirs.count):
            has_whole |= word.whole == theirs.words[j].whole
            has_start |= word.start == theirs.words[j].start
        if word.is_number:
            numbers += not has_whole
        else:
            same += has_whole
            alike += has_start
            same_ordinary += has_whole and not word.is_capitalised
            names += word.is_capitalised and not has_start
            later_names += word.is_capitalised and not has_start and i > 0
            lost_beside_kept += word.is_capitalised and not has_start and was_whole
        was_whole = has_whole
    cdef double words = max(ours.count - ours.numbers, 1)
    return [
        numbers,
        numbers / (ours.numbers + 0.5),
        later_names,
        names / (ours.capitalised + 0.5),
        names / words,
        lost_beside_kept,
        same / words,
        same_ordinary / words,
        alike / words,
        ours.capitalised / words,
        ours.numbers / (ours.count + 0.5),
        ours.count,
    ]


def surface_features(str source, str mt):
    """In the order of `pair_score.SURFACE_NAMES`. Neither side has a part of its own."""
    cdef Surface first, second
    cdef int i, shared = 0, differing = 0, marks = 0
    cdef list features = []
    read_surface(source, &first)
    read_surface(mt, &second)
    for one, other in zip(one_way(&first, &second), one_way(&second, &first)):
        features += [one, other] if one < other else [other, one]
    for i in range(TRIGRAMS):
        shared += first.trigrams[i] & second.trigrams[i]
    for i in range(32):
        differing += abs(first.marks[i] - second.marks[i])
        marks += first.marks[i] + second.marks[i]
    return features + [
        2 * shared / (first.trigram_count + second.trigram_count + 1.0),
        differing,
        differing / (marks + 1.0),
        marks / (first.count + second.count + 1.0),
        fabs(log((first.letters + 5.0) / (second.letters + 5.0))),
        fabs(log((first.count + 2.0) / (second.count + 2.0))),
        abs(first.capitalised - second.capitalised),
        first.words[0].is_capitalised + second.words[0].is_capitalised,
    ]


cdef class Forest:
    """Boosted trees. A node is its feature, cut, two children, and the child for a missing value.

    A leaf has the feature -1, and its value in place of the cut.
    """

    cdef int[::1] roots, links
    cdef double[::1] cuts
    cdef Py_ssize_t width

    def __init__(self, trees, width):
        roots, links, cuts = [], [], []
        for tree in trees:
            roots.append(len(cuts))
            for place, (feature, cut, *children) in enumerate(tree):
                is_sound = all([place < child < len(tree) for child in children])
                if feature >= width or (feature >= 0 and not is_sound):
                    raise ValueError("a tree is malformed")
                links += [feature, *[roots[len(roots) - 1] + child for child in children]]
                cuts.append(cut)
        self.roots, self.links, self.cuts = array("i", roots), array("i", links), array("d", cuts)
        self.width = width

    def total(self, list features):
        cdef double[128] values
        cdef double total = 0, value
        cdef Py_ssize_t i, node
        if not len(features) == self.width <= 128:
            raise ValueError("expected one value for each feature")
        for i in range(self.width):
            values[i] = features[i]
        for i in range(self.roots.shape[0]):
            node = self.roots[i]
            while self.links[4 * node] >= 0:
                value = values[self.links[4 * node]]
                node = self.links[4 * node + (3 if isnan(value) else 1 + (value > self.cuts[node]))]
            total += self.cuts[node]
        return total
