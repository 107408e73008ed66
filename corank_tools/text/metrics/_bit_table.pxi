# Edit distance with 64 cells to a machine word (Myers 1999, in blocks as in Hyyrö 2003).
# Row i holds the differences between neighbouring cells after i hypothesis words.

cdef extern from *:
    int popcount "__builtin_popcountll"(uint64_t) noexcept nogil

cdef enum:
    MAX_BLOCKS = 4  # for longer references the beam has fewer cells to fill

cdef struct Deltas:
    uint64_t rises  # cell j + 1 is one more than cell j
    uint64_t falls
    uint64_t as_diagonal  # cell j + 1 equals its upper left neighbour
    uint64_t above_plus_one

cdef struct BitTable:
    int blocks  # 0 where the reference is too long for this table
    uint64_t last_mask
    uint64_t* positions  # for each word id and block, where the reference has that word
    Deltas* rows


cdef inline Deltas advance(Deltas row, uint64_t equal, uint64_t* up, uint64_t* down) noexcept nogil:
    """One block of the next row. `up` and `down` carry the vertical difference between blocks."""
    cdef uint64_t open_cells = equal | down[0]
    cdef uint64_t level = (((open_cells & row.rises) + row.rises) ^ row.rises) | open_cells
    cdef uint64_t plus = row.falls | ~(level | row.rises)
    cdef uint64_t minus = row.rises & level
    cdef uint64_t plus_left = plus << 1 | up[0]
    cdef uint64_t minus_left = minus << 1 | down[0]
    cdef uint64_t held = equal | row.falls
    up[0], down[0] = plus >> 63, minus >> 63
    row.rises = minus_left | ~(held | plus_left)
    row.falls = plus_left & held
    row.as_diagonal = level | held
    row.above_plus_one = plus
    return row


cdef void open_bit_table(BitTable* table, const int* ref, int ref_length) noexcept nogil:
    cdef int j
    table.blocks = (ref_length + 63) // 64 if ref_length <= 64 * MAX_BLOCKS else 0
    table.last_mask = ~(<uint64_t>0) >> (-ref_length & 63)
    for j in range(table.blocks):
        table.rows[j] = Deltas(~(<uint64_t>0), 0, 0, 0)
    if table.blocks:
        for j in range(ref_length):
            table.positions[ref[j] * table.blocks + j // 64] |= (<uint64_t>1) << (j & 63)


cdef void close_bit_table(BitTable* table, const int* ref, int ref_length) noexcept nogil:
    cdef int j
    if table.blocks:
        for j in range(ref_length):
            table.positions[ref[j] * table.blocks + j // 64] = 0


cdef inline int run_blocks(
    BitTable* table, const int* hyp, int first, int length, bint keep, int blocks
) noexcept nogil:
    cdef Deltas row[MAX_BLOCKS]
    cdef uint64_t up, down, mask
    cdef int i, block, distance = length
    for block in range(blocks):
        row[block] = table.rows[first * blocks + block]
    for i in range(first, length):
        up, down = 1, 0
        for block in range(blocks):
            row[block] = advance(row[block], table.positions[hyp[i] * blocks + block], &up, &down)
            if keep:
                table.rows[(i + 1) * blocks + block] = row[block]
    for block in range(blocks):
        mask = table.last_mask if block == blocks - 1 else ~(<uint64_t>0)
        distance += popcount(row[block].rises & mask) - popcount(row[block].falls & mask)
    return distance


cdef inline int bit_distance(
    BitTable* table, const int* hyp, int first, int length, bint keep
) noexcept nogil:
    """The exact distance of a hypothesis that starts like the kept one for `first` words."""
    # A constant block count lets the compiler hold the row in registers.
    if table.blocks == 1:
        return run_blocks(table, hyp, first, length, keep, 1)
    if table.blocks == 2:
        return run_blocks(table, hyp, first, length, keep, 2)
    return run_blocks(table, hyp, first, length, keep, table.blocks)


cdef inline char bit_step(BitTable* table, int i, int j, bint same_word) noexcept nogil:
    """The operation that leads into cell (i, j) of the kept table."""
    cdef Deltas* row = &table.rows[i * table.blocks + (j - 1) // 64]
    cdef uint64_t cell = (<uint64_t>1) << ((j - 1) & 63)
    if same_word:
        return MATCH
    if not row.as_diagonal & cell:
        return SUBSTITUTE
    return DELETE if row.above_plus_one & cell else INSERT
