"""Correct a consensus model from the segments that have references or judgements."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, judgements_of, references_of
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.consensus.score import check, contenders, signal_context, weighted
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals.catalogue import SIGNALS, SignalName, signal_table
from corank_tools.selection.workers.reliability import DIGITS, MAX_QUALITY, WorkerQualities
from corank_tools.selection.workers.shrinkage import shrunk_means
from corank_tools.text.markup import comparer
from corank_tools.text.metrics.bleu import sentence_bleu

MAX_GOLD_SEGMENTS = 5_000
PRIOR_SEGMENTS = 250  # the default weights count as much as this many gold segments
_WEAKER_PRIORS = (40, 5)  # used only where the gold data clearly contradicts those weights
_HALF_TRUST_SEGMENTS = 5  # a worker who was judged this often gets half of their correction
_CAUTION = 1  # standard errors by which workers must differ before any is corrected
_LEAST_SCORE_SPREAD = 0.02
_LEAST_CORRELATION = 0.3  # of scores with merit; a floor, since it is a divisor
_OUTLIER = 3  # standard deviations

_LEAST_SPREAD = 1e-3  # a column that varies less would get a wild weight
_LOG_ODDS_AGAINST = 2  # the penalty for each step toward a weaker ridge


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


def gold_in(
    model: ConsensusModel, record: Record, pool: Pool, judged: str | None
) -> GoldSegment | None:
    """Merit is the field `judged` or else BLEU. Faulty candidates are left out."""
    judgements = {} if judged is None else judgements_of(record, judged)
    references = references_of(record) if judged is None else []
    if not judgements and not references:
        return None
    pool = contenders(pool, check(model, record, pool).faults)
    rows = [row for row, index in enumerate(pool.indices) if references or index in judgements]
    if len(rows) < 2:
        return None
    if references:
        merit = sentence_bleu(pool.texts, list(map(comparer(record), references))) / 100
        length = sum(map(len, pool.texts)) / len(pool.texts)  # its weight, as in corpus BLEU
    else:
        merit, length = np.array([judgements[pool.indices[row]] for row in rows]), 1
    # The signals come from the whole pool, since an unjudged candidate still votes.
    table = signal_table(signal_context(model, record, pool), _signal_names(model))
    columns = (table.values[rows], weighted(model, pool, table).totals()[rows], merit)
    signals, scores, centred = (values - values.mean(axis=0) for values in columns)
    known = pool.only(rows)
    return GoldSegment(signals, scores, centred, length, known.translators, known.editors)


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

    # Worker effects are removed first, so that the weights do not learn one worker's style.
    _, unexplained = _corrections(by_translator, error)
    ridge = _likeliest_ridge(X, unexplained, weight, (PRIOR_SEGMENTS, *_WEAKER_PRIORS))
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
    """Merit less score, with the merit rescaled to the scores' scale."""

    def spread(values: Floats) -> float:
        return float(np.sqrt(weight @ values**2 / len(gold)))

    scores = np.concatenate([segment.scores for segment in gold])
    usual = spread(np.concatenate([segment.merit for segment in gold]))
    if not usual:
        return np.zeros_like(scores)
    # Error counts have a long tail. One disastrous segment must not outvote the rest.
    scaled = [g.merit / np.sqrt((np.mean(g.merit**2) + usual**2) / 2) for g in gold]
    merit = np.concatenate(scaled).clip(-_OUTLIER, _OUTLIER)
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


def _standardised(columns: Floats, row_weights: Floats) -> tuple[Floats, Floats]:
    unit = np.sqrt(row_weights @ columns**2 / row_weights.sum())
    unit[unit < _LEAST_SPREAD] = 0
    return ratio(columns, unit), unit


def ridge_weights(columns: Floats, target: Floats, row_weights: Floats, ridge: float) -> Floats:
    """The weights that best predict `target`, each pulled toward 0.

    Only differences within a segment rank its candidates, so rows must be centred within theirs.
    Columns are standardised, so `ridge` is in the unit of `row_weights` whatever their own.
    """
    Z, unit = _standardised(columns, row_weights)
    weighted = Z.T * row_weights
    return ratio(np.linalg.solve(weighted @ Z + ridge * np.eye(len(unit)), weighted @ target), unit)


def _likeliest_ridge(
    columns: Floats, target: Floats, row_weights: Floats, ridges: Sequence[float]
) -> float:
    """The ridge with the highest marginal likelihood, with a prior that favours the first."""
    Z, _ = _standardised(columns, row_weights)
    variances, axes = np.linalg.eigh((Z.T * row_weights) @ Z)
    pulls, total = (row_weights * target) @ Z @ axes, row_weights @ target**2
    if not total:
        return ridges[0]
    evidence = [
        -row_weights.sum() / 2 * np.log(total - (pulls**2 / (variances + ridge)).sum())
        - np.log1p(variances / ridge).sum() / 2
        - _LOG_ODDS_AGAINST * step
        for step, ridge in enumerate(ridges)
    ]
    return ridges[int(np.argmax(evidence))]
