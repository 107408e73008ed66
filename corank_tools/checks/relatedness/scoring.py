"""mt-check --relatedness: a sample of the records to learn from, and each text's score."""

import math
import sys
from collections import defaultdict
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
from msgspec import field

from corank_tools.checks.relatedness._features import source_key
from corank_tools.checks.relatedness.lexicon import (
    NO_WORD_SCORE,
    TokenPair,
    WordModel,
    WordScore,
    learn_word_model,
)
from corank_tools.checks.relatedness.pair_score import (
    Calibration,
    PairWeights,
    calibrate,
    chance,
    features_of,
)
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.records import Record, is_usable
from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.models import SavedModel
from corank_tools.core.translations import judge_score, signals_of
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer
from corank_tools.text.tokenizers import lowercase_tokens

_SAMPLE_PAIRS, _SAMPLE_CHARACTERS = 30_000, 10_000_000
_SCORED_PAIRS, _CONTROLS = 4_000, 2_000  # of each pair of languages, to calibrate on
_UNCALIBRATED = Calibration()


class RelatednessModel(SavedModel):
    COMMAND: ClassVar[str] = "mt-check"
    VERSION: ClassVar[int] = 3

    # By the stated languages, as in "fr-en" or "und-en".
    word_models: dict[str, WordModel] = field(name="aligners")
    pair_weights: PairWeights | None = None  # version 1 has none, and gives no pair_score
    calibrations: dict[str, Calibration] = {}  # by languages

    @classmethod
    def upgraded(cls, version: int, fields: dict[str, Any]) -> dict[str, Any]:
        if type(weights := fields.get("pair_weights")) is dict:
            weights.pop("crawl_mean", None)
        if type(offsets := fields.get("cleanness")) is dict:
            fields["calibrations"] = {
                key: {"offset": offsets[key]} for key in fields.pop("cleanness")
            }
        return fields

    def score(self, record: Record, item: Record, text: str) -> bool:
        """Write the scores of a candidate or a pair, and say whether it is unrelated.

        The record has a source. Only a pair gets a `pair_score`.
        """
        item.pop("relatedness", None)
        item.pop("pair_score", None)
        weights = self.pair_weights if item is record else None
        if not is_usable(text):
            if weights is not None:
                item["pair_score"] = 0.0
            return False
        pair = TextPair.of(record, text)
        words = pair.word_score(self.word_models)
        if not math.isnan(related := words.relatedness):
            item["relatedness"] = related
        if weights is None:
            return related <= 0
        judged = judge_score(signals_of(record)) if "signals" in record else None
        log_odds = weights.log_odds(features_of(*pair, words), judged)
        calibration = self.calibrations.get(pair.languages, _UNCALIBRATED)
        # The judge's score replaces relatedness, being a better test of the same thing.
        score = chance(calibration.log_odds(log_odds, related if judged is None else math.nan))
        item["pair_score"] = score
        return score < weights.cut


class TextPair(NamedTuple):
    """A source and a text, as they are compared."""

    languages: str
    source: str
    text: str

    @classmethod
    def of(cls, record: Record, text: str) -> "TextPair":
        bare = normalizer(record)
        source = bare(within_limit(record["source"])).strip()
        return cls(languages_of(record), source, bare(within_limit(text)))

    def tokenized(self) -> TokenPair:
        return lowercase_tokens(self.source).split(), lowercase_tokens(self.text).split()

    def word_score(self, word_models: dict[str, WordModel]) -> WordScore:
        word_model = word_models.get(self.languages)
        return NO_WORD_SCORE if word_model is None else word_model.score(*self.tokenized())


def languages_of(record: Record) -> str:
    source, target = base_of(record.get("source_lang")), base_of(record.get("target_lang"))
    return f"{source or 'und'}-{target or 'und'}"


def pair_in(record: Record, texts: list[str]) -> TextPair | None:
    """Of a segment's candidates, the one of middling length is least likely to be junk."""
    usable = sorted(filter(is_usable, texts), key=len)
    if not usable or not is_usable(record.get("source")):
        return None
    return TextPair.of(record, usable[len(usable) // 2])


class Sample:
    """The pairs that a model is learnt from, each with its position in the corpus."""

    def __init__(self, seed: int) -> None:
        self._pairs = Reservoir[tuple[int, TextPair]](_SAMPLE_PAIRS, seed, _SAMPLE_CHARACTERS)

    def add(self, pair: TextPair | None) -> None:
        if pair is not None:
            size = len(pair.source) + len(pair.text)
            self._pairs.add((self._pairs.seen, pair), size)

    def word_models(self) -> dict[str, WordModel]:
        groups: dict[str, dict[int, TokenPair]] = defaultdict(dict)
        for _, pair in sorted(self._pairs.items()):
            source, text = ([*map(sys.intern, side)] for side in pair.tokenized())
            groups[pair.languages].setdefault(source_key(source), (source, text))
        word_models = {key: learn_word_model([*groups[key].values()]) for key in sorted(groups)}
        return {key: each for key, each in word_models.items() if each is not None}

    def model(self, weights: PairWeights) -> RelatednessModel:
        word_models, groups = self.word_models(), defaultdict(list)
        for _, pair in self._pairs.items():
            groups[pair.languages].append(pair)
        calibrations = {
            key: _calibration(groups[key][:_SCORED_PAIRS], word_models, weights)
            for key in sorted(groups)
        }
        return RelatednessModel(word_models, weights, calibrations)


def _calibration(
    pairs: list[TextPair], word_models: dict[str, WordModel], weights: PairWeights
) -> Calibration:
    """The pairs are in random order, so the next one's target makes a control."""

    def measure(pair: TextPair) -> tuple[float, float]:
        words = pair.word_score(word_models)
        return weights.log_odds(features_of(*pair, words)), words.relatedness

    controls = [
        measure(one._replace(text=other.text))
        for one, other in pairwise(pairs[:_CONTROLS])
        if one.source != other.source and one.text != other.text
    ]
    return calibrate(np.array([*map(measure, pairs)]), np.array(controls), weights.cut)
