"""bleu-eval on a post-editing job: groups, times, and rows that are not like the rest."""

import pytest

from support import CASE_FILES, failure, output, records, segment, warned

HTER = "bleu-eval --ref post_edit --metrics ter"


def pair(source="one two three", **fields):
    return {"source": source, "mt": "a b", "post_edit": "a c", **fields}


def test_one_long_break_ruins_the_mean_but_not_the_median():
    job = [pair(seconds=seconds) for seconds in (9, 12, 3579, 0, None)]
    (row,) = records(f"{HTER} --words-per-hour --median seconds --mean seconds", job)
    assert (row["timed"], row["words_per_hour"], row["median_words_per_hour"]) == (3, 9, 900)
    assert (row["mean_seconds"], row["median_seconds"]) == (900, 10.5)


@pytest.mark.parametrize(
    ("source", "more", "words"),
    [
        ("It's a well-known fact – really!", {}, 5),
        ("我喜欢 iPhone。", {}, 4),
        ('<g id="1">Click here</g> <x id="2"/>', {"markup": "xliff"}, 2),
    ],
)
def test_words_are_counted_as_people_would(source, more, words):
    (row,) = records(f"{HTER} --words-per-hour", [pair(source, seconds=3600, **more)])
    assert row["words_per_hour"] == words


def test_several_fields_group_together():
    job = [pair(editor=editor, doc=doc) for editor, doc in ("Ax", "Ay", "Bx", "Ax")]
    rows = records(f"{HTER} --by editor --by doc", job)
    assert [(*row["group"].values(), row["segments"]) for row in rows] == [
        ("A", "x", 2),
        ("A", "y", 1),
        ("B", "x", 1),
    ]
    assert b"| A / y |" in output(f"{HTER} --by editor --by doc --table", job)


def test_two_editors_of_one_text_are_both_scored():
    (row,) = records(f"mt-import table same-id-two-editors.tsv | {HTER}", cwd=CASE_FILES)
    assert (row["segments"], row["ter"]) == (2, 37.5)


def test_a_row_with_no_mt_is_counted_and_neither_scored_nor_labelled():
    job = records("mt-import table from-scratch-rows.tsv", cwd=CASE_FILES)
    job = [each | {"seconds": 36, "editor": "E", "target_lang": "de"} for each in job]
    labelled, said = warned("binqe-features | binqe-label --model builtin", job)
    assert ([each.get("label") for each in labelled], "from scratch" in said) == ([1, None], True)
    (row,), said = warned(f"{HTER} --mean label --words-per-hour", labelled)
    assert (row["ter"], row["share_useful"], row["from_scratch"], row["timed"]) == (0, 1, 1, 2)
    assert said.endswith("from scratch, rejected or not read are not scored: 1\n")
    assert [row["ter"] for row in records(f"{HTER} --by id", job)] == [0, None]
    assert "no MT" in warned("ter-score", job)[1]
    roles = {row["role"]: row for row in records("worker-report", job)}
    assert (roles["editor"]["aggressiveness"], roles["translator"]["count"]) == (0, 1)


@pytest.mark.parametrize(
    ("command", "record", "message"),
    [
        (f"{HTER} --words-per-hour", pair(), "nothing that was scored has the field seconds"),
        (f"{HTER} --words-per-hour", pair(seconds=-1), ":1: seconds: expected 0 or more"),
        (f"{HTER} --median cost", pair(), "--median: nothing that was scored has the field cost"),
        (f"{HTER} --by doc --by nope", pair(doc=1), "has the field nope"),
        ("bleu-eval", pair(), "give --ref post_edit"),
        ("bleu-eval --per-worker", segment(("a", "A"), id=1, references=["a"]), "segment once"),
    ],
)
def test_errors(command, record, message):
    assert message in failure(command, [record] * 2)


def test_a_repeated_flag_never_drops_a_value_silently(crowd):
    selected, said = warned("consensus --name a --explain --explain --name=b", crowd)
    assert selected[0]["selected"]["by"] == "b"
    assert said == "consensus: warning: --name takes one value, so only the last counts: 'b'\n"
    assert "--jobs takes one" in warned("mt-export jsonl --fields id -j 1 --jobs 2", crowd)[1]
    assert list(records("mt-export jsonl --fields id --fields source", crowd)[0]) == [
        "id",
        "source",
    ]
