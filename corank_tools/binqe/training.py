"""Choose a classifier or a regression by grid search in grouped cross-validation, and fit it."""

from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.core.arrays import Floats, Ints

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
_REGRESSION_GRIDS: dict[ClassifierName, list[Parameters]] = {
    "svm": [{"kernel": "rbf", "C": C, "gamma": g} for C in (0.3, 1, 3) for g in (0.003, 0.01)],
    "logistic": [{"alpha": alpha} for alpha in (3, 30, 300, 3000)],
}


def assign_folds(groups: Sequence[Hashable]) -> Ints:
    """Assign the groups to folds, round-robin. The rows must be in random order."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    return np.array([numbers[group] % FOLDS for group in groups])


def _model(parameters: Parameters, is_regression: bool) -> Any:
    if is_regression:
        is_svm = "kernel" in parameters
        return SVR(cache_size=_CACHE_MEGABYTES, **parameters) if is_svm else Ridge(**parameters)
    if "kernel" in parameters:
        return SVC(class_weight="balanced", cache_size=_CACHE_MEGABYTES, **parameters)
    model, C = LogisticRegression(class_weight="balanced", max_iter=2000), float(parameters["C"])
    # scikit-learn 1.10 replaced C with its inverse.
    return model.set_params(alpha=1 / C) if "alpha" in model.get_params() else model.set_params(C=C)


def _fit(parameters: Parameters, X: Floats, y: Ints | Floats) -> tuple[Any, Any]:
    scaler = StandardScaler().fit(X)
    return scaler, _model(parameters, y.dtype == float).fit(scaler.transform(X), y)


def _held_out(parameters: Parameters, X: Floats, y: Any, folds: Ints, jobs: int) -> Floats:
    """Every row's score from a model that did not see its fold."""
    predicted = np.empty(len(y))

    def hold_out(fold: int) -> None:
        held = folds == fold
        if len(set(y[~held])) < 2:  # all of one class is in this fold, so none of it can be found
            predicted[held] = y[~held][0]
            return
        scaler, model = _fit(parameters, X[~held], y[~held])
        score = model.predict if y.dtype == float else model.decision_function
        predicted[held] = score(scaler.transform(X[held]))

    with ThreadPoolExecutor(jobs) as threads:  # libsvm releases the GIL
        list(threads.map(hold_out, np.unique(folds)))
    return predicted


def train(
    name: ClassifierName,
    features: Sequence[str],
    X: Floats,
    y: Any,
    folds: Ints,
    jobs: int = 1,
    cautious: bool = False,
) -> tuple[Classifier, Floats]:
    """The model and its out-of-fold scores. The rows must be in random order.

    It is a regression where `y` is of floats, and otherwise class-balanced, for 1 and -1.
    A `cautious` search takes the simplest model that is within a standard error of the best.
    """
    if y.dtype == float:
        grid, rows = _REGRESSION_GRIDS[name], np.arange(len(y))
        rows = rows[:SEARCH_INSTANCES] if name == "svm" else rows
    else:  # equally many of each class, so that a rare one is not left out of the search
        by_class = [np.flatnonzero(y == label)[: SEARCH_INSTANCES // 2] for label in (1, -1)]
        grid, rows = GRIDS[name], np.sort(np.concatenate(by_class))
    scores = [_held_out(point, X[rows], y[rows], folds[rows], jobs) for point in grid]
    if y.dtype == float:
        best = np.argmin([np.sum((own - y[rows]) ** 2) for own in scores])
    else:
        accuracies = np.array([balanced_accuracy_score(y[rows] > 0, own > 0) for own in scores])
        margin = 0.5 / len(rows) ** 0.5 if cautious else 0
        best = np.argmax(accuracies >= accuracies.max() - margin)
    return train_with(grid[best], features, X, y, folds, jobs)


def train_with(
    parameters: Parameters, features: Sequence[str], X: Floats, y: Any, folds: Ints, jobs: int = 1
) -> tuple[Classifier, Floats]:
    held_out = _held_out(parameters, X, y, folds, jobs)
    name = "svm" if "kernel" in parameters else "ridge" if y.dtype == float else "logistic"
    scaler, model = _fit(parameters, X, y)
    is_rbf = parameters.get("kernel") == "rbf"
    classifier = Classifier(
        features=list(features),
        mean=scaler.mean_.tolist(),
        scale=scaler.scale_.tolist(),
        weights=np.ravel(model.dual_coef_ if is_rbf else model.coef_).tolist(),
        intercept=float(np.ravel(model.intercept_)[0]),
        parameters={"classifier": name, **parameters},
        cv_accuracy=float(balanced_accuracy_score(y > 0, held_out > 0)),
        training_rows=len(y),
        gamma=float(parameters["gamma"]) if is_rbf else None,
        support=model.support_vectors_.tolist() if is_rbf else [],
    )
    return classifier, held_out
