"""The trees behind ``pair_score``, fitted on crawled pairs that people judged."""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from corank_tools.checks.relatedness.pair_score import (
    FEATURE_NAMES,
    Node,
    PairWeights,
    chance,
    features_of,
)
from corank_tools.checks.relatedness.scoring import Sample, TextPair
from corank_tools.core.arrays import Floats
from corank_tools.core.errors import InputError
from corank_tools.core.records import references_of
from corank_tools.research.paper.pipes import read_corpus

CREDIT = (
    "Fitted on the human validation of ParaCrawl 3 (Prompsit and Translated 2019, CC BY-SA 4.0), "
    "and on the references of the corpora behind consensus's weights."
)
IS_GOOD = {"valid": 1, "free": 1, "misaligned": 0, "wrong-language": 0}  # by people's verdict
CUT = 0.25
_REFERENCES, _SWAPPED_SHARE, _REFERENCE_WEIGHT = 600, 0.1, 0.5
_RISING = ("alike_words", "shared_trigrams", "relatedness", "_met", "_unmet", "in_language")
_FALLING = ("lost_", "odd_", "differing_", "in_other_language", "same_language")
# What a small corpus, and a language that CLD2 lacks, leave unknown.
_MAY_BE_MISSING = (
    slice(FEATURE_NAMES.index("relatedness"), None),
    slice(FEATURE_NAMES.index("least_in_language"), FEATURE_NAMES.index("sentence_ends")),
)


class LabelledPairs(NamedTuple):
    name: str
    features: Floats
    labels: Floats  # NaN where a verdict is neither good nor bad
    judged: Floats  # NaN where the judge has not read the pair
    is_crawl: bool


def _features(examples: list[TextPair]) -> Floats:
    sample = Sample(seed=0)
    for example in examples:
        sample.add(example)
    word_models = sample.word_models()
    return np.array([features_of(*each, each.word_score(word_models)) for each in examples])


def crawls(data: Path) -> Iterator[LabelledPairs]:
    if not (paths := sorted(data.glob("crawl/*.jsonl"))):
        raise InputError(f"{data}/crawl lacks the corpora that corank-results(7) lists")
    read = read_corpus(data / "judge/model-labelled-crawl.jsonl")
    scores = {(row["file"], row["id"]): row["scores"][0] for row in read}
    for path in paths:
        pairs = read_corpus(path)
        labels = np.array([IS_GOOD.get(pair["verdict"], math.nan) for pair in pairs])
        judged = np.array([scores.get((path.stem, pair["id"]), math.nan) for pair in pairs])
        features = _features([TextPair.of(pair, pair["mt"]) for pair in pairs])
        yield LabelledPairs(path.stem, features, labels, judged, True)


def references(data: Path) -> Iterator[LabelledPairs]:
    """References, a tenth of them swapped. The crawls lack other scripts and free translations."""
    for path in sorted([*data.glob("*.jsonl"), *data.glob("judged/*.jsonl")]):
        by_source = {
            record["source"]: TextPair.of(record, text)
            for record in read_corpus(path)
            for text in references_of(record)[:1] or [record.get("post_edit") or ""]
            if text and record.get("source")
        }
        examples = list(by_source.values())[:_REFERENCES]
        labels = np.ones(len(examples))
        swapped = random.Random(0).sample(range(len(examples)), int(_SWAPPED_SHARE * len(examples)))
        texts = [examples[i].text for i in swapped]
        for i, text in zip(swapped, [*texts[1:], *texts[:1]]):
            examples[i], labels[i] = examples[i]._replace(text=text), 0
        if examples:
            yield LabelledPairs(path.stem, _features(examples), labels, labels * math.nan, False)


def _trees(corpora: list[LabelledPairs]) -> PairWeights:
    features = np.vstack([corpus.features for corpus in corpora])
    labels = np.concatenate([corpus.labels for corpus in corpora])
    sizes = [len(corpus.labels) for corpus in corpora]
    weights = np.repeat([1 if corpus.is_crawl else _REFERENCE_WEIGHT for corpus in corpora], sizes)
    generator, known = np.random.default_rng(0), np.flatnonzero(np.isfinite(labels))
    copies = [generator.choice(known, len(known) // 5, replace=False) for _ in _MAY_BE_MISSING]
    parts = [features[rows] for rows in (known, *copies)]
    for part, columns in zip(parts[1:], _MAY_BE_MISSING):
        part[:, columns] = math.nan
    rows = np.concatenate([known, *copies])
    signs = [
        any(x in name for x in _RISING) - any(x in name for x in _FALLING) for name in FEATURE_NAMES
    ]
    fit = HistGradientBoostingClassifier(
        learning_rate=0.11,
        max_iter=130,
        max_depth=5,
        min_samples_leaf=30,
        l2_regularization=5,
        max_features=0.3,
        monotonic_cst=signs,
        early_stopping=False,
        random_state=0,
    ).fit(np.vstack(parts), labels[rows], sample_weight=weights[rows])
    # scikit-learn has no public way to read its trees.
    trees = [[_node(node) for node in tree.nodes] for (tree,) in fit._predictors]
    intercept = round(float(fit._baseline_prediction[0, 0]), 4)
    found = PairWeights(CREDIT, list(FEATURE_NAMES), trees, intercept, (1, 0, 0), CUT)
    if np.abs(scores_of(found, parts[1]) - fit.predict_proba(parts[1])[:, 1]).mean() > 0.001:
        raise InputError("this release of scikit-learn lays out its trees in another way")
    return found


def _node(node: np.void) -> Node:
    if node["is_leaf"]:
        return -1, round(float(node["value"]), 4), 0, 0, 0
    left, right = int(node["left"]), int(node["right"])
    cut = math.ceil(min(float(node["num_threshold"]), 1e6) * 1e6) / 1e6  # a tie stays on the left
    return int(node["feature_idx"]), cut, left, right, left if node["missing_go_to_left"] else right


def scores_of(weights: PairWeights, features: Floats) -> Floats:
    return np.array([chance(weights.log_odds(row)) for row in features.tolist()])


def fit_pairs(corpora: list[LabelledPairs]) -> PairWeights:
    """The judge's weight is fitted beside trees that have not seen the pairs that it read."""
    weights, rows, labels = _trees(corpora), list[tuple[float, float]](), []
    read = [corpus for corpus in corpora if np.isfinite(corpus.judged).any()]
    blind = _trees([corpus for corpus in corpora if not np.isfinite(corpus.judged).any()])
    for corpus in read:
        known = np.isfinite(corpus.judged + corpus.labels)
        scores = scores_of(blind, corpus.features[known]).clip(1e-4, 1 - 1e-4)
        rows += zip(np.log(scores / (1 - scores)), corpus.judged[known])
        labels += corpus.labels[known].tolist()
    line = LogisticRegression(max_iter=1000).fit(rows, labels)
    own, judge = line.coef_[0].round(4).tolist()
    return replace(weights, judge=(own, judge, round(float(line.intercept_[0]), 4)))
