"""mt-ask: which segments one more answer would help most, and whom to ask."""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corank_tools.checks.faults import faults_of
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.derived import forget_results
from corank_tools.core.records import (
    Record,
    as_number,
    as_segment,
    candidates_of,
    is_usable,
    name_of,
    selection_of,
)
from corank_tools.core.store import open_store
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import competing
from corank_tools.selection.rounds.standing import Answers, Standing, StandingLearner
from corank_tools.selection.workers.reliability import voices_of
from corank_tools.text.metrics.overlap import comparable
from corank_tools.text.similarity import word_f_scores
from corank_tools.text.tokenizers import lowercase_words

PILOT_SHARE, LEAST_PILOT, PILOT_ANSWERS = 0.15, 30, 4
WORTH = 0.04  # an expected gain below this does not pay for an answer
_AUTHOR_WEIGHT, _GAIN = 0.5, 0.25
_GOLD_LIKENESS = 0.6


class Segment(NamedTuple):
    """What is held of each."""

    voices: int  # that have a sound answer
    author: str | None  # of the winner
    likeness: float  # of the winner to its closest rival
    witness: str | None  # that rival's author


_NOTHING_TO_ASK = Segment(-1, None, 1, None)  # its source is blank


def _measure(record: Record) -> tuple[Segment, Answers]:
    pool, candidates = competing(as_segment(record)), record["candidates"]
    if record.get("source") is not None and not is_usable(record["source"]):
        return _NOTHING_TO_ASK, Answers([], [], [])
    if not pool.indices:
        return Segment(0, None, 0, None), Answers([], [], [])
    winner = selection_of(record).get("index")
    best: dict[int, tuple[bool, float, int]] = {}  # each voice's candidate
    for place, (index, voice) in enumerate(zip(pool.indices, voices_of(pool))):
        if (
            score := candidates[index].get("score")
        ) is not None and "machine_edit" not in candidates[index]:
            own = index == winner, as_number(score, f"candidates[{index}].score"), place
            best[voice] = max(best.get(voice, own), own)
    ranked = sorted(best.values(), reverse=True)
    if not ranked:
        return Segment(0, None, 0, None), Answers([], [], [])
    pool = pool.only([place for *_, place in ranked])
    is_sound = [not faults_of(candidates[index]) for index in pool.indices]
    alike = word_f_scores(comparable([lowercase_words(within_limit(x)) for x in pool.texts]))
    np.fill_diagonal(alike, 0)
    alike *= is_sound
    scores = [score if sound else math.nan for (_, score, _), sound in zip(ranked, is_sound)]
    likeness = alike.max(axis=1).tolist()
    witness = pool.translators[alike[0].argmax()]
    segment = Segment(sum(is_sound) * is_sound[0], pool.translators[0], likeness[0], witness)
    return segment, Answers(pool.translators, scores, likeness)


def expected_gain(segment: Segment, standing: Standing) -> float:
    """Roughly the share of the text that one more answer would put right."""
    if segment.voices <= 0:
        return float(segment != _NOTHING_TO_ASK)
    likeness = segment.likeness if segment.voices > 1 else standing.likeness[segment.author]
    lag = standing.best_on_offer - standing.ratings.get(segment.author or "", 0)
    return min(0.99, _GAIN * (1 - likeness) * math.exp(_AUTHOR_WEIGHT * lag) / segment.voices)


@dataclass
class Asking:
    """The fields are mt-ask(1)'s flags."""

    budget: int | None = None
    gold: int = 0
    seed: int = 0

    def run(self, corpus: Corpus) -> list[str]:
        """Write the segments to ask about, and return whom to invite."""
        segments, learner = list[Segment](), StandingLearner()

        def add(found: tuple[Segment, Answers]) -> None:
            segments.append(found[0])
            learner.add(found[1])

        corpus.gather(_measure, add, spool=True)
        if not segments:
            return []
        standing, lots = learner.estimate(), random.Random(self.seed)
        gains = [round(expected_gain(segment, standing), 4) for segment in segments]
        order = sorted(lots.sample(range(len(gains)), len(gains)), key=lambda i: -gains[i])
        order = [position for position in order if segments[position] != _NOTHING_TO_ASK]
        if any(segment.voices > 0 for segment in segments):
            asked = order[: sum(x >= WORTH for x in gains) if self.budget is None else self.budget]
            corpus.report(_outlook(gains, asked))
        else:
            size = max(LEAST_PILOT, round(PILOT_SHARE * len(order)))
            asked = order[: size if self.budget is None else self.budget]
            corpus.report(
                f"nothing is answered yet, so this is a pilot of {len(asked):,} segments; have "
                f"{PILOT_ANSWERS} or more workers answer each, to learn who is good"
            )
        gold = self._gold(corpus, segments, standing, order[len(asked) :])
        for position in gold:
            asked.insert(lots.randint(0, len(asked)), position)
        _write(corpus, asked, gains, set(gold))
        return standing.invited()

    def _gold(
        self, corpus: Corpus, segments: list[Segment], standing: Standing, spare: list[int]
    ) -> list[int]:
        def is_sure(segment: Segment) -> bool:
            ratings = (
                standing.ratings.get(who or "", -1) for who in (segment.author, segment.witness)
            )
            return segment.voices > 1 and segment.likeness >= _GOLD_LIKENESS and min(ratings) >= 0

        gold = [position for position in reversed(spare) if is_sure(segments[position])][
            : self.gold
        ]
        if len(gold) < self.gold:
            corpus.note(f"warning: trusted workers agree on only {len(gold):,} segments for --gold")
        return gold


def _outlook(gains: list[float], asked: list[int]) -> str:
    settled, unanswered = sum(x < WORTH for x in gains), gains.count(1)
    state = f"settled: {settled:,} of {len(gains):,} segments; with no sound answer: {unanswered:,}"
    if settled == len(gains):
        return f"{state}; stop here, since no further answer is likely to pay"
    gain = sum(gains[position] for position in asked) / len(gains)
    return (
        f"{state}; {len(asked):,} more answers should put about {gain:.1%} of the corpus right; "
        "stop when all are settled, or when that is not worth their price"
    )


def _write(corpus: Corpus, asked: list[int], gains: list[float], gold: set[int]) -> None:
    places = {position: place for place, position in enumerate(asked)}

    def request(position: int, record: Record) -> tuple[int, Record] | None:
        if position not in places:
            return None
        forget_results(record, "mt-ask")
        candidates = [c for c in candidates_of(as_segment(record)) if "machine_edit" not in c]
        names = (each.get(role) for each in candidates for role in ("translator", "editor"))
        record["answered_by"] = list({name_of(x): x for x in names if name_of(x)}.values())
        record |= {"expected_gain": gains[position]} | ({"gold": True} if position in gold else {})
        return places[position], record

    with open_store() as store:
        for place, record in filter(None, corpus.revisit(request)):
            store.add(place, record)
        corpus.write(record for (record,) in store.groups(by_key=True))
