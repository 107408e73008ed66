"""A filter for MT output that is unrelated to its source, with few false refusals."""

import numpy as np

from corank_tools.binqe.classifier import Classifier
from corank_tools.binqe.risk import quantile_bound
from corank_tools.binqe.rows import TrainingRow, common_signals, signal_columns
from corank_tools.checks.relatedness.lexicon import (
    RELATEDNESS_NAMES,
    Lexicon,
    Tokens,
    Trial,
    is_long_enough,
)
from corank_tools.core.arrays import Floats, Ints
from corank_tools.core.stream.models import Stored

_MISMATCHES_PASSED = 0.002  # the filter is set to pass this share of mismatched pairs,
_REAL_REFUSED = 0.05  # unless it could then refuse more than this share of real output


class Gate(Stored):
    lexicon: Lexicon
    classifier: Classifier  # over the lexicon's features: positive for a translation
    least_adequacy: float | None = None  # a text with this much adequacy is never refused
    is_proven: bool = True  # false where too few sources were seen to bound what it refuses

    def __post_init__(self) -> None:
        if tuple(self.classifier.features) != RELATEDNESS_NAMES:
            raise ValueError("its gate was trained on other features")

    def applies_to(self, source: Tokens, mt: Tokens, adequacy: float | None = None) -> bool:
        least = self.least_adequacy
        is_adequate = least is not None and adequacy is not None and adequacy >= least
        return self.is_proven and not is_adequate and is_long_enough(source, mt)


def trials_of(rows: list[TrainingRow], folds: Ints) -> list[Trial]:
    """Half of the negative samples are the nearest in length, so length alone cannot decide."""
    trials = {}
    for fold in set(folds.tolist()):
        indices = np.flatnonzero(folds == fold).tolist()
        one_each = {rows[i].group: rows[i].texts[1] for i in indices}
        orders = [list(one_each), sorted(one_each, key=lambda group: len(one_each[group]))]
        negatives = [dict(zip(order, order[1:] + order[:1])) for order in orders]
        for index in indices:
            negative = one_each[negatives[index % 2][rows[index].group]]
            trials[index] = Trial(fold, *map(str.split, (*rows[index].texts[:2], negative)))
    return [trials[index] for index in range(len(rows))]


def train_gate(
    rows: list[TrainingRow], lexicon: Lexicon, real: Floats, mismatched: Floats
) -> tuple[Gate, list[bool]]:
    """Train the filter, and say out-of-fold whether it would refuse each row.

    It learns from one row of each source, since repeats would pass for further evidence.
    """
    from corank_tools.binqe.training import assign_folds, best_parameters, train_with

    indices = list({row.group: index for index, row in enumerate(rows)}.values())
    X, y = np.vstack([real[indices], mismatched[indices]]), np.repeat([1, -1], len(indices))
    folds = np.tile(assign_folds(indices), 2)
    best = best_parameters("logistic", X, y, folds)
    classifier, held_out = train_with(best, RELATEDNESS_NAMES, X, y, folds)
    of_real, of_mismatched = np.split(held_out, 2)

    texts = [(row.texts[0].split(), row.texts[1].split()) for row in rows]
    safe = quantile_bound(of_real[[is_long_enough(*texts[i]) for i in indices]], _REAL_REFUSED)
    strict = float(np.quantile(of_mismatched, 1 - _MISMATCHES_PASSED))
    cut = strict if safe is None else min(strict, safe)
    classifier.intercept -= cut
    gate = Gate(lexicon, classifier, is_proven=safe is not None)
    if "adequacy" in common_signals(rows):
        adequacy = signal_columns(rows, ["adequacy"])
        gate.least_adequacy = round(float(np.quantile(adequacy, _REAL_REFUSED)), 4)

    scores = np.array(list(map(classifier.scorer(), real.tolist())))
    scores[indices] = of_real - cut
    return gate, [
        bool(score <= 0) and gate.applies_to(*pair, row.numbers.get("adequacy"))
        for score, pair, row in zip(scores, texts, rows)
    ]
