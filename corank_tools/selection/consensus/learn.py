"""Measure each segment, and learn a model from the totals. Neither step sees references."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from corank_tools.checks.faults import Findings
from corank_tools.checks.rules.chatter import StockAnswers
from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.records import Record
from corank_tools.core.translations import JUDGE
from corank_tools.selection.consensus.model import ConsensusModel, fitted_weights
from corank_tools.selection.consensus.score import check, contenders, signal_context
from corank_tools.selection.pool import Pool
from corank_tools.selection.signals import catalogue
from corank_tools.selection.signals.catalogue import NEURAL, REPUTATION, is_estimate, signal_table
from corank_tools.selection.signals.context import SignalContext
from corank_tools.selection.signals.measures import centred
from corank_tools.selection.signals.statistics import (
    LearntEstimate,
    learn_estimate,
    signal_statistics,
)
from corank_tools.selection.workers.reliability import Evidence, QualityLearner, evidence_in
from corank_tools.selection.workers.shrinkage import Numbering, WorkerValues
from corank_tools.text.similarity import TfIdf

_FULL_CORRELATION = 0.3  # with the other signals, at which fluency gets its whole weight
_PRIOR_SEGMENTS = 20  # in favour of fluency, since the user asked for it

JUDGE_FIELD = "signals.judge"
# Against a spread of about 0.1 for all other signals. Those still break the judge's near-ties, and
# can overrule the best author in the segments that the judge did not read.
JUDGE_WEIGHT = 1.0
# A reputation is the mean of many scores, already shrunk, so it has less noise than one score.
REPUTATION_WEIGHT = 2.0
_MAX_CERTAINTY = 0.99

# One signal in one segment: its name, the candidates' translators, and their centred values.
CentredSignal = tuple[str, list[str | None], list[float]]


class SegmentStatistics(NamedTuple):
    findings: Findings
    subject: str  # the source of a segment with an outlier; a stock answer recurs across sources
    word_counts: tuple[int, dict[str, int]] | None  # for tf-idf
    evidence: Evidence | None = None
    signals: Sequence[CentredSignal] = ()
    fluency_products: Floats | None = None


def measure(
    model: ConsensusModel, record: Record, pool: Pool, of_authors: bool
) -> SegmentStatistics:
    findings = check(model, record, pool)
    valid = contenders(pool, findings.faults)
    context = signal_context(model, record, valid)  # first, since it validates the record
    subject = (record.get("source") or "\n".join(pool.texts)) if findings.outliers else ""
    word_counts = model.tfidf.count(valid.texts) if model.tfidf is not None else None
    passed = len(pool.texts) - len(findings.faults)
    if not of_authors or passed < 2:
        return SegmentStatistics(findings, subject, word_counts)
    signals = list(_supplied_signals(context))
    if any(valid.translators):
        signals.extend(_text_signals(context, catalogue.reputations_among(model.weights)))
    products = _fluency_products(context) if model.tfidf is None else None
    return SegmentStatistics(findings, subject, word_counts, evidence_in(valid), signals, products)


def _supplied_signals(context: SignalContext) -> Iterator[CentredSignal]:
    """A null estimate is left out. Any other null counts as the segment's mean."""
    authors = context.pool.translators
    for name, values in context.supplied.items():
        known = [i for i, x in enumerate(values) if x is not None or not is_estimate(name)]
        if name != "prior" and len(known) > 1:
            yield name, [authors[i] for i in known], centred(context, name)[known].tolist()


def _text_signals(context: SignalContext, names: list[str]) -> list[CentredSignal]:
    """Of the unedited texts, so that a translator gets no credit for an editor's work."""
    unedited = [i for i, is_edit in enumerate(context.pool.is_edit) if not is_edit]
    if 1 < len(unedited) < len(context):
        context = dataclasses.replace(context, pool=context.pool.only(unedited), supplied={})
    names = [name for name in names if name in catalogue.SIGNALS and name not in NEURAL]
    columns = signal_table(context, names).centred().columns()
    return [(name, context.pool.translators, x.tolist()) for name, x in columns.items()]


def _fluency_products(context: SignalContext) -> Floats | None:
    """The 2 by 2 Gram matrix of fluency and the score without it, both centred."""
    if "fluency" not in context.supplied:
        return None
    weights = fitted_weights().text
    score = signal_table(context, weights).values @ np.array([*weights.values()])
    both = np.array([centred(context, "fluency"), score - score.mean()])
    products: Floats = both @ both.T
    return products


