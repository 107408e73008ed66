"""Train the predictor: its tables, its relatedness filter, its classifier and its outcomes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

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
    found_faults,
    named_numbers,
    text_or_empty,
    tokenized,
)
from corank_tools.binqe.quest import QUEST_NAMES, QuestTables
from corank_tools.binqe.risk import Outcome, quantile_bound
from corank_tools.binqe.training import assign_folds, correlation, train, train_with
from corank_tools.checks.relatedness.lexicon import (
    RELATEDNESS_NAMES,
    BilingualLexicon,
    TokenPair,
    Trial,
    hold_out,
    is_long_enough,
)
from corank_tools.core.arrays import Floats, Ints, ratio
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


class TrainingRow(NamedTuple):
    label: float  # 1 or -1, or the number that --target names
    group: int
    texts: tuple[str, ...]  # tokenized source, MT and correct translation, for built-in features
    numbers: dict[str, float]  # the user's own features or, beside the built-in ones, the signals
    judge: float | None = None  # apart from the other signals, since any row may lack it
    pair: Record = {}


def training_row(record: Record, features: str | None, target: str | None) -> TrainingRow:
    check_shared_fields(record)
    label = label_of(record) if target is None else number_field(record, target)
    pair = {key: x for key, x in record.items() if key != "features"}  # which is bulky
    # Sources that differ only in case, spacing or tags have equal features, so share a fold.
    words = lowercase_tokens(normalizer(record)(record.get("source") or "")).split()
    group = source_group({"source": " ".join(words)} if words else record)
    if features is not None:
        return TrainingRow(label, group, (), named_numbers(record, features, None), pair=pair)
    source, mt = text_field(record, "source"), text_field(record, "mt")
    known = [text_field(record, "post_edit")] if "post_edit" in record else references_of(record)
    texts = map(normalizer(record), (source, mt, known[0] if known else mt))
    signals = signals_of(record)
    signals.pop((target or "").removeprefix(SIGNAL), None)  # the target must not be a feature
    judge = judge_score(signals)
    signals.pop(JUDGE, None)
    tokens = tuple(" ".join(tokenized(text)) for text in texts)
    return TrainingRow(label, group, tokens, signals, judge, pair)


def learn_predictor(
    labelled: Corpus,
    features: str | None,
    classifier: ClassifierName,
    seed: int,
    target: str | None,
    lower_is_better: bool,
) -> Predictor:
    """Train on a sample of the rows, and warn of anything that weakens the result."""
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
    rows = sample.items()
    predictor = _train(rows, features, classifier, labelled.jobs, target, lower_is_better)
    advice = "add rows" if features or predictor.signals else "add rows, or mt-signals' signals"
    if predictor.with_judge is None or predictor.with_judge.is_near_chance():
        predictor.classifier.warn_if_near_chance(labelled.note, advice)
    rare = {name for row in rows for name in row.numbers} - {*predictor.signals}
    if rare and features is None:
        labelled.note(f"warning: too few training rows have the signals {', '.join(sorted(rare))}")
    if predictor.with_judge is None and (read := sum(row.judge is not None for row in rows)):
        labelled.note(f"warning: only {read} training rows have signals.{JUDGE}; {JUDGE_ADVICE}")
    if _seems_reversed(predictor, rows):
        labelled.note(
            f"warning: the translations that fit their sources best have the worst {target}; "
            f"{'drop' if lower_is_better else 'if it is a cost, give'} --lower-is-better"
        )
    return predictor


def _train(
    rows: list[TrainingRow],
    features_field: str | None,
    name: ClassifierName,
    jobs: int,
    target: str | None,
    lower_is_better: bool,
) -> Predictor:
    """The rows must be in random order."""
    _check_enough(rows, target)
    folds, edits = assign_folds([row.group for row in rows]), [edit_of(row.pair) for row in rows]
    tables = gate = history = None
    is_unrelated = [False] * len(rows)
    if features_field is None:
        names = [*QUEST_NAMES, *RELATEDNESS_NAMES]
        pairs, pair_folds = _distinct_pairs(rows, folds)
        _, related, mismatched = hold_out(pairs, pair_folds, _trials_of(rows, folds))
        tables, quest = _out_of_fold(QuestTables.of, list(zip(pairs, pair_folds)), rows, folds)
        vectors = np.hstack([quest, related])
        gate, is_unrelated = _train_filter(rows, BilingualLexicon.of(pairs), related, mismatched)
        if sum(edit is not None for edit in edits) >= _EDITED_SHARE * len(rows):
            one_each = {row.group: (x, fold) for row, x, fold in zip(rows, edits, folds) if x}
            history, rates = _out_of_fold(EditHistory.of, list(one_each.values()), rows, folds)
            vectors, names = np.hstack([vectors, rates]), [*names, *HISTORY_NAMES]
        signals = _common_signals(rows)
        names += [SIGNAL + name for name in signals]
        vectors = np.hstack([vectors, _signal_columns(rows, signals)])
    else:
        names = list(rows[0].numbers)
        vectors = np.array([[row.numbers[name] for name in names] for row in rows])

    labels = np.array([row.label for row in rows], float)
    mean, spread = float(labels.mean()), float(labels.std())
    direction: Literal[1, -1] = -1 if lower_is_better else 1
    y = labels.astype(int) if target is None else direction * (labels - mean) / spread
    # Labels are a noisy stand-in for what people think, so fitting them closely does harm.
    classifier, scores = train(name, names, vectors, y, folds, jobs, features_field is None)
    learnt = None
    if target is not None:
        learnt = Target(target, mean, spread, direction, correlation(y, scores))
    poor = np.quantile(list(map(classifier.scorer(), vectors.tolist())), _JUNK_QUANTILE)
    junk_score = min(round(float(poor), 6), -1.0)
    with_judge, judged_scores = _with_judge(rows, scores, y)
    outcomes = _outcomes(rows, edits, scores, judged_scores, is_unrelated)
    checked = (classifier, features_field, tables, gate, True, junk_score, learnt)
    return Predictor(
        *checked, history, with_judge, outcomes, languages=_languages_of(row.pair for row in rows)
    )


def _with_judge(
    rows: list[TrainingRow], scores: Floats, y: Any
) -> tuple[Classifier | None, dict[int, float]]:
    """A second model that combines our score with the judge's, and its out-of-fold scores.

    The first learns from every row, so a job may have the judge's scores for any of its rows.
    """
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


def _seems_reversed(predictor: Predictor, rows: list[TrainingRow]) -> bool:
    """Whether --target correlates negatively with relatedness, as a cost would."""
    if predictor.target is None or predictor.gate is None:
        return False
    score, features = predictor.gate.classifier.scorer(), predictor.gate.lexicon.features
    related = np.array([score(features(*map(str.split, row.texts[:2]))) for row in rows])
    target = predictor.target
    labels = target.direction * (np.array([row.label for row in rows]) - target.mean)
    return bool(
        ratio(np.mean(labels / target.spread * related), related.std()) < -2 / len(rows) ** 0.5
    )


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
    """One pair for each source, and its fold. Repeats would make its words look frequent."""
    one_each = {row.group: (row.texts, fold) for row, fold in zip(rows, folds.tolist())}.values()
    return [
        (source.split()[:_TABLE_TOKENS], good.split()[:_TABLE_TOKENS])
        for (source, _, good), _ in one_each
    ], [fold for _, fold in one_each]


def _out_of_fold(
    fit: Callable[[Any], Any], examples: list[tuple[Any, int]], rows: list[TrainingRow], folds: Ints
) -> tuple[Any, Floats]:
    """A table of all the examples, and each row's features from a table without its fold."""
    vectors = {}
    for held in set(folds.tolist()):
        table = fit([example for example, fold in examples if fold != held])
        for index in np.flatnonzero(folds == held):
            vectors[index] = table.features(*map(str.split, rows[index].texts[:2]))
    return fit([example for example, _ in examples]), np.array(
        [vectors[i] for i in sorted(vectors)]
    )


