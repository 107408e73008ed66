"""consensus's first pass: what a corpus shows of its workers, with no gold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from corank_tools.metrics.arrays import Floats
from corank_tools.records import Record
from corank_tools.selection.consensus import ConsensusModel, contenders
from corank_tools.selection.pool import Pool
from corank_tools.selection.trust import FluencyTrust, products_in
from corank_tools.signals import supplied
from corank_tools.signals.checks.chatter import StockAnswers
from corank_tools.signals.checks.faults import Faults, Inspection, Strays, with_stock_answers
from corank_tools.signals.contest import Contest
from corank_tools.signals.registry import RECORD, SIGNALS
from corank_tools.signals.supplied import FLUENCY, NEURAL
from corank_tools.stream.lockstep import Steps
from corank_tools.workers.habits import HabitLearner
from corank_tools.workers.reliability import Evidence, QualityLearner, evidence_in

Leads = tuple[list[str | None], dict[str, bytes]]  # as `HabitLearner.add` takes them


class Lesson(NamedTuple):
    """One segment's."""

    faults: Faults
    strays: Strays
    subject: str  # what tells this segment from others
    word_counts: tuple[int, dict[str, int]] | None
    evidence: Evidence | None = None
    leads: Sequence[Leads] = ()
    fluency_products: Floats | None = None


def _supplied_leads(contest: Contest) -> Leads:
    names = [name for name in contest.supplied if name != "prior"]
    return contest.pool.translators, {n: supplied.centred(contest, n).tobytes() for n in names}


def _own_leads(contest: Contest, names: list[str]) -> Steps[Leads]:
    """Translators are judged by their own words, not by what editors made of them."""
    unedited = [place for place, is_edit in enumerate(contest.pool.is_edit) if not is_edit]
    if 1 < len(unedited) < len(contest):
        contest = replace(contest, pool=contest.pool.only(unedited), supplied={})
    leads = {}
    for name in names:
        yield
        values = SIGNALS[name](contest)
        leads[name] = (values - sum(values.tolist()) / len(values)).tobytes()
    return contest.pool.translators, leads


class Learner:
    """`measuring` may run anywhere. `absorb` takes its results in order. `finish` ends it."""

    def __init__(self, model: ConsensusModel, knows_workers: bool = True) -> None:
        self._model, self._knows_workers = model, knows_workers
        self._recorded = [n.removeprefix(RECORD) for n in model.weights if n.startswith(RECORD)]
        self._qualities, self._habits = QualityLearner(), HabitLearner()
        self._trust = FluencyTrust()
        self._stock, self._segments = StockAnswers(), 0
        self.faults: dict[int, Faults] = {}  # by the position of each segment that has any
        self._strays: dict[int, Strays] = {}

    def measuring(self, record: Record, pool: Pool) -> Steps[Lesson]:
        model, faults, strays = self._model, {}, {}
        if model.checks:
            inspection = Inspection(record, pool.as_written(record).texts)
            faults = yield from inspection.checking()
            yield
            strays = inspection.strays()
            yield
        subject = (record.get("source") or "\n".join(pool.texts)) if strays else ""
        rivals = contenders(pool, faults)
        contest = model.contest(record, rivals)  # so that a bad record is refused before it counts
        counts = model.tfidf.count(rivals.texts) if model.tfidf is not None else None
        if not self._knows_workers or len(rivals.texts) < 2 or len(faults) == len(pool.texts):
            return Lesson(faults, strays, subject, counts)
        yield
        evidence = evidence_in(rivals)
        yield
        leads = [_supplied_leads(contest)] if contest.supplied else []
        if any(rivals.translators):
            names = [name for name in self._recorded if name in SIGNALS and name not in NEURAL]
            leads.append((yield from _own_leads(contest, names)))
        products = products_in(contest) if model.tfidf is None else None
        return Lesson(faults, strays, subject, counts, evidence, leads, products)

    def absorb(self, lesson: Lesson) -> None:
        if lesson.faults:
            self.faults[self._segments] = lesson.faults
        if lesson.strays:
            self._strays[self._segments] = lesson.strays
            self._stock.add(lesson.strays.values(), lesson.subject)
        self._segments += 1
        self._trust.add(lesson.fluency_products)
        self._qualities.add(lesson.evidence)
        for leads in lesson.leads:
            self._habits.add(*leads)
        if self._model.tfidf is not None and lesson.word_counts is not None:
            self._model.tfidf.add(lesson.word_counts)

    def finish(self) -> None:
        model = self._model
        model.stock_answers = dict.fromkeys(self._stock.found(), True)
        for position, strays in self._strays.items():
            faults = self.faults.get(position, {})
            if faults := with_stock_answers(faults, strays, model.stock_answers):
                self.faults[position] = faults
        if self._knows_workers:
            model.workers, model.habits = (
                self._qualities.estimate().qualities,
                self._habits.estimate({*self._recorded, *NEURAL}),
            )
            for name in model.habits.keys() & FLUENCY:
                model.habits[name].trust = self._trust.estimate()
