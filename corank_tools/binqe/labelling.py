"""Label a post-edit as a real edit (+1) or a rewrite (-1), by the paper's classifier or a cut."""

import re
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from corank_tools.binqe.classifier import Classifier, ClassifierName, sign
from corank_tools.binqe.features import FEATURE_NAMES, is_edited, note_unedited
from corank_tools.core.arrays import Floats
from corank_tools.core.errors import InputError, RecordError, UsageError, at_most_one
from corank_tools.core.records import (
    Json,
    Record,
    check_shared_fields,
    field,
    number_field,
    numbers_in,
)
from corank_tools.core.sampling import Reservoir
from corank_tools.core.states import was_not_edited
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.models import load_model

SAMPLE_ROWS = 3_000
MIN_SOURCES = 20
# These grow with a text's length, so a paragraph's are far outside the training sentences' range.
_UNBOUNDED = ("mt_length", "correct_length", "aligned_density", "unaligned_density")
# These are the same for a paragraph as for its sentences.
_SCALE_FREE = ("hter", "lcs_per_mt", "rouge_l")

Labeller = Callable[[Record], tuple[int, float]]


class LabelExample(NamedTuple):
    """One row's two instances in the paper's training set Z."""

    group: int  # equal for rows with one source sentence
    post_edit: list[float]
    rewrite: list[float]


def source_group(record: Record) -> int:
    """Rows that share this stay in one fold. Without a source, they are grouped by their MT."""
    return zlib.crc32(str(record.get("source") or record.get("mt") or record).encode())


def _vector(features: Any, path: str) -> list[float]:
    if type(features) is not dict:
        raise RecordError(f"{path}: expected an object")
    return numbers_in(features, FEATURE_NAMES, path)


def post_edit_vector(record: Record) -> list[float]:
    check_shared_fields(record)
    return _vector(field(record, "features.post_edit"), "features.post_edit")


def example_of(record: Record) -> LabelExample | None:
    """Only one of the row's references is used, to keep the two classes the same size."""
    if was_not_edited(record):
        return None
    post_edit, references = post_edit_vector(record), field(record, "features.references", [])
    if type(references) is not list:
        raise RecordError("features.references: expected a list")
    if not references:
        return None
    group = source_group(record)
    index = zlib.crc32(repr((group, post_edit)).encode()) % len(references)
    rewrite = _vector(references[index], f"features.references[{index}]")
    return LabelExample(group, post_edit, rewrite)


def train_labeller(examples: list[LabelExample], name: ClassifierName, jobs: int = 1) -> Classifier:
    sources = len({example.group for example in examples})
    if sources < MIN_SOURCES:
        found = f"only {sources} source sentences have" if sources else "no row has"
        raise InputError(
            f"{found} references, and training needs {MIN_SOURCES}; use --model builtin"
        )
    from corank_tools.binqe.training import assign_folds, train

    X = np.array([vector for each in examples for vector in (each.post_edit, each.rewrite)])
    y, folds = np.tile([1, -1], len(examples)), assign_folds([x.group for x in examples]).repeat(2)
    classifier, _ = train(name, FEATURE_NAMES, X, y, folds, jobs)
    classifier.training_rows = len(examples)
    columns = dict(zip(FEATURE_NAMES, X.T))
    scale_free = np.column_stack([columns[name] for name in _SCALE_FREE])
    classifier.beyond, _ = train("logistic", _SCALE_FREE, scale_free, y, folds)
    classifier.reach = {key: _reach(key, columns[key], classifier) for key in _UNBOUNDED}
    return classifier


def _reach(name: str, seen: Floats, classifier: Classifier) -> tuple[float, float]:
    """A feature's trusted range. A linear model extrapolates further than an RBF kernel."""
    low, high = np.quantile(seen, [0.005, 0.995]).tolist()
    if classifier.gamma is None:
        high = min(float(seen.max()), 2 * high)
    return low if name.endswith("length") else 0.0, high


