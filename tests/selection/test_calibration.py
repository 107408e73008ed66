import numpy as np
import pytest

from corank_tools.selection.consensus.calibration import GoldSegment, calibrate
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.signals.catalogue import SIGNALS

NOBODY = [None, None]


def test_the_defaults_count_as_much_as_250_gold_segments():
    # The scores are level, so merit is scaled to a spread of 0.02 / 0.3. It follows length, whose
    # spread is 0.5, in three segments of five: a correlation of 0.2. The prior then keeps 50 parts
    # in 300 of the slope.
    signals = np.zeros((2, len(SIGNALS)))
    signals[:, list(SIGNALS).index("length")] = [0.5, -0.5]
    gold = [
        GoldSegment(signals, np.zeros(2), np.array([merit, -merit]), 10, NOBODY, NOBODY)
        for merit in (3.0, 3.0, 3.0, -3.0, -3.0) * 10
    ]
    weights = calibrate(ConsensusModel(weights={"agreement": 1}), gold).weights
    expected = {"agreement": 1, "length": 0.2 * (0.02 / 0.3) / 0.5 * 50 / 300}
    assert weights == pytest.approx(expected, abs=1e-6)
