"""A corpus as arrays: each candidate's signals, as consensus would read them, and its merit."""

from dataclasses import dataclass

import numpy as np

from corank_tools.fitting.corpora import Corpus
from corank_tools.metrics.arrays import Flags, Floats, Ints
from corank_tools.selection.consensus import ConsensusModel, contenders
from corank_tools.selection.fitted import Weights
from corank_tools.selection.learning import Learner
from corank_tools.signals.registry import SignalName, measure
from corank_tools.stream.lockstep import finished


@dataclass
class Sample:
    """A row for each candidate that passes the checks, centred within its segment."""

    name: str
    group: str
    say: float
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


def sample_of(corpus: Corpus, model: ConsensusModel) -> Sample:
    """`model` names the signals, by its weights, and is filled in with the corpus's workers."""
    learner = Learner(model)
    pools = list(map(corpus.view, corpus.records))
    for record, pool in zip(corpus.records, pools):
        learner.absorb(finished(learner.measuring(record, pool)))
    learner.finish()
    signals, merits, is_fitted, possible = [], [], [], 0.0
    for position, (record, pool) in enumerate(zip(corpus.records, pools)):
        if len(pool.texts) < 2:
            continue
        rivals = contenders(pool, learner.faults.get(position, {}))
        merit = corpus.merit(record, pool)
        possible += merit.max() - merit.mean()
        merits.append(merit[np.isin(pool.indices, rivals.indices)] - merit.mean())
        values = measure(model.contest(record, rivals), model.weights).values
        signals.append(values - values.mean(axis=0))
        is_fitted.append(corpus.is_fitted(record))
    return Sample(
        corpus.name,
        corpus.group,
        corpus.say,
        dict(zip(model.weights, np.concatenate(signals).T)),
        np.concatenate(merits) / possible,
        np.repeat(np.arange(len(merits)), [len(merit) for merit in merits]),
        np.array(is_fitted),
    )
