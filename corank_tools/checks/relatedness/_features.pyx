# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""What is measured of every pair in a corpus, where Python's loops would be most of the time."""

cimport cython
from libc.math cimport fabs, log, log1p, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from corank_tools.text.metrics._texts cimport Arena

from functools import lru_cache
from unicodedata import normalize
from zlib import crc32

from corank_tools.text._tokenize import space_words

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)

cdef enum:
    STEM = 5  # letters; enough to join inflections in any language
    MAX_PARTNERS = 4
    IS_NUMBER = 1  # the two low bits of a stem's hash
    IS_LONG = 2
    MAX_WORDS = 128  # of each side, for the surface
    ONE_WAY = 12  # features
    TRIGRAMS = 2048  # buckets
    FOLDED = 0x530  # Latin, Greek and Cyrillic end here

cdef uint64_t MIXER = 0x9E3779B97F4A7C15ULL


@lru_cache(maxsize=1 << 16)
def _unaccented(token):
    return "".join([c for c in normalize("NFD", token) if not "\u0300" <= c <= "\u036f"]) or token


def stems_of(tokens):
    """The distinct stems of the words, in order."""
    cdef str word
    return [*{word[:STEM]: None for word in map(_unaccented, tokens) if word[0].isalnum()}]


def source_key(tokens):
    """A hash that is the same for sources that differ only in case or punctuation."""
    cdef str token
    return crc32(" ".join([token for token in tokens if token[0].isalnum()]).encode())


cdef uint64_t hash_stem(str word) noexcept:
    cdef Py_ssize_t i
    cdef uint64_t value = 0
    cdef bint is_number = True
    for i in range(min(len(word), STEM)):
        value = (value + <uint64_t>word[i]) * MIXER
        is_number = is_number and word[i].isdigit()
    return value << 2 | IS_NUMBER * is_number | IS_LONG * (len(word) > 3)


# An ordered set of 64-bit keys. Each slot of its hash table has a key's index plus one, or 0.
cdef struct Keys:
    uint64_t* keys
    int* table
    int count
    size_t mask


cdef Keys new_keys(Arena arena, size_t capacity) except *:
    cdef size_t slots = 16
    while slots <= capacity:
        slots *= 2
    cdef int* table = <int*>memset(arena.take(slots * sizeof(int)), 0, slots * sizeof(int))
    return Keys(<uint64_t*>arena.take(capacity * sizeof(uint64_t)), table, 0, slots - 1)


cdef inline int* slot_of(Keys* keys, uint64_t key) noexcept:
    cdef size_t slot = (key * MIXER >> 32) & keys.mask
    while keys.table[slot] and keys.keys[keys.table[slot] - 1] != key:
        slot = (slot + 1) & keys.mask
    return keys.table + slot


cdef inline bint has(Keys* keys, uint64_t key) noexcept:
    return slot_of(keys, key)[0] != 0


cdef inline void add(Keys* keys, uint64_t key) noexcept:
    cdef int* slot = slot_of(keys, key)
    if not slot[0]:
        keys.keys[keys.count] = key
        keys.count += 1
        slot[0] = keys.count


@cython.final
cdef class BagOfWords:
    """One text's stems and character 4-grams."""

    cdef Arena arena
    cdef Keys stems, quadgrams
    cdef readonly Py_ssize_t letters, words

    def __cinit__(self, tokens):
        cdef str token, word
        cdef uint64_t window = 0
        cdef Py_ssize_t i, index, size = 0
        words = [token if PyUnicode_IS_ASCII(token) else _unaccented(token) for token in tokens]
        for word in words:
            size += len(word)
        self.arena = Arena.__new__(Arena)
        self.stems = new_keys(self.arena, 2 * len(words))
        self.quadgrams = new_keys(self.arena, size)
        for index, token in enumerate(tokens):
            word = words[index]
            self.letters += len(token)
            self.words += token[0].isalnum()
            if word[0].isalnum():
                add(&self.stems, hash_stem(word))
            if len(token) > 3:
                for i in range(len(word)):
                    window = window << 16 | (<uint64_t>word[i] & 0xFFFF)
                    if i >= 3:
                        add(&self.quadgrams, window)


cdef struct Entry:
    uint64_t[MAX_PARTNERS] partners
    int count
    double if_met, if_unmet


@cython.final
cdef class PartnerTable:
    """One direction of a lexicon, with its stems hashed."""

    cdef Arena arena
    cdef Keys stems
    cdef Entry* entries

    def __cinit__(self, dict known):
        cdef Entry* entry
        self.arena = Arena.__new__(Arena)
        self.stems = new_keys(self.arena, 2 * len(known))
        self.entries = <Entry*>self.arena.take(len(known) * sizeof(Entry))
        for stem, partners in known.items():
            entry = self.entries + self.stems.count
            add(&self.stems, hash_stem(stem))
            entry.if_met, entry.if_unmet, entry.count = partners.if_met, partners.if_unmet, 0
            for word in partners.words[:MAX_PARTNERS]:
                entry.partners[entry.count] = hash_stem(word)
                entry.count += 1

    cdef list evidence(self, BagOfWords ours, BagOfWords theirs):
        cdef double met = 0, unmet = 0, size = ours.stems.count + 2
        cdef Entry* entry
        cdef int i, j, found
        for i in range(ours.stems.count):
            found = slot_of(&self.stems, ours.stems.keys[i])[0]
            if found:
                entry = self.entries + found - 1
                for j in range(entry.count):
                    if has(&theirs.stems, entry.partners[j]):
                        met += entry.if_met
                        break
                else:
                    unmet += entry.if_unmet
        return [met / size, unmet / size, (met + unmet) / sqrt(size)]


