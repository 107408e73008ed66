"""consensus from end to end: settle the options, learn from the corpus, and select."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import Literal, get_args

from corank_tools.checks.faults import Findings, check_ignored, ignore
from corank_tools.checks.repair import unwrap_candidates
from corank_tools.checks.terms.fields import mark_lapses, terms_of
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.core.errors import InputError, UsageError, at_most_one
from corank_tools.core.records import Record, as_segment, candidates_of
from corank_tools.core.sampling import Reservoir
from corank_tools.core.signals import JUDGE
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.tally import Tally
from corank_tools.selection.consensus import calibration
from corank_tools.selection.consensus.calibration import GoldSegment
from corank_tools.selection.consensus.check import check
from corank_tools.selection.consensus.choose import choose, message_of
from corank_tools.selection.consensus.estimates import (
    JUDGE_FIELD,
    JUDGE_WEIGHT,
    absent_estimates,
    summaries,
    tally_estimates,
)
from corank_tools.selection.consensus.learn import CorpusStatistics, learn
from corank_tools.selection.consensus.measure import SegmentStatistics, measure
from corank_tools.selection.consensus.model import PLAIN_WEIGHTS, ConsensusModel
from corank_tools.selection.consensus.score import ScoredSegment, score
from corank_tools.selection.consensus.weights import fitted_weights
from corank_tools.selection.documents.runs import Runs, gather_in_order
from corank_tools.selection.pool import Pool, Viewer, competing
from corank_tools.selection.rounds.joining import Rounds, id_digest, note_segment, refusing_rounds
from corank_tools.selection.signals.catalogue import tasks_among
from corank_tools.selection.workers.reliability import MAX_QUALITY
from corank_tools.text import word_lists
from corank_tools.text.similarity import SimilarityName, TfIdf


@dataclass
class _Counts(Tally):
    unread: int = 0
    plural_forms: int = 0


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
    view: Viewer = competing
    glossary: Glossary | None = None
    by_document: bool = False
    ignore: Sequence[str] = ()
    streams: bool = False  # with nothing to learn, write each record as it is read

    def __post_init__(self) -> None:
        at_most_one(model=self.model, plain=self.plain, calibrate=self.calibrate)
        at_most_one(model=self.model, plain=self.plain, calibrate_on=self.calibrate_on)
        at_most_one(model=self.model, plain=self.plain, judged=self.judged)
        check_ignored(self.ignore)
        self._rounds = Rounds()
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
        else:
            model, findings = self._learn(corpus, model)
            if save_model is not None:
                corpus.save(save_model, model.encoded())
            self._replay(corpus, model, findings)
        if self.glossary is not None:
            self.glossary.warn_if_unused(corpus)

    def fit(self, corpus: Corpus) -> ConsensusModel:
        return self._learn(corpus, self._starting_model())[0]

    def _pool(self, record: Record) -> Pool:
        ignore(record, self.ignore)
        segment = as_segment(record)
        if not (self.plain or self.no_checks) and (self.model is None or self.model.unwraps):
            candidates_of(segment)
            unwrap_candidates(segment)
        return self.view(segment)

    def _mark_terms(self, corpus: Corpus, record: Record) -> None:
        if self.glossary is not None:
            self.glossary.add_terms(record, corpus)
        mark_lapses(record)

    def _choose(self, model: ConsensusModel, group: list[ScoredSegment]) -> list[Record]:
        return choose(group, self.name, self.explain, model.checks, self.by_document)

    def _documents(self, corpus: Corpus, model: ConsensusModel) -> Runs[ScoredSegment]:
        return Runs(lambda group: corpus.write(self._choose(model, group)))

    def _replay(self, corpus: Corpus, model: ConsensusModel, findings: dict[int, Findings]) -> None:
        """With a model that was just learnt from this corpus."""

        def scored(position: int, record: Record) -> ScoredSegment:
            pool = self._pool(record)
            self._mark_terms(corpus, record)
            found = findings.get(position, Findings()).given(model.stock_answers)
            return score(model, record, pool, found.faults)

        self._write_spooled(corpus, model, scored)

    def _write_spooled(
        self, corpus: Corpus, model: ConsensusModel, scored: Callable[[int, Record], ScoredSegment]
    ) -> None:
        def joined(position: int, record: Record) -> list[ScoredSegment]:
            segment = self._rounds.at(position, record)
            return [] if segment is None else [scored(position, segment)]

        if self.by_document:
            with self._documents(corpus, model) as documents:
                for segment in chain.from_iterable(corpus.revisit(joined)):
                    documents.add(segment.record, segment)
        elif corpus.tally(_Counts).plural_forms:  # a batch may end within a message
            for _, forms in groupby(chain.from_iterable(corpus.revisit(joined)), message_of):
                corpus.write(self._choose(model, list(forms)))
        else:
            corpus.replay(lambda *numbered: self._choose(model, joined(*numbered)))

    def _write_streamed(
        self, corpus: Corpus, model: ConsensusModel, scored: Callable[[Record], ScoredSegment]
    ) -> None:
        def noted(record: Record) -> ScoredSegment:
            segment = scored(record)
            note_segment(corpus, record)
            return segment

        with refusing_rounds(corpus):
            if self.by_document:
                with self._documents(corpus, model) as documents:
                    corpus.gather(noted, lambda segment: documents.add(segment.record, segment))
            else:
                corpus.transform(lambda record: self._choose(model, [noted(record)]))

    def _id_of(self, corpus: Corpus, record: Record) -> int:
        """In the first pass over the records."""
        candidates_of(as_segment(record))
        corpus.tally(_Counts).plural_forms += "plural" in record
        return id_digest(record)

    def _apply(self, corpus: Corpus, model: ConsensusModel) -> None:
        """With a model that is already learnt, which may expect signals that the records lack."""
        expected = tasks_among(model.weights)

        def scored(record: Record) -> ScoredSegment:
            pool = self._pool(record)
            self._mark_terms(corpus, record)
            segment = score(model, record, pool, check(model, record, pool).faults)
            tally_estimates(corpus, model.estimates, record)
            if expected and len(pool.indices) > 1:
                signals = record["candidates"][pool.indices[0]].get("signals")
                found = tasks_among(signals if type(signals) is dict else ())
                corpus.tally(_Counts).unread += not {*expected} <= {*found}
            return segment

        if self.streams:
            self._write_streamed(corpus, model, scored)
        else:
            corpus.gather(partial(self._id_of, corpus), self._rounds.add, spool=True)
            self._rounds.join(corpus)
            self._write_spooled(corpus, model, lambda _, record: scored(record))
        for path in absent_estimates(corpus, model.estimates):
            corpus.note(f"warning: no candidate has {path}, so only its authors' reputation counts")
        flags = " ".join(f"--{task}" for task in expected)
        corpus.warn_if_common(
            corpus.tally(_Counts).unread,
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
        if not self.plain:
            # A field that the user gave another role keeps to that role.
            is_taken = JUDGE_FIELD in (*model.estimates, self.prior or model.prior, self.judged)
            model.weights.setdefault(JUDGE, 0 if is_taken else JUDGE_WEIGHT)
        model.checks = model.checks and not (self.plain or self.no_checks)
        model.prior = self.prior or model.prior
        if self.prior_weight is not None:
            model.weights["prior"] = self.prior_weight
        return model

    def _learn(
        self, corpus: Corpus, start: ConsensusModel
    ) -> tuple[ConsensusModel, dict[int, Findings]]:
        """The model, and what the checks found in each segment on the way."""

        def statistics_of(record: Record) -> SegmentStatistics:
            pool = self._pool(record)
            terms_of(record)  # so that a bad record never counts
            measured = measure(start, record, pool, check(start, record, pool), not self.plain)
            tally_estimates(corpus, start.estimates, record)
            return measured

        if not self.plain:
            word_lists.prepare()
        statistics = CorpusStatistics()

        def add(found: tuple[SegmentStatistics, int]) -> None:
            statistics.add(found[0])
            self._rounds.add(found[1])

        def of_joined(position: int, record: Record) -> tuple[SegmentStatistics, int] | None:
            segment = self._rounds.at(position, record)
            return None if segment is None else (statistics_of(segment), position)

        gather = (
            partial(gather_in_order, corpus)
            if self.by_document
            else partial(corpus.gather, spool=True)
        )
        gather(lambda record: (statistics_of(record), self._id_of(corpus, record)), add)
        if self._rounds.join(corpus):
            statistics = CorpusStatistics()
            for found in filter(None, corpus.revisit(of_joined)):
                statistics.add(*found)
        for path in absent_estimates(corpus, start.estimates):
            raise InputError(f"{path}: missing from every candidate, so it is no quality estimate")
        model = learn(start, statistics, not self.plain)
        for summary in summaries(statistics.estimates, statistics.segments):
            corpus.report(summary)
        model.weights = fitted_weights().with_neural(model.weights, model.habits)
        if corpus.passed and (self.calibrate or self.calibrate_on or self.judged):
            model = calibration.calibrate(model, self._gold(corpus, model))
        return model, statistics.findings

    def _gold(self, corpus: Corpus, model: ConsensusModel) -> list[GoldSegment]:
        def gold_in(record: Record) -> GoldSegment | None:
            return calibration.gold_in(model, record, self._pool(record), self.judged)

        sample = Reservoir[GoldSegment](calibration.MAX_GOLD_SEGMENTS, seed=0)
        if self.calibrate_on is not None:
            self.calibrate_on.gather(gold_in, sample.add)
        else:
            for gold in corpus.revisit(lambda *x: (own := self._rounds.at(*x)) and gold_in(own)):
                sample.add(gold or None)
        if not sample.seen and self.judged is not None:
            raise InputError(f"--judged: no segment has two or more candidates with {self.judged}")
        return sample.items()
