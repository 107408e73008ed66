import numpy as np
import pytest

from corank_tools.research.fitting.corpora import MeasuredCorpus
from corank_tools.research.fitting.weights import NEURAL_SIGNS, TEXT_SIGNS, best_weights
from corank_tools.selection.consensus.model import fitted_weights


def sample(merit_of, is_fitted=True):
    values = np.random.default_rng(0).normal(size=(3, 400, 4))
    columns = dict(zip("abc", (values - values.mean(axis=2, keepdims=True)).reshape(3, -1)))
    merit = merit_of(**columns)
    possible = merit.reshape(-1, 4).max(axis=1).sum()
    fitted = np.broadcast_to(is_fitted, 400)
    return MeasuredCorpus("", "", 1, columns, merit / possible, np.arange(400).repeat(4), fitted)


def test_the_fit_finds_the_true_weights_and_keeps_each_sign():
    truth = sample(lambda a, b, c: 2 * a - b)
    weights = best_weights([truth], {"a": 1, "b": -1, "c": 1})
    assert [weights[name] / weights["a"] for name in "bc"] == pytest.approx([-0.5, 0], abs=0.05)
    assert truth.gain(weights) > 99
    assert best_weights([truth], {"a": 1, "b": 1})["b"] == 0


def test_held_out_segments_have_no_say():
    is_fitted = np.arange(400) < 200
    rows = is_fitted.repeat(4)
    weights = best_weights(
        [sample(lambda a, b, c: np.where(rows, a, 9 * b), is_fitted)], {"a": 1, "b": 1}
    )
    assert weights["b"] < 0.05 * weights["a"]


def test_the_shipped_weights_have_the_signs_that_the_fit_allows():
    shipped = fitted_weights()
    assert shipped.neural.keys() == NEURAL_SIGNS.keys()
    for weights, signs in [
        (shipped.text, TEXT_SIGNS),
        *((shipped.neural[k], NEURAL_SIGNS[k]) for k in NEURAL_SIGNS),
    ]:
        assert weights
        assert all(weight * signs[name] > 0 for name, weight in weights.items())
