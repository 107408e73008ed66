"""How likely two texts are to translate each other, by trees fitted on pairs that people judged.

Real misalignments are near misses, such as one template with another name or number. So the trees
read the surface of the texts and their languages, as well as which words go together.
"""

import math
from collections.abc import Callable
from pathlib import Path

import msgspec

from corank_tools.checks.relatedness._features import Forest, surface_features
from corank_tools.checks.relatedness.aligner import Reading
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
_UNREAD = [math.nan] * 6
Node = tuple[int, float, int, int, int]


def _in_languages(text: str, own: str | None, other: str | None) -> tuple[float, float, float]:
    """The percentages of it that are in its own and the other side's, and CLD2's score."""
    mine = theirs = score = 0.0
    for code, percent, its_score in best_guesses(text):
        if percent and are_one_standard(code, own):
            mine, score = mine + percent, its_score
        elif code == other:
            theirs += percent
    return mine, theirs, score


def features_of(
    source: str, text: str, languages: tuple[str | None, str | None], reading: Reading | None
) -> list[float]:
    """In the order of `FEATURE_NAMES`. What cannot be known is NaN."""
    features, (ours, theirs) = surface_features(source, text), languages
    known = identifiable()
    if ours in known and theirs in known and ours != theirs:
        for one, other in zip(
            _in_languages(source, ours, theirs), _in_languages(text, theirs, ours)
        ):
            features += (one, other) if one < other else (other, one)
        features.append(best_guesses(source)[0][0] == best_guesses(text)[0][0])
    else:
        features += [*_UNREAD, math.nan]
    features.append(ends_a_sentence(source) + ends_a_sentence(text))
    if reading is None:
        return features + _UNREAD
    found = reading.features
    return [*features, reading.log_odds, *sorted(found[0:4:3]), *sorted(found[1:5:3]), found[-1]]


def chance(log_odds: float) -> float:
    return round(0.5 + math.tanh(log_odds / 2) / 2, 4)


class PairWeights(Stored):
    credit: str
    features: list[str]
    trees: list[list[Node]]
    intercept: float
    judge: tuple[float, float, float]  # for the log odds, the judge's score, and a constant
    cut: float  # a score below this is a fault

    def __post_init__(self) -> None:
        if tuple(self.features) != FEATURE_NAMES:
            raise ValueError("its pair scores were fitted on other features")
        Forest(self.trees, len(self.features))

    def scorer(self) -> Callable[[list[float], float | None], float]:
        """It gives the log odds from a pair's features, and any score of the judge's."""
        total = Forest(self.trees, len(self.features)).total

        def log_odds(features: list[float], judged: float | None) -> float:
            trees = total(features) + self.intercept
            if judged is None:
                return trees
            return self.judge[0] * trees + self.judge[1] * judged + self.judge[2]

        return log_odds


def shipped_weights() -> PairWeights:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=PairWeights)
