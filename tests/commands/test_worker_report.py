import random
from collections import defaultdict
from statistics import fmean

import pytest
from scipy.stats import spearmanr

from corank_tools.text.metrics.bleu import sentence_bleu
from support import output, records, segment, without_references

EXPECTED_FLAGS = {
    "paster": ["repeats-text", "low-quality"],
    "copier": ["copies-source", "low-quality"],
    "skipper": ["leaves-blank"],
    "idler": ["barely-edits"],
    "vandal": ["makes-worse"],
}


def misbehaving(size):
    rng = random.Random(0)
    for number in range(size):
        truth = [f"w{rng.randrange(999)}" for _ in range(10)]
        good, source = " ".join(truth), f"fuente número {number}"
        flawed = " ".join([*truth[:8], "oops"])
        yield segment(
            *[(good, name) for name in ("A", "B")],
            (flawed, "C"),
            ("buy cheap pills today", "paster"),
            (source, "copier"),
            ("" if number % 2 == 0 else good, "skipper"),
            (good, "C", "fixer"),
            (flawed, "C", "idler"),
            (" ".join([*truth[: rng.randint(4, 6)], "junk"]), "C", "vandal"),
            id=number,
            source=source,
            references=[good],
        )


def flags_by_worker(rows):
    return {row["worker"]: [flag["flag"] for flag in row["flags"]] for row in rows if row["flags"]}


@pytest.mark.parametrize("prepare", [list, without_references])
def test_each_misbehaviour_is_flagged_with_examples(prepare):
    rows = records("worker-report", prepare(list(misbehaving(20))))
    assert flags_by_worker(rows) == EXPECTED_FLAGS
    assert all(flag["examples"][0]["source"] for row in rows for flag in row["flags"])


def test_thin_evidence_earns_no_flag():
    assert flags_by_worker(records("worker-report", list(misbehaving(2)))) == {}


def test_a_common_short_answer_and_a_copied_name_are_not_misbehaviour():
    corpus = [segment(("Thanks", "A"), ("Thanks", "B"), source=f"gracias {i}") for i in range(9)]
    corpus += [
        segment((f"Juan {i}", "A"), (f"Juan {i}", "B"), source=f"Juan {i}") for i in range(9)
    ]
    assert flags_by_worker(records("worker-report", corpus)) == {}


def test_two_workers_who_paste_the_same_text_do_not_excuse_each_other():
    corpus = [
        segment((f"w{i} x", "A"), (f"w{i} y", "B"), ("no idea", "S"), ("no idea", "T"), id=i)
        for i in range(8)
    ]
    assert flags_by_worker(records("worker-report", corpus)) == {
        name: ["repeats-text"] for name in "ST"
    }


def test_the_figures_of_a_row():
    rows = {row["worker"]: row for row in records("worker-report", list(misbehaving(4)))}
    assert (
        rows["skipper"].items()
        >= {"role": "translator", "count": 4, "words": 20, "blank": 2}.items()
    )
    expected = {"role": "editor", "aggressiveness": 0.2, "ter_gold": 0, "effectiveness": 0.2}
    assert rows["fixer"].items() >= expected.items()
    assert (
        rows["fixer"]["quality_ci"][0] < rows["fixer"]["quality"] < rows["fixer"]["quality_ci"][1]
    )


def test_pairs_have_editors_but_no_quality(edits):
    rows = records("worker-report", edits)
    assert [(row["role"], row["count"], row["quality"]) for row in rows] == [
        ("editor", 12, None)
    ] * 3
    own = [pair for pair in records("ter-score", edits) if pair["editor"] == rows[0]["worker"]]
    assert rows[0]["aggressiveness"] == round(fmean(pair["ter"]["score"] for pair in own), 6)


def test_users_text_stays_text(tmp_path):
    name, corpus = "<script>[bold]x[/]", list(misbehaving(12))
    for record in corpus:
        record["id"] = record["source"] = f"<img src={record['id']}>"
        record["candidates"][-1] |= {"editor": name, "text": record["id"]}
    assert f"| {name} |" in output("worker-report --table --html page", corpus, tmp_path).decode()
    page = (tmp_path / "page").read_text()
    assert "&lt;script&gt;[bold]x[/]" in page
    assert page.count("<script") == 2  # the page's data and its code
    assert page.count("<img") == page.count('src="data:image/png') == 2


def test_on_the_urdu_corpus_quality_tracks_the_references_it_never_saw(urdu):
    advantages = defaultdict(list)
    for record in urdu:
        candidates = record["candidates"]
        scores = sentence_bleu([c["text"] for c in candidates], record["references"])
        by_id = dict(zip([c["id"] for c in candidates], scores))
        for candidate, score in zip(candidates, scores):
            rival = by_id[candidate["edit_of"]] if "editor" in candidate else scores.mean()
            advantages[candidate.get("editor", candidate["translator"])].append(score - rival)

    rows = records("worker-report", without_references(urdu))
    for role, floor in (("translator", 0.9), ("editor", 0.7)):
        busy = [row for row in rows if row["role"] == role and row["count"] >= 20]
        truth = [fmean(advantages[row["worker"]]) for row in busy]
        assert spearmanr([row["quality"] for row in busy], truth).statistic >= floor
    assert flags_by_worker(rows[:10]) == {}
    assert any(
        "HGH" in str(flag)
        for row in rows
        for flag in row["flags"]
        if flag["flag"] == "repeats-text"
    )
    assert [row["quality"] for row in records("worker-report", urdu) if row["quality"]] == [
        row["quality"] for row in rows if row["quality"]
    ]
