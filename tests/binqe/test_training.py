import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from corank_tools.binqe.quest import QUEST_NAMES, QuestTables
from corank_tools.binqe.training import assign_folds, train
from corank_tools.core.sampling import Reservoir


def test_the_search_finds_a_curved_boundary_and_the_saved_numbers_reproduce_it():
    X = np.random.default_rng(0).normal(3, 2, (300, 2))
    y = np.where(np.hypot(*(X - 3).T) < 2, 1, -1)
    model, _ = train("svm", ["a", "b"], X, y, assign_folds(range(300)))
    assert (model.parameters["kernel"], model.cv_accuracy > 0.9) == ("rbf", True)
    Z = StandardScaler().fit_transform(X)
    theirs = SVC(C=model.parameters["C"], gamma=model.gamma, class_weight="balanced").fit(Z, y)
    assert list(map(model.score, X)) == pytest.approx(theirs.decision_function(Z), abs=1e-5)


def test_a_group_stays_in_one_fold():
    assert assign_folds("abacdefb").tolist() == [0, 1, 0, 2, 3, 4, 0, 1]


def test_the_sample_is_bounded_and_drawn_from_the_whole_stream():
    sample = Reservoir(200, seed=1)
    for number in range(10_000):
        sample.add(number)
    assert len(set(sample.items())) == 200
    assert 4_000 < np.mean(sample.items()) < 6_000


def test_quest_features_on_a_tiny_corpus():
    tables = QuestTables.of([(["a"], ["x"]), (["a", "b"], ["x", "y"]), (["a"], ["x"])])
    features = dict(zip(QUEST_NAMES, tables.features(["a", "new", "!"], ["x", "x"]), strict=True))
    assert (
        features.items()
        >= {
            "source_tokens": 3,
            "source_token_length": 5 / 3,
            "mt_tokens_per_type": 2,
            "likely_translations": 1 / 3,
            "frequent_1grams": 1 / 3,
            "seen_1grams": 1 / 3,
            "source_punctuation": 1,
        }.items()
    )
    assert tables.target.log_probability(["x", "y"]) > tables.target.log_probability(["y", "x"])
