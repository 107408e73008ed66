"""What all selectors do alike, and the baselines and oracles."""

import pytest

from support import choices, failure, records, segment, text_of, warned, without_references

VOTERS = [
    "build-graph {} | corank",
    "pick-baseline lowest-ter {}",
    "consensus {}",
    "consensus --plain {}",
]
SELECTORS = [
    *VOTERS,
    "pick-baseline first {}",
    "pick-baseline random {}",
    "pick-baseline lowest-ter-worker {}",
    "oracle {}",
    "oracle --level worker {}",
]


@pytest.mark.parametrize("selector", SELECTORS)
def test_blank_candidates_lose_and_earlier_results_are_replaced(selector):
    stale = {"text": " ", "score": 99}
    corpus = [
        segment(None, stale, {"text": "None", "note": 1}, references=["x"], selected={"old": 1}),
        segment(None, "", references=["x"]),
        segment(references=["x"]),
    ]
    one, *empty = records(selector.format("") + " --name mine", corpus)
    assert ["score" in candidate for candidate in one["candidates"]] == [False, False, True]
    one["selected"].pop("confidence", None)
    assert one["selected"] == {**one["candidates"][2], "index": 2, "by": "mine"}
    assert [record["selected"]["text"] for record in empty] == [None, None]


@pytest.mark.parametrize("selector", SELECTORS)
def test_hidden_candidates_are_as_good_as_absent(selector, crowd, tmp_path):
    (tmp_path / "banned").write_bytes(b"\xef\xbb\xbfT1\r\n\r\n")
    hidden = records(selector.format("--unedited --exclude-workers banned"), crowd, tmp_path)
    for record in crowd:
        record["candidates"] = [c for c in record["candidates"][:3] if c["translator"] != "T1"]
    for ours, expected in zip(hidden, records(selector.format(""), crowd), strict=True):
        assert [c for c in ours["candidates"] if "score" in c] == expected["candidates"]


@pytest.mark.parametrize("selector", [s for s in SELECTORS if not s.startswith("oracle")])
def test_references_and_judgements_change_no_score(selector, crowd):
    blind = records(selector.format(""), without_references(crowd))
    for record in crowd:
        record["references"] = [record["candidates"][2]["text"]] * 2
        for place, candidate in enumerate(record["candidates"]):
            candidate["human"] = 100 * (place == 2)
    for ours, theirs in zip(records(selector.format(""), crowd), blind, strict=True):
        assert [c["score"] for c in ours["candidates"]] == [
            c["score"] for c in theirs["candidates"]
        ]


@pytest.mark.parametrize("selector", VOTERS)
def test_the_majority_wins_in_any_script_and_the_earlier_of_two_alike(selector):
    corpus = [
        segment("明天会下大雨", "我很喜欢喝茶", "我喜欢喝绿茶", "我喜欢喝茶"),
        segment(
            "あしたはあめです",
            "わたしはおちゃがすきです",
            "おちゃがすきです",
            "わたしはおちゃがすき",
        ),
        segment("พรุ่งนี้ฝนตก", "ฉันชอบดื่มชามาก", "ผมชอบดื่มชา", "ฉันชอบดื่มชา"),
        segment("x y z", "a b c d", "a b e", "a b c d"),
    ]
    chosen = choices(records(selector.format(""), corpus))
    assert 0 not in chosen
    assert chosen[3] == 1


def test_random_depends_on_the_seed_and_content_but_not_the_order(crowd):
    forward = choices(records("pick-baseline random", crowd))
    assert choices(records("pick-baseline random", crowd[::-1])) == forward[::-1]
    assert choices(records("pick-baseline random --seed 1", crowd)) != forward


def test_lowest_ter_takes_the_candidate_as_the_reference():
    (record,) = records("pick-baseline lowest-ter", [segment("a b", "a b c d")])
    assert [candidate["score"] for candidate in record["candidates"]] == [-1, -0.5]


@pytest.mark.parametrize("selector", ["oracle --level worker", "pick-baseline lowest-ter-worker"])
def test_worker_level_selectors_follow_the_better_record(selector):
    usual = segment(("x y", "B"), ("a b", "A"), ("a b", "C"), references=["a b"])
    lapse = segment(("a b", "B"), ("x y", "A"), references=["a b"])
    assert choices(records(selector, [usual, usual, lapse]))[-1] == 1


def test_the_oracle_prefers_a_short_exact_match():
    corpus = [segment("thank you very much indeed", "thank you", references=["thank you"])]
    assert records("oracle", corpus)[0]["selected"] == {
        "text": "thank you",
        "score": 100,
        "index": 1,
        "by": "oracle",
    }


def test_the_oracle_needs_references():
    assert failure("oracle", [segment("a", references=[" "])]) == (
        "oracle: <stdin>:1: references: the oracle needs at least one"
    )


@pytest.mark.parametrize("command", ["consensus", "build-graph", "pick-baseline first", "oracle"])
def test_a_list_of_workers_that_matches_nobody_is_reported(command, tmp_path):
    given = [segment(("a b", "A"), ("a c", "B", "E"), references=["a b"])]
    for names, is_reported in (("a\nZ\n", True), ("", True), ("Z\nE\n", False)):
        (tmp_path / "names").write_text(names)
        said = warned(f"{command} --exclude-workers names", given, tmp_path)[1]
        assert ("matches no translator" in said) == is_reported


def test_rejected_work_does_not_compete(here):
    for selector in ("consensus", "build-graph | corank", "pick-baseline longest"):
        script = f"mt-import table turk-batch-with-rejected-work.csv | {selector} | mt-export text"
        assert text_of(script, here) == "The cat sleeps on the sofa.\n"
