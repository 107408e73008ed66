import random

import pytest

from support import choices, failure, output, read, records, segment, without_references


def noisy(rng, words, noise):
    return " ".join(f"n{rng.randrange(999)}" if rng.random() < noise else word for word in words)


def simulated(noises, size=150):
    rng = random.Random(0)
    for _ in range(size):
        truth = [f"w{rng.randrange(999)}" for _ in range(12)]
        answers = [(noisy(rng, truth, noise), name) for name, noise in noises.items()]
        yield segment(*answers, references=[" ".join(truth)])


def bleu(selected):
    return records("bleu-eval", selected)[0]["bleu"]


def test_knowing_the_workers_beats_plain_voting():
    corpus = list(simulated({"bad": 0.5, "poor": 0.4, "good": 0.15}))
    assert bleu(records("consensus", corpus)) > bleu(records("consensus --plain", corpus)) + 1


def test_workers_who_do_not_differ_get_no_say_in_the_choice(tmp_path):
    def spread(noises):
        output("consensus --save-model m", list(simulated(noises)), tmp_path)
        qualities = read(tmp_path / "m")[0]["model"]["workers"]["translators"].values()
        return max(qualities) - min(qualities)

    assert spread(dict.fromkeys("abcd", 0.3)) < 0.01 < 0.1 < spread({"a": 0.1, "b": 0.3, "c": 0.5})


@pytest.mark.parametrize(
    "echoes",
    [[("x y z", "A")] * 4, [("x y z", "A"), *[("x y z", "A", editor) for editor in "EFG"]]],
    ids=["repeated answers", "idle edits"],
)
def test_one_voice_cannot_outvote_two(echoes):
    corpus = [segment(*echoes, ("a b c d", "B"), ("a b c e", "C"))]
    assert choices(records("consensus --plain", corpus)) == [0]
    assert choices(records("consensus", corpus)) == [4]


def test_among_edits_of_one_translation_a_real_one_beats_idle_ones_and_spam():
    raw = "the cat sit on mat all of day"
    edits = [
        raw,
        raw,
        "the cat sat on the mat all day",
        "the cat sat on a mat all day",
        "buy pills",
    ]
    corpus = [segment((raw, "MT"), *[(text, "MT", f"E{i}") for i, text in enumerate(edits)])]
    assert choices(records("consensus", corpus))[0] in (3, 4)


def test_confidence_grows_with_independent_agreement():
    corpus = [segment("a b"), segment("a b", "a c"), segment("a b", "a b"), segment(*["a b"] * 5)]
    for flags in ("", "--plain"):
        confidences = [r["selected"]["confidence"] for r in records(f"consensus {flags}", corpus)]
        assert 0 == confidences[0] < confidences[1] < confidences[2] < confidences[3] < 1


def test_a_prior_of_any_scale_decides_a_close_call():
    def chosen(flags, *priors):
        texts = ("a b c d", "a b c e", "x y z w")
        corpus = [segment(*[{"text": t, "qe": {"v": p}} for t, p in zip(texts, priors)])]
        return choices(records(f"consensus --prior qe.v {flags}", corpus))[0]

    assert chosen("", -9000, -10, None) == chosen("--plain", 0.001, 0.002, 0.001) == 1
    assert chosen("--prior-weight 0", 0, 1, 0) == 0
    assert failure("consensus --prior qe", [segment("a")]).endswith("1: candidates[0].qe: missing")


@pytest.mark.parametrize("flags", ["", "--calibrate", "--similarity tfidf", "--similarity chrf"])
def test_a_saved_model_repeats_the_run(crowd, tmp_path, flags):
    learnt = output(f"consensus {flags} --save-model m", crowd, tmp_path)
    assert output("consensus --model m", crowd, tmp_path) == learnt


def test_an_unknown_worker_is_average(tmp_path):
    output(
        "consensus --save-model m",
        list(simulated({"bad": 0.6, "fair": 0.3, "good": 0.1})),
        tmp_path,
    )
    batch = [segment(("a", "bad"), ("b", "stranger"), "c", ("d", "good"))]
    bad, stranger, nobody, good = (
        c["score"] for c in records("consensus --model m", batch, tmp_path)[0]["candidates"]
    )
    assert bad < stranger == nobody < good


def test_calibration_finds_the_system_that_the_majority_outvotes():
    rng, corpus = random.Random(1), []
    for record in simulated({"best": 0.1, "twin": 0.4}):
        twin = record["candidates"][1]["text"].split()
        record["candidates"].append({"text": noisy(rng, twin, 0.05), "translator": "copy"})
        corpus.append(record)
    given = corpus[:30] + without_references(corpus[30:])
    assert choices(records("consensus", given)[30:]).count(0) < 20
    assert choices(records("consensus --calibrate", given)[30:]).count(0) > 100
    assert "no segment has references" in failure("consensus --calibrate", given[30:])


@pytest.mark.parametrize(("flags", "floor"), [("", 41.6), ("--unedited", 38.6)])
def test_the_urdu_corpus_with_or_without_references(urdu, flags, floor):
    selected = records(f"consensus {flags}", urdu)
    assert records("bleu-eval --leave-one-out", selected)[0]["bleu"] >= floor
    assert choices(records(f"consensus {flags}", without_references(urdu))) == choices(selected)