class CorpusStatistics:
    """Collects what `measure` gives for each segment, in order."""

    def __init__(self) -> None:
        self.segments = 0
        # By position, so that the second pass need not run the checks again.
        self.findings: dict[int, Findings] = {}
        self.stock_answers, self.tfidf = StockAnswers(), TfIdf()
        self.qualities, translators = QualityLearner(), Numbering()
        self.signals: dict[str, WorkerValues] = defaultdict(lambda: WorkerValues(translators))
        self._estimates: dict[str, WorkerValues] = defaultdict(WorkerValues)
        self._fluency_products, self._fluency_segments = np.zeros((2, 2)), 0

    def add(self, segment: SegmentStatistics, position: int | None = None) -> None:
        if any(segment.findings):
            self.findings[self.segments if position is None else position] = segment.findings
        self.segments += 1
        self.stock_answers.add(segment.findings.outliers.values(), segment.subject)
        if segment.word_counts is not None:
            self.tfidf.add(segment.word_counts)
        self.qualities.add(segment.evidence)
        for name, authors, values in segment.signals:
            (self._estimates if is_estimate(name) else self.signals)[name].add(authors, values)
        if segment.fluency_products is not None:
            self._fluency_products += segment.fluency_products
            self._fluency_segments += 1

    def fluency_trust(self) -> float:
        """The share of its weight that fluency gets, by its correlation with the other signals.

        That is high for crowd workers. Among strong MT systems, fluency only favours bland text.
        """
        products, segments = self._fluency_products, self._fluency_segments
        correlation = float(ratio(products[0, 1], np.sqrt(products.diagonal().prod())))
        earned = segments * correlation / _FULL_CORRELATION + _PRIOR_SEGMENTS
        return round(min(max(earned / (segments + _PRIOR_SEGMENTS), 0), 1), 4)

    @cached_property
    def estimates(self) -> dict[str, LearntEstimate]:
        """Cached, so read it only after the last segment has been added."""
        return {name: learn_estimate(log) for name, log in sorted(self._estimates.items())}

    def is_sample(self, estimate: str) -> bool:
        """Whether it scores less than half of the segments."""
        return 2 * self.estimates[estimate].segments < self.segments

    def summaries(self) -> Iterator[str]:
        """What to tell the user about the judge, and about any estimate of a sample."""
        for name, learnt in self.estimates.items():
            path = JUDGE_FIELD if name == JUDGE else name.removeprefix(catalogue.ESTIMATE)
            count = f"{learnt.segments:,} of {self.segments:,} segments"
            read = f"{path} compares candidates in {count}"
            if not learnt.best and self.is_sample(name):
                yield f"{read}; with no translators named there, it teaches nothing about the rest"
            elif learnt.best and (name == JUDGE or self.is_sample(name)):
                best, second = learnt.best
                sure = f"{min(learnt.chance, _MAX_CERTAINTY):.0%} sure"
                yield f"{read}; by it the best author is {best} ({sure}), and the next is {second}"


def learn(model: ConsensusModel, corpus: CorpusStatistics, of_authors: bool) -> ConsensusModel:
    """A copy of `model`, which holds the user's options, with the learnt fields filled in."""
    model = replace(
        model,
        stock_answers=dict.fromkeys(corpus.stock_answers.found(), True),
        tfidf=None if model.tfidf is None else corpus.tfidf,
    )
    if not of_authors:
        return model
    with_reputations = {*catalogue.reputations_among(model.weights), *NEURAL}
    logs = sorted(corpus.signals.items())
    statistics = {name: signal_statistics(log, name in with_reputations) for name, log in logs}
    for name in statistics.keys() & catalogue.FLUENCY:
        statistics[name].trust = corpus.fluency_trust()
    # An estimate that covers most segments keeps its fitted weights.
    names = [name for name in corpus.estimates if name == JUDGE or corpus.is_sample(name)]
    weights = dict.fromkeys(names, JUDGE_WEIGHT)
    weights |= {REPUTATION + name: REPUTATION_WEIGHT for name in names}
    return replace(
        model,
        workers=corpus.qualities.estimate().qualities,
        habits=statistics | {name: each.statistics for name, each in corpus.estimates.items()},
        weights=model.weights | weights,
    )
