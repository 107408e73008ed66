"""How likely two texts are to translate each other, by trees fitted on pairs that people judged.

Real misalignments are near misses, such as one template with another name or number. So the trees
read the surface of the texts and their languages, as well as which words go together.

The trees were fitted on European crawls, and score other languages too low or too high. So the
scores are calibrated on each corpus, against *controls*: its sources with other rows' targets.
"""

import math
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
import numpy as np

from corank_tools.checks.relatedness._features import Forest, surface_features
from corank_tools.checks.relatedness.lexicon import WordScore
from corank_tools.checks.rules.lengths import ends_a_sentence
from corank_tools.core.arrays import Floats
from corank_tools.core.stream.models import Stored
from corank_tools.text.identification import are_one_standard, best_guesses, identifiable

WEIGHTS_FILE = Path(__file__).with_name("pair_score.json")
_ONE_WAY = (
    *("lost_numbers", "lost_number_share", "lost_names", "lost_name_share", "lost_name_density"),
    *("names_lost_beside_kept", "same_words", "same_ordinary_words", "alike_words"),
    *("capitalised", "numbers", "words"),
)
_BY_LANGUAGE = ("in_language", "in_other_language", "language_score")
SURFACE_NAMES = (
    *(f"{end}_{name}" for name in _ONE_WAY for end in ("least", "most")),
    *("shared_trigrams", "differing_marks", "differing_mark_share", "marks"),
    *("odd_letters", "odd_words", "odd_capitals", "capital_starts"),
)
FEATURE_NAMES = (
    *SURFACE_NAMES,
    *(f"{end}_{name}" for name in _BY_LANGUAGE for end in ("least", "most")),
    *("same_language", "sentence_ends"),
    *("relatedness", "least_met", "most_met", "least_unmet", "most_unmet", "odd_length"),
)
_UNIDENTIFIED = [math.nan] * 7
Node = tuple[int, float, int, int, int]
Guesses = list[tuple[str | None, int, float]]

# Hardly any good pair scores below this quantile of the controls, so those that do are misaligned.
_LOW = 0.25
_LEAST_SHARE = 0.01  # presumed to be misaligned in any corpus
_COST_OF_LOSS = 0.35  # of a good pair, where keeping a misaligned one costs 1
_MOST_LOST = 0.048  # of all pairs, or a third as many as are misaligned if that is more
_BANDWIDTH = 0.15  # of the smoothing, in standard deviations of the controls
# In the crawls, the trees' ninth decile is at least this, and this share or more is under the cut.
_CRAWL_DECILE, _CRAWL_NEAR_MISSES = 2.7, 0.08
_CLEANNESS_WEIGHT = 1.2
_LEAST_PAIRS = 50  # to estimate a share from
_PRIOR_PAIRS = 50  # imagined pairs of a crawl, so that a small corpus changes the scores little


def _in_languages(guesses: Guesses, own: str, other: str) -> tuple[float, float, float]:
    """The percentages of a text in its own language and in the other side's, and CLD2's score."""
    in_own = in_other = score = 0.0
    for code, percent, its_score in guesses:
        if percent and are_one_standard(code, own):
            in_own, score = in_own + percent, its_score
        elif code == other:
            in_other += percent
    return in_own, in_other, score


@lru_cache(1024)
def _distinguishable(languages: str) -> list[str]:
    """The two codes in "en-de", or none if CLD2 cannot tell those languages apart."""
    codes = languages.split("-")
    return codes if len(identifiable().keys() & codes) == 2 else []


def features_of(languages: str, source: str, text: str, words: WordScore) -> list[float]:
    """In the order of `FEATURE_NAMES`. An unknown feature is NaN."""
    features = surface_features(source, text)
    if codes := _distinguishable(languages):
        (ours, theirs), first, second = codes, best_guesses(source), best_guesses(text)
        for a, b in zip(_in_languages(first, ours, theirs), _in_languages(second, theirs, ours)):
            features += (a, b) if a < b else (b, a)
        features.append(first[0][0] == second[0][0])
    else:
        features += _UNIDENTIFIED
    features.append(ends_a_sentence(source) + ends_a_sentence(text))
    found = words.features  # "met" and "unmet" in each direction, and at the end "odd_length"
    features += (words.log_odds, *sorted(found[0:4:3]), *sorted(found[1:5:3]), found[-1])
    return features


def chance(log_odds: float) -> float:
    return round(0.5 + math.tanh(log_odds / 2) / 2, 4)


