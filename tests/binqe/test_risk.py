"""The bounds, against closed forms and by simulation."""

import numpy as np
import pytest

from corank_tools.binqe.risk import majority_cut, quantile_bound, safe_cut


def test_flawless_rows_prove_a_risk_only_when_there_are_enough():
    # 0.8 ** 10 is 0.107, and 0.8 ** 11 is 0.086.
    assert safe_cut(np.arange(10.0), np.zeros(10, bool), 0.2) is None
    assert safe_cut(np.arange(11.0), np.zeros(11, bool), 0.2) == 0
    assert safe_cut(np.array([]), np.array([], bool), 0.2) is None


def test_rows_that_tie_are_accepted_together_or_not_at_all():
    is_bad = np.arange(400) >= 200
    assert safe_cut(np.ones(400), is_bad, 0.2) is None
    assert safe_cut(np.where(is_bad, 0.0, 1.0), is_bad, 0.2) == 1


@pytest.mark.parametrize("rows", [100, 2000])
@pytest.mark.parametrize(("floor", "slope"), [(0.201, 0), (0.19, 0.05), (0, 0.8)])
def test_the_true_risk_is_over_the_stated_one_at_most_one_time_in_ten(rows, floor, slope):
    """A row that scores s is bad with chance floor + slope * (1 - s)."""
    rng, broken = np.random.default_rng(0), 0
    for _ in range(400):
        scores = rng.random(rows)
        cut = safe_cut(scores, rng.random(rows) < floor + slope * (1 - scores), 0.2)
        broken += cut is not None and floor + slope * (1 - cut) / 2 > 0.2
    assert broken <= 40


def test_it_accepts_nearly_all_that_hindsight_would_and_more_at_more_risk():
    rng = np.random.default_rng(1)
    scores = rng.random(8000)
    is_bad = rng.random(8000) < 0.8 * (1 - scores)  # so half the rows have a risk of 0.2
    accepted = [np.sum(scores >= safe_cut(scores, is_bad, risk)) for risk in (0.1, 0.2, 0.3, 0.5)]
    assert 0.45 * 8000 < accepted[1] < 0.51 * 8000
    assert accepted == sorted(accepted)
    assert accepted[-1] == 8000


def test_a_majority_must_be_real():
    rng = np.random.default_rng(2)
    scores = rng.random(4000)
    assert majority_cut(scores, rng.random(4000) > scores) == pytest.approx(0.5, abs=0.08)
    assert majority_cut(scores, rng.random(4000) < 0.4) is None


def test_a_quantile_is_bounded_only_by_enough_values():
    # 0.95 ** 44 is 0.105, and 0.95 ** 45 is 0.099.
    assert quantile_bound(np.arange(44.0), 0.05) is None
    assert quantile_bound(np.arange(45.0), 0.05) == 0
    assert 35 < quantile_bound(np.arange(1000.0), 0.05) < 50
