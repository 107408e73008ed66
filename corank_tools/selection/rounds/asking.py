"""mt-ask: which segments one more answer would help most, and whom to ask."""

import math
import random
from typing import NamedTuple

import numpy as np

from corank_tools.checks.faults import faults_of
from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core import records
from corank_tools.core.derived import forget_results
from corank_tools.core.records import Record, name_of
from corank_tools.core.store import open_store
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import competing
from corank_tools.selection.workers.rating import RatingLearner, SegmentWork, human_pool, work_in
from corank_tools.selection.workers.reliability import voices_of
from corank_tools.selection.workers.shrinkage import WorkerValues, shrunk_means
from corank_tools.text.metrics._texts import comparable
from corank_tools.text.similarity import word_f_scores
from corank_tools.text.tokenizers import lowercase_words

PILOT_SHARE, MIN_PILOT, PILOT_ANSWERS = 0.15, 30, 4
MIN_GAIN = 0.04  # a segment with a lower expected gain is settled
_AUTHOR_WEIGHT, _GAIN = 0.5, 0.25
_GOLD_SIMILARITY = 0.6
_INFORMATIVE_VOICES = 3  # two answers agree with each other equally, whoever is right


class _SegmentState(NamedTuple):
    """What is kept in memory of a segment."""

    voices: int  # the number that have a valid answer
    author: str | None = None  # of the winner
    similarity: float = 0  # of the winner to the closest other answer
    closest: str | None = None  # that answer's author


_BLANK_SOURCE = _SegmentState(-1)
# For each voice: its translator, and its similarity to the closest other answer.
Similarities = tuple[list[str | None], list[float]]


def _summarize(record: Record) -> tuple[_SegmentState, Similarities]:
    pool, candidates = competing(record), record["candidates"]
    if record.get("source") is not None and not records.is_usable(record["source"]):
        return _BLANK_SOURCE, ([], [])
    winner = records.selection_of(record).get("index") if pool.indices else None
    best: dict[int, tuple[bool, float, int]] = {}  # each voice's candidate
    for position, (index, voice) in enumerate(zip(pool.indices, voices_of(pool))):
        score = candidates[index].get("score")
        if score is not None and "machine_edit" not in candidates[index]:
            own = index == winner, records.as_number(score, f"candidates[{index}].score"), position
            best[voice] = max(best.get(voice, own), own)
    if not best:
        return _SegmentState(0), ([], [])
    pool = pool.only([position for *_, position in sorted(best.values(), reverse=True)])
    is_valid = [not faults_of(candidates[index]) for index in pool.indices]
    matrix = word_f_scores(comparable([lowercase_words(within_limit(x)) for x in pool.texts]))
    np.fill_diagonal(matrix, 0)
    matrix *= is_valid
    nearest, authors = matrix.max(axis=1).tolist(), pool.translators
    voices = sum(is_valid) if is_valid[0] else 0
    state = _SegmentState(voices, authors[0], nearest[0], authors[matrix[0].argmax()])
    return state, (authors, nearest)


