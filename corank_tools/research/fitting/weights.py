"""Fit the weights under which the winners have the most merit.

Regression would spend its effort on telling bad candidates from worse. Here each candidate wins
with a softmax probability of its score, and the expected gain is maximized. Each judged file's
gain is printed with that file left out of the fit.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from statistics import mean

import numpy as np
from scipy.optimize import minimize

from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.tables import format_table
from corank_tools.research.fitting import corpora
from corank_tools.research.fitting.corpora import FittingCorpus, MeasuredCorpus, measured
from corank_tools.selection.consensus import model
from corank_tools.selection.consensus.model import ConsensusModel, Weights
from corank_tools.selection.signals.catalogue import ESTIMATE, REPUTATION, SIGNALS, written_by

PENALTY = 0.0005  # on the square of each standardised weight

Signs = Mapping[str, int]  # which way each signal may count: 1 or -1


def _signs(task: str | None) -> dict[str, int]:
    """The signs of the signals that are fitted, and of translators' reputations on them."""
    signals = {name: SIGNALS[name] for name in written_by(task)}
    own: dict[str, int] = {name: each.direction for name, each in signals.items() if each.direction}
    return own | {REPUTATION + name: 1 for name, each in signals.items() if each.has_reputation}


TEXT_SIGNS: Signs = _signs(None)
# A language model favours a text that leaves things out, so the signals of omission and of
# agreement on wording are refitted with it.
_REFITTED = {name: TEXT_SIGNS[name] for name in ("coverage", "trigrams", "shorter")}
NEURAL_SIGNS: dict[str, Signs] = {
    "fluency": _signs("fluency") | _REFITTED,
    "adequacy": _signs("adequacy"),
    "fluency+adequacy": _signs("fluency") | _REFITTED | _signs("adequacy"),
}
ESTIMATE_SIGNS: Signs = {"estimate": 1, "estimate_record": 1}
ESTIMATORS = ("cometkiwi", "cometkiwi_xxl", "metricx_qe")

_BASE = "text"
_MIN_BASE_SHARE = 0.05  # of the largest weight, so that the texts still break near-ties
_DIGITS = 4


def _in_units_of(weights: Weights, unit: float) -> Weights:
    scaled = {name: round(weight / unit, _DIGITS) for name, weight in weights.items()}
    return {name: weight for name, weight in scaled.items() if weight}


def text_weights(samples: list[MeasuredCorpus]) -> Weights:
    """The kinds of agreement sum to 1, which is the scale that --prior-weight is on."""
    weights = best_weights(samples, TEXT_SIGNS)
    agreement = [name for name, signal in SIGNALS.items() if signal.kind == "agreement"]
    return _in_units_of(weights, sum(weights[name] for name in agreement))


def added_weights(samples: list[MeasuredCorpus], text: Weights, signs: Signs) -> Weights:
    """The weights of further signals, fitted beside the score that `text` gives."""
    based = [replace(s, columns=s.columns | {_BASE: s.scores(text)}) for s in samples]
    weights = best_weights(based, {_BASE: 1, **signs})
    base = weights.pop(_BASE)
    return _in_units_of(weights, max(base, _MIN_BASE_SHARE * max(weights.values())))


def best_weights(samples: list[MeasuredCorpus], signs: Signs, penalty: float = PENALTY) -> Weights:
    """Each weight keeps its sign, so that a quirk of one corpus cannot reward an error."""
    blocks, merits, shares, sizes = [], [], [], []
    for sample in samples:
        rows = sample.is_fitted[sample.segment]
        columns = [sign * sample.columns[name][rows] for name, sign in signs.items()]
        blocks.append(np.column_stack(columns))
        merits.append(sample.weight * sample.merit[rows] / sample.is_fitted.mean())
        shares.append(np.full(rows.sum(), sample.weight / rows.sum()))
        sizes.append(np.bincount(sample.segment)[sample.is_fitted])
    X, merit, share, size = map(np.concatenate, (blocks, merits, shares, sizes))
    unit = np.sqrt(share @ X**2 / share.sum())
    Z, merit, starts = ratio(X, unit), merit / share.sum(), np.cumsum(size) - size

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = Z @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(size))
        chance = odds / np.add.reduceat(odds, starts).repeat(size)
        expected = np.add.reduceat(chance * merit, starts)
        slope = (chance * (merit - expected.repeat(size))) @ Z
        return penalty * weights @ weights - expected.sum(), 2 * penalty * weights - slope

    start, bounds = np.zeros(len(unit)), [(0, None)] * len(unit)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10)
    return {name: sign * x for (name, sign), x in zip(signs.items(), ratio(found.x, unit).tolist())}


