"""mt-check --relatedness: a sample of the records to learn from, and each text's score."""

import sys
from collections import defaultdict
from typing import ClassVar, NamedTuple

from corank_tools.checks.relatedness.aligner import Aligner, Reading, learn_aligner, source_key
from corank_tools.checks.relatedness.lexicon import TokenPair
from corank_tools.checks.relatedness.pair_score import PairWeights, features_of
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.records import Record, is_usable
from corank_tools.core.sampling import Reservoir
from corank_tools.core.signals import judge_score, signals_of
from corank_tools.core.stream.models import SavedModel
from corank_tools.text.languages import base_of
from corank_tools.text.markup import comparer
from corank_tools.text.tokenizers import lowercase_tokens

_SAMPLE_PAIRS, _SAMPLE_CHARACTERS = 30_000, 10_000_000


class RelatednessModel(SavedModel):
    COMMAND: ClassVar[str] = "mt-check"
    VERSION: ClassVar[int] = 2

    aligners: dict[str, Aligner]  # by the stated languages, as in "fr-en" or "und-en"
    pair_weights: PairWeights | None = None  # version 1 has none, and gives no pair_score


class Scores(NamedTuple):
    """Of one text. Either may be unknown."""

    relatedness: float | None = None
    pair_score: float | None = None
    is_unrelated: bool = False


class Example(NamedTuple):
    languages: str
    source: str  # tokenized, as is the text
    text: str


def languages_of(record: Record) -> str:
    source, target = base_of(record.get("source_lang")), base_of(record.get("target_lang"))
    return f"{source or 'und'}-{target or 'und'}"


def _tokenized(text: str, record: Record) -> str:
    return lowercase_tokens(comparer(record)(within_limit(text)))


def example_in(record: Record, texts: list[str]) -> Example | None:
    """Of a segment's candidates, the one of middling length is least likely to be junk."""
    usable = sorted(filter(is_usable, texts), key=len)
    if not usable or not is_usable(source := record.get("source") or ""):
        return None
    sides = _tokenized(source, record), _tokenized(usable[len(usable) // 2], record)
    return Example(languages_of(record), *sides)


class Sample:
    def __init__(self, seed: int) -> None:
        self._examples = Reservoir[tuple[int, Example]](_SAMPLE_PAIRS, seed, _SAMPLE_CHARACTERS)

    def add(self, example: Example | None) -> None:
        if example is not None:
            size = len(example.source) + len(example.text)
            self._examples.add((self._examples.seen, example), size)

    def learn(self) -> dict[str, Aligner]:
        groups: dict[str, dict[int, TokenPair]] = defaultdict(dict)
        for _, (languages, *sides) in sorted(self._examples.items()):
            source, text = ([*map(sys.intern, side.split())] for side in sides)
            groups[languages].setdefault(source_key(source), (source, text))
        aligners = {key: learn_aligner([*groups[key].values()]) for key in sorted(groups)}
        return {key: each for key, each in aligners.items() if each is not None}


def read_pair(
    record: Record, text: str, aligner: Aligner | None
) -> tuple[Reading | None, list[float]]:
    """What the corpus's words say of a record's text, and all of its features."""
    bare = comparer(record)
    source, text = bare(within_limit(record["source"])).strip(), bare(within_limit(text))
    tokens = lowercase_tokens(source).split(), lowercase_tokens(text).split()
    reading = None if aligner is None else aligner.read(*tokens)
    languages = base_of(record.get("source_lang")), base_of(record.get("target_lang"))
    return reading, features_of(source, text, languages, reading)


class Relatedness:
    def __init__(self, model: RelatednessModel) -> None:
        self._aligners, weights = model.aligners, model.pair_weights
        self._score = None if weights is None else weights.scorer()
        self._cut = 0.0 if weights is None else weights.cut

    def knows(self, record: Record) -> bool:
        return languages_of(record) in self._aligners

    def scores(self, record: Record, holder: Record, text: str) -> Scores:
        """For a record that has a source. Only a pair gets a `pair_score`."""
        if not is_usable(text):
            return Scores(pair_score=0.0 if self._score and holder is record else None)
        reading, features = read_pair(record, text, self._aligners.get(languages_of(record)))
        related = reading.log_odds if reading and reading.is_long_enough else None
        is_unrelated = related is not None and related <= 0
        if self._score is None or holder is not record:
            return Scores(related, None, is_unrelated)
        judged = judge_score(signals_of(record)) if "signals" in record else None
        score = self._score(features, judged)
        # The judge has read for meaning, so its word outweighs that of the lexicon.
        return Scores(related, score, score < self._cut or (is_unrelated and judged is None))
