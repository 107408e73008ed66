"""Train the predictor: its tables, its gate, and its classifier or regression."""

from collections import Counter
from typing import Literal

import numpy as np

from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.binqe.prediction import SIGNAL, Predictor, Target
from corank_tools.binqe.quest import QUEST_NAMES, QuestTables
from corank_tools.binqe.relatedness import RELATEDNESS_NAMES, Gate, Lexicon
from corank_tools.binqe.rows import TrainingRow
from corank_tools.errors import InputError
from corank_tools.metrics.arrays import Floats, Ints, ratio

SAMPLE_ROWS = 10_000
MIN_PER_CLASS = 5
_TABLE_TOKENS = 200  # of each text; keeps a model small whatever it was trained on
_SIGNAL_SHARE = 0.9  # of the rows must have a signal for it to be used
_MISMATCHES_PASSED = 0.002  # the gate is set to pass this share of them,
_REAL_REFUSED = 0.05  # unless it would then refuse more than this share of real output
_JUNK_QUANTILE = 0.03


def train_predictor(
    rows: list[TrainingRow],
    features_field: str | None,
    name: ClassifierName,
    jobs: int = 1,
    target: str | None = None,
    lower_is_better: bool = False,
) -> Predictor:
    """The rows must be in random order."""
    _check_enough(rows, target)
    from corank_tools.binqe.training import assign_folds, train, train_regression

    folds, tables, gate = assign_folds([row.group for row in rows]), None, None
    if features_field is None:
        signals = common_signals(rows)
        names = [*QUEST_NAMES, *RELATEDNESS_NAMES, *(SIGNAL + name for name in signals)]
        held_out, mismatched = _held_out_features(rows, folds)
        vectors = np.hstack([held_out, _signal_columns(rows, signals)])
        tables, lexicon = _tables(rows)
        gate = Gate(lexicon, _gate(held_out[:, len(QUEST_NAMES) :], mismatched, folds))
        if "adequacy" in signals:
            adequacy = vectors[:, names.index(SIGNAL + "adequacy")]
            gate.least_adequacy = round(float(np.quantile(adequacy, _REAL_REFUSED)), 4)
    else:
        names = list(rows[0].numbers)
        vectors = np.array([[row.numbers[name] for name in names] for row in rows])
    labels, learnt = np.array([row.label for row in rows]), None
    if target is None:
        # Labels are a noisy stand-in for what people think, so fitting them closely does harm.
        classes, cautious = labels.astype(int).tolist(), features_field is None
        classifier = train(name, names, vectors.tolist(), classes, folds, jobs, cautious)
    else:
        mean, spread = float(labels.mean()), float(labels.std())
        direction: Literal[1, -1] = -1 if lower_is_better else 1
        merit = direction * (labels - mean) / spread
        classifier, correlation = train_regression(name, names, vectors, merit, folds, jobs)
        learnt = Target(target, mean, spread, direction, correlation)
    poor = np.quantile(list(map(classifier.scorer(), vectors.tolist())), _JUNK_QUANTILE)
    junk_score = min(round(float(poor), 6), -1.0)
    return Predictor(classifier, features_field, tables, gate, True, junk_score, learnt)


def seems_reversed(predictor: Predictor, rows: list[TrainingRow]) -> bool:
    """Whether the target is taken to get worse as a text gets closer to its source."""
    if predictor.target is None or predictor.gate is None:
        return False
    score, features = predictor.gate.classifier.scorer(), predictor.gate.lexicon.features
    related = np.array([score(features(*map(str.split, row.texts[:2]))) for row in rows])
    merit = (
        np.array([row.label for row in rows]) - predictor.target.mean
    ) / predictor.target.spread
    correlation = predictor.target.direction * ratio(np.mean(merit * related), related.std())
    return bool(correlation < -2 / len(rows) ** 0.5)


def _check_enough(rows: list[TrainingRow], target: str | None) -> None:
    if target is not None:
        if (sources := len({row.group for row in rows})) < 2 * MIN_PER_CLASS:
            raise InputError(
                f"--train has {sources} source sentences, and training needs {2 * MIN_PER_CLASS}"
            )
        if len({row.label for row in rows}) < 2:
            raise InputError(f"--target: {target} is the same in every row of --train")
        return
    for label in (1, -1):
        sources = len({row.group for row in rows if row.label == label})
        if sources < MIN_PER_CLASS:
            raise InputError(
                f"--train has {sources} source sentences labelled {label:+}, "
                f"and training needs {MIN_PER_CLASS} of each label"
            )


def common_signals(rows: list[TrainingRow]) -> list[str]:
    """Among the rows that could have any: a blank text gets none."""
    readable = [row for row in rows if all(row.texts[:2])]
    counts = Counter(name for row in readable for name in row.numbers)
    return sorted(name for name, count in counts.items() if count >= _SIGNAL_SHARE * len(readable))


def _signal_columns(rows: list[TrainingRow], names: list[str]) -> Floats:
    values = np.array([[row.numbers.get(name, np.nan) for name in names] for row in rows])
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def _tables(rows: list[TrainingRow]) -> tuple[QuestTables, Lexicon]:
    # Several post-edits of one source would make its words look frequent.
    texts = {row.group: row.texts for row in rows}.values()
    pairs = [
        (source.split()[:_TABLE_TOKENS], good.split()[:_TABLE_TOKENS]) for source, _, good in texts
    ]
    return QuestTables.of(pairs), Lexicon.of(pairs)


def _held_out_features(rows: list[TrainingRow], folds: Ints) -> tuple[Floats, Floats]:
    """From tables that never saw the row, as will be true of new input.

    Also the lexicon's features for each source against another's output. For half of them that is
    the nearest in length, so that the gate cannot go by length alone.
    """
    vectors: list[list[float]] = [[] for _ in rows]
    mismatched = vectors.copy()
    for held in set(folds.tolist()):
        tables, lexicon = _tables([row for row, fold in zip(rows, folds) if fold != held])
        places = np.flatnonzero(folds == held).tolist()
        one_each = {rows[i].group: rows[i].texts[1] for i in places}
        orders = [list(one_each), sorted(one_each, key=lambda group: len(one_each[group]))]
        strangers = [dict(zip(order, order[1:] + order[:1])) for order in orders]
        for index in places:
            source, mt, _ = map(str.split, rows[index].texts)
            vectors[index] = tables.features(source, mt) + lexicon.features(source, mt)
            other = one_each[strangers[index % 2][rows[index].group]]
            mismatched[index] = lexicon.features(source, other.split())
    return np.array(vectors), np.array(mismatched)


def _gate(real: Floats, mismatched: Floats, folds: Ints) -> Classifier:
    from corank_tools.binqe.training import train

    vectors, labels = np.vstack([real, mismatched]).tolist(), [1] * len(real) + [-1] * len(real)
    gate = train("logistic", RELATEDNESS_NAMES, vectors, labels, np.tile(folds, 2))
    of_real, of_mismatched = np.split(np.array(list(map(gate.scorer(), vectors))), 2)
    strict = np.quantile(of_mismatched, 1 - _MISMATCHES_PASSED)
    gate.intercept -= float(min(strict, np.quantile(of_real, _REAL_REFUSED)))
    return gate
