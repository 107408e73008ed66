"""Find the stretches of a parallel corpus in which the targets belong to nearby sources.

A hidden Markov model gives each target an offset, or the state in which nothing fits. Lengths are
cheap, and are read for every row. Words are read only around the rows that fit badly as they stand.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints

MAX_OFFSET = 8
OFFSETS = np.arange(-MAX_OFFSET, MAX_OFFSET + 1)
_IN_PLACE, _UNALIGNED = MAX_OFFSET, len(OFFSETS)  # states; the others are the other offsets

# All evidence and costs are log odds.
_CHANGE_COST = 9.0
_UNALIGNED_EVIDENCE = -0.5  # for each row: the pairs must fit badly, and not just prove nothing
_OUTLIERS = 0.1  # the share of the rows of any stretch that may be bad pairs
_MOST_EVIDENCE = 6.0  # of one row
_SURE = 2.0  # the lead of a row's best state over its second best
_MERGE_MARGIN = 0.5  # by which a pair must fit better alone than with a leftover line
_LEAST_ROWS, _LEAST_LEAD, _LEAST_TOTAL = 5, 4.0, 14.0  # of a shift
_LEAST_UNALIGNED = 20  # rows; fewer are left to pair_score
_SUSPECT_SPANS = ((6, -5.0), (24, -4.0), (96, -4.0))  # rows, and the evidence that they need
_PADDING = 12
# The variance of a translation's log length falls with the length, as Gale and Church (1993) found.
_LEAST_VARIANCE, _VARIANCE_BY_LENGTH = 0.008, 1.0
_DEGREES_OF_FREEDOM = 5
_LEAST_SCALE, _OUTLYING = 0.1, 6.0  # as multiples of that variance
_SMOOTHING = 4  # characters
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\u9fff\uac00-\ud7ff]")
_LEAST_IN_SCRIPT = 20  # rows, to estimate a length ratio from

# For a range of rows, the evidence of the words for each target at each offset.
WordEvidence = Callable[[range], Floats]


class Placement(NamedTuple):
    """For a row whose target is misplaced, or may be."""

    offset: int | None  # its target translates the source so many rows on; None if nothing fits
    partner: int | None = None  # the row that has its source's translation
    is_sure: bool = False  # that `partner` is right, even if that is None


class _Lengths:
    def __init__(self, source_texts: Sequence[str], target_texts: Sequence[str]) -> None:
        sources, targets = (np.array([*map(len, x)], float) for x in (source_texts, target_texts))
        self._sources, self._targets = sources, _scaled(targets, sources)
        # Records that state no languages may mix several, each with its own length ratio.
        by_scripts = defaultdict(list)
        for row, scripts in enumerate(zip(map(_script, source_texts), map(_script, target_texts))):
            by_scripts[scripts].append(row)
        for group in by_scripts.values():
            if len(group) >= _LEAST_IN_SCRIPT:
                self._targets[group] = _scaled(targets[group], sources[group])
        rows = np.arange(len(sources))[:, None] + OFFSETS
        is_inside = (rows >= 0) & (rows < len(rows))
        deviations = _deviation(sources.take(rows, mode="clip"), self._targets[:, None])
        # Lines that are all much alike differ by less, as the best offset shows.
        self._scale = np.minimum(deviations, _OUTLYING).mean(axis=0).min().clip(_LEAST_SCALE, 1)
        fit = self._fit(deviations)
        usual = np.log(np.mean(np.exp(fit), axis=1, where=is_inside, keepdims=True))
        # How much better each target fits the source at each offset than its other neighbours.
        self.evidence = np.where(is_inside, fit - usual, -np.inf)

    def _fit(self, deviation: Floats) -> Floats:
        """The log density of Student's t, but for a constant."""
        spread = self._scale * _DEGREES_OF_FREEDOM
        fit: Floats = -(_DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(deviation / spread)
        return fit

    def is_merged(self, row: int, partner: int, sources: set[int], targets: set[int]) -> bool:
        """Whether a neighbouring line, of those that are left over, may be part of this pair."""
        source, target = self._sources[row], self._targets[partner]
        merged = [(source + self._sources[i], target) for i in sources & {row - 1, row + 1}]
        merged += [
            (source, target + self._targets[i]) for i in targets & {partner - 1, partner + 1}
        ]
        fits = (self._fit(_deviation(*each)) for each in merged)
        return any(fit > self._fit(_deviation(source, target)) - _MERGE_MARGIN for fit in fits)


def _script(text: str) -> str:
    if text.isascii() or not (letter := _NOT_LATIN.search(text)):
        return "LATIN"
    is_kana_or_han = "\u3040" <= letter[0] <= "\u9fff"
    return "CJK" if is_kana_or_han else unicodedata.name(letter[0], "").partition(" ")[0]


def _scaled(targets: Floats, sources: Floats) -> Floats:
    """The targets' lengths in the sources' units. This needs no alignment."""
    rough = targets * (np.median(sources) + 1) / (np.median(targets) + 1)
    scaled: Floats = rough * np.exp(np.mean(_log(sources) - _log(rough)))
    return scaled


def _log(lengths: Floats) -> Floats:
    return np.log(lengths + _SMOOTHING)


def _deviation(source: Floats, target: Floats) -> Floats:
    """Squared, and in units of the usual variance."""
    variance = _LEAST_VARIANCE + _VARIANCE_BY_LENGTH / (target + _SMOOTHING)
    return (_log(target) - _log(source)) ** 2 / variance


def _robust(evidence: Floats) -> Floats:
    return np.log(_OUTLIERS + (1 - _OUTLIERS) * np.exp(np.minimum(evidence, _MOST_EVIDENCE)))


def find_shifts(
    sources: Sequence[str], targets: Sequence[str], related: Floats, words: WordEvidence
) -> dict[int, Placement]:
    """The placements by row. `related` is the words' evidence for the pairs as they stand."""
    lengths = _Lengths(sources, targets)
    by_length = lengths.evidence
    states, leads = np.full(len(sources), _IN_PLACE), np.full(len(sources), np.inf)
    fits = _robust(by_length[:, _IN_PLACE] + related)
    for rows in _suspects(fits):
        evidence = _robust(by_length[rows] + words(rows))
        evidence[np.isinf(by_length[rows])] = _UNALIGNED_EVIDENCE  # its source is past an end
        states[rows], leads[rows] = _decode(evidence, rows.stop == len(sources))
        own = np.where(states[rows] == _UNALIGNED, _IN_PLACE, states[rows])
        fits[rows] = evidence[np.arange(len(rows)), own]
    if (states == _IN_PLACE).all():
        return {}
    return _placements(_offsets(states, leads, fits), leads, fits, lengths)


def _suspects(evidence: Floats) -> Iterator[range]:
    is_suspect = np.zeros(len(evidence), bool)
    for span, least in _SUSPECT_SPANS:
        for last in np.flatnonzero(np.convolve(evidence, np.ones(span)) < least):
            is_suspect[max(0, last - span - _PADDING) : last + _PADDING] = True
    edges = np.flatnonzero(np.diff(is_suspect, prepend=False, append=False)).tolist()
    return map(range, edges[::2], edges[1::2])


def _decode(evidence: Floats, is_at_end: bool) -> tuple[Ints, Floats]:
    """The Viterbi path, and by how much it beats the best path that differs at each row."""
    evidence = np.column_stack([evidence, np.full(len(evidence), _UNALIGNED_EVIDENCE)])
    start = np.where(np.arange(_UNALIGNED + 1) == _IN_PLACE, 0, -_CHANGE_COST)
    end = np.zeros_like(start) if is_at_end else start  # a shift often lasts to the end
    best = _best_before(evidence, start) + evidence + _best_before(evidence[::-1], end)[::-1]
    second, first = np.sort(best, axis=1)[:, -2:].T
    return best.argmax(axis=1), first - second


def _best_before(evidence: Floats, start: Floats) -> Floats:
    """The score of the best path into each state of each row."""
    scores = [start]
    for row in evidence[:-1]:
        reached = scores[-1] + row
        scores.append(np.maximum(reached, reached.max() - _CHANGE_COST))
    return np.array(scores)


def _runs(states: Ints) -> list[tuple[int, slice]]:
    edges = [0, *(np.flatnonzero(np.diff(states)) + 1).tolist(), len(states)]
    return [(int(states[start]), slice(start, stop)) for start, stop in pairwise(edges)]


def _offsets(states: Ints, leads: Floats, fits: Floats) -> list[int | None]:
    """Each row's offset, without the short or weak stretches that may fit only by chance."""
    found = states.copy()
    for state, rows in _runs(states):
        size, is_weak = rows.stop - rows.start, fits[rows].sum() < _LEAST_TOTAL
        if state != _IN_PLACE:
            is_chance = is_weak or size < _LEAST_ROWS or leads[rows].max() < _LEAST_LEAD
        else:
            is_island = size < 2 * _LEAST_UNALIGNED and _UNALIGNED in _around(states, rows)
            is_chance = is_weak and is_island
        if is_chance:
            found[rows] = _UNALIGNED
    offsets: list[int | None] = []
    for state, rows in _runs(found):
        size = rows.stop - rows.start
        if state != _UNALIGNED:
            offsets += [state - _IN_PLACE] * size
        elif size >= _LEAST_UNALIGNED or _around(found, rows) - {_IN_PLACE, _UNALIGNED}:
            offsets += [None] * size
        else:
            offsets += [0] * size
    return offsets


def _around(states: Ints, rows: slice) -> set[int]:
    return {*states[max(0, rows.start - 1) : rows.stop + 1].tolist()}


def _placements(
    offsets: list[int | None], leads: Floats, fits: Floats, lengths: _Lengths
) -> dict[int, Placement]:
    """Where two targets claim one source, the one that fits better gets it."""
    rows = range(len(offsets))
    by_fit = np.argsort(fits, kind="stable").tolist()
    partners = {row + offset: row for row in by_fit if (offset := offsets[row]) is not None}
    partners = {row: partners[row] for row in rows if row in partners}
    left_over = {*rows} - partners.keys(), {*rows} - {*partners.values()}
    placements = {}
    for row, offset in enumerate(offsets):
        is_near_shift = any(offsets[max(0, row - MAX_OFFSET) : row + MAX_OFFSET])
        if (partner := partners.get(row)) is None:
            if is_near_shift:
                placements[row] = Placement(offset or 0)
            else:
                placements[row] = Placement(offset, is_sure=bool(fits[row] < _LEAST_LEAD))
            continue
        is_sure = leads[partner] >= _SURE and not lengths.is_merged(row, partner, *left_over)
        if partner != row or (is_near_shift and not is_sure):
            placements[row] = Placement(offset or 0, partner, bool(is_sure))
    return placements