def _common_signals(rows: list[TrainingRow]) -> list[str]:
    """The signals that most rows have. Blank texts get none, so they do not count."""
    readable = [row for row in rows if all(row.texts[:2])]
    counts = Counter(name for row in readable for name in row.numbers)
    return sorted(name for name, count in counts.items() if count >= _SIGNAL_SHARE * len(readable))


def _signal_columns(rows: list[TrainingRow], names: list[str]) -> Floats:
    values = np.array([[row.numbers.get(name, np.nan) for name in names] for row in rows])
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def _languages_of(pairs: Iterable[Record]) -> list[Languages]:
    """The language pairs of the training rows, as stated or else as identified."""
    groups: dict[tuple[str | None, ...], list[Record]] = defaultdict(list)
    for pair in pairs:
        groups[tuple(base_of(pair.get(key)) for key, _ in SIDES)].append(pair)
    least, found = _LANGUAGE_SHARE * sum(map(len, groups.values())), []
    for stated, own in groups.items():
        texts = (" ".join(text_or_empty(pair, key) for pair in own[:100]) for _, key in SIDES)
        source, target = (code or identify(text) for code, text in zip(stated, texts))
        if len(own) >= least:
            found.append((source, target))
    return found


def _trials_of(rows: list[TrainingRow], folds: Ints) -> list[Trial]:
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


def _train_filter(
    rows: list[TrainingRow], lexicon: BilingualLexicon, real: Floats, mismatched: Floats
) -> tuple[RelatednessFilter, list[bool]]:
    """Train the relatedness filter, and say out-of-fold whether it would refuse each row.

    It learns from one row of each source, since repeats would pass for further evidence.
    """
    indices = list({row.group: index for index, row in enumerate(rows)}.values())
    X, y = np.vstack([real[indices], mismatched[indices]]), np.repeat([1, -1], len(indices))
    folds = np.tile(assign_folds(indices), 2)
    classifier, held_out = train("logistic", RELATEDNESS_NAMES, X, y, folds)
    of_real, of_mismatched = np.split(held_out, 2)

    texts = [(row.texts[0].split(), row.texts[1].split()) for row in rows]
    safe = quantile_bound(of_real[[is_long_enough(*texts[i]) for i in indices]], _REAL_REFUSED)
    strict = float(np.quantile(of_mismatched, 1 - _MISMATCHES_PASSED))
    cut = strict if safe is None else min(strict, safe)
    classifier.intercept -= cut
    gate = RelatednessFilter(lexicon, classifier, is_proven=safe is not None)
    if "adequacy" in _common_signals(rows):
        adequacy = _signal_columns(rows, ["adequacy"])
        gate.least_adequacy = round(float(np.quantile(adequacy, _REAL_REFUSED)), 4)

    scores = np.array(list(map(classifier.scorer(), real.tolist())))
    scores[indices] = of_real - cut
    return gate, [
        bool(score <= 0) and gate.applies_to(*pair, row.numbers.get("adequacy"))
        for score, pair, row in zip(scores, texts, rows)
    ]
