"""Estimate each worker's quality from agreement with other workers, and never from references.

A *voice* is a translator's part of a segment: their translations and all edits of them. Its
candidates are not independent, so they share one vote and do not count as agreeing.
"""

from array import array
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.core.stream.models import Stored
from corank_tools.selection.blocks import BlockMatrix
from corank_tools.selection.pool import Pool
from corank_tools.selection.workers import sharing
from corank_tools.selection.workers.shrinkage import DIGITS, Effects, Numbering, shrunk_means
from corank_tools.text.similarity import cased_tokens, f_score, word_matches

RECALL_WEIGHT = 1.5  # careless translators leave things out, so omissions count most against them
VOTE_SHARPNESS = 0.25  # a vote weighs exp(VOTE_SHARPNESS * quality / spread)
ROUNDS = 2
MAX_QUALITY = 100  # also bounds weights, so that a model edited by hand gives finite scores
_MAX_LOG_VOTE = 20  # keeps a vote from overflowing, or from vanishing
_MIN_SPREAD = 0.01  # where nearly all agree, a tiny lead must not take the whole vote

Quality = Annotated[float, msgspec.Meta(ge=-MAX_QUALITY, le=MAX_QUALITY)]


def voices_of(pool: Pool) -> list[int]:
    """For each candidate, the number of its voice within the segment."""
    numbers: dict[str | int, int] = {}
    of_family: dict[int, int] = {}
    for family, translator in zip(pool.families, pool.translators):
        if family not in of_family:
            of_family[family] = numbers.setdefault(translator or family, len(numbers))
    return [of_family[family] for family in pool.families]


def vote_weights(quality: Floats, spread: float) -> Floats:
    log_weights = np.minimum(VOTE_SHARPNESS / spread * quality, _MAX_LOG_VOTE)
    weights: Floats = np.exp(np.maximum(log_weights, -_MAX_LOG_VOTE))
    return weights


class WorkerQualities(Stored):
    """Each worker's quality, in units of agreement. The average translator has 0."""

    translators: dict[str, Quality] = {}
    editors: dict[str, Quality] = {}  # the change that the editor makes
    average_editor: Quality = 0.0
    spread: Annotated[float, msgspec.Meta(gt=0)] = 1.0  # of agreement within a segment
    sharers: dict[str, bool] = {}  # an ordered set of the translators who share answers

    def voices(self, pool: Pool) -> list[int]:
        """`voices_of`, but with one voice for the sharers who gave the same answer."""
        voices = voices_of(pool)
        indices = [i for i, name in enumerate(pool.translators) if name in self.sharers]
        if len({voices[index] for index in indices}) < 2:
            return voices
        theirs = pool.only(indices)
        similarity = f_score(word_matches(cased_tokens(theirs.texts)))
        copies = sharing.copies_in(theirs, [voices[i] for i in indices], similarity)
        return sharing.merged(voices, [[indices[i] for i in group] for group in copies])

    def of(self, pool: Pool) -> tuple[Floats, Floats]:
        """The quality of each candidate's translator and editor. An unknown worker is average."""
        translator, editor = self.translators.get, self.editors.get
        by_translator = [translator(name or "", 0.0) for name in pool.translators]
        by_editor = [
            editor(name or "", self.average_editor) if is_edit else 0.0
            for name, is_edit in zip(pool.editors, pool.is_edit)
        ]
        return np.array(by_translator), np.array(by_editor)


class Evidence(NamedTuple):
    """One segment's authors, and the agreement between their texts."""

    pool: Pool  # without its texts
    voices: list[int]
    coverage: bytes  # a matrix of recall-weighted agreement, zero within a voice
    agreement: list[float]  # for each candidate, its mean F1 with the other voices
    copies: list[list[int]]
    comparisons: sharing.Comparisons


def evidence_in(pool: Pool) -> Evidence | None:
    """None if the segment has one voice or names nobody."""
    if not any(pool.translators) and not any(pool.editors):
        return None
    voices = voices_of(pool)
    if not any(voices):
        return None
    matches, voice = word_matches(cased_tokens(pool.texts)), np.array(voices)
    is_other = voice[:, None] != voice
    coverage, similarity = f_score(matches, RECALL_WEIGHT) * is_other, f_score(matches)
    with_others = similarity * is_other
    # Each of the other voices counts once, however many candidates it has.
    agreement = (with_others / np.bincount(voice)[voice]).sum(axis=1) / max(voices)
    copies = sharing.copies_in(pool, voices, similarity)
    comparisons = sharing.comparisons_in(pool, copies, with_others.max(axis=1).tolist())
    authors = pool._replace(texts=[])
    return Evidence(authors, voices, coverage.tobytes(), agreement.tolist(), copies, comparisons)


class QualityEstimate(NamedTuple):
    qualities: WorkerQualities
    translator_errors: dict[str, float]  # standard errors
    editor_errors: dict[str, float]
    sharers: dict[str, sharing.Sharing]
    agreement: float  # the mean over the rated answers


