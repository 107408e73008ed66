"""How good each worker is, judged by agreement with other workers and never by references.

A *voice* is a translator's part of a segment: their translations and all edits of them. Its
candidates are not independent, so they share one vote and never corroborate each other.
"""

from array import array
from collections.abc import Sequence
from copy import deepcopy
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from corank_tools.metrics._likeness import f_scores
from corank_tools.metrics._overlap import shared_ngrams
from corank_tools.metrics.arrays import Floats, Ints, ratio
from corank_tools.selection.blocks import BlockMatrix
from corank_tools.selection.pool import Pool
from corank_tools.selection.similarity import cased_tokens, word_f_scores
from corank_tools.stream.models import Stored
from corank_tools.workers._voices import across_voices
from corank_tools.workers.sharing import (
    Comparisons,
    Sharing,
    SharingLearner,
    comparisons_in,
    merged,
    twins_in,
)
from corank_tools.workers.shrinkage import Effects, shrunk_means

RECALL_WEIGHT = 1.5  # careless translators leave things out, so omissions count most against them
VOTE_SHARPNESS = 0.25  # a vote weighs exp(VOTE_SHARPNESS * quality / spread)
ROUNDS = 2
DIGITS = 9  # of a learnt number; those beyond depend on the order of a sum
MAX_QUALITY = 100  # and weight; far past any that is learnt, and keeps an edited model finite
_MAX_LOG_VOTE = 20  # keeps a vote from overflowing, or from vanishing
_LEAST_SPREAD = 0.01  # where nearly all agree, a trifling lead must not take the whole vote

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
    weights: Floats = np.exp(
        np.maximum(np.minimum(VOTE_SHARPNESS / spread * quality, _MAX_LOG_VOTE), -_MAX_LOG_VOTE)
    )
    return weights


class WorkerQualities(Stored):
    """In units of agreement. The average translator has 0."""

    translators: dict[str, Quality] = {}
    editors: dict[str, Quality] = {}  # the change that the editor makes
    average_editor: Quality = 0.0
    spread: Annotated[float, msgspec.Meta(gt=0)] = 1.0  # of agreement within a segment
    sharers: dict[str, bool] = {}  # translators who share answers, as a set that keeps its order

    def voices(self, pool: Pool) -> list[int]:
        """`voices_of`, but an answer that sharers have in common is one voice."""
        voices = voices_of(pool)
        places = [i for i, name in enumerate(pool.translators) if name in self.sharers]
        if len({voices[place] for place in places}) < 2:
            return voices
        theirs = pool.only(places)
        likeness = word_f_scores(cased_tokens(theirs.texts))
        twins = twins_in(theirs, [voices[i] for i in places], likeness)
        return merged(voices, [[places[i] for i in group] for group in twins])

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
    """What one segment says of its workers."""

    translators: list[str | None]
    editors: list[str | None]
    is_edit: list[bool]
    originals: list[int | None]
    voices: list[int]
    coverage: bytes  # a matrix of recall-weighted agreement, zero within a voice
    agreement: bytes  # for each candidate, its mean F1 with the other voices
    twins: Sequence[list[int]] = ()
    comparisons: Comparisons | None = None


def evidence_in(pool: Pool) -> Evidence | None:
    """None if the segment has one voice or names nobody."""
    if not any(pool.translators) and not any(pool.editors):
        return None
    voices = voices_of(pool)
    if not any(voices):
        return None
    matches = shared_ngrams(cased_tokens(pool.texts), 2)
    coverage, likeness = f_scores(matches, RECALL_WEIGHT), f_scores(matches)
    agreement, nearest = across_voices(coverage, likeness, voices)
    roles = (pool.translators, pool.editors, pool.is_edit, pool.originals)
    twins = twins_in(pool, voices, likeness)
    measured = coverage.tobytes(), array("d", agreement).tobytes()
    return Evidence(*roles, voices, *measured, twins, comparisons_in(pool, twins, nearest))


class Estimate(NamedTuple):
    qualities: WorkerQualities
    translator_errors: dict[str, float]  # standard errors
    editor_errors: dict[str, float]


