"""Each set of weights: which signals it may use, which way they count, and how it is scaled."""

from dataclasses import replace

from corank_tools.fitting.objective import Signs, best_weights
from corank_tools.fitting.sample import Sample
from corank_tools.selection.fitted import Weights
from corank_tools.signals.registry import RECORD
from corank_tools.signals.supplied import EMBEDDING, FLUENCY

_AGREEMENT = ("agreement", "coverage", "bigrams", "trigrams")
_VIRTUES = ("translator", "editor", "revision", "final_stop", "commas", "collocation")
_RECORDS = ("record:word_length", "record:coverage")
_FLAWS = (
    *("shorter", "longer", "lower_case_start", "capitals", "uncapitalised", "wrong_ending"),
    *("spacing", "misspelt", "odd_words", "repetition", "untranslated", "missing_numbers"),
)
TEXT_SIGNS: Signs = dict.fromkeys(_AGREEMENT + _VIRTUES + _RECORDS, 1) | dict.fromkeys(_FLAWS, -1)

_MEANING = (
    *("adequacy", "adequacy_precision", "adequacy_recall", *EMBEDDING),
    *(RECORD + name for name in EMBEDDING),
)
# A language model likes a text that leaves things out, so omissions are weighed again beside it.
# So is wording that another voice has too, which a larger score would otherwise drown.
_READING: Signs = dict.fromkeys((*FLUENCY, "coverage", "trigrams"), 1) | {"shorter": -1}
NEURAL_SIGNS: dict[str, Signs] = {
    "fluency": _READING,
    "adequacy": dict.fromkeys(_MEANING, 1),
    "fluency+adequacy": {**_READING, **dict.fromkeys(_MEANING, 1)},
}
ESTIMATE_SIGNS: Signs = {"estimate": 1, "estimate_record": 1}

_BASE = "text"
_LEAST_BASE_SHARE = 0.05  # of the largest weight, so that the texts still break near-ties
_DIGITS = 4


def _in_units_of(weights: Weights, unit: float) -> Weights:
    scaled = {name: round(weight / unit, _DIGITS) for name, weight in weights.items()}
    return {name: weight for name, weight in scaled.items() if weight}


def text_weights(samples: list[Sample]) -> Weights:
    """The kinds of agreement sum to 1, which is the scale that --prior-weight is on."""
    weights = best_weights(samples, TEXT_SIGNS)
    return _in_units_of(weights, sum(weights[name] for name in _AGREEMENT))


def added_weights(samples: list[Sample], text: Weights, signs: Signs) -> Weights:
    """For more signals, beside the score that `text` gives."""
    based = [replace(s, columns=s.columns | {_BASE: s.scores(text)}) for s in samples]
    weights = best_weights(based, {_BASE: 1, **signs})
    base = weights.pop(_BASE)
    return _in_units_of(weights, max(base, _LEAST_BASE_SHARE * max(weights.values())))
