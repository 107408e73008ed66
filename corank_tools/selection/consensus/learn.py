"""Measure each segment, and learn a model from the totals. Neither step sees references."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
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
from corank_tools.selection.signals.context import SignalContext, SpreadAndReputations
from corank_tools.selection.signals.measures import centred
from corank_tools.selection.workers import shrinkage
from corank_tools.selection.workers.reliability import Evidence, QualityLearner, evidence_in
from corank_tools.selection.workers.shrinkage import DIGITS, Numbering, WorkerValues
from corank_tools.text.similarity import TfIdf

_FULL_CORRELATION = 0.3  # with the other signals, at which fluency gets its whole weight
_PRIOR_SEGMENTS = 20  # in favour of fluency, since the user asked for it

JUDGE_FIELD = "signals.judge"
# Against a spread of about 0.1 for all other signals. Those still break the judge's near-ties, and
# can overrule the best author in the segments that the judge did not read.
JUDGE_WEIGHT = 1.0
# A reputation is the mean of many scores, already shrunk, so it has less noise than one score.
REPUTATION_WEIGHT = 2.0
_OUTLIER = 10  # times the upper quartile of an estimate's spreads; such a segment is ignored
_MAX_DEVIATION = 3  # spreads, so that one disaster does not decide an author's quality
_DRAWS, _TOP_AUTHORS = 4_000, 50  # to simulate the chance that the best author is the best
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
    """Only unedited texts count, so that a translator gets no credit for an editor's work."""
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


def _spread(values: Floats) -> float:
    return float(f"{np.sqrt(np.mean(values**2)):.{DIGITS}g}")


def _learn_signal(log: WorkerValues, has_reputations: bool) -> SpreadAndReputations:
    values, translator, _ = log.columns()
    learnt = SpreadAndReputations(spread := _spread(values))
    if has_reputations:
        means = shrinkage.shrunk_means(values / (spread or 1), translator, len(log.numbers)).means
        learnt.translators = log.numbers.by_name(means)
    return learnt


def _learn_estimate(log: WorkerValues) -> tuple[SpreadAndReputations, str | None]:
    """From scores that may cover only a sample. Also says who is best, if two authors are named."""
    values, author, segment = log.columns()
    spreads = np.sqrt(shrinkage.group_means(values**2, segment))
    usual = np.quantile(spreads[spreads > 0], 0.75, method="lower") if spreads.any() else 0
    kept = (spreads <= _OUTLIER * usual)[segment]
    spread, names = _spread(values[kept]), list(log.numbers)
    z = (values[kept] / (spread or 1)).clip(-_MAX_DEVIATION, _MAX_DEVIATION)
    qualities, errors = shrinkage.author_effects(z, segment[kept], author[kept], len(names))
    learnt = SpreadAndReputations(spread, log.numbers.by_name(qualities))
    top = 1 + np.argsort(-qualities[1:], kind="stable")[:_TOP_AUTHORS]
    if len(top) < 2:
        return learnt, None
    draws = np.random.default_rng(0).normal(qualities[top], errors[top], (_DRAWS, len(top)))
    sure = f"{min(float(np.mean(draws.argmax(axis=1) == 0)), _MAX_CERTAINTY):.0%} sure"
    return learnt, f"the best author is {names[top[0]]} ({sure}), and the next is {names[top[1]]}"


class CorpusStatistics:
    """Collects what `measure` gives for each segment, in order, and then learns from it."""

    def __init__(self) -> None:
        self.segments = 0
        # By position, so that the second pass need not run the checks again.
        self.findings: dict[int, Findings] = {}
        self.stock_answers, self.tfidf = StockAnswers(), TfIdf()
        self.qualities, translators = QualityLearner(), Numbering()
        self.signals: dict[str, WorkerValues] = defaultdict(lambda: WorkerValues(translators))
        self._estimates: dict[str, WorkerValues] = defaultdict(WorkerValues)
        self.summaries: list[str] = []  # for the user, on the judge and on estimates of a sample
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

    def learn(self, model: ConsensusModel, of_authors: bool) -> ConsensusModel:
        """A copy of `model`, which holds the user's options, with the learnt fields filled in."""
        stock_answers = dict.fromkeys(self.stock_answers.found(), True)
        tfidf = None if model.tfidf is None else self.tfidf
        model = replace(model, stock_answers=stock_answers, tfidf=tfidf)
        if not of_authors:
            return model
        model.workers, model.habits = self.qualities.estimate().qualities, {}
        with_reputations = {*catalogue.reputations_among(model.weights), *NEURAL}
        for name, log in sorted(self.signals.items()):
            model.habits[name] = _learn_signal(log, name in with_reputations)
            if name in catalogue.FLUENCY:
                model.habits[name].trust = self.fluency_trust()
        as_judges = []  # an estimate that covers most segments keeps its fitted weights
        for name, log in sorted(self._estimates.items()):
            model.habits[name], ranking = _learn_estimate(log)
            is_sample = 2 * len(log.sizes) < self.segments
            if name == JUDGE or is_sample:
                as_judges.append(name)
                self._summarize(name, len(log.sizes), ranking, is_sample)
        model.weights = model.weights | dict.fromkeys(as_judges, JUDGE_WEIGHT)
        model.weights |= {REPUTATION + name: REPUTATION_WEIGHT for name in as_judges}
        return model

    def _summarize(self, name: str, scored: int, ranking: str | None, is_sample: bool) -> None:
        path = JUDGE_FIELD if name == JUDGE else name.removeprefix(catalogue.ESTIMATE)
        read = f"{path} compares candidates in {scored:,} of {self.segments:,} segments"
        if ranking:
            self.summaries.append(f"{read}; by it {ranking}")
        elif is_sample:
            limit = "with no translators named there, it teaches nothing about the rest"
            self.summaries.append(f"{read}; {limit}")
