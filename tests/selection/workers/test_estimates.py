"""Shrinkage, reliability and the ranker, against values worked out another way."""

import math

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from corank_tools.selection.consensus.calibration import ridge_weights
from corank_tools.selection.pool import pool_of
from corank_tools.selection.workers.reliability import QualityLearner, evidence_in
from corank_tools.selection.workers.shrinkage import shrunk_means
from support import segment


def test_shrinkage_of_two_workers():
    # Means 2 and 6 about 4. Within: (4 + 2 * 5) / (2 + 2) = 3.5. Between: (16 - 3.5) / 2 = 6.25.
    # Trust: 12.5 / (12.5 + 3.5) = 25/32.
    effects = shrunk_means(np.array([1.0, 3, 5, 7]), np.array([1, 1, 2, 2]), 4)
    assert effects.means == pytest.approx([4, 4 - 25 / 16, 4 + 25 / 16, 4])
    assert effects.errors == pytest.approx([0, 1.75**0.5, 1.75**0.5, 0])


def test_caution_can_explain_a_difference_away():
    # Chance allows 3.5 * (1 + caution * sqrt(2)), which passes 16 between a caution of 2 and 3.
    values, workers = np.array([1.0, 3, 5, 7]), np.array([1, 1, 2, 2])
    assert shrunk_means(values, workers, 3, caution=2).means[1] < 4
    assert shrunk_means(values, workers, 3, caution=3).means == pytest.approx([4, 4, 4])


def learnt(corpus):
    learner = QualityLearner()
    for record in corpus:
        learner.add(evidence_in(pool_of(record)))
    return learner.estimate().qualities


def test_two_translators_who_agree_against_one():
    def trust(size):
        # Each worker's advantages are all alike, so only the prior's 2 observations vary.
        within = 2 / (3 * size - 1)  # in units of the variance of all the advantages
        between = (3 * size - 2 * within) / (2 * size)
        return between * size / (between * size + within)

    # Round 1: A and B are covered 1/2 and C not at all, so the advantages are 1/6, 1/6 and -1/3.
    good, spread = trust(4) / 6, math.sqrt(1 / 18)
    # Round 2: B's vote for A outweighs C's against. The qualities still sum to 0.
    coverage = 1 / (1 + math.exp(0.25 * -3 * good / spread))
    qualities = learnt([segment(("a b", "A"), ("a b", "B"), ("x y", "C"))] * 4)
    expected = trust(4) * coverage / 3
    assert qualities.translators == pytest.approx(
        {"A": expected, "B": expected, "C": -2 * expected}
    )
    assert qualities.spread == pytest.approx(coverage * math.sqrt(2) / 3)


def test_an_editor_is_worth_the_agreement_that_the_edit_gains():
    # "a b x" has 2 of B's 3 words and 1 of its 2 bigrams: F1 3/5. The edit has all.
    corpus = [segment(("a b x", "A"), ("a b c", "A", "E"), ("a b c", "B"))]
    assert learnt(corpus).editors == pytest.approx({"E": 2 / 5})


def test_the_ranker_is_ridge_regression_on_standardised_columns():
    rng = np.random.default_rng(0)
    columns, target, rows = (
        rng.normal(size=(60, 3)) * [1, 50, 0.1],
        rng.normal(size=60),
        rng.random(60),
    )
    unit = np.sqrt(np.average(columns**2, axis=0, weights=rows))
    theirs = Ridge(7, fit_intercept=False).fit(columns / unit, target, rows).coef_ / unit
    with_constant = np.column_stack([columns, np.zeros(60)])
    assert ridge_weights(with_constant, target, rows, 7) == pytest.approx([*theirs, 0])
