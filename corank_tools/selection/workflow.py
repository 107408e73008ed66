"""consensus from end to end: settle the options, learn from the corpus, and select."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from corank_tools.errors import InputError, UsageError, at_most_one
from corank_tools.records import Record
from corank_tools.sampling import Reservoir
from corank_tools.selection import calibration
from corank_tools.selection.calibration import GoldSegment
from corank_tools.selection.consensus import PLAIN_WEIGHTS, ConsensusModel
from corank_tools.selection.fitted import fitted_weights, tasks_among
from corank_tools.selection.learning import Learner
from corank_tools.selection.pool import Pool, Viewer, pool_of
from corank_tools.selection.similarity import SimilarityName, TfIdf
from corank_tools.signals import word_lists
from corank_tools.signals.checks.faults import Faults
from corank_tools.stream.corpus import Corpus, Value
from corank_tools.stream.lockstep import Steps, finished
from corank_tools.workers.reliability import MAX_QUALITY

_FEW_CANDIDATES = 64


@dataclass
class Consensus:
    """The fields are consensus(1)'s flags, and are checked at once."""

    similarity: SimilarityName | None = None
    plain: bool = False
    calibrate: bool = False
    calibrate_on: Corpus | None = None
    judged: str | None = None
    prior: str | None = None
    prior_weight: float | None = None
    qe: str | Sequence[str] = ()
    qe_error: str | Sequence[str] = ()
    no_checks: bool = False
    explain: bool = False
    model: ConsensusModel | None = None
    name: str = "consensus"
    view: Viewer = pool_of

    def __post_init__(self) -> None:
        at_most_one(model=self.model, plain=self.plain, calibrate=self.calibrate)
        at_most_one(model=self.model, plain=self.plain, calibrate_on=self.calibrate_on)
        at_most_one(model=self.model, plain=self.plain, judged=self.judged)
        at_most_one(plain=self.plain, qe=self.qe or self.qe_error)
        if self.similarity not in (None, *get_args(SimilarityName)):
            raise UsageError(f"--similarity is one of {', '.join(get_args(SimilarityName))}")
        if self.model is not None and self.similarity not in (None, self.model.similarity):
            raise UsageError(f"the model was learnt with --similarity {self.model.similarity}")
        if self.prior_weight is not None:
            if not (self.prior or (self.model and self.model.prior)):
                raise UsageError("--prior-weight needs --prior")
            if not 0 <= self.prior_weight <= MAX_QUALITY:
                raise UsageError(f"--prior-weight is from 0 to {MAX_QUALITY}")
        estimates = self._estimates()
        if self.model is not None and estimates and estimates != self.model.estimates:
            raise UsageError("the model was not learnt with these --qe and --qe-error fields")
        if self.judged is not None and self.judged in (*estimates, self.prior):
            raise UsageError(f"{self.judged} cannot be both the judgement and a signal")

    def run(self, corpus: Corpus, save_model: str | None = None) -> None:
        """Write each segment with its selection."""
        at_most_one(model=self.model, plain=self.plain, save_model=save_model)
        model = self._starting_model()

        if self.model is not None or (self.plain and model.tfidf is None):
            self._apply(corpus, model)
            return
        faults = self._learn(corpus, model)
        if save_model is not None:
            corpus.save(save_model, model.encoded())

        def choose(position: int, record: Record) -> Steps[Record] | Record:
            found = faults.get(position, {})
            work = partial(model.selecting, by=self.name, explain=self.explain, faults=found)
            return self._paced(work, record)

        corpus.replay(choose)

    def fit(self, corpus: Corpus) -> ConsensusModel:
        model = self._starting_model()
        self._learn(corpus, model)
        return model

    def _paced(
        self, work: Callable[[Record, Pool], Steps[Value]], record: Record
    ) -> Steps[Value] | Value:
        """A large segment does not wait for its turn, as its matrices would wait in memory too."""
        pool = self.view(record)
        steps = work(record, pool)
        return steps if len(pool.texts) <= _FEW_CANDIDATES else finished(steps)

    def _apply(self, corpus: Corpus, model: ConsensusModel) -> None:
        """With a model that is already learnt, which may expect signals that the records lack."""
        expected = tasks_among(model.weights)

        def choosing(record: Record, pool: Pool) -> Steps[Record]:
            yield from model.selecting(record, pool, self.name, self.explain)
            if expected and len(pool.indices) > 1:
                signals = record["candidates"][pool.indices[0]].get("signals")
                found = tasks_among(signals if type(signals) is dict else ())
                corpus.tally["unread"] += not {*expected} <= {*found}
            return record

        corpus.transform(lambda record: self._paced(choosing, record))
        flags = " ".join(f"--{task}" for task in expected)
        corpus.warn_if_common(
            "unread",
            f"the model expects signals that these records lack; pipe through mt-signals {flags}",
        )

    def _estimates(self) -> dict[str, Literal[1, -1]]:
        higher, lower = ([x] if isinstance(x, str) else x or () for x in (self.qe, self.qe_error))
        if both := set(higher) & set(lower):
            raise UsageError(f"{min(both)} cannot be both --qe and --qe-error")
        return {field: 1 if field in higher else -1 for field in (*higher, *lower)}

    def _starting_model(self) -> ConsensusModel:
        tfidf = TfIdf() if self.similarity == "tfidf" else None
        model = deepcopy(self.model) or ConsensusModel(self.similarity or "ngram", tfidf=tfidf)
        if self.plain:
            model.weights, model.caseless_confidence = PLAIN_WEIGHTS.copy(), False
        elif self.model is None:
            model.estimates = self._estimates()
            model.weights = fitted_weights().with_estimates(model.weights, list(model.estimates))
        model.checks = model.checks and not (self.plain or self.no_checks)
        model.prior = self.prior or model.prior
        if self.prior_weight is not None:
            model.weights["prior"] = self.prior_weight
        return model

    def _learn(self, corpus: Corpus, model: ConsensusModel) -> dict[int, Faults]:
        """Fill the model in, and return the faults found on the way."""
        learner = Learner(model, knows_workers=not self.plain)
        if not self.plain:
            word_lists.prepare()
        corpus.gather(partial(self._paced, learner.measuring), learner.absorb, spool=True)
        learner.finish()
        model.weights = fitted_weights().with_neural(model.weights, model.habits)
        if corpus.passed and (self.calibrate or self.calibrate_on or self.judged):
            calibrated = calibration.calibrate(model, self._gold(corpus, model))
            model.weights, model.corrections = calibrated.weights, calibrated.corrections
        return learner.faults

    def _gold(self, corpus: Corpus, model: ConsensusModel) -> list[GoldSegment]:
        def measure(record: Record) -> GoldSegment | None:
            return calibration.gold_in(model, record, self.view(record), self.judged)

        sample = Reservoir[GoldSegment](calibration.MAX_GOLD_SEGMENTS, seed=0)
        if self.calibrate_on is not None:
            self.calibrate_on.gather(measure, sample.add)
        else:
            for gold in corpus.revisit(lambda _, record: measure(record)):
                sample.add(gold)
        if not sample.seen and self.judged is not None:
            raise InputError(f"--judged: no segment has two or more candidates with {self.judged}")
        return sample.items()
