"""Predict an MT output's label from its source and translation alone."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.binqe.labelling import source_group
from corank_tools.binqe.quest import QUEST_NAMES, QuestTables
from corank_tools.errors import InputError, RecordError
from corank_tools.limits import check_length
from corank_tools.metrics.arrays import Ints
from corank_tools.metrics.tokenizers import lowercase_tokens
from corank_tools.records import (
    Record,
    check_shared_fields,
    field,
    label_of,
    numbers_in,
    references_of,
    text_field,
)
from corank_tools.stream.models import SavedModel

SAMPLE_ROWS = 10_000
MIN_PER_CLASS = 5
_TABLE_TOKENS = 200  # of each text; keeps a model small whatever it was trained on


class TrainingRow(NamedTuple):
    label: int
    group: int
    texts: tuple[str, ...]  # tokenized source, MT and correct translation, for built-in features
    numbers: dict[str, float]  # or the user's own


def _tokenized(text: str) -> list[str]:
    tokens = lowercase_tokens(text)
    check_length(tokens)
    return tokens.split()


def _source_and_mt(record: Record) -> tuple[list[str], list[str]]:
    return _tokenized(text_field(record, "source")), _tokenized(text_field(record, "mt"))


def _named_numbers(record: Record, path: str, names: Sequence[str] | None) -> dict[str, float]:
    value = field(record, path)
    if type(value) is not dict:
        value = {str(i): item for i, item in enumerate(value if type(value) is list else [value])}
    names = names or list(value)
    if len(value) != len(names) or not names:
        raise RecordError(f"{path}: expected {len(names) or 'some'} numbers, found {len(value)}")
    return dict(zip(names, numbers_in(value, names, path)))


class TrainingRows:
    """Reads labelled records. `measure` may run anywhere; `check` sees its results in order."""

    def __init__(self, features_field: str | None) -> None:
        self._field = features_field
        self._names: set[str] | None = None

    def measure(self, record: Record) -> TrainingRow:
        check_shared_fields(record)
        label, group = label_of(record), source_group(record)
        if self._field is not None:
            return TrainingRow(label, group, (), _named_numbers(record, self._field, None))
        source, mt = _source_and_mt(record)
        known = (
            [text_field(record, "post_edit")] if "post_edit" in record else references_of(record)
        )
        correct = _tokenized(known[0]) if known else mt
        return TrainingRow(label, group, tuple(map(" ".join, (source, mt, correct))), {})

    def check(self, row: TrainingRow) -> TrainingRow:
        self._names = self._names or set(row.numbers)
        if self._names != row.numbers.keys():
            raise RecordError(
                f"{self._field}: expected the same {len(self._names)} numbers as before"
            )
        return row


class Predictor(SavedModel):
    COMMAND: ClassVar[str] = "binqe-predict"

    classifier: Classifier
    features_field: str | None
    tables: QuestTables | None

    def __post_init__(self) -> None:
        built_in = self.tables is not None and tuple(self.classifier.features) == QUEST_NAMES
        if built_in == (self.features_field is not None):
            raise ValueError("it needs either a features field or the built-in features")

    def scorer(self) -> Callable[[Record], float]:
        score, names = self.classifier.scorer(), self.classifier.features

        def score_record(record: Record) -> float:
            check_shared_fields(record)
            if self.features_field is not None:
                return score(list(_named_numbers(record, self.features_field, names).values()))
            assert self.tables is not None
            return score(self.tables.features(*_source_and_mt(record)))

        return score_record


def train_predictor(
    rows: list[TrainingRow], features_field: str | None, name: ClassifierName, jobs: int = 1
) -> Predictor:
    for label in (1, -1):
        sources = len({row.group for row in rows if row.label == label})
        if sources < MIN_PER_CLASS:
            raise InputError(
                f"--train has {sources} source sentences labelled {label:+}, "
                f"and training needs {MIN_PER_CLASS} of each label"
            )
    from corank_tools.binqe.training import assign_folds, train

    folds = assign_folds([row.group for row in rows])
    if features_field is None:
        names, tables, vectors = list(QUEST_NAMES), _tables(rows), _held_out_features(rows, folds)
    else:
        names, tables = list(rows[0].numbers), None
        vectors = [[row.numbers[name] for name in names] for row in rows]
    classifier = train(name, names, vectors, [row.label for row in rows], folds, jobs)
    return Predictor(classifier, features_field, tables)


def _tables(rows: list[TrainingRow]) -> QuestTables:
    # Several post-edits of one source would make its words look frequent.
    texts = {row.group: row.texts for row in rows}.values()
    return QuestTables.of(
        [
            (source.split()[:_TABLE_TOKENS], good.split()[:_TABLE_TOKENS])
            for source, _, good in texts
        ]
    )


def _held_out_features(rows: list[TrainingRow], folds: Ints) -> list[list[float]]:
    """Each row's features from tables that never saw it, as will be true of new input."""
    vectors: list[list[float]] = [[] for _ in rows]
    for held in set(folds.tolist()):
        tables = _tables([row for row, fold in zip(rows, folds) if fold != held])
        for index in (folds == held).nonzero()[0]:
            source, mt, _ = rows[index].texts
            vectors[index] = tables.features(source.split(), mt.split())
    return vectors


def prediction_report(tally: Counter[Any], classifier: Classifier) -> Record:
    """`tally` counts (label, predicted), with None for a row that has no label."""
    totals = {label: tally[label, 1] + tally[label, -1] for label in (1, -1, None)}
    labelled = totals[1] + totals[-1]
    recalls = [tally[label, label] / totals[label] for label in (1, -1) if totals[label]]
    return {
        "rows": sum(totals.values()),
        "positive": sum(tally[label, 1] for label in totals),
        "negative": sum(tally[label, -1] for label in totals),
        "labelled": labelled,
        "accuracy": (tally[1, 1] + tally[-1, -1]) / labelled if labelled else None,
        "balanced_accuracy": sum(recalls) / 2 if len(recalls) == 2 else None,
        "cv_accuracy": classifier.cv_accuracy,
        "parameters": classifier.parameters,
        "training_rows": classifier.training_rows,
    }
