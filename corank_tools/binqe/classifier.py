"""A trained binary classifier: plain numbers, applied without scikit-learn."""

from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar, Literal

import msgspec
import numpy as np

from corank_tools.core.stream.models import SavedModel

ClassifierName = Literal["svm", "logistic"]

_MIN_USEFUL_ACCURACY = 0.55


class Classifier(SavedModel, omit_defaults=True):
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

    def scorer(self) -> Callable[[Sequence[float]], float]:
        """A function from features to a score, which is positive for the class +1.

        It takes one row at a time, so no score depends on how the input was cut into shards.
        """
        mean, scale, weights = np.array(self.mean), np.array(self.scale), np.array(self.weights)
        support = np.array(self.support).reshape(-1, len(mean))
        support_norms = (support * support).sum(axis=1)

        def score(features: Sequence[float]) -> float:
            x = (np.array(features) - mean) / scale
            if self.gamma is not None:
                x = np.exp(-self.gamma * (support_norms - 2 * (support @ x) + x @ x))
            return round(float(weights @ x) + self.intercept, 6) + 0.0

        if self.beyond is None:
            return score
        bounds = [(self.features.index(name), *bound) for name, bound in self.reach.items()]
        score_beyond = self.beyond.scorer()
        indices = [self.features.index(name) for name in self.beyond.features]

        def score_anywhere(features: Sequence[float]) -> float:
            if all(low <= features[index] <= high for index, low, high in bounds):
                return score(features)
            return score_beyond([features[index] for index in indices])

        return score_anywhere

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
