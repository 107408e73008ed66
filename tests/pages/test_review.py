import pytest

from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.in_memory import InMemory
from corank_tools.pages import review_page
from corank_tools.pages.cards import card_of
from support import failure, output, records, segment


def test_a_pair_has_one_hter_whether_or_not_it_is_labelled(edits):
    scores = [pair["ter"]["score"] for pair in records("ter-score", edits)]
    labelled = records("binqe-features | binqe-label --model builtin", edits)
    assert scores != [pair["features"]["post_edit"]["hter"] for pair in labelled]
    for pairs in (edits, labelled, records("ter-score --ref references", edits)):
        assert [card_of(pair)["hter"] for pair in pairs] == pytest.approx(scores, abs=1e-4)


def test_the_sample_is_seeded_and_its_page_names_no_author(crowd):
    first, again, other = (
        output(f"mt-review --judge 3 --seed {seed}", crowd) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert b'"translator"' not in first
    assert b'"is_selected":false' in first
    assert b'"is_selected":true' in output("pick-baseline random | mt-review --judge 3", crowd)
    assert "this is a pair" in failure("mt-review --judge 3", [{"mt": "a"}])


def test_options_are_shuffled_and_equal_texts_are_one():
    tasks = [review_page.task_of(segment("a", "b", "a ", None, id=i), 0) for i in range(100)]
    firsts = [task["options"][0]["indices"] for task in tasks]
    assert 30 < firsts.count([0, 2]) == 100 - firsts.count([1]) < 70
    assert review_page.task_of(segment("a", "a"), 0) is None


def test_past_its_size_the_page_holds_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr(review_page, "MAX_RECORDS", 5)
    corpus = InMemory([segment(f"text{i}") for i in range(9)], "segments")
    corpus.note = lambda _: None
    page = review_page.browsing_page(corpus)
    assert ("a random sample: 5 of 9" in page, page.count('"text":"text')) == (True, 5)


def test_a_sample_keeps_to_its_capacity():
    by_size, by_weight = Reservoir(4, seed=0), Reservoir(99, seed=0, capacity=45)
    for item in range(50):
        by_size.add(item)
        by_weight.add(item, 10)
    assert by_weight.items() == by_size.items()


def test_a_pair_translated_from_scratch_has_no_hter():
    card = card_of({"source": "Hola", "post_edit": "Hello"})
    assert (card["from_scratch"], "hter" in card) == (True, False)


def test_an_audit_row_of_0_2_0_gets_the_audits_hter_from_its_texts():
    result = {"risk": 0.2, "accept_hter": 0.3, "drawn": 1, "unread": 0, "needed_editing": 0}
    pair = {"mt": "yes sir", "post_edit": "Yes, sir, now.", "audit_result": result}
    assert [card_of(pair | {"audit": drawn})["hter"] for drawn in (False, True)] == pytest.approx(
        [1, 4 / 6], abs=1e-4
    )