cpdef double length_ratio(Py_ssize_t source_letters, Py_ssize_t mt_letters):
    return log((mt_letters + 10.0) / (source_letters + 10.0))


def lexical_features(
    PartnerTable forward, PartnerTable backward, double usual_ratio, BagOfWords source, BagOfWords mt
):
    """In the order of `lexicon.RELATEDNESS_NAMES`."""
    cdef int i, shared = 0, unshared_numbers = 0
    cdef uint64_t stem
    cdef double ratio = length_ratio(source.letters, mt.letters) - usual_ratio
    cdef double quadgrams = source.quadgrams.count + mt.quadgrams.count, alike = 0
    for i in range(source.quadgrams.count):
        alike += has(&mt.quadgrams, source.quadgrams.keys[i])
    for i in range(source.stems.count):
        stem = source.stems.keys[i]
        if has(&mt.stems, stem):
            shared += stem & (IS_LONG | IS_NUMBER) != 0
        else:
            unshared_numbers += stem & IS_NUMBER
    for i in range(mt.stems.count):
        stem = mt.stems.keys[i]
        unshared_numbers += stem & IS_NUMBER and not has(&source.stems, stem)
    return [
        *forward.evidence(source, mt),
        *backward.evidence(mt, source),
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
        if not ("a" <= letter <= "z" or letter == " " or letter.isalnum()):
            surface.marks[mark_number[<unsigned int>letter] if <unsigned int>letter < 128 else 0] += 1
    for token in space_words(text, False).split()[:MAX_WORDS]:
        word, window = &surface.words[surface.count], 0
        surface.count += 1
        word.is_capitalised = token[0].isupper()
        for i, letter in enumerate(token):
            code = folded[<unsigned int>letter] if <unsigned int>letter < FOLDED else <uint64_t>letter
            word.is_number |= not "A" <= letter <= "z" and letter.isdigit()
            if word.whole or letter != "0":
                word.whole = word.whole * 1000003 + code
            window = (window << 21 | code) & 0x7FFFFFFFFFFFFFFFULL
            if i < 3:
                word.start = window
            if i >= 2:
                code = window * MIXER >> 53
                surface.trigram_count += not surface.trigrams[code]
                surface.trigrams[code] = 1
            surface.letters += 3 if 0x3400 <= <unsigned int>letter <= 0xD7AF else 1
        word.is_capitalised &= not word.is_number
        surface.numbers += word.is_number
        surface.capitalised += word.is_capitalised


cdef void one_way(Surface* ours, Surface* theirs, double* features):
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
    features[:ONE_WAY] = [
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
    """In the order of `pair_score.SURFACE_NAMES`. They are symmetric in the two texts."""
    cdef Surface first, second
    cdef int i, shared = 0, differing = 0, marks = 0
    cdef double[ONE_WAY] forward, backward
    cdef list features = []
    read_surface(source, &first)
    read_surface(mt, &second)
    one_way(&first, &second, forward)
    one_way(&second, &first, backward)
    for i in range(ONE_WAY):
        features.append(min(forward[i], backward[i]))
        features.append(max(forward[i], backward[i]))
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


cdef struct Node:
    double cut
    int feature
    int[3] children


@cython.final
cdef class Forest:
    """Boosted trees. A node is its feature, cut, two children, and the child for a missing value.

    A leaf has the feature -1, and its value in place of the cut.
    """

    cdef Arena arena
    cdef Node* nodes
    cdef int* roots  # followed by room for each tree's current node
    cdef int count, width, depth

    def __cinit__(self, trees, width):
        cdef int i, root = 0
        self.arena, self.count, self.width = Arena.__new__(Arena), len(trees), width
        self.nodes = <Node*>self.arena.take(sum(map(len, trees)) * sizeof(Node))
        self.roots = <int*>self.arena.take(2 * self.count * sizeof(int))
        for i, tree in enumerate(trees):
            self.roots[i], depths = root, [0] * len(tree)
            for index, (feature, cut, *children) in enumerate(tree):
                if feature < 0:  # a leaf leads to itself, so that all the trees can move in step
                    feature, children = 0, [index] * 3
                elif feature >= width or not index < min(children) <= max(children) < len(tree):
                    raise ValueError("a tree is malformed")
                for child in {*children} - {index}:
                    depths[child] = max(depths[child], depths[index] + 1)
                self.nodes[root + index].cut, self.nodes[root + index].feature = cut, feature
                self.nodes[root + index].children = [root + child for child in children]
            self.depth, root = max(self.depth, max(depths)), root + len(tree)

    def total(self, list features):
        cdef double[128] values
        cdef double total = 0, value
        cdef int i, level, count = self.count
        cdef int* current = self.roots + count
        cdef Node* node
        if not len(features) == self.width <= 128:
            raise ValueError("expected one value for each feature")
        for i in range(self.width):
            values[i] = features[i]
        memcpy(current, self.roots, count * sizeof(int))
        # No branch depends on the data, and no step waits for the one before it.
        for level in range(self.depth):
            for i in range(count):
                node = self.nodes + current[i]
                value = values[node.feature]  # NaN if missing
                current[i] = node.children[<int>(value > node.cut) + 2 * <int>(value != value)]
        for i in range(count):
            total += self.nodes[current[i]].cut
        return total
