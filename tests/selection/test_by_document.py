"""consensus --by-document."""

import itertools
import random

import numpy as np
import pytest

import corank_tools
from corank_tools.selection.consensus import workflow
from corank_tools.selection.consensus.documents import CHANGE_COST, Alternatives, consistent_choices
from support import CASE_FILES, choices, failure, output, read, records, segment, warned, winners

STORY = read(CASE_FILES / "one-document.jsonl")


def test_one_document():
    alone, together = (records(f"consensus --explain {f}", STORY) for f in ("", "--by-document"))
    assert "Aufseher" in winners(alone)[1]
    assert all("Wächter" in text for text in winners(together)[:4])
    assert winners(alone)[4] == winners(together)[4] == "Sie sagte: „Komm herein.“"
    changed = ["document" in record["selected"]["because"] for record in together]
    assert changed == [False, True, False, False, False]
    selected = together[1]["selected"]
    assert sum(selected["because"].values()) == pytest.approx(selected["score"])


@pytest.mark.parametrize(
    ("language", "usual", "other", "frames"),
    [
        ("ru", "Гермиона", "Эрмиона", ["{} открыла дверь.", "Потом {} ушла домой.", "{} спит."]),
        ("zh", "赫敏", "妙丽", ["{}打开了那扇门。", "后来{}回到了家里。", "{}正在睡觉。"]),
    ],
)
def test_a_name_in_other_scripts(language, usual, other, frames):
    sources = ["Hermione opened the door.", "Then Hermione went home.", "Hermione is asleep."]
    names = [(usual, usual, other), (other, other, usual), (usual, usual, other)]
    fields = {"doc": 1, "source_lang": "en", "target_lang": language}
    given = [
        segment(*map(frame.format, own), source=source, **fields)
        for source, frame, own in zip(sources, frames, names)
    ]
    assert choices(records("consensus", given)) == [0, 0, 0]
    assert choices(records("consensus --by-document", given)) == [0, 2, 0]


def letter(middle, **fields):
    """A is best, but for the middle segment, where A wrote `middle`."""
    usual = "Das ist der gute Satz."
    edge = [(usual, "A"), ("Das ist der schöne Satz.", "B"), usual]
    others = [("Hier steht nun auch schon der zweite Satz.", who) for who in "BC"]
    pools = [edge, edge, [(middle, "A"), *others], edge, edge]
    fields |= {"source": "Here is the sentence.", "target_lang": "de", "doc": "d"}
    return [segment(*pool, **fields) for pool in pools]


def authors(selected):
    return "".join(record["selected"]["translator"] for record in selected)


@pytest.mark.parametrize(
    ("middle", "fields", "stays"),
    [
        ("Hier steht nun auch schon der nächste Satz.", {}, True),
        ("Hier steht nun auch schon der nächste Satz.", {"terms": {"second": "zweite"}}, False),
        ("Here is the sentence.", {}, False),
        ("Morgen regnet es wohl wieder.", {}, False),
    ],
    ids=["near", "term", "fault", "much worse"],
)
def test_an_author_is_kept_only_while_close(middle, fields, stays):
    found = authors(records("consensus --by-document", letter(middle, **fields)))
    assert (found == "AAAAA") == stays
    assert found[:2] + found[3:] == "AAAA"


def test_the_run_is_the_best_of_all_runs_at_any_scale():
    rng = random.Random(0)
    for _ in range(30):
        scores = np.array([[rng.uniform(0, 3) for _ in "ABC"] for _ in range(5)])

        def total(run, scores=scores):
            changes = sum(a != b for a, b in itertools.pairwise(run))
            return scores[range(5), run].sum() - CHANGE_COST * changes

        best = max(map(list, itertools.product(range(3), repeat=5)), key=total)
        for scale in (1, 50):
            options = [
                Alternatives("", [*"abc"], [*"ABC"], scale * row, np.ones(3)) for row in scores
            ]
            assert consistent_choices(options, scale, None, None) == best


def many_documents():
    padding = {"note": "x" * 1000}  # so that few records make several batches
    return [record | padding | {"doc": number} for number in range(24) for record in STORY]


def test_any_jobs_and_shards_give_the_same_bytes(tmp_path):
    given = many_documents()
    whole = output("consensus --by-document -j 1 --save-model m", given, tmp_path)
    assert output("consensus --by-document -j 2", given) == whole
    shards = (given[:50], given[50:])
    assert (
        b"".join(output("consensus --by-document --model m", s, tmp_path) for s in shards) == whole
    )


def test_a_long_document_is_chosen_in_parts(monkeypatch):
    monkeypatch.setattr(workflow, "MAX_GROUP", 3)
    done = corank_tools.select_all(STORY, by_document=True)
    assert [record["source"] for record in done] == [record["source"] for record in STORY]
    assert "Wächter" in winners(done)[1]


def test_segments_with_nothing_to_choose():
    given = [segment(doc=1), segment(None, doc=1), segment("a", doc=1), segment("", doc=2)]
    assert winners(records("consensus --by-document", given)) == [None, None, "a", None]


@pytest.mark.parametrize("flags", ["", "--plain"])
def test_a_doc_that_is_absent_or_comes_back(flags, tmp_path):
    command = f"consensus --by-document {flags}"
    given = [segment("a", doc=7), segment("b", doc="x"), segment("c", doc="7"), segment("d")]
    assert "<stdin>:3: doc: '7' comes back after another document" in failure(command, given)
    assert "<stdin>:1: doc: missing; --by-document needs" in failure(command, given[3:])
    done, _ = warned(f"{command} --rejects r", given, tmp_path)
    assert winners(done) == ["a", "b"]
    assert [row["line"] for row in read(tmp_path / "r")] == [3, 4]


def test_each_language_has_its_own_documents():
    given = [segment("a", doc=doc, target_lang=code) for code in ("de", "fr") for doc in (1, 2)]
    assert len(records("consensus --by-document", given)) == 4
