"""Correct a consensus model from the segments that have references or judgements."""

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
from corank_tools.selection.workers.reliability import MAX_QUALITY, WorkerQualities
from corank_tools.selection.workers.shrinkage import DIGITS, Numbering, shrunk_means
from corank_tools.text.markup import normalizer
from corank_tools.text.metrics.bleu import sentence_bleu

MAX_GOLD_SEGMENTS = 5_000
PRIOR_SEGMENTS = 250  # the default weights count as much as this many gold segments
_WEAKER_PRIORS = (40, 5)  # used only where the gold data clearly contradicts those weights
_HALF_TRUST_SEGMENTS = 5  # a worker who was judged this often gets half of their correction
_CAUTION = 1  # standard errors by which workers must differ before any is corrected
_MIN_SCORE_SPREAD = 0.02
_MIN_CORRELATION = 0.3  # of scores with quality; a floor, since it is a divisor
_OUTLIER = 3  # standard deviations
_MIN_SPREAD = 1e-3  # a column that varies less would get a wild weight
_LOG_ODDS_AGAINST = 2  # the penalty for each step toward a weaker ridge


class GoldSegment(NamedTuple):
    """One segment's candidates. Only differences within it matter, so the numbers are centred."""

    signals: Floats  # [candidate, signal]
    scores: Floats
    quality: Floats  # a judgement, or sentence BLEU
    length: float
    translators: list[str | None]
    editors: list[str | None]


def _signal_names(model: ConsensusModel) -> list[SignalName]:
    return list(SIGNALS | model.weights)


def gold_in(
    model: ConsensusModel, record: Record, pool: Pool, judged: str | None
) -> GoldSegment | None:
    """The true quality is the field `judged` or else BLEU. Faulty candidates are left out."""
    judgements = {} if judged is None else judgements_of(record, judged)
    references = references_of(record) if judged is None else []
    if not judgements and not references:
        return None
    pool = contenders(pool, check(model, record, pool).faults)
    rows = [row for row, index in enumerate(pool.indices) if references or index in judgements]
    if len(rows) < 2:
        return None
    if references:
        quality = sentence_bleu(pool.texts, list(map(normalizer(record), references))) / 100
        length = sum(map(len, pool.texts)) / len(pool.texts)  # its weight, as in corpus BLEU
    else:
        quality, length = np.array([judgements[pool.indices[row]] for row in rows]), 1
    # The signals come from the whole pool, since an unjudged candidate still votes.
    table = signal_table(signal_context(model, record, pool), _signal_names(model))
    columns = (table.values[rows], weighted(model, pool, table).totals()[rows], quality)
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
    weight = np.concatenate([np.full(len(g.quality), g.length / len(g.quality)) for g in gold])
    weight *= len(gold) / weight.sum()
    error, by_translator = _errors(gold, weight), [segment.translators for segment in gold]

    # Worker effects are removed first, so that the weights do not learn one worker's style.
    _, unexplained = _corrections(by_translator, error)
    change = ridge_weights(X, unexplained, weight, PRIOR_SEGMENTS, *_WEAKER_PRIORS)
    translators, error = _corrections(by_translator, error - X @ change)
    editors, _ = _corrections([segment.editors for segment in gold], error)

    names = _signal_names(model)
    moved = np.array([model.weights.get(name, 0) for name in names]) + change
    moved = moved.clip(-MAX_QUALITY, MAX_QUALITY).round(DIGITS)
    weights = {name: x for name, x in zip(names, moved.tolist()) if x or name in model.weights}
    corrections = WorkerQualities(translators, editors)
    return msgspec.structs.replace(model, weights=weights, corrections=corrections)


def _errors(gold: list[GoldSegment], weight: Floats) -> Floats:
    """The true quality less the score, on the scale of the scores."""

    def spread(values: Floats) -> float:
        return float(np.sqrt(weight @ values**2 / len(gold)))

    scores = np.concatenate([segment.scores for segment in gold])
    usual = spread(np.concatenate([segment.quality for segment in gold]))
    if not usual:
        return np.zeros_like(scores)
    # Error counts have a long tail. One disastrous segment must not outvote the rest.
    scaled = [g.quality / np.sqrt((np.mean(g.quality**2) + usual**2) / 2) for g in gold]
    quality = np.concatenate(scaled).clip(-_OUTLIER, _OUTLIER)
    quality /= spread(quality)
    correlation = float(ratio(weight @ (scores * quality), spread(scores) * len(gold)))
    scale = max(spread(scores), _MIN_SCORE_SPREAD) / max(correlation, _MIN_CORRELATION)
    errors: Floats = scale * quality - scores
    return errors


def _corrections(names: list[list[str | None]], error: Floats) -> tuple[dict[str, float], Floats]:
    """Each worker's shrunk mean error, and the errors that then remain."""
    numbers = Numbering()
    worker = np.array([numbers[name] for row in names for name in row])
    segment = np.repeat(np.arange(len(names)), [len(row) for row in names])
    # A worker's candidates in one segment are one observation.
    keys, key = np.unique(segment * len(numbers) + worker, return_inverse=True)
    observed = np.bincount(key, error) / np.bincount(key)
    means, _, counts = shrunk_means(observed, keys % len(numbers), len(numbers), _CAUTION)
    means = (means - means[0]) * counts / (counts + _HALF_TRUST_SEGMENTS)
    means = means.clip(-MAX_QUALITY, MAX_QUALITY).round(DIGITS)
    return numbers.by_name(means), error - means[worker]


def ridge_weights(X: Floats, target: Floats, row_weights: Floats, *ridges: float) -> Floats:
    """Ridge regression on standardised columns, whose rows must be centred within their segments.

    It takes the ridge with the highest marginal likelihood, under a prior that favours the first.
    """
    unit = np.sqrt(row_weights @ X**2 / row_weights.sum())
    unit[unit < _MIN_SPREAD] = 0
    Z = ratio(X, unit)
    weighted = Z.T * row_weights
    gram, moments, total = weighted @ Z, weighted @ target, row_weights @ target**2
    variances, axes = np.linalg.eigh(gram)

    def log_posterior(ridge: float) -> float:
        residual = total - ((moments @ axes) ** 2 / (variances + ridge)).sum()
        misfit = row_weights.sum() * np.log(residual) + np.log1p(variances / ridge).sum()
        return float(-misfit / 2 - _LOG_ODDS_AGAINST * ridges.index(ridge))

    ridge = max(ridges, key=log_posterior) if total else ridges[0]
    return ratio(np.linalg.solve(gram + ridge * np.eye(len(unit)), moments), unit)