class QualityLearner:
    """Collects each segment's `evidence_in`, then estimates every worker's quality."""

    def __init__(self) -> None:
        self._coverage = BlockMatrix()
        # Workers are numbered from 1. The nameless are 0.
        self._translators: dict[str | None, int] = {None: 0}
        self._editors: dict[str | None, int] = {None: 0}
        self._translator, self._editor = array("i"), array("i")
        self._voice, self._original = array("i"), array("i")  # within the segment; -1 for none
        self._is_edit, self._agreement = array("b"), array("d")
        self._sharing = SharingLearner()
        self._twins: list[tuple[int, Sequence[list[int]]]] = []  # by the number of their block

    def add(self, evidence: Evidence | None) -> None:
        if evidence is None:
            return
        translators, editors = self._translators, self._editors
        if evidence.comparisons is not None:
            self._sharing.add(evidence.comparisons)
        if evidence.twins:
            self._twins.append((self._coverage.blocks, evidence.twins))
        self._coverage.append(len(evidence.voices), evidence.coverage)
        self._agreement.frombytes(evidence.agreement)
        self._translator.extend(
            [translators.setdefault(n, len(translators)) for n in evidence.translators]
        )
        self._editor.extend([editors.setdefault(n, len(editors)) for n in evidence.editors])
        self._voice.extend(evidence.voices)
        self._original.extend([-1 if place is None else place for place in evidence.originals])
        self._is_edit.extend(evidence.is_edit)

    def sharers(self) -> dict[str, Sharing]:
        return self._sharing.estimate()

    def _merged_voices(self, sharers: dict[str, Sharing]) -> tuple[BlockMatrix, Ints]:
        """The coverage and the voices, once sharers no longer corroborate each other."""
        voices, numbers = np.array(self._voice), {self._translators[name] for name in sharers}
        coverage = deepcopy(self._coverage) if sharers else self._coverage
        for block, twins in self._twins if sharers else ():
            rows = coverage.span(block)
            who = self._translator[rows]
            groups = [
                theirs for g in twins if len(theirs := [i for i in g if who[i] in numbers]) > 1
            ]
            if groups:
                voices[rows] = merged(voices[rows].tolist(), groups)
                coverage.scale(block, voices[rows, None] != voices[rows])
        return coverage, voices

    def estimate(self) -> Estimate:
        if not len(self._coverage):
            return Estimate(WorkerQualities(), {}, {})
        segment = self._coverage.row_blocks()
        first_row = np.searchsorted(segment, segment)
        translator, editor = np.asarray(self._translator), np.asarray(self._editor)
        sharers = self.sharers()
        covered, voice_in_segment = self._merged_voices(sharers)
        voice = first_row + voice_in_segment
        is_edit = np.asarray(self._is_edit, bool)
        edits = np.flatnonzero(np.asarray(self._original) >= 0)
        originals = first_row[edits] + np.asarray(self._original)[edits]
        # A translator is judged on unedited work, where the segment has a rival's to compare.
        judged = np.flatnonzero(~is_edit & (np.bincount(segment, voice_in_segment)[segment] > 0))
        judged = judged[np.bincount(segment[judged])[segment[judged]] > 1]

        def totals(groups: Ints, values: Floats | None = None) -> Floats:
            """For each row, the sum over its group."""
            sums: Floats = np.bincount(groups, values)[groups].astype(float, copy=False)
            return sums

        def segment_means(values: Floats) -> Floats:
            return totals(segment[judged], values[judged]) / totals(segment[judged])

        agreement = np.asarray(self._agreement)
        change = agreement[edits] - agreement[originals]
        by_editor = shrunk_means(change, editor[edits], len(self._editors))

        share = 1 / totals(voice)
        quality, spread = np.zeros(len(segment)), 1.0
        for _ in range(ROUNDS):
            vote = share * vote_weights(quality, spread)
            coverage = ratio(covered @ vote, totals(segment, vote) - totals(voice, vote))
            # To beat good rivals is worth more than to beat bad ones.
            advantage = coverage[judged] - segment_means(coverage - quality)
            by_translator = shrunk_means(advantage, translator[judged], len(self._translators))
            by_translator.means[0] = 0
            quality = by_translator.means[translator] + by_editor.means[editor] * is_edit
            spread = (
                max(float(np.sqrt(np.mean(advantage**2))), _LEAST_SPREAD) if len(judged) else 1.0
            )

        translators, translator_errors = _by_name(self._translators, by_translator)
        editors, editor_errors = _by_name(self._editors, by_editor)
        qualities = WorkerQualities(
            translators,
            editors,
            round(by_editor.means[0].item(), DIGITS),
            round(spread, DIGITS),
            dict.fromkeys(sharers, True),
        )
        return Estimate(qualities, translator_errors, editor_errors)


def _by_name(numbers: dict[str | None, int], effects: Effects) -> tuple[dict[str, float], ...]:
    seen = {name: i for name, i in numbers.items() if name is not None and effects.counts[i]}
    columns = (effects.means.round(DIGITS).tolist(), effects.errors.tolist())
    return tuple({name: column[i] for name, i in seen.items()} for column in columns)