class QualityLearner:
    """Collects each segment's `evidence_in`, then estimates every worker's quality."""

    def __init__(self) -> None:
        self._coverage = BlockMatrix()
        self._translators, self._editors = Numbering(), Numbering()
        self._translator, self._editor = array("i"), array("i")
        self._voice, self._original = array("i"), array("i")  # within the segment; -1 for none
        self._is_edit, self._agreement = array("b"), array("d")
        self._sharing = sharing.SharingLearner()
        self._copies: list[tuple[int, list[list[int]]]] = []  # by the number of their block

    def add(self, evidence: Evidence | None) -> None:
        if evidence is None:
            return
        self._sharing.add(evidence.comparisons)
        if evidence.copies:
            self._copies.append((self._coverage.blocks, evidence.copies))
        self._coverage.append(len(evidence.voices), evidence.coverage)
        self._agreement.extend(evidence.agreement)
        self._translator.extend(self._translators.of(evidence.pool.translators))
        self._editor.extend(self._editors.of(evidence.pool.editors))
        self._voice.extend(evidence.voices)
        self._original.extend([-1 if index is None else index for index in evidence.pool.originals])
        self._is_edit.extend(evidence.pool.is_edit)

    def _merge_voices(self, sharers: dict[str, sharing.Sharing]) -> Ints:
        """Make one voice of the copies of a shared answer, which then do not cover each other."""
        voices, numbers = np.array(self._voice), {self._translators[name] for name in sharers}
        for block, copies in self._copies if sharers else ():
            rows = self._coverage.span(block)
            who = self._translator[rows]
            by_sharers = ([i for i in group if who[i] in numbers] for group in copies)
            if groups := [group for group in by_sharers if len(group) > 1]:
                voices[rows] = sharing.merged(voices[rows].tolist(), groups)
                self._coverage.scale(block, voices[rows, None] != voices[rows])
        return voices

    def _editor_effects(self, first_row: Ints) -> Effects:
        """An editor's quality is the change in agreement from the original to the edit."""
        original, agreement = np.asarray(self._original), np.asarray(self._agreement)
        edits = np.flatnonzero(original >= 0)
        change = agreement[edits] - agreement[first_row[edits] + original[edits]]
        return shrunk_means(change, np.asarray(self._editor)[edits], len(self._editors))

    def _translator_effects(
        self, voice: Ints, rated: Ints, of_editors: Floats
    ) -> tuple[Effects, float, float]:
        """A translator's quality is their mean advantage over the others in their segments.

        Also returns the spread of the advantages, and the mean agreement.
        """
        segment, translator = self._coverage.row_blocks(), np.asarray(self._translator)
        quality, spread = np.zeros(len(segment)), 1.0
        sizes = _totals(segment[rated])
        for _ in range(ROUNDS):
            vote = vote_weights(quality, spread) / _totals(voice)
            agreement = ratio(self._coverage @ vote, _totals(segment, vote) - _totals(voice, vote))
            # Correct for the quality of the other translators in the segment.
            usual = _totals(segment[rated], (agreement - quality)[rated]) / sizes
            if (has_two := sizes == 2).any():  # two answers agree equally, so pool such segments
                usual[has_two] = usual[has_two].mean()
            advantage = agreement[rated] - usual
            effects = shrunk_means(advantage, translator[rated], len(self._translators))
            effects.means[0] = 0
            quality = effects.means[translator] + of_editors
            if len(rated):
                spread = max(float(np.sqrt(np.mean(advantage**2))), _MIN_SPREAD)
        return effects, spread, float(agreement[rated].mean()) if len(rated) else 1.0

    def estimate(self) -> QualityEstimate:
        if not len(self._coverage):
            return QualityEstimate(WorkerQualities(), {}, {}, {}, 1.0)
        segment = self._coverage.row_blocks()
        first_row, is_edit = np.searchsorted(segment, segment), np.asarray(self._is_edit, bool)
        sharers = self._sharing.estimate()
        voice = self._merge_voices(sharers)
        # A translator is judged on unedited work, where the segment has another translator's too.
        rated = np.flatnonzero(~is_edit & (_totals(segment, voice) > 0))
        rated = rated[_totals(segment[rated]) > 1]
        # Two answers agree with each other equally, so such segments are a last resort.
        is_informative, who = _totals(segment[rated]) > 2, np.asarray(self._translator)[rated]
        rated = rated[is_informative | ~np.isin(who, who[is_informative])]

        by_editor = self._editor_effects(first_row)
        of_editors = by_editor.means[np.asarray(self._editor)] * is_edit
        effects, spread, agreement = self._translator_effects(first_row + voice, rated, of_editors)
        translators, translator_errors = _by_name(self._translators, effects)
        editors, editor_errors = _by_name(self._editors, by_editor)
        average_editor, spread = round(by_editor.means[0].item(), DIGITS), round(spread, DIGITS)
        as_set = dict.fromkeys(sharers, True)
        qualities = WorkerQualities(translators, editors, average_editor, spread, as_set)
        return QualityEstimate(qualities, translator_errors, editor_errors, sharers, agreement)


def _totals(groups: Ints, values: Floats | Ints | None = None) -> Floats:
    """For each row, the sum over its group or, with no values, the group's size."""
    sums: Floats = np.bincount(groups, values)[groups].astype(float, copy=False)
    return sums


def _by_name(numbers: Numbering, effects: Effects) -> tuple[dict[str, float], ...]:
    seen = {name: i for name, i in numbers.items() if name is not None and effects.counts[i]}
    columns = (effects.means.round(DIGITS).tolist(), effects.errors.tolist())
    return tuple({name: column[i] for name, i in seen.items()} for column in columns)
