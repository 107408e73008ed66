"""mt-check --relatedness: a sample of the records to learn from, and each text's score."""

import sys
from collections import defaultdict
from typing import ClassVar, NamedTuple

from corank_tools.checks.relatedness.aligner import Aligner, Reading, learn_aligner, source_key
from corank_tools.checks.relatedness.lexicon import TokenPair
from corank_tools.checks.relatedness.pair_score import PairWeights, chance, features_of
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.records import Record, is_usable
from corank_tools.core.sampling import Reservoir
from corank_tools.core.signals import judge_score, signals_of
from corank_tools.core.stream.models import SavedModel
from corank_tools.text.languages import base_of
from corank_tools.text.markup import comparer
from corank_tools.text.tokenizers import lowercase_tokens

_SAMPLE_PAIRS, _SAMPLE_CHARACTERS = 30_000, 10_000_000
_BENEFIT_OF_DOUBT = 1.5  # log odds, since a free translation too shares few words with its source
_SCORED_PAIRS = 2_000  # of each pair of languages, to tell how clean the corpus is


class RelatednessModel(SavedModel):
    COMMAND: ClassVar[str] = "mt-check"
    VERSION: ClassVar[int] = 2

    aligners: dict[str, Aligner]  # by the stated languages, as in "fr-en" or "und-en"
    pair_weights: PairWeights | None = None  # version 1 has none, and gives no pair_score
    cleanness: dict[str, float] = {}  # by languages: log odds to add, in a clean corpus


class Scores(NamedTuple):
    """Of one text. Either may be unknown."""

    relatedness: float | None = None
    pair_score: float | None = None
    is_unrelated: bool = False


class Example(NamedTuple):
    """A source and a text, as they are compared."""

    languages: str
    source: str
    text: str

    @classmethod
    def of(cls, record: Record, text: str) -> "Example":
        bare = comparer(record)
        source = bare(within_limit(record["source"])).strip()
        return cls(languages_of(record), source, bare(within_limit(text)))

    def tokens(self) -> tuple[list[str], list[str]]:
        return lowercase_tokens(self.source).split(), lowercase_tokens(self.text).split()

    def read(self, aligners: dict[str, Aligner]) -> Reading | None:
        """What the corpus's words say of it."""
        aligner = aligners.get(self.languages)
        return None if aligner is None else aligner.read(*self.tokens())

    def features(self, reading: Reading | None) -> list[float]:
        source_lang, target_lang = self.languages.split("-")
        return features_of(self.source, self.text, (source_lang, target_lang), reading)


def languages_of(record: Record) -> str:
    source, target = base_of(record.get("source_lang")), base_of(record.get("target_lang"))
    return f"{source or 'und'}-{target or 'und'}"


def example_in(record: Record, texts: list[str]) -> Example | None:
    """Of a segment's candidates, the one of middling length is least likely to be junk."""
    usable = sorted(filter(is_usable, texts), key=len)
    if not usable or not is_usable(record.get("source")):
        return None
    return Example.of(record, usable[len(usable) // 2])


class Sample:
    def __init__(self, seed: int) -> None:
        self._examples = Reservoir[tuple[int, Example]](_SAMPLE_PAIRS, seed, _SAMPLE_CHARACTERS)

    def add(self, example: Example | None) -> None:
        if example is not None:
            size = len(example.source) + len(example.text)
            self._examples.add((self._examples.seen, example), size)

    def aligners(self) -> dict[str, Aligner]:
        groups: dict[str, dict[int, TokenPair]] = defaultdict(dict)
        for _, example in sorted(self._examples.items()):
            source, text = ([*map(sys.intern, side)] for side in example.tokens())
            groups[example.languages].setdefault(source_key(source), (source, text))
        aligners = {key: learn_aligner([*groups[key].values()]) for key in sorted(groups)}
        return {key: each for key, each in aligners.items() if each is not None}

    def model(self, weights: PairWeights) -> RelatednessModel:
        aligners, score = self.aligners(), weights.scorer()
        scores: dict[str, list[float]] = defaultdict(list)
        for _, example in self._examples.items():
            if len(scores[example.languages]) < _SCORED_PAIRS:
                features = example.features(example.read(aligners))
                scores[example.languages].append(score(features, 0, None))
        cleanness = {key: weights.cleanness(scores[key]) for key in sorted(scores)}
        return RelatednessModel(aligners, weights, cleanness)


class Relatedness:
    def __init__(self, model: RelatednessModel) -> None:
        self._aligners, weights = model.aligners, model.pair_weights
        self._score = None if weights is None else weights.scorer()
        self._cut = 0.0 if weights is None else weights.cut
        self._cleanness = model.cleanness

    def knows(self, record: Record) -> bool:
        return languages_of(record) in self._aligners

    def scores(self, record: Record, holder: Record, text: str) -> Scores:
        """For a record that has a source. Only a pair gets a `pair_score`."""
        if not is_usable(text):
            return Scores(pair_score=0.0 if self._score and holder is record else None)
        example = Example.of(record, text)
        reading = example.read(self._aligners)
        related = reading.log_odds if reading and reading.is_long_enough else None
        if self._score is None or holder is not record:
            return Scores(related, None, related is not None and related <= 0)
        judged = judge_score(signals_of(record)) if "signals" in record else None
        score = self._score(
            example.features(reading), self._cleanness.get(example.languages, 0), judged
        )
        if related is not None and judged is None:
            # The trees know near misses. A plain swap may look right in all but its words.
            score = min(score, chance(related + _BENEFIT_OF_DOUBT))
        return Scores(related, score, score < self._cut)
