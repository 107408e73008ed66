import random
import string
from statistics import fmean

import pytest

import corank_tools as ct
from support import failure, jsonl, output, parse, read, real_corpus, segment, sparse, warned


def with_swaps(pairs):
    """Every tenth has the translation of another."""
    for here in range(0, len(pairs) - 10, 20):
        one, other = pairs[here], pairs[here + 10]
        one["mt"], other["mt"] = other["mt"], one["mt"]
        one["swapped"] = other["swapped"] = True
    return pairs


def invented_pairs(count):
    """Word for word, between two made-up languages that share no spelling."""
    rng = random.Random(0)
    words = [
        ["".join(rng.choices(letters, k=5)) for letters in (string.ascii_lowercase, "абвгдежзик")]
        for _ in range(300)
    ]
    sentences = (rng.sample(words, 8) for _ in range(count))
    return [dict(zip(("source", "mt"), map(" ".join, zip(*each)))) for each in sentences]


def shares_unrelated(checked):
    """Of the swapped pairs, and of the others."""
    groups = ([p for p in checked if ("swapped" in p) == kind] for kind in (True, False))
    return [sum("unrelated" in p.get("faults", ()) for p in own) / len(own) for own in groups]


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder, pairs = tmp_path_factory.mktemp("related"), with_swaps(invented_pairs(600))
    return folder, pairs, output("mt-check --relatedness --save-model model", pairs, folder)


def test_it_finds_the_swapped_tenth(learnt):
    checked = parse(learnt[2])
    caught, lost = shares_unrelated(checked)
    assert caught > 0.95
    assert lost < 0.01
    assert all((p["pair_score"] < 0.25) == ("faults" in p) for p in checked)


def test_shards_with_the_saved_model_give_the_same_bytes(learnt):
    folder, pairs, whole = learnt
    shards = (output("mt-check --model model", part, folder) for part in (pairs[:250], pairs[250:]))
    assert b"".join(shards) == whole
    assert jsonl(sparse(ct.check(pairs, model=ct.load_model(folder / "model")))) == jsonl(
        parse(whole)
    )


def test_no_pair_vouches_for_itself_or_its_copies():
    pairs = invented_pairs(400)
    # Its rare words meet nowhere else, so only the pair itself could tie them together.
    source, text = f"{pairs[0]['source']} qqqqa qqqqb qqqqc", f"{pairs[1]['mt']} ююююа ююююб ююююв"
    copies = [{"source": source + "!" * count, "mt": text} for count in range(30)]
    checked = sparse(ct.check(pairs[2:] + copies, relatedness=True))
    assert [pair.get("faults") for pair in checked[-30:]] == [["unrelated"]] * 30


def test_words_are_learnt_in_an_alphabet_that_has_no_spaces():
    thai = str.maketrans("абвгдежзик", "กขคงจชดตนม", " ")
    pairs = with_swaps([pair | {"mt": pair["mt"].translate(thai)} for pair in invented_pairs(600)])
    caught, lost = shares_unrelated(sparse(ct.check(pairs, relatedness=True)))
    assert caught > 0.85
    assert lost < 0.03


def test_an_unrelated_candidate_then_loses(learnt):
    folder, pairs, _ = learnt
    given = [segment(pairs[2]["mt"], pairs[2]["mt"], pairs[1]["mt"], source=pairs[1]["source"])]
    (done,) = ct.select_all(sparse(ct.check(given, model=folder / "model")))
    assert (done["selected"]["index"], done["candidates"][0]["faults"]) == (2, ["unrelated"])


def test_only_relatedness_takes_its_fault_away(learnt):
    folder, pairs, _ = learnt
    marked = [pairs[1] | {"faults": ["unrelated"]}]
    assert sparse(ct.check(marked))[0]["faults"] == ["unrelated"]
    assert "faults" not in sparse(ct.check(marked, model=folder / "model"))[0]


def test_what_cannot_be_judged_is_announced(learnt):
    folder, pairs, _ = learnt
    for flag, given in (
        ("--relatedness", pairs[:9]),
        ("--model model", [pairs[0] | {"source_lang": "fr"}]),
    ):
        checked, messages = warned(f"mt-check {flag}", given, folder)
        assert [("relatedness" in p, "pair_score" in p) for p in checked] == [(False, True)] * len(
            given
        )
        assert f"relatedness was not judged in {len(given)} of the records" in messages
    assert "no model to save" in failure("mt-check --save-model few", pairs[:9], folder)
    assert "do not go together" in failure("mt-check --model model --save-model m", [], folder, 2)


def test_a_judges_score_counts():
    pair = {"source": "The shop opens at nine.", "mt": "Der Laden schließt um neun."}
    judged = [pair | {"signals": {"judge": x}} for x in (None, 5, 95)]
    with pytest.warns(UserWarning, match="relatedness was not judged in 3 "):
        checked = sparse(ct.check(judged, relatedness=True))
    unread, low, high = (each["pair_score"] for each in checked)
    assert low < unread < high
    assert [each.get("faults") for each in checked] == [None, ["unrelated"], None]


@pytest.mark.corpora
def test_on_crawled_pairs_that_people_judged():
    given = read(real_corpus("crawl/paracrawl3-en-de.jsonl"))
    checked = sparse(ct.check(given, relatedness=True))
    caught, lost = (
        fmean("faults" in pair for pair in checked if pair["verdict"] in verdicts)
        for verdicts in (("misaligned", "wrong-language"), ("valid", "free"))
    )
    assert caught > 0.55
    assert lost < 0.05


@pytest.mark.corpora
def test_on_real_pairs():
    potet = read(real_corpus("potet-fr-en.jsonl"))[:3000]
    pairs = with_swaps([{"source": pair["source"], "mt": pair["post_edit"]} for pair in potet])
    caught, lost = shares_unrelated(sparse(ct.check(pairs, relatedness=True)))
    assert caught > 0.95
    assert lost < 0.01
