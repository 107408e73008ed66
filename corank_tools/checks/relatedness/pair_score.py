"""How likely two texts are to translate each other, by trees fitted on pairs that people judged.

Real misalignments are near misses, such as one template with another name or number. So the trees
read the surface of the texts and their languages, as well as which words go together.
"""

import math
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec

from corank_tools.checks.relatedness._features import Forest, surface_features
from corank_tools.checks.relatedness.lexicon import WordScore
from corank_tools.checks.rules.lengths import ends_a_sentence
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
