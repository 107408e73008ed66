"""What editing did across a corpus: the numbers behind Figures 1 and 2, and example edits."""

from array import array
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats, Ints
from corank_tools.selection.workers.answers import Examples, WorkerAnswer
from corank_tools.selection.workers.shrinkage import Numbering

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


class _EditGains:
    """The edits that one measure could judge."""

    def __init__(self) -> None:
        self.rows = array("d")  # four numbers for each edit, as in `EditEffects`
        self.best, self.worst = Examples(_EXAMPLES), Examples(_EXAMPLES)

    def add(self, editor: int, edit: WorkerAnswer, after: float | None, gain: float | None) -> None:
        if after is not None and gain is not None:
            self.rows.extend((editor, edit.ter_edit or 0, after - gain, gain))
            if gain and edit.words <= _EXAMPLE_WORDS:
                (self.best if gain > 0 else self.worst).add(edit, -abs(gain))


class EditLog:
    """Judges edits by the references or, if most have none, by agreement with other voices."""

    def __init__(self) -> None:
        self._editors, self._first = Numbering(), Examples(_EXAMPLES)
        self._by = {"references": _EditGains(), "agreement": _EditGains()}

    def add(self, edit: WorkerAnswer) -> None:
        editor = self._editors[str(edit.worker)]
        if edit.ter_gold is not None and edit.ter_delta is not None:
            self._by["references"].add(editor, edit, -edit.ter_gold, -edit.ter_delta)
        self._by["agreement"].add(editor, edit, edit.agreement, edit.agreement_gain)
        if edit.ter_edit:
            self._first.add(edit)

    @property
    def _measure(self) -> str:
        with_references, with_others = (len(by.rows) for by in self._by.values())
        return "references" if 2 * with_references > with_others else "agreement"

    def effects(self) -> EditEffects | None:
        editor, *columns = np.array(self._by[self._measure].rows).reshape(-1, 4).T
        return EditEffects(self._measure, editor.astype(int), *columns) if len(editor) else None

    def examples(self) -> dict[str, list[WorkerAnswer]]:
        """Example edits, by heading."""
        by = self._by[self._measure]
        groups = {"Edits that helped most": by.best, "Edits that hurt most": by.worst}
        if not by.best.count and not by.worst.count:
            groups = {"The first edits": self._first}
        return {title: kept.answers() for title, kept in groups.items() if kept.count}
