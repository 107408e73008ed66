"""Stage 3: a model, from the statistics of all the segments."""

from collections import defaultdict
from functools import cached_property

from msgspec.structs import replace

from corank_tools.checks.faults import Findings
from corank_tools.checks.rules.stock import StockAnswers
from corank_tools.selection.consensus.estimates import estimate_weights
from corank_tools.selection.consensus.fluency_trust import FluencyTrust
from corank_tools.selection.consensus.measure import SegmentStatistics
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.signals.catalogue import FLUENCY, NEURAL, is_estimate, reputations_among
from corank_tools.selection.signals.estimates import LearntEstimate, learn_estimate
from corank_tools.selection.signals.statistics import LeadLog, signal_statistics
from corank_tools.selection.workers.reliability import QualityLearner
from corank_tools.text.similarity import TfIdf


class CorpusStatistics:
    """Collects what `measure` gives for each segment, in order."""

    def __init__(self) -> None:
        self.segments = 0
        # By position, for the segments that have any. It spares checking them a second time.
        self.findings: dict[int, Findings] = {}
        self.stock_answers, self.tfidf = StockAnswers(), TfIdf()
        self.qualities, self.leads = QualityLearner(), LeadLog()
        self.fluency_trust = FluencyTrust()
        self._estimates: dict[str, LeadLog] = defaultdict(LeadLog)

    def add(self, segment: SegmentStatistics, position: int | None = None) -> None:
        if any(segment.findings):
            self.findings[self.segments if position is None else position] = segment.findings
        self.segments += 1
        self.stock_answers.add(segment.findings.outliers.values(), segment.subject)
        if segment.word_counts is not None:
            self.tfidf.add(segment.word_counts)
        self.qualities.add(segment.evidence)
        for authors, leads in segment.leads:
            self.leads.add(authors, {name: x for name, x in leads.items() if not is_estimate(name)})
            for name in filter(is_estimate, leads):
                self._estimates[name].add(authors, {name: leads[name]})
        self.fluency_trust.add(segment.fluency_products)

    @cached_property
    def estimates(self) -> dict[str, LearntEstimate]:
        """To be asked for once every segment has been added."""
        return {name: learn_estimate(log) for name, log in sorted(self._estimates.items())}


def learn(
    model: ConsensusModel, corpus: CorpusStatistics, of_authors: bool = True
) -> ConsensusModel:
    """A copy of `model`, which holds the user's choices, with all that the corpus showed."""
    model = replace(
        model,
        stock_answers=dict.fromkeys(corpus.stock_answers.found(), True),
        tfidf=None if model.tfidf is None else corpus.tfidf,
    )
    if not of_authors:
        return model
    statistics = signal_statistics(corpus.leads, {*reputations_among(model.weights), *NEURAL})
    for name in statistics.keys() & FLUENCY:
        statistics[name].trust = corpus.fluency_trust.estimate()
    return replace(
        model,
        workers=corpus.qualities.estimate().qualities,
        habits=statistics | {name: each.statistics for name, each in corpus.estimates.items()},
        weights=model.weights | estimate_weights(corpus.estimates, corpus.segments),
    )
