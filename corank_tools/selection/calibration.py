"""Correct a consensus model from the segments that have references."""

from typing import NamedTuple

import msgspec
import numpy as np

from corank_tools._moved import moved_names
from corank_tools.errors import InputError
from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.metrics.bleu import sentence_bleu
from corank_tools.records import Record
from corank_tools.selection.consensus import ConsensusModel
from corank_tools.selection.pool import Pool
from corank_tools.selection.ranker import ridge_weights
from corank_tools.signals.registry import SIGNALS
from corank_tools.workers.reliability import DIGITS, MAX_QUALITY, WorkerQualities
from corank_tools.workers.shrinkage import shrunk_means

__getattr__ = moved_names(__name__)

MAX_GOLD_SEGMENTS = 5_000
PRIOR_SEGMENTS = 40  # the default weights count as much as this many gold segments
_CAUTION = 2  # standard errors by which workers must differ before any is corrected
_LEAST_SCORE_SPREAD = 0.02
_LEAST_CORRELATION = 0.3  # of scores with merit; a lower one would blow the merit up


class GoldSegment(NamedTuple):
    """One segment's candidates. Only differences within it matter, so the numbers are centred."""

    signals: Floats  # [candidate, signal]
    scores: Floats
    merit: Floats  # sentence BLEU
    length: float
    translators: list[str | None]
    editors: list[str | None]


def gold_of(
    model: ConsensusModel, record: Record, pool: Pool, references: list[str]
) -> GoldSegment | None:
    if not references or len(pool.texts) < 2:
        return None
    reading = model.read(record, pool, SIGNALS)
    signals = np.column_stack(list(reading.signals.values()))
    scores, merit = model.scores(pool, reading), sentence_bleu(pool.texts, references) / 100
    length = sum(map(len, pool.texts)) / len(pool.texts)
    signals, scores, merit = (values - values.mean(axis=0) for values in (signals, scores, merit))
    return GoldSegment(signals, scores, merit, length, pool.translators, pool.editors)


def calibrate(model: ConsensusModel, gold: list[GoldSegment]) -> ConsensusModel:
    """Ridge regression toward the present weights, then a correction for each worker."""
    if not gold:
        raise InputError("--calibrate: no segment has references and two or more candidates")
    X = np.concatenate([segment.signals for segment in gold])
    scores = np.concatenate([segment.scores for segment in gold])
    merit = np.concatenate([segment.merit for segment in gold])
    # As in corpus BLEU, a long segment counts for more. The weights sum to the number of segments.
    weight = np.concatenate([np.full(len(g.merit), g.length / len(g.merit)) for g in gold])
    weight *= len(gold) / weight.sum()

    # Put merit on the scores' scale. Its spread stands in where the scores predict it badly.
    score_spread, merit_spread = (np.sqrt(weight @ v**2) for v in (scores, merit))
    correlation = ratio(weight @ (scores * merit), score_spread * merit_spread)
    trust = max(float(correlation), _LEAST_CORRELATION)
    target = merit * ratio(max(score_spread, _LEAST_SCORE_SPREAD), merit_spread * trust)
    error = target - scores if merit_spread else np.zeros_like(scores)

    change = ridge_weights(X, error, weight, PRIOR_SEGMENTS)
    error -= X @ change
    moved = np.array([model.weights.get(name, 0) for name in SIGNALS]) + change
    weights = dict(zip(SIGNALS, moved.clip(-MAX_QUALITY, MAX_QUALITY).round(DIGITS).tolist()))
    translators, error = _corrections([segment.translators for segment in gold], error)
    editors, _ = _corrections([segment.editors for segment in gold], error)
    corrections = WorkerQualities(translators, editors)
    return msgspec.structs.replace(model, weights=weights, corrections=corrections)


def _corrections(names: list[list[str | None]], error: Floats) -> tuple[dict[str, float], Floats]:
    """Each worker's shrunk mean error, and the errors that then remain."""
    numbers: dict[str | None, int] = {None: 0}
    worker = np.array([numbers.setdefault(name, len(numbers)) for row in names for name in row])
    segment = np.repeat(np.arange(len(names)), [len(row) for row in names])
    # A worker's candidates in one segment are one observation.
    visits, visit = np.unique(segment * len(numbers) + worker, return_inverse=True)
    observed = np.bincount(visit, error) / np.bincount(visit)
    means = shrunk_means(observed, visits % len(numbers), len(numbers), _CAUTION).means
    means = (means - means[0]).round(DIGITS)
    learnt = {name: float(means[i]) for name, i in numbers.items() if name is not None and means[i]}
    return learnt, error - means[worker]
