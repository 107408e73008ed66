"""Correct a consensus model from the segments that have references."""

from typing import NamedTuple, get_args

import msgspec
import numpy as np

from corank_tools.errors import InputError
from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.metrics.bleu import sentence_bleu
from corank_tools.records import Record
from corank_tools.selection.consensus import ConsensusModel, Signal
from corank_tools.selection.pool import Pool
from corank_tools.selection.reliability import WorkerQualities
from corank_tools.selection.shrinkage import shrunk_means

MAX_GOLD_SEGMENTS = 5_000
PRIOR_SEGMENTS = 40  # the default weights count as much as this many gold segments
_CAUTION = 2  # standard errors by which workers must differ before any is corrected
_SIGNALS: tuple[Signal, ...] = get_args(Signal)


class Gold(NamedTuple):
    """One segment's candidates. Only differences within it matter, so the numbers are centred."""

    signals: Floats  # [candidate, signal]
    scores: Floats
    merit: Floats  # sentence BLEU
    length: float
    translators: list[str | None]
    editors: list[str | None]


def gold_of(
    model: ConsensusModel, record: Record, pool: Pool, references: list[str]
) -> Gold | None:
    if not references or len(pool.texts) < 2:
        return None
    tally = model.tally(record, pool, wording=True)
    absent = np.zeros(len(pool.texts))
    signals = np.column_stack([tally.signals.get(name, absent) for name in _SIGNALS])
    scores, merit = model.scores(pool, tally), sentence_bleu(pool.texts, references) / 100
    length = sum(map(len, pool.texts)) / len(pool.texts)
    signals, scores, merit = (values - values.mean(axis=0) for values in (signals, scores, merit))
    return Gold(signals, scores, merit, length, pool.translators, pool.editors)


def calibrate(model: ConsensusModel, gold: list[Gold]) -> ConsensusModel:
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
    target = merit * ratio(max(score_spread, 0.02), merit_spread * max(float(correlation), 0.3))
    error = target - scores if merit_spread else np.zeros_like(scores)

    unit = np.sqrt(weight @ X**2 / len(gold))
    unit[unit < 1e-3] = 0  # a signal that barely varies would get a wild weight
    Z = ratio(X, unit)
    ridge = PRIOR_SEGMENTS * np.eye(len(_SIGNALS))
    change = np.linalg.solve((Z.T * weight) @ Z + ridge, (Z.T * weight) @ error)
    error -= Z @ change
    weights = {
        name: round(float(np.clip(model.weights.get(name, 0) + step, -100, 100)), 9)
        for name, step in zip(_SIGNALS, ratio(change, unit))
    }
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
    means = (means - means[0]).round(9)
    learnt = {name: float(means[i]) for name, i in numbers.items() if name is not None and means[i]}
    return learnt, error - means[worker]
