"""consensus from end to end: validate the options, learn from the corpus, and select."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

from corank_tools.checks.faults import Findings, check_ignored, ignore
from corank_tools.checks.repair import unwrap_candidates
from corank_tools.checks.terms.fields import mark_terms, terms_of
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.core.errors import InputError, RecordError, UsageError, at_most_one
from corank_tools.core.records import Record, as_segment, candidates_of, field, name_of
from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import JUDGE
from corank_tools.selection.consensus import calibration, learn
from corank_tools.selection.consensus.calibration import GoldSegment
from corank_tools.selection.consensus.choose import choose, message_of
from corank_tools.selection.consensus.learn import CorpusStatistics, SegmentStatistics
from corank_tools.selection.consensus.model import PLAIN_WEIGHTS, ConsensusModel, fitted_weights
from corank_tools.selection.consensus.score import ScoredSegment, check, score
from corank_tools.selection.pool import Pool, Viewer, competing
from corank_tools.selection.rounds.joining import Rounds, id_digest, note_segment, refusing_rounds
from corank_tools.selection.signals.catalogue import tasks_among
from corank_tools.selection.workers.reliability import MAX_QUALITY
from corank_tools.text import word_lists
from corank_tools.text.similarity import SimilarityName, TfIdf

MAX_GROUP = 5_000  # segments. A longer document is chosen in parts, which bounds the memory.
_ABSENT = object()

_Scorer = Callable[[int, Record], ScoredSegment]  # of a record at its position in the spool
_DocumentKey = tuple[str, str | None]  # a name and a language, since each version is a document


def _document_of(record: Record) -> _DocumentKey:
    doc = record.get("doc")
    if doc is not None and type(doc) not in (str, int):
        raise RecordError("doc: expected a string or an integer")
    if (name := name_of(doc)) is None:
        raise RecordError("doc: missing; --by-document needs the name of each segment's document")
    return name, record.get("target_lang")


class _DocumentOrder:
    """Refuses a document that comes back after another."""

    def __init__(self) -> None:
        self._run = 0  # counts the changes of name
        self._name: str | None = None
        self._runs: dict[_DocumentKey, int] = {}

    def check(self, document: _DocumentKey) -> str:
        """Returns the document's name."""
        name = document[0]
        run = self._run + (name != self._name)
        if self._runs.setdefault(document, run) != run:
            raise RecordError(
                f"doc: {name!r} comes back after another document; --by-document needs "
                "each one's segments together, as jq -sc 'sort_by(.doc)[]' puts them"
            )
        self._run, self._name = run, name
        return name


class _Groups:
    """Collects consecutive segments of one document, or else of one message's plural forms."""

    def __init__(self, by_document: bool, write: Callable[[list[ScoredSegment]], None]) -> None:
        self._order, self._write = _DocumentOrder() if by_document else None, write
        self._key: object = None
        self._segments: list[ScoredSegment] = []

    def add(self, segment: ScoredSegment) -> None:
        order = self._order
        key = order.check(_document_of(segment.record)) if order else message_of(segment)
        if key != self._key or len(self._segments) == MAX_GROUP:
            self.flush()
        self._key = key
        self._segments.append(segment)

    def flush(self) -> None:
        group, self._segments = self._segments, []
        try:
            self._write(group)
        except RecordError as error:  # a RecordError would name the next group's first line
            raise InputError(f"doc {self._key!r}: {error}" if self._order else str(error)) from None


