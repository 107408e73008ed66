"""The files in cases/checks, each of which once made a right answer lose or junk win."""

import pytest

import corank_tools as ct
from support import CASE_FILES, choices, read, records, segment, texts, warned

CASES = CASE_FILES / "checks"


def faults(record):
    return [candidate.get("faults") for candidate in record["candidates"]]


@pytest.mark.parametrize(
    "name",
    [
        "false-refusal",
        "false-stock",
        "false-placeholders",
        "false-copy",
        "plural-forms",
        "false-serbian-latin",
        "requested-script",
        "broken-strings",
    ],
)
def test_the_first_candidate_has_no_fault_and_wins(name):
    selected = ct.select_all(read(CASES / f"{name}.jsonl"))
    assert [faults(record)[0] for record in selected] == [None] * len(selected)
    assert choices(selected) == [0] * len(selected)


@pytest.mark.parametrize("name", ["broken-strings", "requested-script"])
def test_it_wins_from_the_last_place_too(name):
    cases = [r for r in read(CASES / f"{name}.jsonl") if r["id"] not in ("pos", "pct", "pct2")]
    for record in cases:
        record["candidates"].reverse()
    assert choices(ct.select_all(cases)) == [len(r["candidates"]) - 1 for r in cases]


def test_one_word_may_answer_three_spellings():
    cases = [
        segment("保存", "保存", junk, source=source, target_lang="zh")
        for source, junk in (("Save", "节省"), ("SAVE", "拯救"), ("&Save...", "救援"))
    ]
    assert [faults(record)[0] for record in ct.select_all(cases)] == [None] * 3


def test_a_repair_takes_wrappers_off():
    cases = read(CASES / "missed-wrappers.jsonl")
    for before, after in zip(cases, ct.check(cases, repair=True)):
        assert faults(after) == [None] * 3
        assert [c.get("unrepaired") for c in after["candidates"]] == [
            *before["candidates"][:2],
            None,
        ]
        for text in texts(after)[:2]:
            assert text.startswith(("The committee", "委員会", "Der Ausschuss"))
            assert text.endswith(("cost.", "costs.", "採択した。", "hatten."))


def test_reasoning_never_reaches_a_corpus():
    (row,) = records("consensus all-think.jsonl | mt-export jsonl", cwd=CASES)
    assert row["target"] == "Eine Katze."
    _, messages = warned("consensus --no-checks all-think.jsonl | mt-export jsonl", cwd=CASES)
    assert "chatter" in messages


def test_reasoning_in_a_batch_is_taken_off_even_with_no_opening_tag():
    repaired = records(
        "mt-import json --format openai-batch think-results.jsonl --requests think-requests.jsonl "
        "--prompt 'Translate into German: {source}' | mt-check --repair",
        cwd=CASES,
    )
    assert texts(repaired[0])[1:] == ["Der Laden öffnet um neun.", "Der Laden macht um neun auf."]
    assert texts(repaired[1])[:2] == ["Meine Schwester hat zwei Katzen."] * 2


def test_worker_report_and_consensus_agree_on_a_copy_less_its_last_word():
    pairs = [
        ("The shop opens at nine.", "Der Laden öffnet um neun."),
        ("My sister has two black cats.", "Meine Schwester hat zwei schwarze Katzen."),
        ("We are going to the station now.", "Wir gehen jetzt zum Bahnhof."),
    ] * 4
    given = [
        segment((de, "A"), (de, "B"), (en.rsplit(" ", 1)[0], "C"), source=en, target_lang="de")
        for en, de in pairs
    ]
    assert {tuple(faults(r)[2]) for r in ct.select_all(given)} == {("copies-source",)}
    flagged = {row["worker"]: str(row["flags"]) for row in records("worker-report", given)}
    assert [name for name, flags in flagged.items() if "copies-source" in flags] == ["C"]
