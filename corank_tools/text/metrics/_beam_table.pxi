# Edit distance over a band of cells about the diagonal. It can miss the minimum, and TER is
# defined with that miss, so the band is exactly sacrebleu's.

cdef enum:
    BEAM = 25
    UNREACHED = 60000  # above any distance within the token limit, and fits in 16 bits

if not MAX_TOKENS < UNREACHED <= UINT16_MAX:
    raise ImportError("TER's 16-bit cells cannot hold a distance at the token limit")

cdef struct BeamRow:
    int low  # the row has cells low <= j < high
    int high
    Py_ssize_t offset  # cell j is at offset + j


cdef Py_ssize_t lay_beam(BeamRow* rows, int hyp_length, int ref_length, int beam) noexcept nogil:
    """Place each row's cells, and return how many there are."""
    cdef double slope = <double>ref_length / hyp_length if hyp_length else 1
    cdef Py_ssize_t cells = ref_length + 1
    cdef int i, centre, low, high
    if beam < slope / 2:
        beam = <int>ceil(slope / 2 + beam)
    rows[0] = BeamRow(0, ref_length + 1, 0)
    for i in range(1, hyp_length + 1):
        centre = <int>(i * slope)
        low = max(0, centre - beam)
        high = ref_length + 1 if i == hyp_length else min(ref_length + 1, centre + beam)
        rows[i] = BeamRow(low, high, cells - low)
        cells += high - low
    return cells


cdef int cheapest_exit(BeamRow* rows, int hyp_length, int ref_length) noexcept nogil:
    """The least cost of a path that leaves the beam. A smaller distance is the beam's too."""
    cdef int i, j, cheapest = UNREACHED
    for i in range(1, hyp_length + 1):
        j = rows[i].low - 1
        if j >= 0:
            cheapest = min(cheapest, abs(i - j) + abs(hyp_length - i - ref_length + j))
        j = rows[i].high
        if j <= ref_length:
            cheapest = min(cheapest, abs(i - j) + abs(hyp_length - i - ref_length + j))
    return cheapest


cdef inline int cell_at(BeamRow row, const uint16_t* cells, int j) noexcept nogil:
    return cells[row.offset + j] if row.low <= j < row.high else UNREACHED


cdef int beam_distance(
    BeamRow* rows, const uint16_t* kept, uint16_t* cells,
    const int* hyp, int first, int hyp_length, const int* ref, int ref_length,
) noexcept nogil:
    """Fill `cells` below row `first`, which is read from `kept`."""
    cdef int i, j, word, cost, above, diagonal
    cdef BeamRow row, previous
    for i in range(first + 1, hyp_length + 1):
        row, previous, word = rows[i], rows[i - 1], hyp[i - 1]
        cost = UNREACHED
        diagonal = cell_at(previous, kept, row.low - 1)
        for j in range(row.low, row.high):
            above = cell_at(previous, kept, j)
            diagonal += j > 0 and word != ref[j - 1]
            cost = min(cost + 1, min(min(diagonal, above + 1), UNREACHED))
            cells[row.offset + j] = cost
            diagonal = above
        kept = cells
    return cell_at(rows[hyp_length], kept, ref_length)


cdef inline char beam_step(
    BeamRow* rows, const uint16_t* cells, int i, int j, bint same_word
) noexcept nogil:
    """The operation that leads into cell (i, j)."""
    cdef int cost = cell_at(rows[i], cells, j)
    if cost == cell_at(rows[i - 1], cells, j - 1) + (not same_word):
        return MATCH if same_word else SUBSTITUTE
    return DELETE if cost == cell_at(rows[i - 1], cells, j) + 1 else INSERT
