# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""TER's greedy search for shifts, with the same limits and tie-breaks as sacrebleu's.

Each round lists the permitted shifts and makes the one that lowers the edit distance most. The
distance comes from the bit table, which is exact and quick. The beam table is filled only where a
shift could win and the beam could give another answer.
"""

cimport cython
from libc.math cimport ceil
from libc.stdint cimport UINT16_MAX, uint16_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from corank_tools.text.metrics._texts cimport Arena, Texts

from corank_tools.core.limits import MAX_TOKENS

cdef enum:
    MATCH = 61  # "="
    SUBSTITUTE = 83  # "S"
    DELETE = 68  # "D": a surplus hypothesis word
    INSERT = 73  # "I": a missing reference word
    MAX_SHIFT_LENGTH = 10
    MAX_SHIFT_DISTANCE = 50
    MAX_SHIFTS_TRIED = 1000  # over all rounds; the round that reaches it is dropped

include "_bit_table.pxi"
include "_beam_table.pxi"

cdef struct Shift:
    int start
    int length
    int target  # the block goes before this word, counted before it is lifted out


cdef inline int landing(Shift shift, int hyp_length) noexcept nogil:
    """Where the block starts after the shift."""
    if shift.target > shift.start + shift.length:
        return shift.target - shift.length
    return min(shift.target, hyp_length - shift.length)


cdef inline bint wins_tie(Shift shift, Shift other) noexcept nogil:
    if shift.length != other.length:
        return shift.length > other.length
    if shift.start != other.start:
        return shift.start < other.start
    return shift.target < other.target


cdef inline void move_block(
    const int* words, int* out, int count, int start, int length, int to
) noexcept nogil:
    memcpy(out, words, count * sizeof(int))
    memcpy(out + to, words + start, length * sizeof(int))
    if to < start:
        memcpy(out + to + length, words + to, (start - to) * sizeof(int))
    else:
        memcpy(out + start, words + start + length, (to - start) * sizeof(int))


@cython.final
@cython.no_gc
cdef class Search:
    """Working memory for aligning any two of some texts."""

    cdef Texts texts
    cdef Arena arena
    cdef const int* ref
    cdef int ref_length, hyp_length
    cdef int* hyp  # in its present order
    cdef int* trial
    cdef BitTable bits
    cdef Deltas* trial_rows
    cdef BeamRow* beam
    cdef uint16_t* cells
    cdef uint16_t* trial_cells
    cdef Py_ssize_t cell_capacity
    cdef bint beam_filled
    cdef int exit_cost, distance, exact_distance, least_distance
    cdef char* operations  # from operations_start to hyp_length + ref_length
    cdef int operations_start
    cdef int* hyp_error  # the next wrong word at or after each position
    cdef int* ref_error
    cdef int* partner  # for each reference word, the hypothesis word at or before its place
    cdef int* first_place  # for each word id, its first place in the reference, or -1
    cdef int* next_place
    cdef int* cursor  # for each word id; scratch for counting and for walking its places
    cdef Shift* tried
    cdef Shift* made
    cdef int shift_count

    def __cinit__(self, Texts texts not None, bint full_table=False):
        if texts.longest >= UNREACHED:
            raise ValueError("a text is too long for the distances to fit in their cells")
        cdef size_t longest = texts.longest + 1, words = texts.vocabulary_size
        cdef size_t blocks = min((longest + 62) // 64, <size_t>MAX_BLOCKS)
        cdef size_t cells = longest * (longest if full_table else 2 * BEAM + 6)
        cdef Arena arena = Arena.__new__(Arena)
        cdef int* ints = <int*>arena.take((6 * longest + 2 * words) * sizeof(int))
        self.texts, self.arena = texts, arena
        self.hyp, self.trial = ints, ints + longest
        self.hyp_error, self.ref_error = ints + 2 * longest, ints + 3 * longest
        self.partner, self.next_place = ints + 4 * longest, ints + 5 * longest
        self.first_place, self.cursor = ints + 6 * longest, ints + 6 * longest + words
        memset(self.first_place, 0xFF, words * sizeof(int))
        self.bits.positions = <uint64_t*>arena.take(words * blocks * sizeof(uint64_t))
        memset(self.bits.positions, 0, words * blocks * sizeof(uint64_t))
        self.bits.rows = <Deltas*>arena.take(2 * longest * blocks * sizeof(Deltas))
        self.trial_rows = self.bits.rows + longest * blocks
        self.beam = <BeamRow*>arena.take(longest * sizeof(BeamRow))
        self.cells = <uint16_t*>arena.take((1 if full_table else 2) * cells * sizeof(uint16_t))
        self.trial_cells, self.cell_capacity = self.cells + cells, cells
        self.operations = <char*>arena.take(2 * longest)
        self.tried = <Shift*>arena.take(2 * MAX_SHIFTS_TRIED * sizeof(Shift))
        self.made = self.tried + MAX_SHIFTS_TRIED

    cdef int load(self, int hyp, int ref, int beam) except -1 nogil:
        cdef int* starts = self.texts.starts
        self.ref, self.ref_length = self.texts.ids + starts[ref], starts[ref + 1] - starts[ref]
        self.hyp_length = starts[hyp + 1] - starts[hyp]
        memcpy(self.hyp, self.texts.ids + starts[hyp], self.hyp_length * sizeof(int))
        if lay_beam(self.beam, self.hyp_length, self.ref_length, beam) > self.cell_capacity:
            with gil:
                raise AssertionError("the beam does not fit its buffer")
        self.exit_cost = cheapest_exit(self.beam, self.hyp_length, self.ref_length)
        self.shift_count = 0
        open_bit_table(&self.bits, self.ref, self.ref_length)
        return 0

    cdef int run(self, int hyp, int ref) except -1 nogil:
        """Return the number of edits, leaving the shifts in `made` and the rest in `operations`."""
        cdef int j, listed, tried = 0, unchanged = 0
        cdef Shift best
        self.load(hyp, ref, BEAM)
        for j in reversed(range(self.ref_length)):
            self.next_place[j] = self.first_place[self.ref[j]]
            self.first_place[self.ref[j]] = j
        self.least_distance = self.bag_distance()
        while True:
            self.align(unchanged)
            if self.distance == self.least_distance:
                break
            listed = self.list_shifts(MAX_SHIFTS_TRIED - tried)
            tried += listed
            if tried >= MAX_SHIFTS_TRIED or not self.choose_shift(listed, &best):
                break
            self.made[self.shift_count] = best
            self.shift_count += 1
            unchanged = self.try_shift(best)
            self.hyp, self.trial = self.trial, self.hyp
        for j in range(self.ref_length):
            self.first_place[self.ref[j]] = -1
        close_bit_table(&self.bits, self.ref, self.ref_length)
        return self.shift_count + self.distance

    cdef int bag_distance(self) noexcept nogil:
        """The distance that no reordering of the hypothesis can beat."""
        cdef int i, common = 0
        for i in range(self.hyp_length):
            self.cursor[self.hyp[i]] = self.first_place[self.hyp[i]]
        for i in range(self.hyp_length):
            if self.cursor[self.hyp[i]] >= 0:
                self.cursor[self.hyp[i]] = self.next_place[self.cursor[self.hyp[i]]]
                common += 1
        return max(self.hyp_length, self.ref_length) - common

    cdef int fill_beam(self) noexcept nogil:
        cdef int j
        for j in range(self.ref_length + 1):
            self.cells[j] = j
        self.beam_filled = True
        return beam_distance(
            self.beam, self.cells, self.cells, self.hyp, 0, self.hyp_length,
            self.ref, self.ref_length,
        )

    cdef void align(self, int unchanged) noexcept nogil:
        """Find the distance and the operations for the present word order."""
        self.beam_filled = False
        self.exact_distance = 0
        if self.bits.blocks:
            self.exact_distance = bit_distance(&self.bits, self.hyp, unchanged, self.hyp_length, True)
            self.distance = self.exact_distance
            if self.trace(False):
                return
        self.distance = self.fill_beam()
        self.trace(True)

    cdef inline bint trace(self, bint in_beam) noexcept nogil:
        """Walk back through a table. A best path that stays inside the beam is the beam's too."""
        cdef int i = self.hyp_length, j = self.ref_length, at = i + j
        cdef bint same_word, may_leave = not in_beam and self.distance >= self.exit_cost
        cdef char operation
        self.hyp_error[i] = self.ref_error[j] = UNREACHED
        while i or j:
            if may_leave and not self.beam[i].low <= j < self.beam[i].high:
                return False
            if i and j:
                same_word = self.hyp[i - 1] == self.ref[j - 1]
                if in_beam:
                    operation = beam_step(self.beam, self.cells, i, j, same_word)
                else:
                    operation = bit_step(&self.bits, i, j, same_word)
            else:
                operation = DELETE if i else INSERT
            at -= 1
            self.operations[at] = operation
            if operation != DELETE:
                j -= 1
                self.partner[j] = i - 1
                self.ref_error[j] = self.ref_error[j + 1] if operation == MATCH else j
            if operation != INSERT:
                i -= 1
                self.hyp_error[i] = self.hyp_error[i + 1] if operation == MATCH else i
        self.operations_start = at
        return True

    cdef int list_shifts(self, int room) noexcept nogil:
        """List the moves of a block that is wrong where it is, to a wrong place that has its words."""
        cdef int start, place, length, longest, j, target, last_target, word, count = 0
        for start in range(self.hyp_length):
            self.cursor[self.hyp[start]] = self.first_place[self.hyp[start]]
        for start in range(self.hyp_length):
            word = self.hyp[start]
            place = self.cursor[word]
            while 0 <= place < start - MAX_SHIFT_DISTANCE:
                place = self.next_place[place]
            self.cursor[word] = place
            while 0 <= place <= start + MAX_SHIFT_DISTANCE:
                longest = min(<int>MAX_SHIFT_LENGTH, self.hyp_length - start, self.ref_length - place)
                if self.partner[place] >= start:  # a block may not move into itself
                    longest = min(longest, self.partner[place] - start)
                for length in range(1, longest + 1):
                    if self.hyp[start + length - 1] != self.ref[place + length - 1]:
                        break
                    if self.hyp_error[start] >= start + length:
                        continue
                    if self.ref_error[place] >= place + length:
                        continue
                    last_target = -1
                    for j in range(place - 1, place + length):
                        target = self.partner[j] + 1 if j >= 0 else 0
                        if target != last_target:
                            self.tried[count] = Shift(start, length, target)
                            last_target = target
                            count += 1
                            if count == room:
                                return count
                place = self.next_place[place]
        return count

    cdef inline int try_shift(self, Shift shift) noexcept nogil:
        """Put the shifted words in `trial`, and return how many at its start did not move."""
        cdef int to = landing(shift, self.hyp_length)
        move_block(self.hyp, self.trial, self.hyp_length, shift.start, shift.length, to)
        return min(shift.start, to)

    cdef bint choose_shift(self, int count, Shift* best) noexcept nogil:
        """Find the listed shift that lowers the distance most, if any does."""
        cdef int k, to_beat, moved, unchanged, distance, best_distance = self.distance
        cdef Shift shift
        cdef bint found = False
        for k in range(count):
            shift = self.tried[k]
            to_beat = best_distance + (found and wins_tie(shift, best[0]))
            # A shift swaps two neighbouring blocks, so it saves at most twice the smaller.
            moved = min(shift.length, abs(landing(shift, self.hyp_length) - shift.start))
            if max(self.least_distance, self.exact_distance - 2 * moved) >= to_beat:
                continue
            unchanged = self.try_shift(shift)
            distance = 0
            if self.bits.blocks:
                distance = bit_distance(&self.bits, self.trial, unchanged, self.hyp_length, False)
            if distance < to_beat and (
                not self.bits.blocks or distance >= self.exit_cost and not self.trial_stays_in_beam()
            ):
                if not self.beam_filled:
                    self.fill_beam()
                distance = beam_distance(
                    self.beam, self.cells, self.trial_cells, self.trial, unchanged,
                    self.hyp_length, self.ref, self.ref_length,
                )
            if distance < to_beat:
                best[0], best_distance, found = shift, distance, True
        return found

    cdef bint trial_stays_in_beam(self) noexcept nogil:
        cdef BitTable table = self.bits
        cdef int i = self.hyp_length, j = self.ref_length
        cdef char operation
        table.rows = self.trial_rows
        memcpy(table.rows, self.bits.rows, table.blocks * sizeof(Deltas))
        bit_distance(&table, self.trial, 0, i, True)
        while i:
            if not self.beam[i].low <= j < self.beam[i].high:
                return False
            operation = bit_step(&table, i, j, self.trial[i - 1] == self.ref[j - 1]) if j else DELETE
            i -= operation != INSERT
            j -= operation != DELETE
        return True

    cdef str script(self):
        return self.operations[self.operations_start:self.hyp_length + self.ref_length].decode()


