import random

import pytest

import corank_tools as ct
from support import CASE_FILES, choices, records, segment


def test_a_pair_who_paste_are_one_voice_and_are_flagged():
    assert max(choices(records("consensus pasted-pair.jsonl", cwd=CASE_FILES))) < 3
    rows = records("worker-report pasted-pair.jsonl", cwd=CASE_FILES)
    flagged = {r["worker"] for r in rows for f in r["flags"] if f["flag"] == "shares-answers"}
    assert flagged == {"X1", "X2"}


@pytest.mark.parametrize(("gang", "pasted_wins"), [(3, 0), (12, 0), (None, 120)])
def test_a_gang_is_one_voice_but_anonymous_samples_each_count(gang, pasted_wins):
    rng, corpus = random.Random(0), []

    def noisy(words, errors):
        wrong = rng.sample(range(len(words)), errors)
        return " ".join(
            f"n{rng.randrange(999):03}" if i in wrong else w for i, w in enumerate(words)
        )

    for _ in range(120):
        truth = [f"w{rng.randrange(999):03}" for _ in range(12)]
        names = [f"X{i}" for i in rng.sample(range(gang), 3)] if gang else [None] * 3
        pasted = noisy(truth, 7)
        honest = [(noisy(truth, 2), gang and f"H{i}") for i in rng.sample(range(20), 3)]
        corpus.append(segment(*honest, *((pasted, name) for name in names)))
    assert sum(index >= 3 for index in choices(ct.select_all(corpus))) == pasted_wins


def test_the_urdu_corpus_has_poor_translators_and_no_sharers(urdu_path):
    rows = [row for row in records(f"worker-report {urdu_path}") if row["role"] == "translator"]
    flags = {row["worker"]: {flag["flag"] for flag in row["flags"]} for row in rows}
    poor = {name for name, own in flags.items() if "low-quality" in own}
    assert {"T08", "T45"} <= poor
    assert len(poor) <= len(rows) / 3
    assert not any("shares-answers" in own for own in flags.values())