class _CrowdJob:
    """The segments' states and the translators' ratings, from the answers so far."""

    def __init__(self, corpus: Corpus) -> None:
        self.segments: list[_SegmentState] = []
        learner, similarities = RatingLearner(), WorkerValues()

        def measure(record: Record) -> tuple[_SegmentState, Similarities, SegmentWork]:
            return *_summarize(records.as_segment(record)), work_in(record, human_pool(record))

        def add(measured: tuple[_SegmentState, Similarities, SegmentWork]) -> None:
            self.segments.append(measured[0])
            similarities.add(*measured[1])
            learner.add(measured[2])

        corpus.gather(measure, add, spool=True)
        self.ratings = learner.ratings()
        values, authors, segments = similarities.columns()
        sizes = np.asarray(similarities.sizes)[segments]
        kept = sizes >= min(_INFORMATIVE_VOICES, sizes.max(initial=2))
        means = shrunk_means(values[kept], authors[kept], len(similarities.numbers)).means
        self._usual_similarity = dict(zip(similarities.numbers, means.tolist()))

    def expected_gain(self, segment: _SegmentState) -> float:
        """Roughly the share of the text that one more answer would correct."""
        if segment.voices <= 0:
            return float(segment != _BLANK_SOURCE)
        similarity = segment.similarity
        if segment.voices == 1:
            similarity = self._usual_similarity[segment.author]
        lag = self.ratings.upper_quartile - self.ratings.of(segment.author).mean
        lag /= self.ratings.spread
        return min(0.99, _GAIN * (1 - similarity) * math.exp(_AUTHOR_WEIGHT * lag) / segment.voices)

    def is_gold(self, segment: _SegmentState) -> bool:
        """Whether two translators of at least average rating agree on it."""
        ratings, authors = self.ratings, (segment.author, segment.closest)
        are_trusted = all(name and ratings.of(name).mean >= ratings.average for name in authors)
        return segment.voices > 1 and segment.similarity >= _GOLD_SIMILARITY and are_trusted


def ask(corpus: Corpus, budget: int | None = None, gold: int = 0, seed: int = 0) -> list[str]:
    """Write the segments to ask about, and return whom to invite."""
    job, rng = _CrowdJob(corpus), random.Random(seed)
    if not (segments := job.segments):
        return []
    gains = [round(job.expected_gain(segment), 4) for segment in segments]
    order = sorted(rng.sample(range(len(gains)), len(gains)), key=lambda i: -gains[i])
    order = [position for position in order if segments[position] != _BLANK_SOURCE]
    if any(segment.voices > 0 for segment in segments):
        asked = order[: sum(x >= MIN_GAIN for x in gains) if budget is None else budget]
        corpus.note(_progress_report(gains, asked))
    else:
        size = max(MIN_PILOT, round(PILOT_SHARE * len(order)))
        asked = order[: size if budget is None else budget]
        corpus.note(
            f"nothing is answered yet, so this is a pilot of {len(asked):,} segments; have "
            f"{PILOT_ANSWERS} or more workers answer each, to learn who is good"
        )
    spare = reversed(order[len(asked) :])
    agreed = [position for position in spare if job.is_gold(segments[position])][:gold]
    if len(agreed) < gold:
        corpus.note(f"warning: trusted workers agree on only {len(agreed):,} segments for --gold")
    for position in agreed:
        asked.insert(rng.randint(0, len(asked)), position)
    _write(corpus, asked, gains, set(agreed))
    return job.ratings.invited()


def _progress_report(gains: list[float], asked: list[int]) -> str:
    settled, unanswered = sum(x < MIN_GAIN for x in gains), gains.count(1)
    state = f"settled: {settled:,} of {len(gains):,} segments; with no valid answer: {unanswered:,}"
    if settled == len(gains):
        return f"{state}; stop here, since no further answer is likely to pay"
    gain = sum(gains[position] for position in asked) / len(gains)
    return (
        f"{state}; {len(asked):,} more answers should put about {gain:.1%} of the corpus right; "
        "stop when all are settled, or when that is not worth their price"
    )


def _write(corpus: Corpus, asked: list[int], gains: list[float], gold: set[int]) -> None:
    ranks = {position: rank for rank, position in enumerate(asked)}

    def request(position: int, record: Record) -> tuple[int, Record]:
        forget_results(record, "mt-ask")
        candidates = records.candidates_of(records.as_segment(record))
        human = (each for each in candidates if "machine_edit" not in each)
        names = (name for each in human for name in (each.get("translator"), each.get("editor")))
        record["answered_by"] = list({name_of(x): x for x in names if name_of(x)}.values())
        record["expected_gain"] = gains[position]
        if position in gold:
            record["gold"] = True
        return ranks[position], record

    is_asked = bytes(position in ranks for position in range(len(gains)))
    with open_store() as store:
        for rank, record in corpus.revisit_some(request, is_asked):
            store.add(rank, record)
        corpus.write(record for (record,) in store.groups(by_key=True))
