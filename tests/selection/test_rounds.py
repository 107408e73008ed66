"""A crowd job in rounds: joining them, and mt-ask."""

import random
import sys
from itertools import permutations

import pytest

import corank_tools as ct
from corank_tools.core import answers as answers_module
from corank_tools.core.stream.in_memory import InMemory
from corank_tools.selection.rounds import joining
from corank_tools.selection.rounds.asking import ask
from support import CASE_FILES, failure, jsonl, output, read, records, segment, texts, warned

REVIEW = CASE_FILES / "review"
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


OWN_WORDS = {"good1": ["now", "and", "then"], "good2": ["by", "the", "way"], "good-once": []}


def job(pools):
    """The good workers give the truth, and others spoil half of its words.

    Each good one adds words of their own, or they would be flagged for sharing answers.
    """
    lots, words = (
        random.Random(0),
        ["red", "green", "small", "old", "house", "river", "garden", "window", "road", "tree"],
    )

    def answer(truth, who):
        spoilt = [lots.choice(words) if lots.random() < 0.5 else word for word in truth]
        return " ".join([*truth, *OWN_WORDS[who]] if who in OWN_WORDS else spoilt), who

    truths = [lots.sample(words, 7) for _ in pools]
    return [
        segment(*(answer(truth, who) for who in pool), id=i, references=[" ".join(truth)])
        for i, (truth, pool) in enumerate(zip(truths, pools))
    ]


PILOT = [["bad1", "good1", "bad2", "good2"]] * 30


def test_a_bad_second_answer_does_not_displace_a_good_one():
    done = ct.select_all(job(PILOT + [["bad1", "good1"], ["good2", "bad2"]] * 100))
    assert sum(r["references"][0] not in r["selected"]["text"] for r in done) <= 2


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


def test_a_stream_refuses_rounds_that_it_cannot_join():
    first = segment({"text": "Hi", "translator": "A", "state": "rejected"}, id=1)
    for second in (segment(("Hi", "A"), id=1), segment(("Hey", "B"), id=1)):
        assert "comes back" in failure("consensus --plain", [first, second])


@pytest.mark.parametrize("author", [{"translator": "A"}, {}])
@pytest.mark.parametrize(
    ("states", "result"),
    [
        (["rejected", None], "rejected"),
        (["rejected", "translated", None], "rejected"),
        (["rejected", "approved", None], "approved"),
        (["approved", None], "approved"),
    ],
)
def test_only_an_approval_lifts_a_rejection_in_any_order_of_rounds(author, states, result):
    for order in permutations(states):
        answers = [{"text": "Hi", **author, **({"state": x} if x else {})} for x in order]
        (done,) = ct.select_all([segment(each, **SOURCE) for each in answers], plain=True)
        assert [each["state"] for each in done["candidates"]] == [result]
        assert done["selected"]["text"] == ("Hi" if result == "approved" else None)


@pytest.mark.parametrize("join", ["{0} {1}", "{1} {0}", "<(cat {0} {1})"])
def test_an_older_download_lifts_no_rejection(join):
    files = join.format("round1-reviewed.csv", "round1.csv")
    command = f"mt-import table --id Input.id --source Input.source {files}"
    (done,) = records(f"{command} --text Answer.t | consensus", cwd=REVIEW)
    assert done["selected"]["text"] == "Das Haus ist klein."
    states = {(each["translator"], each["state"]) for each in done["candidates"]}
    assert states == {("spam", "rejected"), ("a", "approved")}
    as_pairs = command.replace("--source", "--mt")
    pairs = records(f"{as_pairs} --post-edit Answer.t", cwd=REVIEW)
    assert {(pair["editor"], pair["state"]) for pair in pairs} == {("a", "approved")}
    assert len(pairs) == (2 if "cat" in join else 1)


def test_rejected_and_blank_answers_lower_the_rating_in_both_commands(tmp_path):
    given = records(
        "mt-import table --id Input.id --source Input.source invite-rejected-and-blank.csv "
        "| consensus",
        cwd=REVIEW,
    )
    rows = records("worker-report", given)
    assert [row["worker"] for row in rows[:3]] == ask(InMemory(given)) == ["C", "A", "B"]
    assert {row["worker"]: (row["blank"], row["rejected"]) for row in rows[3:]} == {
        "MOSTLY_BLANK": (16, 0),
        "MOSTLY_REJECTED": (0, 16),
    }


def test_workers_who_paste_each_others_answers_are_not_invited():
    given = job([["good1", "bad1", "good2", "bad2", "bad3", "bad4"]] * 30)
    for record in given:
        record["candidates"] += segment(*((record["references"][0], x) for x in "PQ"))["candidates"]
    invited = ask(InMemory(ct.select_all(given)))
    assert sorted(invited[:2]) == ["good1", "good2"]
    assert not {"P", "Q"} & {*invited}


def test_a_rare_blank_counts_against_all_of_a_workers_answers():
    given = job([*PILOT, *[["good1"]] * 500])
    for record in given[-10:]:
        record["candidates"][0]["text"] = ""
    assert sorted(ask(InMemory(ct.select_all(given)))[:2]) == ["good1", "good2"]


@pytest.mark.parametrize(
    ("make", "joins"),
    [
        (lambda n: segment({"id": "t", "text": f"a {n}", "translator": n}, **SOURCE), True),
        (lambda n: segment(f"a {n}", references=[f"r {n}"], **SOURCE), True),
        (lambda n: segment((f"a {n}", n), id=1), True),
        (lambda n: segment("a", doc=f"d{n}", **SOURCE), False),
        (lambda n: segment("a", id=1, source=f"s {n}" if n % 2 else None), False),
    ],
)
def test_records_with_one_id_are_joined_in_linear_time(make, joins):
    def lines_run(size):
        corpus, rounds, lines = InMemory(map(make, range(size))), joining.Rounds(), []

        def trace(frame, event, _):
            lines.append(event)
            is_ours = frame.f_code.co_filename in (joining.__file__, answers_module.__file__)
            return trace if is_ours else None

        corpus.gather(joining.id_digest, rounds.add, spool=True)
        before = sys.gettrace()
        sys.settrace(trace)
        try:
            assert rounds.join(corpus) == joins
        finally:
            sys.settrace(before)
        return len(lines)

    assert lines_run(2000) < 11 * lines_run(200)


def test_a_record_joins_its_own_document_among_many_with_its_id():
    first = [segment((f"a {n}", "A"), doc=f"d{n}", target_lang="en", **SOURCE) for n in range(9)]
    done = ct.select_all([*first, segment(("b", "B"), doc="d1", **SOURCE)], plain=True)
    assert [len(record["candidates"]) for record in done] == [1, 2, 1, 1, 1, 1, 1, 1, 1]


def test_it_says_when_there_is_nobody_to_invite_or_compare(tmp_path):
    assert "lists nobody" in warned("consensus | mt-ask --workers f", [segment("a")], tmp_path)[1]
    assert "none was compared" in warned("worker-report", [segment(("a", "A"))])[1]
