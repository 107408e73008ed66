"""Choose a classifier by grid search in grouped cross-validation, and fit it."""

from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.metrics.arrays import Floats, Ints

FOLDS = 5
SEARCH_INSTANCES = 2_000  # an SVM's cost is about quadratic, and more barely changes the choice
_CACHE_MEGABYTES = 40  # for each thread; the default 200 is barely quicker

Parameters = dict[str, str | float]
GRIDS: dict[ClassifierName, list[Parameters]] = {
    "svm": [
        *({"kernel": "linear", "C": C} for C in (0.01, 0.1, 1)),
        *({"kernel": "rbf", "C": C, "gamma": g} for C in (1, 10) for g in (0.003, 0.02, 0.1)),
    ],
    "logistic": [{"C": C} for C in (0.01, 0.1, 1, 10)],
}


def assign_folds(groups: Sequence[Hashable]) -> Ints:
    """Deal the groups out to the folds in turn. The rows must be in random order."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    return np.array([numbers[group] % FOLDS for group in groups])


def _fit(parameters: Parameters, X: Floats, y: Ints) -> tuple[Any, Any]:
    scaler = StandardScaler().fit(X)
    if "kernel" in parameters:
        model = SVC(class_weight="balanced", cache_size=_CACHE_MEGABYTES, **parameters)
    else:
        model = LogisticRegression(class_weight="balanced", max_iter=2000, **parameters)
    return scaler, model.fit(scaler.transform(X), y)


def _cross_validate(parameters: Parameters, X: Floats, y: Ints, folds: Ints, jobs: int) -> float:
    """The mean of the two classes' accuracies, over every row's held-out prediction."""
    predicted = np.empty_like(y)

    def hold_out(fold: int) -> None:
        held = folds == fold
        if len(set(y[~held])) < 2:  # all of one class is in this fold, so none of it can be found
            predicted[held] = y[~held][0]
            return
        scaler, model = _fit(parameters, X[~held], y[~held])
        predicted[held] = model.predict(scaler.transform(X[held]))

    with ThreadPoolExecutor(jobs) as threads:  # libsvm releases the GIL
        list(threads.map(hold_out, np.unique(folds)))
    return float(balanced_accuracy_score(y, predicted))


def train(
    name: ClassifierName,
    features: Sequence[str],
    rows: Sequence[Sequence[float]],
    labels: Sequence[int],
    folds: Ints,
    jobs: int = 1,
) -> Classifier:
    """Class-balanced. The rows must be in random order and span several folds."""
    X, y = np.array(rows, float), np.array(labels)
    # The search takes equally many of each class, so that a rare one is not left out of it.
    searched = np.sort(
        np.concatenate([np.flatnonzero(y == c)[: SEARCH_INSTANCES // 2] for c in (1, -1)])
    )
    best = max(
        GRIDS[name],
        key=lambda point: _cross_validate(point, X[searched], y[searched], folds[searched], jobs),
    )
    scaler, model = _fit(best, X, y)
    is_rbf = best.get("kernel") == "rbf"
    return Classifier(
        features=list(features),
        mean=scaler.mean_.tolist(),
        scale=scaler.scale_.tolist(),
        weights=(model.dual_coef_ if is_rbf else model.coef_)[0].tolist(),
        intercept=float(model.intercept_[0]),
        parameters={"classifier": name, **best},
        cv_accuracy=_cross_validate(best, X, y, folds, jobs),
        training_rows=len(y),
        gamma=float(best["gamma"]) if is_rbf else None,
        support=model.support_vectors_.tolist() if is_rbf else [],
    )
