"""Fit the weights under which the winners have the most merit.

Regression would spend its effort on telling bad candidates from worse. Here each candidate wins
with a softmax probability of its score, and the expected gain is maximized.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from corank_tools.core.arrays import Floats, ratio
from corank_tools.research.fitting.corpora import MeasuredCorpus
from corank_tools.selection.consensus.model import Weights
from corank_tools.selection.signals.catalogue import REPUTATION, SIGNALS, SignalName, written_by
from corank_tools.selection.signals.kinds import AGREEMENT

PENALTY = 0.0005  # on the square of each standardised weight

Signs = Mapping[SignalName, int]  # which way each signal may count: 1 or -1


def _signs(task: str | None) -> dict[str, int]:
    """Of the signals that are fitted, and of translators' reputations on them."""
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

_BASE = "text"
_LEAST_BASE_SHARE = 0.05  # of the largest weight, so that the texts still break near-ties
_DIGITS = 4


def _in_units_of(weights: Weights, unit: float) -> Weights:
    scaled = {name: round(weight / unit, _DIGITS) for name, weight in weights.items()}
    return {name: weight for name, weight in scaled.items() if weight}


def text_weights(samples: list[MeasuredCorpus]) -> Weights:
    """The kinds of agreement sum to 1, which is the scale that --prior-weight is on."""
    weights = best_weights(samples, TEXT_SIGNS)
    agreement = [name for name, signal in SIGNALS.items() if signal.kind == AGREEMENT]
    return _in_units_of(weights, sum(weights[name] for name in agreement))


def added_weights(samples: list[MeasuredCorpus], text: Weights, signs: Signs) -> Weights:
    """For more signals, beside the score that `text` gives."""
    based = [replace(s, columns=s.columns | {_BASE: s.scores(text)}) for s in samples]
    weights = best_weights(based, {_BASE: 1, **signs})
    base = weights.pop(_BASE)
    return _in_units_of(weights, max(base, _LEAST_BASE_SHARE * max(weights.values())))


def best_weights(samples: list[MeasuredCorpus], signs: Signs, penalty: float = PENALTY) -> Weights:
    """Each weight keeps its sign, so that a quirk of one corpus cannot reward an error."""
    blocks, merits, shares, sizes = [], [], [], []
    for sample in samples:
        rows = sample.is_fitted[sample.segment]
        blocks.append(
            np.column_stack([sign * sample.columns[n][rows] for n, sign in signs.items()])
        )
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

    found = minimize(
        loss,
        np.zeros(len(unit)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * len(unit),
        tol=1e-10,
    )
    return {name: sign * x for (name, sign), x in zip(signs.items(), ratio(found.x, unit).tolist())}