def by_classifier(classifier: Classifier) -> Labeller:
    if tuple(classifier.features) != FEATURE_NAMES:
        raise InputError("the model was not trained on the 22 features of binqe-features")
    hter = FEATURE_NAMES.index("hter")

    def label(record: Record) -> tuple[int, float]:
        features = post_edit_vector(record)
        score = classifier.score(features)
        if features[hter] == 0:  # untouched, so useful whatever the classifier makes of it
            score = max(score, 1.0)
        return sign(score), score

    return label


def by_threshold(rule: str) -> Labeller:
    """A rule such as ``ter.score<=0.4`` or ``effort>=3``. The score is the margin."""
    parts = re.fullmatch(
        r"\s*([^<>=]+?)\s*(<=|>=)\s*([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?)\s*", rule
    )
    if parts is None:
        raise UsageError(f"--threshold: expected FIELD<=NUMBER or FIELD>=NUMBER, not {rule!r}")
    path, direction, cut = parts[1], 1 if parts[2] == ">=" else -1, float(parts[3])

    def label(record: Record) -> tuple[int, float]:
        check_shared_fields(record)
        margin = direction * (number_field(record, path) - cut)
        return (1 if margin >= 0 else -1), float(f"{margin:.9g}") + 0.0

    return label


def load_labeller(path: str) -> Classifier:
    """From a file, or the one that is called ``builtin``."""
    file = str(Path(__file__).with_name("builtin.json")) if path == "builtin" else path
    return load_model(file, Classifier)


def label_pairs(
    corpus: Corpus,
    classifier: ClassifierName = "svm",
    threshold: str | None = None,
    model: Classifier | None = None,
    save_model: str | None = None,
    seed: int = 0,
) -> Json:
    """Write each pair with its label, and return the report."""
    at_most_one(threshold=threshold, model=model, save_model=save_model)

    def add_label(record: Record) -> Record:
        if not is_edited(corpus, record):
            return {key: x for key, x in record.items() if key not in ("label", "label_score")}
        record["label"], record["label_score"] = labeller(record)
        corpus.counts["machine edits"] += "machine_edit" in record
        hter = field(record, "features.post_edit.hter", None)
        rounded = round(hter, 3) if type(hter) in (int, float) else None  # keeps the counter small
        corpus.counter("labels")[record["label"], rounded] += 1
        return record

    if threshold is not None:
        labeller = by_threshold(threshold)
        corpus.transform(add_label)
    elif model is not None:
        labeller = by_classifier(model)
        corpus.transform(add_label)
    else:
        sample = Reservoir[LabelExample](SAMPLE_ROWS, seed)
        corpus.gather(example_of, sample.add, spool=True)
        if corpus.passed or save_model:
            model = train_labeller(sample.items(), classifier, corpus.jobs)
            model.warn_if_near_chance(corpus.note, "do the references differ from the post-edits?")
            if save_model is not None:
                corpus.save(save_model, model.encoded())
            labeller = by_classifier(model)
            corpus.replay(lambda _, record: add_label(record))
    note_unedited(corpus, "given no label")
    report = _report(corpus.counter("labels"), model)
    if machine_edits := corpus.counts["machine edits"]:
        corpus.note(f"labels that rest on a language model's edit: {machine_edits:,}")
        report["machine_edits"] = machine_edits
    return report | {"from_scratch": corpus.counts["unedited"]}


def _report(counts: Counter[tuple[int, float | None]], classifier: Classifier | None) -> Json:
    """`counts` has the number of rows with each label and HTER."""
    positive = sum(count for (label, _), count in counts.items() if label > 0)
    # Moving the cut up past a value gains its positive rows and loses its negative ones.
    gain, gains = 0, {}
    for hter in sorted({hter for _, hter in counts if hter is not None}):
        gain += counts[1, hter] - counts[-1, hter]
        gains[hter] = gain
    return {
        "rows": counts.total(),
        "positive": positive,
        "negative": counts.total() - positive,
        "cv_accuracy": classifier and classifier.cv_accuracy,
        "hter_threshold": max(gains, key=gains.__getitem__, default=None),
        "parameters": classifier and classifier.parameters,
        "training_rows": classifier and classifier.training_rows,
    }