class PairWeights(Stored, dict=True):
    credit: str
    features: list[str]
    trees: list[list[Node]]
    intercept: float
    judge: tuple[float, float, float]  # for the log odds, the judge's score, and a constant
    cut: float  # a score below this is a fault

    def __post_init__(self) -> None:
        if tuple(self.features) != FEATURE_NAMES:
            raise ValueError("its pair scores were fitted on other features")
        self.log_odds([math.nan] * len(FEATURE_NAMES))  # refuses a malformed tree

    @cached_property
    def _forest(self) -> Forest:
        return Forest(self.trees, len(self.features))

    def log_odds(self, features: list[float], judged: float | None = None) -> float:
        """`judged` is the judge's score, if the pair has one."""
        trees = self._forest.total(features) + self.intercept
        if judged is None:
            return trees
        return self.judge[0] * trees + self.judge[1] * judged + self.judge[2]


def shipped_weights() -> PairWeights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=PairWeights)


class Calibration(Stored):
    """For one pair of languages. A pair's log odds are the lower of two tests'."""

    offset: float = 0.0  # added to the trees' log odds, which test for a near miss
    # The test for another sentence: relatedness + tree_weight * trees + intercept.
    tree_weight: float = 0.0
    intercept: float = 1.5
    # The controls' lower quartile of pair_score, and the share of them that score no more.
    control: tuple[float, float] | None = None

    def log_odds(self, trees: float, related: float) -> float:
        """The trees find near misses, but a swapped target may show only in its words."""
        if math.isnan(related):
            return trees + self.offset
        return min(trees + self.offset, related + self.tree_weight * trees + self.intercept)


def calibrate(pairs: Floats, controls: Floats, cut: float) -> Calibration:
    """Each row has the trees' log odds, and relatedness or NaN. `cut` is on pair_score."""
    cut, found = _logit(cut), Calibration()
    sums = pairs.sum(axis=1), controls.reshape(-1, 2).sum(axis=1)
    ours, theirs = (each[~np.isnan(each)] for each in sums)
    if min(len(ours), len(theirs)) >= _LEAST_PAIRS:
        threshold = _threshold(ours, theirs)
        found.tree_weight, found.intercept = 1.0, round(cut - threshold, 4)
        pairs = pairs[~(sums[0] < threshold)]  # a pair with no relatedness stays
    found.offset = _offset(pairs, cut)
    if len(controls) >= _LEAST_PAIRS:
        scores = np.sort([chance(found.log_odds(*each)) for each in controls.tolist()])
        low = float(scores[int(_LOW * len(scores))])
        found.control = low, round(float(np.mean(scores <= low)), 4)
    return found


def _threshold(scores: Floats, controls: Floats) -> float:
    """The threshold with the least expected cost, given the share that is misaligned."""
    share = min(1.0, float(np.mean(scores < np.quantile(controls, _LOW))) / _LOW)
    grid = np.linspace(controls.min(), controls.max() + 1, 200)
    width = _BANDWIDTH * controls.std() + 0.01
    dropped, caught = (
        (1 + np.tanh((grid[:, None] - each) / (2 * width))).mean(axis=1) / 2
        for each in (scores, controls)
    )
    lost = dropped - share * caught
    gain = max(share, _LEAST_SHARE) * caught - _COST_OF_LOSS * lost
    return float(grid[np.argmax(np.where(lost <= max(_MOST_LOST, share / 3), gain, -np.inf))])


def _offset(pairs: Floats, cut: float) -> float:
    """Undo the trees' bias against a language, and raise the scores if near misses are rare.

    Where even the best pairs score low, the cause is the language and not the pairs.
    """
    if not len(pairs):
        return 0.0
    trees, related = pairs.T
    total = len(trees) + _PRIOR_PAIRS
    bias = max(0.0, _CRAWL_DECILE - float(np.quantile(trees, 0.9))) * len(trees) / total
    # The words of a near miss agree. If they do not, the lexicon may just be weak.
    is_near_miss = (trees + bias < cut) & ~(related < 0)
    near_misses = (is_near_miss.sum() + _PRIOR_PAIRS * _CRAWL_NEAR_MISSES) / total
    cleanness = max(0.0, _logit(_CRAWL_NEAR_MISSES) - _logit(near_misses))
    return round(bias + _CLEANNESS_WEIGHT * cleanness, 4)


def _logit(share: float) -> float:
    return math.log(share / (1 - share))