@dataclass
class Consensus:
    """The fields are consensus(1)'s flags, and are validated at once."""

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
        self._model, self._rounds = self._starting_model(), Rounds()
        self._findings: dict[int, Findings] | None = None  # by position, from the first pass

    def run(self, corpus: Corpus, save_model: str | None = None) -> None:
        """Write each segment with its selection."""
        at_most_one(model=self.model, plain=self.plain, save_model=save_model)
        if self.model is not None or (self.plain and self.similarity != "tfidf"):
            self._apply(corpus)
        else:
            model = self.fit(corpus)
            if save_model is not None:
                corpus.save(save_model, model.encoded())
            self._select(corpus, partial(self._score, corpus))
        if self.glossary is not None:
            self.glossary.warn_if_unused(corpus)

    def fit(self, corpus: Corpus) -> ConsensusModel:
        """The first pass. It spools the records, joins their rounds and learns the model."""

        def measure(record: Record) -> SegmentStatistics:
            pool = self._pool(record)
            terms_of(record)  # validates them, so that a bad record never counts
            return learn.measure(self._model, record, pool, not self.plain)

        def first_pass(record: Record) -> tuple[_DocumentKey | None, SegmentStatistics, int]:
            document = _document_of(record) if self.by_document else None
            return document, measure(record), self._count(corpus, record)

        def add(found: tuple[_DocumentKey | None, SegmentStatistics, int]) -> None:
            document, measured, digest = found
            if document is not None:
                order.check(document)  # so that nothing is written before the error
            statistics.add(measured)
            self._rounds.add(digest)

        if not self.plain:
            word_lists.prepare()
        statistics, order = CorpusStatistics(), _DocumentOrder()
        corpus.gather(first_pass, add, spool=True)
        if self._rounds.join(corpus):
            statistics = CorpusStatistics()
            for measured, position in self._rounds.revisit(corpus, lambda i, x: (measure(x), i)):
                statistics.add(measured, position)
        for path in self._absent_estimates(corpus):
            raise InputError(f"{path}: missing from every candidate, so it is no quality estimate")
        self._findings = statistics.findings
        self._model = model = statistics.learn(self._model, not self.plain)
        for summary in statistics.summaries:
            corpus.note(summary)
        model.weights = fitted_weights().with_neural(model.weights, model.habits)
        if corpus.passed and (self.calibrate or self.calibrate_on or self.judged):
            self._model = calibration.calibrate(model, self._gold(corpus))
        return self._model

    def _gold(self, corpus: Corpus) -> list[GoldSegment]:
        def gold_in(record: Record) -> GoldSegment | None:
            return calibration.gold_in(self._model, record, self._pool(record), self.judged)

        sample = Reservoir[GoldSegment](calibration.MAX_GOLD_SEGMENTS, seed=0)
        if self.calibrate_on is not None:
            self.calibrate_on.gather(gold_in, sample.add)
        else:
            for gold in self._rounds.revisit(corpus, lambda _, record: gold_in(record)):
                sample.add(gold)
        if not sample.seen and self.judged is not None:
            raise InputError(f"--judged: no segment has two or more candidates with {self.judged}")
        return sample.items()

    def _apply(self, corpus: Corpus) -> None:
        """Select with a model that is already learnt. The records may lack its signals."""
        expected = tasks_among(self._model.weights)

        def scored(position: int, record: Record) -> ScoredSegment:
            segment = self._score(corpus, position, record)
            if expected and len(candidates := segment.pool.candidates(record)) > 1:
                signals = candidates[0].get("signals")
                found = tasks_among(signals if type(signals) is dict else ())
                corpus.counts["without_signals"] += not {*expected} <= {*found}
            if self.streams:
                self._count(corpus, record)
                note_segment(corpus, record)
            return segment

        if self.streams:
            with refusing_rounds(corpus):
                self._select(corpus, scored, streams=True)
        else:
            corpus.gather(partial(self._count, corpus), self._rounds.add, spool=True)
            self._rounds.join(corpus)
            self._select(corpus, scored)
        for path in self._absent_estimates(corpus):
            corpus.note(f"warning: no candidate has {path}, so only its authors' reputation counts")
        flags = " ".join(f"--{task}" for task in expected)
        corpus.warn_if_common(
            corpus.counts["without_signals"],
            f"the model expects signals that these records lack; pipe through mt-signals {flags}",
        )

    def _select(self, corpus: Corpus, scored: _Scorer, streams: bool = False) -> None:
        """Score, group, choose and write the spooled records or, with `streams`, the input."""

        def chosen(group: list[ScoredSegment]) -> list[Record]:
            return choose(group, self.name, self.explain, self._model.checks, self.by_document)

        # Where each segment is a group of its own, the worker processes choose and serialize too.
        if not (self.by_document or corpus.counts["plural_forms"]):
            if streams:
                return corpus.transform(lambda record: chosen([scored(0, record)]))
            return corpus.replay(lambda i, record: chosen(self._rounds.map(scored, i, record)))
        groups = _Groups(self.by_document, lambda group: corpus.write(chosen(group)))
        if streams:
            corpus.gather(partial(scored, 0), groups.add)
        else:
            for segment in self._rounds.revisit(corpus, scored):
                groups.add(segment)
        return groups.flush()

    def _pool(self, record: Record) -> Pool:
        ignore(record, self.ignore)
        segment = as_segment(record)
        if not (self.plain or self.no_checks) and self._model.unwraps:
            candidates_of(segment)
            unwrap_candidates(segment)
        return self.view(segment)

    def _score(self, corpus: Corpus, position: int, record: Record) -> ScoredSegment:
        pool = self._pool(record)
        if self.glossary is not None:
            self.glossary.add_terms(record, corpus)
        mark_terms(record)
        if self._findings is None:
            found = check(self._model, record, pool)
        else:
            found = self._findings.get(position, Findings()).given(self._model.stock_answers)
        return score(self._model, record, pool, found.faults)

    def _count(self, corpus: Corpus, record: Record) -> int:
        """Validate a record, and count its plural forms and estimates. Returns its id's digest."""
        candidates = candidates_of(as_segment(record))
        corpus.counts["plural_forms"] += "plural" in record
        for path in self._model.estimates:
            if any(field(each, path, _ABSENT) is not _ABSENT for each in candidates):
                corpus.counter("estimates")[path] += 1
        return id_digest(record)

    def _absent_estimates(self, corpus: Corpus) -> list[str]:
        """The fields that no record had, which are probably typos."""
        counts = corpus.counter("estimates")
        return [path for path in self._model.estimates if corpus.passed and not counts[path]]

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
            # The judge's field gets no weight of its own if the user gave it another role.
            taken = (*model.estimates, self.prior or model.prior, self.judged)
            model.weights.setdefault(JUDGE, 0 if learn.JUDGE_FIELD in taken else learn.JUDGE_WEIGHT)
        model.checks = model.checks and not (self.plain or self.no_checks)
        model.prior = self.prior or model.prior
        if self.prior_weight is not None:
            model.weights["prior"] = self.prior_weight
        return model
