"""Train the predictor: its tables, its relatedness filter, its classifier and its outcomes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.binqe.edit_history import HISTORY_NAMES, EditHistory, PostEdit, edit_of
from corank_tools.binqe.features import is_edited, note_unedited
from corank_tools.binqe.labelling import source_group
from corank_tools.binqe.prediction import (
    JUDGE_ADVICE,
    JUDGED_NAMES,
    MIN_JUDGED,
    SIDES,
    SIGNAL,
    Languages,
    Predictor,
    RelatednessFilter,
    Target,
    named_numbers,
    text_or_empty,
    tokenized,
)
from corank_tools.binqe.quest import QUEST_NAMES, QuestTables
from corank_tools.binqe.risk import Outcome, quantile_bound
from corank_tools.binqe.training import FOLDS, assign_folds, train, train_with
from corank_tools.checks.faults import check_text
from corank_tools.checks.relatedness.lexicon import (
    RELATEDNESS_NAMES,
    BilingualLexicon,
    Trial,
    hold_out,
    is_long_enough,
)
from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import (
    Record,
    check_shared_fields,
    label_of,
    number_field,
    references_of,
    text_field,
)
from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import JUDGE, judge_score, signals_of
from corank_tools.text.identification import identify
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer
from corank_tools.text.tokenizers import lowercase_tokens

SAMPLE_ROWS = 10_000
MIN_PER_CLASS = 5
_TABLE_TOKENS = 200  # of each text; keeps a model small whatever it was trained on
_EDITED_SHARE = 0.5  # of the rows must have a post-edit for their history to be used
_JUNK_QUANTILE = 0.03
_USELESS_HTER = 0.4  # for a row with no label: the cut that Turchi and Negri's labels come to
_SIGNAL_SHARE = 0.9  # of the rows must have a signal for it to be used
_LANGUAGE_SHARE = 0.05  # of the rows; a rarer language was not learnt
_MISMATCHES_PASSED = 0.002  # the relatedness filter is set to pass this share of mismatched pairs,
_REAL_REFUSED = 0.05  # unless it could then refuse more than this share of real output


@dataclass
class TrainingRow:
    label: float  # 1 or -1, or the number that --target names
    group: int
    pair: Record
    numbers: dict[str, float]  # the user's own features or, beside the built-in ones, the signals
    texts: tuple[str, ...] = ()  # the source, MT and correct translation, tokenized
    judge: float | None = None  # apart from the other signals, since any row may lack it
    fold: int = 0  # this and the rest are filled in during training
    edit: PostEdit | None = None
    judged_score: float | None = None
    is_unrelated: bool = False

    def tokens(self) -> tuple[list[str], list[str]]:
        return self.texts[0].split(), self.texts[1].split()

    def correct_pair(self) -> tuple[list[str], list[str]]:
        return self.texts[0].split()[:_TABLE_TOKENS], self.texts[2].split()[:_TABLE_TOKENS]


def training_row(record: Record, features: str | None, target: str | None) -> TrainingRow:
    check_shared_fields(record)
    label = label_of(record) if target is None else number_field(record, target)
    pair = {key: x for key, x in record.items() if key != "features"}  # which is bulky
    # Sources that differ only in case, spacing or tags have equal features, so share a fold.
    words = lowercase_tokens(normalizer(record)(record.get("source") or "")).split()
    group = source_group({"source": " ".join(words)} if words else record)
    if features is not None:
        return TrainingRow(label, group, pair, named_numbers(record, features, None))
    source, mt = text_field(record, "source"), text_field(record, "mt")
    known = [text_field(record, "post_edit")] if "post_edit" in record else references_of(record)
    texts = map(normalizer(record), (source, mt, known[0] if known else mt))
    signals = signals_of(record)
    signals.pop((target or "").removeprefix(SIGNAL), None)  # the target must not be a feature
    judge = judge_score(signals)
    signals.pop(JUDGE, None)
    tokens = tuple(" ".join(tokenized(text)) for text in texts)
    return TrainingRow(label, group, pair, signals, tokens, judge)


def _sample(
    labelled: Corpus, features: str | None, target: str | None, seed: int
) -> list[TrainingRow]:
    """The rows to train on, in random order."""
    sample, names = Reservoir[TrainingRow](SAMPLE_ROWS, seed), set[str]()

    def add(row: TrainingRow | None) -> None:
        if row is not None and features is not None:
            if names and names != row.numbers.keys():
                raise RecordError(f"{features}: expected the same {len(names)} numbers as before")
            names.update(row.numbers)
        sample.add(row)

    labelled.gather(
        lambda x: training_row(x, features, target) if is_edited(labelled, x) else None, add
    )
    note_unedited(labelled, "left out of training")
    return sample.items()


def learn_predictor(
    labelled: Corpus,
    features: str | None,
    name: ClassifierName,
    seed: int,
    target: str | None,
    lower_is_better: bool,
) -> Predictor:
    rows = _sample(labelled, features, target, seed)
    _check_enough(rows, target)
    folds = assign_folds([row.group for row in rows])
    for row, fold in zip(rows, folds.tolist()):
        row.fold, row.edit = fold, edit_of(row.pair)

    tables = gate = history = None
    if features is None:
        names = [*QUEST_NAMES, *RELATEDNESS_NAMES]
        tables, quest = _out_of_fold(QuestTables.of, TrainingRow.correct_pair, rows)
        gate, related = _train_filter(rows)
        columns = [quest, related]
        if sum(row.edit is not None for row in rows) >= _EDITED_SHARE * len(rows):
            history, rates = _out_of_fold(EditHistory.of, lambda row: row.edit, rows)
            names, columns = [*names, *HISTORY_NAMES], [*columns, rates]
        signals = _common_signals(rows)
        names += [SIGNAL + signal for signal in signals]
        X = np.hstack([*columns, _signal_columns(rows, signals)])
    else:
        names = list(rows[0].numbers)
        X = np.array([[row.numbers[key] for key in names] for row in rows])

    labels = np.array([row.label for row in rows], float)
    mean, spread = float(labels.mean()), float(labels.std())
    direction: Literal[1, -1] = -1 if lower_is_better else 1
    y = labels.astype(int) if target is None else direction * (labels - mean) / spread
    # Labels are a noisy stand-in for what people think, so fitting them closely does harm.
    classifier, scores = train(name, names, X, y, folds, labelled.jobs, cautious=features is None)
    poor = np.quantile(list(map(classifier.score, X.tolist())), _JUNK_QUANTILE)
    predictor = Predictor(classifier, features, tables, gate, checks=True, history=history)
    predictor.junk_score = min(round(float(poor), 6), -1.0)
    predictor.with_judge = _with_judge(rows, scores, y)
    predictor.outcomes, predictor.languages = _outcomes(rows, scores), _languages_of(rows)
    if target is not None:
        predictor.target = Target(target, mean, spread, direction, _correlation(y, scores))
    _warn_of_weakness(labelled.note, predictor, rows, y)
    return predictor


def _warn_of_weakness(
    note: Callable[[str], None], predictor: Predictor, rows: list[TrainingRow], y: Any
) -> None:
    features, gate, target = predictor.features_field, predictor.gate, predictor.target
    advice = "add rows" if features or predictor.signals else "add rows, or mt-signals' signals"
    if predictor.with_judge is None or predictor.with_judge.is_near_chance():
        predictor.classifier.warn_if_near_chance(note, advice)
    rare = {name for row in rows for name in row.numbers} - {*predictor.signals}
    if rare and features is None:
        note(f"warning: too few training rows have the signals {', '.join(sorted(rare))}")
    if predictor.with_judge is None and (read := sum(row.judge is not None for row in rows)):
        note(f"warning: only {read} training rows have signals.{JUDGE}; {JUDGE_ADVICE}")
    if target is not None and gate is not None:
        related = [gate.classifier.score(gate.lexicon.features(*row.tokens())) for row in rows]
        if _correlation(y, np.array(related)) < -2 / len(rows) ** 0.5:  # two standard errors
            advice = "drop" if target.direction < 0 else "if it is a cost, give"
            note(
                "warning: the translations that fit their sources best have the worst "
                f"{target.field}; {advice} --lower-is-better"
            )


def _correlation(centred: Floats, scores: Floats) -> float:
    return float(ratio(np.mean(centred * (scores - scores.mean())), centred.std() * scores.std()))


def _with_judge(rows: list[TrainingRow], scores: Floats, y: Any) -> Classifier | None:
    """A second model that combines our score with the judge's. Sets the rows' `judged_score`.

    The first learns from every row, so a job may have the judge's scores for any of its rows.
    """
    read = [index for index, row in enumerate(rows) if row.judge is not None]
    good, poor = ({rows[i].group for i in read if (y[i] > 0) == side} for side in (True, False))
    if len(good | poor) < MIN_JUDGED or min(len(good), len(poor)) < MIN_PER_CLASS:
        return None
    X = np.array([[scores[index], rows[index].judge] for index in read])
    folds = assign_folds([rows[index].group for index in read])
    # Two weights need little shrinking, and more would put its scores on another scale.
    parameters: dict[str, str | float] = {"alpha": 1} if y.dtype == float else {"C": 1}
    classifier, held_out = train_with(parameters, JUDGED_NAMES, X, y[read], folds)
    for index, score in zip(read, held_out.round(6).tolist()):
        rows[index].judged_score = score
    return classifier


def _outcomes(rows: list[TrainingRow], scores: Floats) -> list[Outcome]:
    """One for each row that was edited."""
    outcomes, sources = [], dict[int, int]()
    for row, score in zip(rows, scores.tolist()):
        if row.edit is not None:
            label = row.pair.get("label")
            outcome = Outcome(
                score=round(score, 6),
                judged_score=row.judged_score,
                hter=row.edit.hter,
                is_useless=label == -1 if label in (1, -1) else row.edit.hter > _USELESS_HTER,
                is_junk=bool(row.is_unrelated or check_text(row.pair, row.pair["mt"])),
                source=sources.setdefault(row.group, len(sources)),
                is_by_machine="machine_edit" in row.pair,
            )
            outcomes.append(outcome)
    return outcomes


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


def _out_of_fold(
    fit: Callable[[Any], Any], example_of: Callable[[TrainingRow], Any], rows: list[TrainingRow]
) -> tuple[Any, Floats]:
    """A table of the rows' examples, and each row's features from a table without its fold.

    Each source gives one example, since repeats would make its words look frequent.
    """
    examples = {row.group: (x, row.fold) for row in rows if (x := example_of(row))}.values()
    vectors: dict[int, list[float]] = {}
    for held_out in range(FOLDS):
        table = fit([example for example, fold in examples if fold != held_out])
        own = {index: row for index, row in enumerate(rows) if row.fold == held_out}
        vectors |= {index: table.features(*row.tokens()) for index, row in own.items()}
    features = np.array([vectors[index] for index in range(len(rows))])
    return fit([example for example, _ in examples]), features


def _common_signals(rows: list[TrainingRow]) -> list[str]:
    """The signals that most rows have. Blank texts get none, so they do not count."""
    readable = [row for row in rows if all(row.texts[:2])]
    counts = Counter(name for row in readable for name in row.numbers)
    return sorted(name for name, count in counts.items() if count >= _SIGNAL_SHARE * len(readable))


def _signal_columns(rows: list[TrainingRow], names: list[str]) -> Floats:
    values = np.array([[row.numbers.get(name, np.nan) for name in names] for row in rows])
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def _languages_of(rows: list[TrainingRow]) -> list[Languages]:
    """The language pairs of the training rows, as stated or else as identified."""
    groups: dict[tuple[str | None, ...], list[Record]] = defaultdict(list)
    for row in rows:
        groups[tuple(base_of(row.pair.get(key)) for key, _ in SIDES)].append(row.pair)
    found = []
    for stated, own in groups.items():
        texts = (" ".join(text_or_empty(pair, key) for pair in own[:100]) for _, key in SIDES)
        source, target = (code or identify(text) for code, text in zip(stated, texts))
        if len(own) >= _LANGUAGE_SHARE * len(rows):
            found.append((source, target))
    return found


def _trials_of(rows: list[TrainingRow], distinct: list[TrainingRow]) -> Iterator[Trial]:
    """Half of the negative samples are the nearest in length, so length alone cannot decide."""
    negatives = {}
    for fold in range(FOLDS):
        own = [row for row in distinct if row.fold == fold]
        for half, order in enumerate((own, sorted(own, key=lambda row: len(row.texts[1])))):
            for row, following in zip(order, order[1:] + order[:1]):
                negatives[half, row.group] = following.texts[1]
    for index, row in enumerate(rows):
        yield Trial(row.fold, *row.tokens(), negatives[index % 2, row.group].split())


def _train_filter(rows: list[TrainingRow]) -> tuple[RelatednessFilter, Floats]:
    """The relatedness filter, and the rows' out-of-fold features. Sets their `is_unrelated`.

    It learns from one row of each source, since repeats would pass for further evidence.
    """
    indices = list({row.group: index for index, row in enumerate(rows)}.values())
    distinct = [rows[index] for index in indices]
    pairs, folds = [row.correct_pair() for row in distinct], [row.fold for row in distinct]
    _, real, mismatched = hold_out(pairs, folds, list(_trials_of(rows, distinct)))
    X, y = np.vstack([real[indices], mismatched[indices]]), np.repeat([1, -1], len(indices))
    classifier, held_out = train("logistic", RELATEDNESS_NAMES, X, y, np.tile(folds, 2))
    of_real, of_mismatched = np.split(held_out, 2)

    is_long = [is_long_enough(*row.tokens()) for row in distinct]
    safe = quantile_bound(of_real[is_long], _REAL_REFUSED)
    strict = float(np.quantile(of_mismatched, 1 - _MISMATCHES_PASSED))
    cut = strict if safe is None else min(strict, safe)
    classifier.intercept -= cut
    gate = RelatednessFilter(BilingualLexicon.of(pairs), classifier, is_proven=safe is not None)
    if "adequacy" in _common_signals(rows):
        adequacy = _signal_columns(rows, ["adequacy"])
        gate.least_adequacy = round(float(np.quantile(adequacy, _REAL_REFUSED)), 4)

    scores = np.array(list(map(classifier.score, real.tolist())))
    scores[indices] = of_real - cut
    for row, is_low in zip(rows, (scores <= 0).tolist()):
        row.is_unrelated = is_low and gate.applies_to(*row.tokens(), row.numbers.get("adequacy"))
    return gate, real
