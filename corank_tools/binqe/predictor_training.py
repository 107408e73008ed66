"""Train the predictor: its tables, its gate, its classifier or regression, and its outcomes."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.binqe.edit_history import HISTORY_NAMES, EditHistory, PostEdit, edit_of
from corank_tools.binqe.gate import train_gate, trials_of
from corank_tools.binqe.prediction import (
    JUDGED_NAMES,
    SIGNAL,
    Predictor,
    Target,
    found_faults,
)
from corank_tools.binqe.quest import QUEST_NAMES, QuestTables
from corank_tools.binqe.routing import Outcome
from corank_tools.binqe.rows import TrainingRow, common_signals, languages_of, signal_columns
from corank_tools.checks.relatedness.lexicon import (
    RELATEDNESS_NAMES,
    Lexicon,
    TokenPair,
    hold_out,
)
from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.core.errors import InputError

SAMPLE_ROWS = 10_000
MIN_PER_CLASS = 5
MIN_JUDGED = 30  # source sentences
_TABLE_TOKENS = 200  # of each text; keeps a model small whatever it was trained on
_EDITED_SHARE = 0.5  # of the rows must have a post-edit for their history to be used
_JUNK_QUANTILE = 0.03
_USELESS_HTER = 0.4  # for a row with no label: the cut that Turchi and Negri's labels come to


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
    from corank_tools.binqe.training import assign_folds, best_parameters, correlation, train_with

    folds, edits = assign_folds([row.group for row in rows]), [edit_of(row.pair) for row in rows]
    tables = gate = history = None
    is_unrelated = [False] * len(rows)
    if features_field is None:
        names = [*QUEST_NAMES, *RELATEDNESS_NAMES]
        pairs, pair_folds = _distinct_pairs(rows, folds)
        _, related, mismatched = hold_out(pairs, pair_folds, trials_of(rows, folds))
        vectors = np.hstack([_held_out_quest(rows, folds, pairs, pair_folds), related])
        tables = QuestTables.of(pairs)
        gate, is_unrelated = train_gate(rows, Lexicon.of(pairs), related, mismatched)
        if sum(edit is not None for edit in edits) >= _EDITED_SHARE * len(rows):
            history, names = _history(zip(rows, edits)), [*names, *HISTORY_NAMES]
            vectors = np.hstack([vectors, _held_out_history(rows, edits, folds)])
        signals = common_signals(rows)
        names += [SIGNAL + name for name in signals]
        vectors = np.hstack([vectors, signal_columns(rows, signals)])
    else:
        names = list(rows[0].numbers)
        vectors = np.array([[row.numbers[name] for name in names] for row in rows])

    labels = np.array([row.label for row in rows], float)
    mean, spread = float(labels.mean()), float(labels.std())
    direction: Literal[1, -1] = -1 if lower_is_better else 1
    y = labels.astype(int) if target is None else direction * (labels - mean) / spread
    # Labels are a noisy stand-in for what people think, so fitting them closely does harm.
    best = best_parameters(name, vectors, y, folds, jobs, cautious=features_field is None)
    classifier, scores = train_with(best, names, vectors, y, folds, jobs)
    learnt = None
    if target is not None:
        learnt = Target(target, mean, spread, direction, correlation(y, scores))
    poor = np.quantile(list(map(classifier.scorer(), vectors.tolist())), _JUNK_QUANTILE)
    junk_score = min(round(float(poor), 6), -1.0)
    with_judge, judged_scores = _with_judge(rows, scores, y)
    outcomes = _outcomes(rows, edits, scores, judged_scores, is_unrelated)
    checked = (classifier, features_field, tables, gate, True, junk_score, learnt)
    return Predictor(
        *checked, history, with_judge, outcomes, languages=languages_of(row.pair for row in rows)
    )


def _with_judge(
    rows: list[TrainingRow], scores: Floats, y: Any
) -> tuple[Classifier | None, dict[int, float]]:
    """A second model, of the first one's score and the judge's, and its held-out score by row.

    The first learns from every row, so a job may have the judge's scores for any of its rows.
    """
    from corank_tools.binqe.training import assign_folds, train_with

    read = [index for index, row in enumerate(rows) if row.judge is not None]
    good, poor = ({rows[i].group for i in read if (y[i] > 0) == side} for side in (True, False))
    if len(good | poor) < MIN_JUDGED or min(len(good), len(poor)) < MIN_PER_CLASS:
        return None, {}
    X = np.array([[scores[index], rows[index].judge] for index in read])
    folds = assign_folds([rows[index].group for index in read])
    # Two weights need little shrinking, and more would put its scores on another scale.
    parameters: dict[str, str | float] = {"alpha": 1} if y.dtype == float else {"C": 1}
    classifier, held_out = train_with(parameters, JUDGED_NAMES, X, y[read], folds)
    return classifier, dict(zip(read, held_out.round(6).tolist()))


def _outcomes(
    rows: list[TrainingRow],
    edits: list[PostEdit | None],
    scores: Floats,
    judged_scores: dict[int, float],
    is_unrelated: list[bool],
) -> list[Outcome]:
    """One for each row that was edited."""
    outcomes, sources = [], dict[int, int]()
    for index, (row, edit) in enumerate(zip(rows, edits)):
        if edit is not None:
            label = row.pair.get("label")
            outcome = Outcome(
                score=round(float(scores[index]), 6),
                judged_score=judged_scores.get(index),
                hter=edit.hter,
                is_useless=label == -1 if label in (1, -1) else edit.hter > _USELESS_HTER,
                is_junk=bool(is_unrelated[index] or found_faults(row.pair)),
                source=sources.setdefault(row.group, len(sources)),
                is_by_machine="machine_edit" in row.pair,
            )
            outcomes.append(outcome)
    return outcomes


def seems_reversed(predictor: Predictor, rows: list[TrainingRow]) -> bool:
    """Whether the target is taken to get worse as a text gets closer to its source."""
    if predictor.target is None or predictor.gate is None:
        return False
    score, features = predictor.gate.classifier.scorer(), predictor.gate.lexicon.features
    related = np.array([score(features(*map(str.split, row.texts[:2]))) for row in rows])
    rank_score = (
        np.array([row.label for row in rows]) - predictor.target.mean
    ) / predictor.target.spread
    correlation = predictor.target.direction * ratio(np.mean(rank_score * related), related.std())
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


def _distinct_pairs(rows: list[TrainingRow], folds: Ints) -> tuple[list[TokenPair], list[int]]:
    """With their folds. Several post-edits of one source would make its words look frequent."""
    one_each = {row.group: (row.texts, fold) for row, fold in zip(rows, folds.tolist())}.values()
    return [
        (source.split()[:_TABLE_TOKENS], good.split()[:_TABLE_TOKENS])
        for (source, _, good), _ in one_each
    ], [fold for _, fold in one_each]


def _held_out_quest(
    rows: list[TrainingRow], folds: Ints, pairs: list[TokenPair], pair_folds: list[int]
) -> Floats:
    """From tables that never saw the row, as will be true of new input."""
    vectors = np.empty((len(rows), len(QUEST_NAMES)))
    for held in set(pair_folds):
        tables = QuestTables.of([pair for pair, fold in zip(pairs, pair_folds) if fold != held])
        for index in np.flatnonzero(folds == held):
            vectors[index] = tables.features(*map(str.split, rows[index].texts[:2]))
    return vectors


def _history(edited: Iterable[tuple[TrainingRow, PostEdit | None]]) -> EditHistory:
    one_each = {row.group: edit for row, edit in edited if edit is not None}
    return EditHistory.of(list(one_each.values()))


def _held_out_history(rows: list[TrainingRow], edits: list[PostEdit | None], folds: Ints) -> Floats:
    vectors = np.empty((len(rows), len(HISTORY_NAMES)))
    for held in set(folds.tolist()):
        history = _history(both for both, fold in zip(zip(rows, edits), folds) if fold != held)
        for index in np.flatnonzero(folds == held):
            vectors[index] = history.features(*map(str.split, rows[index].texts[:2]))
    return vectors
