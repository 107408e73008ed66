"""Selection by reliability-weighted agreement. corank-methods(7) gives the reasons."""

from typing import Literal, NamedTuple

import msgspec
import numpy as np

from corank_tools.errors import RecordError
from corank_tools.metrics._overlap import corroborated
from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.metrics.overlap import comparable
from corank_tools.metrics.tokenizers import tokenize_any_script
from corank_tools.records import Record, as_number, field
from corank_tools.selection.pool import Pool, select
from corank_tools.selection.reliability import Quality, WorkerQualities, voices_of, vote_weights
from corank_tools.selection.similarity import SIMILARITIES, SimilarityName, TfIdf

OWN_FAMILY_VOTE = 0.5  # against 1 for another voice
OWN_VOTE = 0.3
DOUBT = 0.3  # a vote against every winner, so that confidence grows with the number of voices

Signal = Literal[
    "agreement", "translator", "editor", "revision", "prior", "bigrams", "trigrams", "length"
]
DEFAULT_WEIGHTS: dict[Signal, float] = {
    "agreement": 1,
    "translator": 0.75,
    "editor": 0.25,
    "revision": 1,
    "prior": 1,
}


class Tally(NamedTuple):
    """One segment's signals and confidences, each with a value for every candidate."""

    signals: dict[Signal, Floats]
    confidence: Floats


class ConsensusModel(msgspec.Struct):
    """All that selection needs besides the segment. With no `workers` it is plain MBR."""

    similarity: SimilarityName = "ngram"
    workers: WorkerQualities | None = None
    weights: dict[Signal, Quality] = msgspec.field(default_factory=DEFAULT_WEIGHTS.copy)
    corrections: WorkerQualities | None = None  # what references showed that agreement did not
    prior: str | None = None
    tfidf: TfIdf | None = None

    def __post_init__(self) -> None:
        if (self.similarity == "tfidf") != (self.tfidf is not None):
            raise ValueError("document frequencies go with the tfidf similarity, and no other")

    def tally(self, record: Record, pool: Pool, wording: bool = False) -> Tally:
        """`wording` adds the signals that only calibration gives a weight."""
        similarity = (self.tfidf or SIMILARITIES[self.similarity])(pool.texts)
        tally = (
            _plain(similarity)
            if self.workers is None
            else _weighted(similarity, pool, self.workers)
        )
        if self.prior is not None:
            tally.signals["prior"] = _scaled(
                priors_of(record, pool, self.prior), tally.signals["agreement"]
            )
        if wording:
            tally.signals.update(_wording(pool))
        return tally

    def scores(self, pool: Pool, tally: Tally) -> Floats:
        scores = np.zeros(len(pool.texts))
        for name, signal in tally.signals.items():
            scores += self.weights.get(name, 0) * signal
        if self.corrections is not None:
            scores += sum(self.corrections.of(pool))
        return scores

    def select(self, record: Record, pool: Pool, by: str = "consensus") -> Record:
        """Write the scores and ``selected`` into the record whose pool this is."""
        if not pool.texts:
            select(record, [], [], by)["selected"]["confidence"] = 0.0
            return record
        tally = self.tally(record, pool, "trigrams" in self.weights)
        selected = select(record, pool.indices, self.scores(pool, tally).tolist(), by)["selected"]
        confidence = tally.confidence[pool.indices.index(selected["index"])]
        selected["confidence"] = round(float(confidence), 4)
        return record


def _plain(similarity: Floats) -> Tally:
    np.fill_diagonal(similarity, 0)
    support, others = similarity.sum(axis=1), len(similarity) - 1
    return Tally({"agreement": support / max(others, 1)}, support / (others + DOUBT))


def _weighted(similarity: Floats, pool: Pool, workers: WorkerQualities) -> Tally:
    translator, editor = workers.of(pool)
    voice, family = np.array(voices_of(pool)), np.array(pool.families)
    vote = vote_weights(translator + editor, workers.spread) / np.bincount(voice)[voice]
    # say[i, j] is how much candidate j's vote counts toward candidate i.
    kin = family[:, None] == family
    say = np.where(kin, OWN_FAMILY_VOTE, voice[:, None] != voice)
    say.flat[:: len(say) + 1] = 0
    heard, support, own = say @ vote, (say * similarity) @ vote, OWN_VOTE * vote
    total = heard + own
    signals: dict[Signal, Floats] = {
        "agreement": (support + own) / total,
        "translator": translator,
        "editor": editor,
    }
    if any(pool.is_edit):
        # A family agrees most with its laziest edit. To offset that, an edit earns credit for
        # changing its original, though none for replacing it, as far as the family has a say.
        places = range(len(say))
        originals = [place if of is None else of for place, of in zip(places, pool.originals)]
        kept = similarity[places, originals]
        signals["revision"] = kept * (1 - kept) * ((say * kin) @ vote + own) / total
    return Tally(signals, support / (heard + DOUBT))


def _wording(pool: Pool) -> dict[Signal, Floats]:
    texts = comparable([tokenize_any_script(text) for text in pool.texts])
    shares = corroborated(texts, np.array(voices_of(pool), np.int32), 3)
    length = np.log1p(texts.lengths())
    return {"bigrams": shares[1], "trigrams": shares[2], "length": length - length.mean()}


def priors_of(record: Record, pool: Pool, path: str) -> list[float | None]:
    priors = []
    for index in pool.indices:
        try:
            value = field(record["candidates"][index], path)
            priors.append(None if value is None else as_number(value, path))
        except RecordError as error:
            raise RecordError(f"candidates[{index}].{error}") from None
    return priors


def _scaled(priors: list[float | None], agreement: Floats) -> Floats:
    """Give the priors the same spread as the agreement, whatever their unit. Null is average."""
    known = [prior for prior in priors if prior is not None]
    if len(set(known)) < 2:
        return np.zeros(len(priors))
    mean = sum(known) / len(known)
    centred = np.array([0.0 if prior is None else prior - mean for prior in priors])
    return ratio(centred, centred.std()) * max(float(agreement.std()), 0.02)
