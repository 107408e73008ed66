"""What editing did across a corpus: the numbers behind Figures 1 and 2, and example edits."""

import heapq
from array import array
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints
from corank_tools.selection.workers.answers import Answer

BINS = 5
_EXAMPLES = 6
_EXAMPLE_WORDS = 60


class EditEffects(NamedTuple):
    """One entry for each edit. `before` and `gain` are higher where better."""

    measure: str  # "references" or "agreement"
    editor: Ints
    aggressiveness: Floats
    before: Floats
    gain: Floats

    def binned_gains(self) -> Floats:
        """Mean gain [editors from worst to best, translations from worst to best]; NaN if none."""
        _, editor = np.unique(self.editor, return_inverse=True)
        editor_bin = _bins(np.bincount(editor, self.gain) / np.bincount(editor))[editor]
        cell = editor_bin * BINS + _bins(self.before)
        counts = np.bincount(cell, minlength=BINS**2)
        means = np.bincount(cell, self.gain, BINS**2) / np.where(counts, counts, np.nan)
        return means.reshape(BINS, BINS)


def _bins(values: Floats) -> Ints:
    return values.argsort(kind="stable").argsort() * BINS // len(values)


class _Measured:
    def __init__(self) -> None:
        self.numbers = array("d")
        self.best: list[tuple[float, int, Answer]] = []
        self.worst: list[tuple[float, int, Answer]] = []

    def add(self, editor: int, answer: Answer, before: float, gain: float) -> None:
        self.numbers.extend((editor, answer.ter_edit or 0, before, gain))
        if answer.words <= _EXAMPLE_WORDS:
            for heap, size in ((self.best, gain), (self.worst, -gain)):
                if size > 0:
                    push = heapq.heappush if len(heap) < _EXAMPLES else heapq.heappushpop
                    push(heap, (size, -len(self.numbers), answer))


class EditLog:
    """Judges edits by the references or, if most have none, by agreement with other voices."""

    def __init__(self) -> None:
        self._editors: dict[str, int] = {}
        self._by = {"references": _Measured(), "agreement": _Measured()}
        self._first: list[Answer] = []

    def add(self, answers: list[Answer]) -> None:
        for answer in answers:
            if answer.ter_edit is None:
                continue
            editor = self._editors.setdefault(str(answer.worker), len(self._editors))
            if answer.ter_gold is not None and answer.ter_delta is not None:
                self._by["references"].add(
                    editor, answer, answer.ter_delta - answer.ter_gold, -answer.ter_delta
                )
            if answer.agreement is not None and answer.agreement_gain is not None:
                self._by["agreement"].add(
                    editor, answer, answer.agreement - answer.agreement_gain, answer.agreement_gain
                )
            if answer.ter_edit and len(self._first) < _EXAMPLES:
                self._first.append(answer)

    @property
    def _measure(self) -> str:
        with_references, with_others = (len(by.numbers) for by in self._by.values())
        return "references" if 2 * with_references > with_others else "agreement"

    def effects(self) -> EditEffects | None:
        editor, aggressiveness, before, gain = (
            np.array(self._by[self._measure].numbers).reshape(-1, 4).T
        )
        if not len(editor):
            return None
        return EditEffects(self._measure, editor.astype(int), aggressiveness, before, gain)

    def examples(self) -> dict[str, list[Answer]]:
        """Example edits, by heading."""
        by = self._by[self._measure]
        groups = {"Edits that helped most": by.best, "Edits that hurt most": by.worst}
        ranked = {
            title: [a for _, _, a in sorted(heap, reverse=True)]
            for title, heap in groups.items()
            if heap
        }
        return ranked or ({"The first edits": self._first} if self._first else {})