def _sample(corpus: FittingCorpus, *signs: Signs) -> MeasuredCorpus:
    names = {name: 1.0 for some in (TEXT_SIGNS, *signs) for name in some}
    return measured(corpus, ConsensusModel(weights=names))


def _estimate_samples(corpus: FittingCorpus) -> Iterator[MeasuredCorpus]:
    """One for each estimator that the corpus has, with its columns under the same two names."""
    for field in ESTIMATORS:
        if field in corpus.records[0]["candidates"][0]:
            names = dict(zip(ESTIMATE_SIGNS, (ESTIMATE + field, REPUTATION + ESTIMATE + field)))
            weights = dict.fromkeys([*TEXT_SIGNS, *names.values()], 1.0)
            sample = measured(corpus, ConsensusModel(weights=weights, estimates={field: 1}))
            columns = sample.columns | {ours: sample.columns[name] for ours, name in names.items()}
            yield replace(sample, columns=columns, group=field)


def _print(title: str, header: list[str], rows: list[tuple[MeasuredCorpus, list[float]]]) -> None:
    table: list[list[object]] = [[sample.name, sample.group, *gains] for sample, gains in rows]
    for group in dict.fromkeys(sample.group for sample, _ in rows):
        columns = zip(*(gains for sample, gains in rows if sample.group == group))
        table.append(["mean", group, *map(mean, columns)])
    print(f"## {title}\n\n{format_table(['left out', '', *header], table, 1)}", flush=True)


def fit(files: list[FittingCorpus], models: dict[str, str]) -> model.FittedWeights:
    """`models` names the neural model of each task. With none, their old weights are kept."""
    samples = [_sample(corpus) for corpus in files]
    judged = [sample for sample in samples if sample.group in (corpora.CROWD, corpora.SYSTEMS)]
    text = text_weights(samples)
    held_out = {s.name: text_weights([x for x in samples if x is not s]) for s in judged}
    gains = [(sample, [sample.gain(held_out[sample.name]), sample.gain(text)]) for sample in judged]
    _print("The texts alone", ["gain", "when fitted"], gains)

    def fit_more(title: str, samples: list[MeasuredCorpus], signs: Signs) -> Weights:
        rows = []
        for sample in (sample for sample in samples if sample.name in held_out):
            base, others = held_out[sample.name], [x for x in samples if x.name != sample.name]
            weights = model.summed(base, added_weights(others, base, signs))
            rows.append((sample, [sample.gain(base), sample.gain(weights)]))
        _print(title, ["without", "with"], rows)
        return added_weights(samples, text, signs)

    qe = fit_more("--qe", [x for each in files for x in _estimate_samples(each)], ESTIMATE_SIGNS)
    neural = model.fitted_weights().neural.copy()
    for tasks, signs in NEURAL_SIGNS.items() if models else ():
        used = {task: models[task] for task in tasks.split("+")}
        read = [
            _sample(each.sampled().with_signals(used), signs)
            for each in files
            if each.group in corpora.NEURAL_SEGMENTS and (each.is_english or "fluency" not in used)
        ]
        neural[tasks] = fit_more(tasks, read, signs)
    return model.FittedWeights(corpora.CREDIT, text, qe["estimate"], qe["estimate_record"], neural)
