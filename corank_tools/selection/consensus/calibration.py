"""Correct a consensus model from the segments that have references or judgements."""

from typing import NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, judgements_of, references_of
from corank_tools.selection.consensus.check import check, contenders
from corank_tools.selection.consensus.inputs import signal_context
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.consensus.ranker import likeliest_ridge, ridge_weights
from corank_tools.selection.consensus.score import weighted
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals.catalogue import SIGNALS, SignalName, signal_table
from corank_tools.selection.workers.reliability import DIGITS, MAX_QUALITY, WorkerQualities
from corank_tools.selection.workers.shrinkage import shrunk_means
from corank_tools.text.markup import comparer
from corank_tools.text.metrics.bleu import sentence_bleu

MAX_GOLD_SEGMENTS = 5_000
PRIOR_SEGMENTS = 250  # the default weights count as much as this many gold segments,
_WEAKER_PRIORS = (40, 5)  # or these, where the gold plainly contradicts them
_HALF_TRUST_SEGMENTS = 5  # a worker who was judged this often gets half of their correction
_CAUTION = 1  # standard errors by which workers must differ before any is corrected
_LEAST_SCORE_SPREAD = 0.02
_LEAST_CORRELATION = 0.3  # of scores with merit; a lower one would blow the merit up
_OUTLIER = 3  # standard deviations


class GoldSegment(NamedTuple):
    """One segment's candidates. Only differences within it matter, so the numbers are centred."""

    signals: Floats  # [candidate, signal]
    scores: Floats
    merit: Floats  # a judgement, or sentence BLEU
    length: float
    translators: list[str | None]
    editors: list[str | None]


def _signal_names(model: ConsensusModel) -> list[SignalName]:
    return list(SIGNALS | model.weights)


def _gold(
    model: ConsensusModel, record: Record, pool: Pool, merit: dict[int, float], length: float
) -> GoldSegment | None:
    """`merit` is by place in the pool. A candidate that has none still votes."""
    if len(merit) < 2:
        return None
    table = signal_table(signal_context(model, record, pool), _signal_names(model))
    totals, places = weighted(model, pool, table).totals(), list(merit)
    columns = (table.values[places], totals[places], np.array([*merit.values()]))
    signals, scores, centred = (values - values.mean(axis=0) for values in columns)
    known = pool.only(places)
    return GoldSegment(signals, scores, centred, length, known.translators, known.editors)


def gold_of(
    model: ConsensusModel, record: Record, pool: Pool, references: list[str]
) -> GoldSegment | None:
    if not references or len(pool.texts) < 2:
        return None
    merit = sentence_bleu(pool.texts, list(map(comparer(record), references))) / 100
    length = sum(map(len, pool.texts)) / len(pool.texts)  # as in corpus BLEU, it counts for more
    return _gold(model, record, pool, dict(enumerate(merit.tolist())), length)


def gold_in(
    model: ConsensusModel, record: Record, pool: Pool, judged: str | None
) -> GoldSegment | None:
    """By the field `judged` or, with none, by the references. Junk teaches nothing."""
    judgements = {} if judged is None else judgements_of(record, judged)
    references = references_of(record) if judged is None else []
    if not judgements and not references:
        return None
    pool = contenders(pool, check(model, record, pool).faults)
    if references:
        return gold_of(model, record, pool, references)
    merit = {place: judgements[i] for place, i in enumerate(pool.indices) if i in judgements}
    return _gold(model, record, pool, merit, 1)


def calibrate(model: ConsensusModel, gold: list[GoldSegment]) -> ConsensusModel:
    """Ridge regression toward the present weights, and a correction for each worker."""
    if not gold:
        raise InputError(
            "--calibrate: no segment has references and two or more candidates; "
            "to learn from people's scores, give --judged FIELD"
        )
    X = np.concatenate([segment.signals for segment in gold])
    # The weights sum to the number of segments.
    weight = np.concatenate([np.full(len(g.merit), g.length / len(g.merit)) for g in gold])
    weight *= len(gold) / weight.sum()
    error, by_translator = _errors(gold, weight), [segment.translators for segment in gold]

    # The workers come first, or their own ways would be taken for what makes any text good.
    _, unexplained = _corrections(by_translator, error)
    ridge = likeliest_ridge(X, unexplained, weight, (PRIOR_SEGMENTS, *_WEAKER_PRIORS))
    change = ridge_weights(X, unexplained, weight, ridge)
    translators, error = _corrections(by_translator, error - X @ change)
    editors, _ = _corrections([segment.editors for segment in gold], error)

    names = _signal_names(model)
    moved = np.array([model.weights.get(name, 0) for name in names]) + change
    moved = moved.clip(-MAX_QUALITY, MAX_QUALITY).round(DIGITS)
    weights = {name: x for name, x in zip(names, moved.tolist()) if x or name in model.weights}
    corrections = WorkerQualities(translators, editors)
    return msgspec.structs.replace(model, weights=weights, corrections=corrections)


def _errors(gold: list[GoldSegment], weight: Floats) -> Floats:
    """What each score lacks of the merit, once that is on the scores' scale."""

    def spread(values: Floats) -> float:
        return float(np.sqrt(weight @ values**2 / len(gold)))

    scores = np.concatenate([segment.scores for segment in gold])
    usual = spread(np.concatenate([segment.merit for segment in gold]))
    if not usual:
        return np.zeros_like(scores)
    # Error counts have a long tail. One disastrous segment must not outvote the rest.
    evened = [g.merit / np.sqrt((np.mean(g.merit**2) + usual**2) / 2) for g in gold]
    merit = np.concatenate(evened).clip(-_OUTLIER, _OUTLIER)
    merit /= spread(merit)
    correlation = float(ratio(weight @ (scores * merit), spread(scores) * len(gold)))
    scale = max(spread(scores), _LEAST_SCORE_SPREAD) / max(correlation, _LEAST_CORRELATION)
    errors: Floats = scale * merit - scores
    return errors


def _corrections(names: list[list[str | None]], error: Floats) -> tuple[dict[str, float], Floats]:
    """Each worker's shrunk mean error, and the errors that then remain."""
    numbers: dict[str | None, int] = {None: 0}
    worker = np.array([numbers.setdefault(name, len(numbers)) for row in names for name in row])
    segment = np.repeat(np.arange(len(names)), [len(row) for row in names])
    # A worker's candidates in one segment are one observation.
    visits, visit = np.unique(segment * len(numbers) + worker, return_inverse=True)
    observed = np.bincount(visit, error) / np.bincount(visit)
    means, _, counts = shrunk_means(observed, visits % len(numbers), len(numbers), _CAUTION)
    means = (means - means[0]) * counts / (counts + _HALF_TRUST_SEGMENTS)
    means = means.clip(-MAX_QUALITY, MAX_QUALITY).round(DIGITS)
    learnt = {name: float(means[i]) for name, i in numbers.items() if name is not None and means[i]}
    return learnt, error - means[worker]
