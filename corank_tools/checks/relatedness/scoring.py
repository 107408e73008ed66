"""mt-check --relatedness: a sample of the records to learn from, and each text's score."""

import sys
from collections import defaultdict
from typing import NamedTuple

from corank_tools.checks.relatedness.aligner import RelatednessModel, learn_aligner, source_key
from corank_tools.checks.relatedness.lexicon import TokenPair
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.records import Record, is_usable
from corank_tools.core.sampling import Reservoir
from corank_tools.text.languages import base_of
from corank_tools.text.markup import comparer
from corank_tools.text.tokenizers import lowercase_tokens

_SAMPLE_PAIRS, _SAMPLE_CHARACTERS = 30_000, 10_000_000


class Example(NamedTuple):
    languages: str
    source: str  # tokenized, as is the text
    text: str


def languages_of(record: Record) -> str:
    return "-".join(base_of(record.get(key)) or "und" for key in ("source_lang", "target_lang"))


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

    def learn(self) -> RelatednessModel:
        groups: dict[str, dict[int, TokenPair]] = defaultdict(dict)
        for _, (languages, *sides) in sorted(self._examples.items()):
            source, text = ([*map(sys.intern, side.split())] for side in sides)
            groups[languages].setdefault(source_key(source), (source, text))
        aligners = {key: learn_aligner([*groups[key].values()]) for key in sorted(groups)}
        return RelatednessModel({key: each for key, each in aligners.items() if each is not None})


class Relatedness:
    def __init__(self, model: RelatednessModel) -> None:
        self._scorers = {key: aligner.score for key, aligner in model.aligners.items()}

    def knows(self, record: Record) -> bool:
        return languages_of(record) in self._scorers

    def scores(self, record: Record, texts: list[str]) -> list[float | None]:
        """None for a text that cannot be judged."""
        score = self._scorers.get(languages_of(record))
        if score is None or record.get("source") is None:
            return [None] * len(texts)
        source = _tokenized(record["source"], record).split()
        distinct = filter(is_usable, dict.fromkeys(texts))
        scores = {text: score(source, _tokenized(text, record).split()) for text in distinct}
        return list(map(scores.get, texts))
