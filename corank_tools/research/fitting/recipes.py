"""Each set of weights: which signals it may use, which way they count, and how it is scaled."""

from dataclasses import replace

from corank_tools.research.fitting.objective import Signs, best_weights
from corank_tools.research.fitting.sample import MeasuredCorpus
from corank_tools.selection.consensus.model import Weights
from corank_tools.selection.signals.catalogue import REPUTATION, SIGNALS, written_by
from corank_tools.selection.signals.kinds import AGREEMENT


def _signs(task: str | None) -> dict[str, int]:
    """Of the signals that are fitted, and of translators' reputations on them."""
    signals = {name: SIGNALS[name] for name in written_by(task)}
    own: dict[str, int] = {name: each.direction for name, each in signals.items() if each.direction}
    return own | {REPUTATION + name: 1 for name, each in signals.items() if each.has_reputation}


TEXT_SIGNS: Signs = _signs(None)
# A language model likes a text that leaves things out, so omissions are weighed again beside it.
# So is wording that another voice has too, which a larger score would otherwise drown.
_WEIGHED_AGAIN = {name: TEXT_SIGNS[name] for name in ("coverage", "trigrams", "shorter")}
NEURAL_SIGNS: dict[str, Signs] = {
    "fluency": _signs("fluency") | _WEIGHED_AGAIN,
    "adequacy": _signs("adequacy"),
    "fluency+adequacy": _signs("fluency") | _WEIGHED_AGAIN | _signs("adequacy"),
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
