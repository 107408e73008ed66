"""A trained binary classifier: plain numbers, applied without scikit-learn."""

from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar, Literal

import msgspec
import numpy as np

from corank_tools.stream.models import SavedModel

ClassifierName = Literal["svm", "logistic"]


class Classifier(SavedModel, omit_defaults=True):
    """Linear in the standardised features or, given `gamma`, in their RBF kernel with `support`."""

    COMMAND: ClassVar[str] = "binqe-label"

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

    def __post_init__(self) -> None:
        width = len(self.features)
        weighted = width if self.gamma is None else len(self.support)
        widths = {len(row) for row in (self.mean, self.scale, *self.support)}
        if widths != {width} or not 0 < len(self.weights) == weighted:
            raise ValueError("its arrays differ in length")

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

        return score


def sign(score: float) -> int:
    return 1 if score > 0 else -1
