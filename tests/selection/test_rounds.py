"""A crowd job in rounds: joining them, and mt-ask."""

import random

import pytest

import corank_tools as ct
from support import CASE_FILES, failure, jsonl, output, read, records, segment, texts, warned

CASES = CASE_FILES / "cleaning"
SOURCE = {"id": "s1", "source": "Hola."}


@pytest.mark.parametrize("flags", ["", "--plain", "--model m.json"])
def test_rounds_become_one_segment_for_each_id(tmp_path, flags):
    given = read(CASES / "two-rounds.jsonl")
    (tmp_path / "one").write_bytes(jsonl(given[:2]))
    (tmp_path / "two").write_bytes(jsonl(given[2:]))
    output("consensus --save-model m.json one", cwd=tmp_path)
    done = records(f"consensus {flags} one two two", cwd=tmp_path)
    assert [(r["id"], len(r["candidates"])) for r in done] == [("s1", 4), ("s2", 2)]
    if flags:
        assert "'s1' comes back" in failure(f"consensus {flags}", given, tmp_path)
    else:
        assert records("consensus", given) == done == ct.select_all(given)


@pytest.mark.parametrize(
    ("first", "second", "sizes"),
    [
        (segment(("a", "A"), **SOURCE), segment(("b", "B"), id="s1", source="Adiós."), [1, 1]),
        (
            segment("a", **SOURCE, target_lang="de"),
            segment("b", **SOURCE, target_lang="en"),
            [1, 1],
        ),
        (segment("a", **SOURCE, target_lang="de"), segment("b", **SOURCE, target_lang="deu"), [2]),
        (segment("a", **SOURCE, doc="x"), segment("b", **SOURCE, doc="y"), [1, 1]),
        (segment(("a", "A"), id=1), segment(("b", "B"), id="1"), [2]),
        (segment(("a", "A"), id=1), segment(("b", "A"), id=1), [1, 1]),  # two files' first lines
        (segment("a", "a", **SOURCE), segment("a", "a", "b", **SOURCE), [3]),
        (segment(("a", "A"), **SOURCE), segment(("a", "B"), ("a ", "A"), **SOURCE), [2]),
        (SOURCE, segment("a", **SOURCE), [1]),
        (SOURCE, segment("a", id="s2"), [0, 1]),
    ],
)
def test_what_is_joined(first, second, sizes):
    assert [len(record["candidates"]) for record in ct.select_all([first, second])] == sizes


def test_an_edit_stays_with_the_original_of_its_own_round():
    def of(text, who):
        edit = {"id": "e", "text": f"{text}!", "editor": "E", "edit_of": "t"}
        return segment({"id": "t", "text": text, "translator": who}, edit, **SOURCE)

    pairs = records("consensus | edit-pairs", [of("Hi", "A"), of("Hello", "B"), of("Hi", "A")])
    assert [(pair["mt"], pair["post_edit"]) for pair in pairs] == [
        ("Hi", "Hi!"),
        ("Hello", "Hello!"),
    ]


def test_batch_files_that_overlap_count_an_answer_once(tmp_path):
    header = "id,source,text,worker\n"
    (tmp_path / "1.csv").write_text(f"{header}1,Hola,Hi,A\n")
    (tmp_path / "2.csv").write_text(f"{header}1,Hola,Hi,A\n1,Hola,Hello,B\n")
    (tmp_path / "3.csv").write_text(f"{header}1,Adiós,Bye,C\n")
    assert list(map(texts, records("mt-import table 1.csv 2.csv", cwd=tmp_path))) == [
        ["Hi", "Hello"]
    ]
    assert "source differs" in failure("mt-import table 1.csv 3.csv", cwd=tmp_path)


def job(pools):
    """Workers whose names start with "good" give the truth, and others spoil half of its words."""
    lots, words = (
        random.Random(0),
        ["red", "green", "small", "old", "house", "river", "garden", "window", "road", "tree"],
    )

    def answer(truth, who):
        spoilt = [lots.choice(words) if lots.random() < 0.5 else word for word in truth]
        return " ".join(truth if who.startswith("good") else spoilt), who

    truths = [lots.sample(words, 7) for _ in pools]
    return [
        segment(*(answer(truth, who) for who in pool), id=i, references=[" ".join(truth)])
        for i, (truth, pool) in enumerate(zip(truths, pools))
    ]


PILOT = [["bad1", "good1", "bad2", "good2"]] * 30


def test_a_bad_second_answer_does_not_displace_a_good_one():
    done = ct.select_all(job(PILOT + [["bad1", "good1"], ["good2", "bad2"]] * 100))
    assert sum(record["selected"]["text"] != record["references"][0] for record in done) <= 2


def test_the_neediest_come_first_and_the_best_workers(tmp_path):
    given = job([*PILOT, ["good1"], ["bad1"], [], ["good1", "good2"], ["new"]])
    asked = records("consensus | mt-ask --budget 3 --workers names", given, tmp_path)
    assert [(r["id"], r["answered_by"]) for r in asked] == [(32, []), (31, ["bad1"]), (34, ["new"])]
    names = (tmp_path / "names").read_text().split()
    assert (sorted(names[:2]), names[2]) == (["good1", "good2"], "new")


def test_with_no_budget_it_says_what_is_settled_and_when_to_stop():
    asked, said = warned("consensus | mt-ask", job([*PILOT, []]))
    assert [record["id"] for record in asked] == [30]
    assert "settled: 30 of 31" in said
    asked, said = warned("consensus | mt-ask", job(PILOT))
    assert (asked, "stop here" in said) == ([], True)


def test_with_no_answers_it_proposes_a_pilot(tmp_path):
    (tmp_path / "sources").write_text("".join(f"Frase {n}.\n" for n in range(400)))
    for between in ("", "consensus |"):
        asked, said = warned(f"mt-import text --source sources | {between} mt-ask", cwd=tmp_path)
        assert (len({record["id"] for record in asked}), "pilot" in said) == (60, True)


def test_gold_rates_a_newcomer(tmp_path):
    given = job([*PILOT, []])
    asked = records("consensus | mt-ask --budget 1 --gold 10", given)
    gold = [record for record in asked if record.get("gold")]
    assert (len(asked), len(gold)) == (11, 10)
    answers = [
        segment((r["references"][0], "keen"), ("tree tree road old", "idle"), id=r["id"])
        for r in gold
    ]
    output("consensus | mt-ask --workers names", given + answers, tmp_path)
    names = (tmp_path / "names").read_text().split()
    assert ("keen" in names[:3], "idle" in names) == (True, False)


def test_junk_shows_a_worker_without_rivals_and_one_lucky_answer_does_not(tmp_path):
    given = job([*PILOT, *[["copier"]] * 20, ["bad1", "bad2", "good-once"]])
    for record in given[30:50]:
        record["candidates"][0]["faults"] = ["mine"]
    output("consensus | mt-ask --workers names", given, tmp_path)
    names = (tmp_path / "names").read_text().split()
    assert (sorted(names[:2]), "copier" in names) == (["good1", "good2"], False)


def test_a_blank_source_is_never_asked_about():
    assert [r["id"] for r in records("mt-ask", [SOURCE, {"id": 2, "source": " "}])] == ["s1"]


def test_a_rejection_can_be_taken_back_and_a_stream_needs_no_sources():
    answer = {"text": "Hi", "translator": "A"}
    rounds = [segment(answer | {"state": "rejected"}, id=1), segment(answer, ("Hey", "B"), id=1)]
    assert "state" not in ct.select_all(rounds)[0]["candidates"][0]
    assert "comes back" in failure("consensus --plain", rounds)
