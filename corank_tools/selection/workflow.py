"""consensus from end to end: settle the options, learn from the corpus, and select."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, get_args

from corank_tools.errors import UsageError, at_most_one
from corank_tools.records import Record, references_of
from corank_tools.sampling import Reservoir
from corank_tools.selection import calibration
from corank_tools.selection.consensus import ConsensusModel, priors_of
from corank_tools.selection.pool import Viewer, pool_of
from corank_tools.selection.similarity import SimilarityName, TfIdf
from corank_tools.stream.corpus import Corpus
from corank_tools.workers.reliability import MAX_QUALITY, QualityLearner, evidence_in


@dataclass
class Consensus:
    """The fields are consensus(1)'s flags, and are checked at once."""

    similarity: SimilarityName | None = None
    plain: bool = False
    calibrate: bool = False
    prior: str | None = None
    prior_weight: float | None = None
    model: ConsensusModel | None = None
    name: str = "consensus"
    view: Viewer = pool_of

    def __post_init__(self) -> None:
        at_most_one(model=self.model, plain=self.plain, calibrate=self.calibrate)
        if self.similarity not in (None, *get_args(SimilarityName)):
            raise UsageError(f"--similarity is one of {', '.join(get_args(SimilarityName))}")
        if self.model is not None and self.similarity not in (None, self.model.similarity):
            raise UsageError(f"the model was learnt with --similarity {self.model.similarity}")
        if self.prior_weight is not None:
            if not (self.prior or (self.model and self.model.prior)):
                raise UsageError("--prior-weight needs --prior")
            if not 0 <= self.prior_weight <= MAX_QUALITY:
                raise UsageError(f"--prior-weight is from 0 to {MAX_QUALITY}")

    def run(self, corpus: Corpus, save_model: str | None = None) -> None:
        """Write each segment with its selection."""
        at_most_one(model=self.model, plain=self.plain, save_model=save_model)
        if self.model is not None or (self.plain and self.similarity != "tfidf"):
            given = self._starting_model()
            corpus.transform(lambda record: given.select(record, self.view(record), self.name))
            return
        model = self.fit(corpus)
        if save_model is not None:
            model.save(save_model)
        corpus.replay(lambda _, record: model.select(record, self.view(record), self.name))

    def fit(self, corpus: Corpus) -> ConsensusModel:
        model = self._starting_model()
        self._learn_workers(corpus, model)
        return self._calibrated(corpus, model) if self.calibrate and corpus.passed else model

    def _starting_model(self) -> ConsensusModel:
        tfidf = TfIdf() if self.similarity == "tfidf" else None
        model = deepcopy(self.model) or ConsensusModel(self.similarity or "ngram", tfidf=tfidf)
        model.prior = self.prior or model.prior
        if self.prior_weight is not None:
            model.weights["prior"] = self.prior_weight
        return model

    def _learn_workers(self, corpus: Corpus, model: ConsensusModel) -> None:
        learner, tfidf = QualityLearner(), model.tfidf

        def measure(record: Record) -> tuple[Any, Any]:
            pool = self.view(record)
            if model.prior is not None:
                # So that a bad record is refused before it counts.
                priors_of(record, pool, model.prior)
            return None if self.plain else evidence_in(pool), tfidf and tfidf.count(pool.texts)

        def absorb(measured: tuple[Any, Any]) -> None:
            learner.add(measured[0])
            if tfidf is not None:
                tfidf.add(measured[1])

        corpus.gather(measure, absorb, spool=True)
        model.workers = None if self.plain else learner.estimate().qualities

    def _calibrated(self, corpus: Corpus, model: ConsensusModel) -> ConsensusModel:
        def measure(_: int, record: Record) -> calibration.GoldSegment | None:
            references = references_of(record)
            return calibration.gold_of(model, record, self.view(record), references)

        sample = Reservoir[calibration.GoldSegment](calibration.MAX_GOLD_SEGMENTS, seed=0)
        for gold in corpus.revisit(measure):
            sample.add(gold)
        return calibration.calibrate(model, sample.items())
