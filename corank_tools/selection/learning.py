"""consensus's first pass: what a corpus shows of its workers, with no gold."""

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
from corank_tools.workers.habits import HabitLearner
from corank_tools.workers.reliability import Evidence, QualityLearner, evidence_in


class Lesson(NamedTuple):
    """One segment's."""

    faults: Faults
    strays: Strays
    subject: str  # what tells this segment from others
    evidence: Evidence | None
    translators: list[str | None]
    leads: dict[str, bytes] | None
    fluency_products: Floats | None
    word_counts: tuple[int, dict[str, int]] | None


def _lead(contest: Contest, name: str) -> bytes:
    if name in contest.supplied:
        return supplied.centred(contest, name).tobytes()
    values = SIGNALS[name](contest)
    return bytes(values - values.sum() / len(values))


class Learner:
    """`measure` may run anywhere. `absorb` takes its results in order. `finish` fills the model."""

    def __init__(self, model: ConsensusModel, knows_workers: bool = True) -> None:
        self._model, self._knows_workers = model, knows_workers
        self._recorded = [n.removeprefix(RECORD) for n in model.weights if n.startswith(RECORD)]
        self._qualities, self._habits = QualityLearner(), HabitLearner()
        self._trust = FluencyTrust()
        self._stock, self._segments = StockAnswers(), 0
        self.faults: dict[int, Faults] = {}  # by the position of each segment that has any
        self._strays: dict[int, Strays] = {}

    def measure(self, record: Record, pool: Pool) -> Lesson:
        model, faults, strays = self._model, {}, {}
        if model.checks:
            inspection = Inspection(record, pool.as_written(record).texts)
            faults, strays = inspection.faults(), inspection.strays()
        subject = (record.get("source") or "\n".join(pool.texts)) if strays else ""
        rivals = contenders(pool, faults)
        contest = model.contest(record, rivals)  # so that a bad record is refused before it counts
        teaches = self._knows_workers and len(rivals.texts) > 1 and len(faults) < len(pool.texts)
        # Nobody's record can be learnt where nobody is named.
        names = [n for n in self._recorded if n not in NEURAL] if any(rivals.translators) else []
        names += [name for name in contest.supplied if name != "prior"]
        return Lesson(
            faults,
            strays,
            subject,
            evidence_in(rivals) if teaches else None,
            rivals.translators,
            {name: _lead(contest, name) for name in names} if teaches else None,
            products_in(contest) if teaches and model.tfidf is None else None,
            model.tfidf.count(rivals.texts) if model.tfidf is not None else None,
        )

    def absorb(self, lesson: Lesson) -> None:
        if lesson.faults:
            self.faults[self._segments] = lesson.faults
        if lesson.strays:
            self._strays[self._segments] = lesson.strays
            self._stock.add(lesson.strays.values(), lesson.subject)
        self._segments += 1
        self._trust.add(lesson.fluency_products)
        self._qualities.add(lesson.evidence)
        if lesson.leads is not None:
            self._habits.add(lesson.translators, lesson.leads)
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
