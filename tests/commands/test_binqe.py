"""edit-pairs, binqe-features, binqe-label and binqe-predict."""

import json
import random

import pytest

from corank_tools import sample
from support import (
    failure,
    jsonl,
    output,
    read,
    real_corpus,
    records,
    segment,
    shell,
    without_references,
)


@pytest.fixture(scope="module")
def featured():
    return records(f"binqe-features {sample.EDITS}")


def test_each_edit_becomes_a_pair_with_its_authors_and_the_other_translations():
    candidates = [
        {"id": "a", "text": "raw", "translator": 1},
        {"id": "b", "text": "better", "editor": "E", "edit_of": "a", "seconds": 4},
        {"id": "c", "text": "best", "editor": "F", "edit_of": "b"},
        {"text": "again", "translator": 1},
        {"text": "other", "translator": 2},
        {"text": "orphan", "edit_of": "gone"},
    ]
    record = segment(*candidates, id="s", source="src", domain="news")
    first, second = records("edit-pairs", [record])
    assert first == {
        "id": "s/b",
        "segment_id": "s",
        "source": "src",
        "domain": "news",
        "seconds": 4,
        "mt": "raw",
        "post_edit": "better",
        "translator": 1,
        "editor": "E",
        "rewrites": ["other"],
    }
    assert (second["mt"], second["post_edit"]) == ("better", "best")
    assert shell("edit-pairs", [record]).stderr.endswith(
        "skipped rejected, blank or orphaned edits: 1\n"
    )

    winners = [record | {"selected": {"index": i, "text": candidates[i]["text"]}} for i in (2, 4)]
    pairs = records("edit-pairs --selected", winners)
    assert [(p["mt"], p["post_edit"]) for p in pairs] == [("raw", "best"), ("other", "other")]


def test_rewrites_stand_in_for_references_but_are_never_gold(crowd):
    pairs = records("edit-pairs", without_references(crowd))
    assert {len(p["features"]["references"]) for p in records("binqe-features", pairs)} == {2}
    assert "references: found 0" in failure("bleu-eval", pairs)


def test_the_stemmer_follows_the_flag_then_the_record_and_is_missed_once():
    pair = {"mt": "dogs running", "post_edit": "dog runs", "target_lang": "xx"}
    unstemmed = shell("binqe-features", [pair] * 3)
    assert (
        unstemmed.stderr
        == "binqe-features: warning: not stemming: Snowball has no stemmer for 'xx'\n"
    )
    assert json.loads(unstemmed.stdout.splitlines()[0])["features"]["post_edit"]["hter"] == 1
    assert records("binqe-features --lang en", [pair])[0]["features"]["post_edit"]["hter"] == 0


@pytest.mark.parametrize("classifier", ["svm", "logistic"])
def test_a_saved_model_gives_the_same_labels_without_scikit_learn(featured, tmp_path, classifier):
    unreferenced = {**featured[2], "features": {**featured[2]["features"], "references": []}}
    rows = [*featured, unreferenced]
    trained = output(
        f"binqe-label --classifier {classifier} --save-model m --report r", rows, tmp_path
    )
    again = shell("binqe-label --model m", rows, tmp_path, PYTHONPROFILEIMPORTTIME="1")
    assert again.stdout == trained
    assert "numpy" in again.stderr
    assert "sklearn" not in again.stderr
    labels = [row["label"] for row in records("cat", trained)]
    assert (labels[1], labels[2], labels[-1]) == (1, -1, -1)  # untouched, rewritten, rewritten
    report = read(tmp_path / "r")[0]
    assert (report["rows"], report["training_rows"], report["positive"]) == (
        37,
        36,
        labels.count(1),
    )


def test_an_untouched_output_is_useful_whatever_the_model(tmp_path, featured):
    output("binqe-label --classifier logistic --save-model m", featured, tmp_path)
    model = read(tmp_path / "m")[0]
    model["model"]["intercept"] = -1000
    (tmp_path / "m").write_bytes(jsonl([model]))
    pairs = [{"mt": "yes , it is .", "post_edit": text} for text in ("Yes, it is.", "Yes, it was.")]
    assert [
        r["label"] for r in records("binqe-features | binqe-label --model m", pairs, tmp_path)
    ] == [1, -1]


def test_too_little_to_train_on_points_to_the_builtin_model(edits, featured):
    assert failure("binqe-label", featured[:5]).endswith("training needs 20; use --model builtin")
    assert "no row has references" in failure(
        "binqe-features | binqe-label", without_references(edits)
    )
    assert failure("binqe-label", edits).endswith("pipe through binqe-features")