def align(str hypothesis not None, str reference not None):
    """The shifts, each (from, length, to), and then one letter for each word operation."""
    cdef Search search = Search(Texts([hypothesis, reference]))
    with nogil:
        search.run(0, 1)
    return [
        (shift.start, shift.length, landing(shift, search.hyp_length))
        for shift in search.made[:search.shift_count]
    ], search.script()


def count_edits(str hypothesis not None, str reference not None):
    """Insertions, deletions, substitutions, shifts and reference length, without the script."""
    cdef Search search = Search.__new__(Search, Texts.__new__(Texts, [hypothesis, reference]))
    cdef int at, insertions = 0
    with nogil:
        search.run(0, 1)
        for at in range(search.operations_start, search.hyp_length + search.ref_length):
            insertions += search.operations[at] == INSERT
    cdef int deletions = insertions + search.hyp_length - search.ref_length
    cdef int substitutions = search.distance - insertions - deletions
    return insertions, deletions, substitutions, search.shift_count, search.ref_length


def align_in_order(str hypothesis not None, str reference not None):
    """The word operations of plain edit distance, with no shifts and no beam."""
    cdef Search search = Search(Texts([hypothesis, reference]), full_table=True)
    with nogil:
        search.load(0, 1, search.texts.longest + 1)
        search.align(0)
    return search.script()


def edit_counts(Texts texts not None, int hyp, list refs not None):
    """The number of edits from one text to each of some others."""
    cdef Search search = Search.__new__(Search, texts)
    cdef int ref, edits
    counts = []
    for ref in refs:
        if not (0 <= hyp < texts.count and 0 <= ref < texts.count):
            raise IndexError("no such text")
        with nogil:
            edits = search.run(hyp, ref)
        counts.append(edits)
    return counts
