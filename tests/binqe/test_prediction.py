import random
from itertools import pairwise
from statistics import correlation

import pytest

from support import CASE_FILES, failure, jsonl, output, read, records, warned


def toy_pairs(size, seed):
    """A language whose word 'a12' means 'b12'. Quality shows in `signals`, and nowhere else."""
    rng = random.Random(seed)
    for _ in range(size):
        numbers, quality = rng.sample(range(80), rng.randint(6, 14)), rng.gauss(0, 1)
        source, mt = (
            " ".join(side + chr(97 + n % 9) + chr(97 + n // 9) for n in numbers) for side in "ab"
        )
        yield {
            "source": source,
            "mt": mt,
            "label": 1 if quality > 0 else -1,
            "da": 70 + 10 * quality,
            "cost": -quality,
            "signals": {"kiwi": quality + rng.gauss(0, 0.3)},
        }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    (folder / "train").write_bytes(jsonl(toy_pairs(400, 0)))
    output("binqe-predict --train train --save-model m", cwd=folder)
    return folder


NEW = list(toy_pairs(100, 1))


def test_signals_are_used_and_then_needed(folder):
    predicted = records("binqe-predict --model m", NEW, folder)
    assert sum(pair["predicted"] == pair["label"] for pair in predicted) > 80
    message = failure("binqe-predict --model m", [{"source": "aaa", "mt": "baa"}], folder)
    assert "1: signals.kiwi: missing" in message


@pytest.mark.parametrize("kind", ["empty", "copy", "loop", "unrelated"])
def test_junk_is_refused_whatever_its_signals(folder, kind):
    def junk(pair, other):
        texts = {
            "empty": "",
            "copy": pair["source"],
            "loop": "baa bba " * 6,
            "unrelated": other["mt"],
        }
        return pair | {"mt": texts[kind], "signals": {"kiwi": 3}}

    given = list(map(junk, NEW, NEW[1:]))
    assert {pair["predicted"] for pair in records("binqe-predict --model m", given, folder)} == {-1}
    unchecked = records("binqe-predict --model m --no-checks", given, folder)
    assert not any(pair.keys() & {"faults", "relatedness"} for pair in unchecked)


def test_a_misaligned_job_gets_a_warning(folder):
    shifted = [pair | {"mt": other["mt"]} for pair, other in pairwise(NEW[:21])]
    said = warned("binqe-predict --model m", shifted, folder)[1]
    assert "20 of 20 texts seem unrelated to their sources" in said


def test_rows_translated_from_scratch_are_counted_and_get_no_label(edits, tmp_path):
    script = "binqe-features | binqe-label --model builtin --report r"
    labelled, said = warned(script, [edits[0], edits[1] | {"mt": ""}], tmp_path)
    assert ["label" in pair for pair in labelled] == [True, False]
    assert "are given no features: 1" in said and "are given no label: 1" in said
    assert read(tmp_path / "r")[0]["from_scratch"] == 1


@pytest.mark.parametrize(
    ("target", "flags"), [("da", ""), ("da", "--classifier svm"), ("cost", "--lower-is-better")]
)
def test_a_target_is_predicted_on_its_own_scale(folder, target, flags):
    given = [*NEW, NEW[0] | {"mt": ""}]
    *real, empty = records(f"binqe-predict --train train --target {target} {flags}", given, folder)
    truth, scores = ([pair[key] for pair in real] for key in (target, "predicted_score"))
    assert correlation(truth, scores) > 0.85
    assert min(truth) - 1 < sorted(scores)[50] < max(truth) + 1
    assert sum(pair["predicted"] == pair["label"] for pair in real) > 80
    assert empty["predicted"] == -1
    assert (empty["predicted_score"] > sorted(scores)[50]) == (target == "cost")


def test_learning_nothing_gets_a_warning(tmp_path, edits):
    (tmp_path / "train").write_bytes(jsonl(p | {"signals": None} for p in toy_pairs(200, 0)))
    said = warned("binqe-predict --train train", NEW[:5], tmp_path)[1]
    assert "near chance" in said
    assert "signals are ignored: the training rows had none" in said
    same = [pair | {"references": [pair["post_edit"]]} for pair in edits]
    assert "near chance" in warned("binqe-features | binqe-label", same)[1]
    assert warned("binqe-features | binqe-label", edits)[1] == ""


def test_trained_on_wmt12_it_refuses_junk_but_not_real_output(wmt12, tmp_path):
    output("binqe-features | binqe-label --model builtin > train", wmt12[:1800], tmp_path)
    real = wmt12[1800:]
    unrelated = [pair | {"mt": other["mt"]} for pair, other in zip(real, real[101:])]
    cases = read(CASE_FILES / "qe-es.jsonl")
    judged = records("binqe-predict --train train", [*cases, *real, *unrelated], tmp_path)
    (good, *junk), real, unrelated = (
        judged[:5],
        judged[5 : -len(unrelated)],
        judged[-len(unrelated) :],
    )
    assert all(pair["predicted_score"] < min(0, good["predicted_score"]) for pair in junk)
    assert sum(pair.get("relatedness", 1) <= 0 for pair in real) < 0.05 * len(real)
    assert sum(pair["predicted"] > 0 for pair in unrelated) < 0.01 * len(unrelated)


@pytest.mark.parametrize("flags", ["", "--model builtin"])
def test_paragraphs_are_labelled_as_their_sentences_would_be(wmt12, flags):
    def joined(rows, edit):
        mt, post_edit = (" ".join(map(side, rows)) for side in (lambda row: row["mt"], edit))
        return {"mt": mt, "post_edit": post_edit, "target_lang": "es"}

    parts = [wmt12[start::40][:size] for size in (6, 36) for start in range(600, 610)]
    untouched = [joined(part, lambda row: row["mt"]) for part in parts]
    for pair in untouched:
        pair["post_edit"] += " ya"
    anew = [joined(part, lambda row: row["references"][0]) for part in parts]
    labelled = records(f"binqe-features | binqe-label {flags}", wmt12[:500] + untouched + anew)
    labels = [pair["label"] for pair in labelled[500:]]
    assert labels[:20] == [1] * 20
    assert labels[30:].count(1) <= 1  # of the long ones; six sentences may be close by chance


@pytest.mark.parametrize("sources", [66, 200])
def test_repeated_sources_do_not_make_relatedness_refuse_real_output(wmt12, tmp_path, sources):
    output("binqe-features | binqe-label --model builtin > train", wmt12[:sources] * 14, tmp_path)
    judged = records("binqe-predict --train train", wmt12[1200:], tmp_path)
    assert sum(pair.get("relatedness", 1) <= 0 for pair in judged) <= 0.05 * len(judged)