def test_thresholds_include_their_bound():
    rows = [{"a": {"b": value}} for value in (1, 2, 3)]
    for rule, labels in (("a.b<=2", [1, 1, -1]), ("a.b >= 2.0", [-1, 1, 1])):
        assert [
            row["label"] for row in records(f"binqe-label --threshold '{rule}'", rows)
        ] == labels
    assert "expected FIELD<=NUMBER" in failure("binqe-label --threshold 'a<2'", status=2)


def test_the_report_finds_the_cut_that_mimics_the_labels(featured, tmp_path):
    output("binqe-label --threshold 'features.post_edit.hter<=0.25' --report r", featured, tmp_path)
    assert read(tmp_path / "r")[0]["hter_threshold"] == 0.25


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not a binqe-label model"),
        (
            '{"format":"corank-tools/consensus","version":1,"model":{}}',
            "is for corank-tools/consensus",
        ),
        ('{"format":"corank-tools/binqe-label","version":3,"model":{}}', "version 3 is unknown"),
        ('{"format":"corank-tools/binqe-label","version":1,"model":{}}', "missing required field"),
    ],
)
def test_bad_models_are_refused(tmp_path, content, message):
    (tmp_path / "m").write_text(content)
    assert message in failure("binqe-label --model m", cwd=tmp_path)


def length_decides(seed, size):
    """One row in ten is long, and useless."""
    rng = random.Random(seed)
    for number in range(size):
        label = -1 if number % 10 == 0 else 1
        words = [f"w{rng.randrange(50)}" for _ in range(rng.randint(3, 8) + 10 * (label < 0))]
        yield {
            "source": " ".join(words),
            "mt": " ".join(words[::-1]),
            "label": label,
            "own": [len(words), 1],
        }


@pytest.mark.parametrize("flags", ["", "--features own", "--classifier svm"])
def test_the_predictor_learns_a_rare_class_and_can_be_saved(tmp_path, flags):
    (tmp_path / "train").write_bytes(jsonl(length_decides(0, 200)))
    test = list(length_decides(1, 50))
    judged = output(
        f"binqe-predict --train train {flags} --save-model m --report r", test, tmp_path
    )
    assert (
        read(tmp_path / "r")[0].items()
        >= {"accuracy": 1, "balanced_accuracy": 1, "negative": 5}.items()
    )
    assert output("binqe-predict --model m", test, tmp_path) == judged


def test_the_predictor_names_what_is_wrong_with_its_training_file(tmp_path):
    rows = list(length_decides(0, 20))
    (tmp_path / "few").write_bytes(jsonl(rows))
    (tmp_path / "ragged").write_bytes(jsonl([*rows, {**rows[0], "own": [1]}]))
    assert "2 source sentences labelled -1" in failure("binqe-predict --train few", cwd=tmp_path)
    assert "ragged:21: own: expected the same 2" in failure(
        "binqe-predict --train ragged --features own", cwd=tmp_path
    )
    assert "pipe through binqe-label" in failure(f"binqe-predict --train {sample.EDITS}")


@pytest.mark.parametrize(
    ("name", "rows", "low", "high", "accuracy"),
    [("wmt12-en-es", 2254, 0.70, 0.77, 0.72), ("potet-fr-en", 10881, 0.78, 0.84, 0.80)],
)
@pytest.mark.corpora
def test_the_papers_corpora(tmp_path, name, rows, low, high, accuracy):
    path = real_corpus(f"{name}.jsonl")
    labelled = records(f"binqe-features {path} | binqe-label --report r", cwd=tmp_path)
    report = read(tmp_path / "r")[0]
    assert len(labelled) == report["rows"] == rows
    assert low <= report["positive"] / rows <= high
    assert report["cv_accuracy"] >= accuracy
    builtin = records("binqe-label --model builtin", labelled)
    assert sum(a["label"] == b["label"] for a, b in zip(labelled, builtin)) >= 0.92 * rows


@pytest.mark.parametrize("prepare", [list, without_references])
def test_the_two_papers_join(urdu, prepare):
    chain = "build-graph | corank | edit-pairs --selected | binqe-features | binqe-label"
    labelled = records(chain, prepare(urdu[:200]))
    assert len(labelled) == 200
    assert {row["label"] for row in labelled} == {1, -1}
