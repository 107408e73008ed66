"""A trained binary classifier: plain numbers, applied without scikit-learn."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, ClassVar, Literal

import msgspec
import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.core.stream.models import SavedModel

ClassifierName = Literal["svm", "logistic"]

_MIN_USEFUL_ACCURACY = 0.55


class Classifier(SavedModel, omit_defaults=True, dict=True):
    """Linear in the standardised features or, given `gamma`, in their RBF kernel with `support`."""

    COMMAND: ClassVar[str] = "binqe-label"
    VERSION: ClassVar[int] = 2

    features: list[str]
    mean: list[float]
    scale: list[Annotated[float, msgspec.Meta(gt=0)]]
    weights: list[float]
    intercept: float
    parameters: dict[str, str | float]
    cv_accuracy: float
    training_rows: int
    gamma: float | None = None
    support: list[list[float]] = []
    reach: dict[str, tuple[float, float]] = {}  # for some features, their range in training
    beyond: "Classifier | None" = None  # the fallback for a row outside those ranges

    def __post_init__(self) -> None:
        width = len(self.features)
        weighted = width if self.gamma is None else len(self.support)
        widths = {len(row) for row in (self.mean, self.scale, *self.support)}
        if widths != {width} or not 0 < len(self.weights) == weighted:
            raise ValueError("its arrays differ in length")
        borrowed = {*self.reach, *(self.beyond.features if self.beyond else ())}
        if bool(self.reach) != bool(self.beyond) or not borrowed <= set(self.features):
            raise ValueError("its reach does not fit its features")

    @cached_property
    def _arrays(self) -> tuple[Floats, ...]:
        support = np.array(self.support).reshape(-1, len(self.mean))
        norms = (support * support).sum(axis=1)
        return np.array(self.mean), np.array(self.scale), np.array(self.weights), support, norms

    def score(self, features: Sequence[float]) -> float:
        """Positive for the class +1. One row at a time, so no score depends on the sharding."""
        column = self.features.index
        for name, (low, high) in self.reach.items():
            if self.beyond is not None and not low <= features[column(name)] <= high:
                return self.beyond.score([features[column(own)] for own in self.beyond.features])
        mean, scale, weights, support, norms = self._arrays
        x = (np.array(features) - mean) / scale
        if self.gamma is not None:
            x = np.exp(-self.gamma * (norms - 2 * (support @ x) + x @ x))
        return round(float(weights @ x) + self.intercept, 6) + 0.0

    def is_near_chance(self) -> bool:
        """Whether its accuracy is too low to use, or within two standard errors of chance."""
        return self.cv_accuracy < max(_MIN_USEFUL_ACCURACY, 0.5 + self.training_rows**-0.5)

    def warn_if_near_chance(self, note: Callable[[str], None], advice: str) -> None:
        if self.is_near_chance():
            note(
                f"warning: cross-validation is near chance (accuracy {self.cv_accuracy:.2f} on "
                f"{self.training_rows:,} rows), so the results mean little; {advice}"
            )


def sign(score: float) -> int:
    return 1 if score > 0 else -1
