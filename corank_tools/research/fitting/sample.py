"""A corpus as arrays: each candidate's signals, as consensus would read them, and its merit."""

from dataclasses import dataclass

import numpy as np

from corank_tools.core.arrays import Flags, Floats, Ints
from corank_tools.research.fitting.corpora import FittingCorpus
from corank_tools.selection.consensus.learn import CorpusStatistics, learn, measure
from corank_tools.selection.consensus.model import ConsensusModel, Weights
from corank_tools.selection.consensus.score import check, contenders, signal_context
from corank_tools.selection.signals.catalogue import SignalName, signal_table


@dataclass
class MeasuredCorpus:
    """A row for each candidate that passes the checks, centred within its segment."""

    name: str
    group: str
    weight: float
    columns: dict[SignalName, Floats]
    merit: Floats  # over a random choice, as a share of the most that can be gained
    segment: Ints
    is_fitted: Flags  # for each segment

    @property
    def starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.segment, prepend=-1))

    def scores(self, weights: Weights) -> Floats:
        parts = (weight * self.columns[name] for name, weight in weights.items())
        return sum(parts, np.zeros(len(self.merit)))

    def winners(self, weights: Weights) -> Ints:
        """Their rows. A tie goes to the earlier."""
        return np.lexsort((-self.scores(weights).round(9), self.segment))[self.starts]

    def gain(self, weights: Weights) -> float:
        return 100 * float(self.merit[self.winners(weights)].sum())


def measured(corpus: FittingCorpus, model: ConsensusModel) -> MeasuredCorpus:
    """`model` names the signals, by its weights."""
    statistics, checked = CorpusStatistics(), []
    for record in corpus.records:
        pool = corpus.view(record)
        findings = check(model, record, pool)
        statistics.add(measure(model, record, pool, findings))
        checked.append((record, pool, findings))
    model = learn(model, statistics)
    signals, merits, is_fitted, possible = [], [], [], 0.0
    for record, pool, findings in checked:
        if len(pool.texts) < 2:
            continue
        rivals = contenders(pool, findings.given(model.stock_answers).faults)
        merit = corpus.merit(record, pool)
        possible += merit.max() - merit.mean()
        merits.append(merit[np.isin(pool.indices, rivals.indices)] - merit.mean())
        table = signal_table(signal_context(model, record, rivals), model.weights)
        signals.append(table.centred().values)
        is_fitted.append(corpus.is_fitted(record))
    return MeasuredCorpus(
        corpus.name,
        corpus.group,
        corpus.weight,
        dict(zip(model.weights, np.concatenate(signals).T)),
        np.concatenate(merits) / possible,
        np.repeat(np.arange(len(merits)), [len(merit) for merit in merits]),
        np.array(is_fitted),
    )
