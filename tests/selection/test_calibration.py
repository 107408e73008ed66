import numpy as np
import pytest

from corank_tools.selection.calibration import GoldSegment, calibrate
from corank_tools.selection.consensus import ConsensusModel
from corank_tools.signals.registry import SIGNALS

NOBODY = [None, None]


def test_forty_gold_segments_count_as_much_as_the_defaults():
    # Merit follows length where the scores are level, so it is scaled to a norm of 0.02 / 0.3.
    # Length has a norm of 0.5 * sqrt(40), and the prior halves the ratio of the two.
    signals = np.zeros((2, len(SIGNALS)))
    signals[:, list(SIGNALS).index("length")] = [0.5, -0.5]
    gold = [GoldSegment(signals, np.zeros(2), np.array([3.0, -3]), 10, NOBODY, NOBODY)] * 40
    weights = calibrate(ConsensusModel(weights={"agreement": 1}), gold).weights
    assert {name: weight for name, weight in weights.items() if weight} == pytest.approx(
        {"agreement": 1, "length": 1 / 15 / 40**0.5}
    )
