"""The checks that need a row's neighbours, in a bounded window over the stream."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from corank_tools.checks.numbering import numbered_rows, without_number
from corank_tools.checks.relatedness.aligner import Aligner, evidence_by_offset, evidence_of
from corank_tools.checks.relatedness.scoring import Example
from corank_tools.checks.relatedness.shifts import OFFSETS, Placement, find_shifts
from corank_tools.core.arrays import Floats

# Rows are decided a step at a time, with context on both sides. So the results depend neither on
# how the input arrives nor on the number of processes.
_STEP, _CONTEXT = 768, 128
Lane = tuple[str | None, ...]  # only pairs with the same stated languages are neighbours


class Line(NamedTuple):
    item: Any  # the caller's
    pair: Example | None = None  # None for a record that takes no part
    lane: Lane = ()
    relatedness: float | None = None


class Finding(NamedTuple):
    numbered: tuple[bool, bool]  # its source and its target
    placement: Placement | None = None
    partner: Line | None = None
    is_partner_numbered: bool = False

    def without_numbers(self, source: str, text: str, is_partners: bool) -> tuple[str, str]:
        if self.is_partner_numbered if is_partners else self.numbered[1]:
            text = without_number(text)
        return without_number(source) if self.numbered[0] else source, text


class Window:
    """Passes each line to `release`, in order, with what its neighbours show of it."""

    def __init__(
        self, aligners: dict[str, Aligner], release: Callable[[Line, Finding | None], None]
    ) -> None:
        self._aligners, self._release = aligners, release
        self._lines: list[Line] = []
        self._released = 0  # of these, kept as context

    def add(self, line: Line) -> None:
        self._lines.append(line)
        if len(self._lines) == self._released + _STEP + _CONTEXT:
            self._release_to(self._released + _STEP)
            self._lines, self._released = self._lines[-2 * _CONTEXT :], _CONTEXT

    def close(self) -> None:
        self._release_to(len(self._lines))

    def _release_to(self, end: int) -> None:
        lanes = defaultdict(list)
        for index, line in enumerate(self._lines):
            if line.pair is not None:
                lanes[line.lane].append(index)
        findings = {
            indices[row]: finding
            for indices in lanes.values()
            for row, finding in self._findings([self._lines[i] for i in indices])
        }
        for index in range(self._released, end):
            self._release(self._lines[index], findings.get(index))

    def _findings(self, lines: list[Line]) -> Iterator[tuple[int, Finding]]:
        pairs = [line.pair for line in lines if line.pair]
        _, sources, texts = zip(*pairs)
        numbered = numbered_rows(sources, texts), numbered_rows(texts, sources)
        placements = find_shifts(
            np.array([*map(len, sources)], float),
            np.array([*map(len, texts)], float),
            evidence_of(np.array([line.relatedness for line in lines], float)),
            partial(self._words, pairs),
        )
        for row in {*placements, *numbered[0], *numbered[1]}:
            found = Finding((row in numbered[0], row in numbered[1]), placements.get(row))
            if found.placement and (partner := found.placement.partner) is not None:
                is_numbered = partner in numbered[1]
                found = found._replace(partner=lines[partner], is_partner_numbered=is_numbered)
            yield row, found

    def _words(self, pairs: list[Example], rows: range) -> Floats:
        first = max(0, rows.start + OFFSETS[0])
        near = [pair.normalized().tokens() for pair in pairs[first : rows.stop + OFFSETS[-1]]]
        sources = (np.array(rows)[:, None] + OFFSETS - first).clip(0, len(near) - 1)
        candidates = {row - first: own for row, own in zip(rows, sources.tolist())}
        return evidence_by_offset(self._aligners.get(pairs[0].languages), near, candidates)
