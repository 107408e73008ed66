"""Find shifted lines and stray line numbers, in a bounded window over the stream."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from corank_tools.checks.relatedness.lexicon import BY_SPELLING, WordModel, evidence_of
from corank_tools.checks.relatedness.scoring import TextPair
from corank_tools.checks.relatedness.shifts import MAX_OFFSET, OFFSETS, Placement, find_shifts
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.arrays import Floats
from corank_tools.core.normalization import canonical

# Rows are decided a step at a time, with context on both sides. So the results depend neither on
# how the input arrives nor on the number of processes.
_STEP, _CONTEXT = 768, 128
Languages = tuple[str | None, ...]  # as stated; only pairs with the same ones are neighbours

# A line number that was left on one side, as in "4101- The market opens early".
_NUMBER = re.compile(r"""\s*["“«]?(\d{1,9})(?:\s*[-–.):]\s+|[-–)](?=[^\W\d])|\s+)(?=\S)""")
_LIST_MARK = re.compile(r"\W*\w{1,4}\s?[.)、）．:-]\s|\W*\w{1,3}[、）．]")
_DIGITS = re.compile(r"\d+")
_REACH, _LEAST_IN_SERIES = 4, 3  # rows
_LEAST_CHARACTERS = 12  # after the number: "2. Kapitel" may be all of "Chapter two"


class Line(NamedTuple):
    item: Any  # whatever the caller needs when the line is released
    pair: TextPair | None = None  # None for a record that is not compared with its neighbours
    languages: Languages = ()
    relatedness: float | None = None


class Finding(NamedTuple):
    """What a pair's neighbours show of it."""

    numbered: tuple[bool, bool, bool]  # its source, its target, and its partner's target
    placement: Placement | None
    partner: Line | None  # the line that has its source's translation

    def without_numbers(self, source: str, text: str, is_moved: bool) -> tuple[str, str]:
        """`is_moved` says that `text` is the partner's."""
        return (
            without_number(source) if self.numbered[0] else source,
            without_number(text) if self.numbered[2 if is_moved else 1] else text,
        )


class Window:
    """Passes each line to `release`, in order, with what its neighbours show of it."""

    def __init__(
        self, word_models: dict[str, WordModel], release: Callable[[Line, Finding | None], None]
    ) -> None:
        self._word_models, self._release = word_models, release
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
        by_languages = defaultdict(list)
        for index, line in enumerate(self._lines):
            if line.pair is not None:
                by_languages[line.languages].append(index)
        findings = {
            indices[row]: finding
            for indices in by_languages.values()
            for row, finding in self._findings([self._lines[i] for i in indices])
        }
        for index in range(self._released, end):
            self._release(self._lines[index], findings.get(index))

    def _findings(self, lines: list[Line]) -> Iterator[tuple[int, Finding]]:
        pairs = [line.pair for line in lines if line.pair]
        _, sources, texts = zip(*pairs)
        in_sources, in_texts = _numbered_rows(sources, texts), _numbered_rows(texts, sources)
        related = evidence_of(np.array([line.relatedness for line in lines], float))
        placements = find_shifts(sources, texts, related, partial(self._word_evidence, pairs))
        for row in {*placements, *in_sources, *in_texts}:
            placement = placements.get(row)
            partner = placement.partner if placement else None
            numbered = row in in_sources, row in in_texts, partner in in_texts
            yield row, Finding(numbered, placement, None if partner is None else lines[partner])

    def _word_evidence(self, pairs: list[TextPair], rows: range) -> Floats:
        """For the target of each of these rows, at each offset."""
        first = max(0, rows.start - MAX_OFFSET)
        near = [
            TextPair(languages, *(canonical(within_limit(text)) for text in texts)).tokenized()
            for languages, *texts in pairs[first : rows.stop + MAX_OFFSET]
        ]
        own = np.array(rows) - first
        sources = (own[:, None] + OFFSETS).clip(0, len(near) - 1)
        if word_model := self._word_models.get(pairs[0].languages):
            return evidence_of(word_model.cross_scores(near, own, sources))
        scores = BY_SPELLING.cross_scores(near, own, sources)
        scores -= np.log(np.exp(scores).mean(axis=1, keepdims=True))
        return scores


def _numbered_rows(texts: Sequence[str], others: Sequence[str]) -> set[int]:
    """The rows that start with a number that rises by one a row, and that the other side lacks."""
    numbers = {
        row: int(found[1])
        for row, found in enumerate(map(_NUMBER.match, texts))
        if found and not _mentions(others[row], int(found[1]))
    }

    def series(row: int) -> list[int]:
        return [i for i in _near(row) if i in numbers and numbers[i] - numbers[row] == i - row]

    # A number that counts something, as in "3 hours ago", is not followed by a whole sentence.
    sentences = {row for row in numbers if _is_a_sentence(texts[row], others[row])}
    runs = (run for run in map(series, sentences) if len(sentences & {*run}) >= _LEAST_IN_SERIES)
    in_series = {row for run in runs for row in run}
    # Rows get dropped and moved, so a number of the same size beside a series is one of them.
    sizes = {(row, len(str(numbers[row]))) for row in in_series}
    return in_series | {
        row for row in sentences if any((i, len(str(numbers[row]))) in sizes for i in _near(row))
    }


def _near(row: int) -> range:
    return range(row - _REACH, row + _REACH + 1)


def _mentions(text: str, number: int) -> bool:
    return any(len(digits) < 10 and int(digits) == number for digits in _DIGITS.findall(text))


def _is_a_sentence(text: str, other: str) -> bool:
    rest = without_number(text)
    has_mark = not text[: -len(rest)].rstrip(" ")[-1:].isdigit()
    is_long = len(rest) >= (_LEAST_CHARACTERS if has_mark else 4 * _LEAST_CHARACTERS)
    return is_long and not rest[0].islower() and not _LIST_MARK.match(other)


def without_number(text: str) -> str:
    """An opening quotation mark before the number stays."""
    found = _NUMBER.match(text)
    return text if found is None else text[: found.start(1)].strip() + text[found.end() :]
