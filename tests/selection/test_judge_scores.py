"""How consensus uses a judge's or an estimator's scores."""

import random

import numpy as np
import pytest

from corank_tools.selection.workers.shrinkage import author_effects
from support import CASE_FILES, choices, failure, output, read, records, segment, warned

TEXTS = {
    "ann": "The cat sat on the mat.",
    "bob": "The cat sat on the mat.",
    "cyd": "A cat was lying on the rug.",
}


def corpus(read, size=60, put=lambda score: {"signals": {"judge": score}}):
    """The first segments are read, and there the outvoted author is best."""
    draw = random.Random(0)
    return [
        segment(
            *(
                {"text": text, "translator": name}
                | (put(draw.randint(50, 70) + 25 * (name == "cyd")) if n < read else {})
                for name, text in TEXTS.items()
            )
        )
        for n in range(size)
    ]


def pool(*scores):
    scored = zip(TEXTS.values(), scores)
    return segment(*({"text": text, "signals": {"judge": x}} for text, x in scored))


def test_the_judge_overrules_a_majority_but_not_a_near_tie():
    for scores, winner in (((60, 60, 90), 2), ((90, 90, 91), 0)):
        assert choices(records("consensus", [pool(*scores)])) == [winner]
        assert choices(records("consensus --plain", [pool(*scores)])) == [0]


def test_a_fault_outranks_the_judge():
    record = pool(10, 10, 100) | {"source": "Die Katze lag auf der Matte im Flur."}
    record["candidates"][2]["text"] = record["source"]
    assert choices(records("consensus", [record])) == [0]


def test_a_sample_teaches_the_rest_and_a_saved_model_keeps_that(tmp_path):
    assert 2 not in choices(records("consensus", corpus(0)))
    done, said = warned("consensus --explain --save-model m", corpus(20), tmp_path)
    assert choices(done) == [2] * 60
    assert "in 20 of 60 segments; by it the best author is cyd (99% sure)" in said
    assert {"judge", "record:judge"} <= done[0]["selected"]["because"].keys()
    assert "judge" not in done[-1]["selected"]["because"]
    assert records("consensus --explain --model m", corpus(20)[20:], tmp_path) == done[20:]


def test_one_segment_is_too_little_to_overrule_the_rest():
    assert choices(records("consensus", corpus(1)))[1:].count(2) == 0


def test_a_model_that_met_no_judge_still_heeds_one(tmp_path):
    output("consensus --save-model m", corpus(0), tmp_path)
    assert choices(records("consensus --model m", [pool(60, 60, 90)], tmp_path)) == [2]


def test_anonymous_candidates_teach_nothing():
    _, said = warned("consensus", [pool(1, 2, 3), *[pool(None, None, None)] * 3])
    assert "teaches nothing about the rest" in said


def test_an_estimate_may_cover_only_a_sample():
    sample = corpus(20, put=lambda score: {"q": -score / 1000})
    done, said = warned("consensus --qe-error q", sample)
    assert choices(done) == [2] * 60
    assert "q compares candidates in 20 of 60 segments" in said
    assert "typo: missing from every candidate" in failure("consensus --qe typo", sample)


@pytest.mark.parametrize("outlier", [-999, 1e30])
def test_one_outlier_changes_no_other_winner(outlier):
    tiny = read(CASE_FILES / "files/qe-outlier.jsonl")
    tiny[0]["candidates"][0]["q"] = outlier
    whole, rest = (choices(records("consensus --qe q", part)) for part in (tiny, tiny[1:]))
    assert whole[1:] == rest == [2] * 20


def test_an_author_gains_nothing_by_meeting_weak_rivals():
    # Author 3 only ever beats the worst, and author 2 only ever loses to the best.
    truth, meetings = np.array([0, 1.5, 0.5, -0.5, -1.5]), [(1, 2), (3, 4)] * 200 + [(2, 3)] * 20
    author, segments = np.ravel(meetings), np.repeat(np.arange(len(meetings)), 2)
    z = truth[author] + np.random.default_rng(0).normal(0, 0.3, len(author))
    qualities, _ = author_effects(z, segments, author, 5)
    assert qualities == pytest.approx(truth, abs=0.25)


def test_authors_who_do_not_differ_are_shrunk_together():
    author, segments = np.tile(np.arange(1, 11), 25), np.repeat(np.arange(25), 10)
    z = np.random.default_rng(1).normal(size=250)
    plain = np.bincount(author, z)[1:] / 25
    assert author_effects(z, segments, author, 11)[0].std() < plain.std() / 2
