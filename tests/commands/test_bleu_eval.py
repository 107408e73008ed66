import random
from statistics import fmean

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from support import failure, output, records, segment, shell

METRICS = {"bleu": BLEU, "chrf": CHRF, "ter": TER}


def chosen(text, references, by="x", **fields):
    return {**fields, "references": references, "selected": {"text": text, "by": by}}


def sacrebleu_score(metric, corpus, left_out=None):
    streams = zip(*(record["references"] for record in corpus))
    kept = [[text or None for text in texts] for i, texts in enumerate(streams) if i != left_out]
    return metric.corpus_score([record["selected"]["text"] for record in corpus], kept).score


def random_corpus(seed, size):
    rng = random.Random(seed)

    def text():
        return " ".join(rng.choices(["a", "A", "b,", "c.", "dé", "1-2"], k=rng.randint(1, 8)))

    return [chosen(text(), rng.sample([text(), text(), text(), ""], 4)) for _ in range(size)]


@pytest.mark.parametrize("size", [1, 2, 40])
def test_scores_equal_sacrebleus(size):
    corpus = random_corpus(size, size)
    (row,) = records("bleu-eval --metrics bleu,chrf,ter", corpus)
    for name, metric in METRICS.items():
        assert row[name] == pytest.approx(sacrebleu_score(metric(), corpus), abs=1e-6)


def test_leave_one_out_is_the_mean_of_sacrebleus_folds():
    corpus = random_corpus(0, 40)
    (row,) = records("bleu-eval --metrics bleu,chrf,ter --leave-one-out", corpus)
    for name, metric in METRICS.items():
        folds = [sacrebleu_score(metric(), corpus, left_out) for left_out in range(4)]
        assert row[name] == pytest.approx(fmean(folds), abs=1e-6)


@pytest.mark.parametrize("tokenize", ["13a", "intl", "char", "zh", "none"])
def test_options_and_signature_equal_sacrebleus(tokenize):
    corpus, theirs = random_corpus(1, 20), BLEU(tokenize=tokenize, lowercase=True)
    corpus[0]["references"] = ["a", "", "", ""]
    (row,) = records(f"bleu-eval --tokenize {tokenize} --lowercase", corpus)
    assert row["bleu"] == pytest.approx(sacrebleu_score(theirs, corpus), abs=1e-6)
    assert row["signature"] == str(theirs.get_signature())
    assert row["signature"].startswith("nrefs:var|")


def test_a_blank_reference_is_missing_not_short():
    (row,) = records("bleu-eval", [chosen("a b c d", ["a b c d e f g h i j", ""])])
    assert round(row["bleu"], 1) == 22.3


def test_a_null_selection_is_empty_and_counted():
    (row,) = records("bleu-eval", [chosen("a b c d", ["a b c d"]), chosen(None, ["a b c d"])])
    assert (row["segments"], row["empty"], round(row["bleu"], 2)) == (2, 1, 36.79)


def test_pairs_and_other_fields(edits):
    (mt,), (post_edit,) = records("bleu-eval", edits), records("bleu-eval --hyp post_edit", edits)
    expected = BLEU().corpus_score([e["mt"] for e in edits], [[e["references"][0] for e in edits]])
    assert (mt["system"], mt["bleu"]) == ("mt", pytest.approx(expected.score))
    assert post_edit["system"] == "post_edit"
    assert post_edit["bleu"] > mt["bleu"]


def test_per_worker_scores_each_on_its_own_unedited_work():
    corpus = [
        segment(("a b c d", "A"), ("w x y z", "B"), ("p q", "A", "E"), references=["a b c d"]),
        segment(("e f g h", "A"), references=["e f g h"]),
    ]
    rows = records("bleu-eval --per-worker", corpus)
    assert [(r["system"], r["segments"], r["bleu"]) for r in rows] == [("A", 2, 100), ("B", 1, 0)]


def test_significance():
    corpus = random_corpus(2, 60)
    twin = [chosen(r["selected"]["text"], r["references"], "twin") for r in corpus]
    best = [chosen(max(r["references"]), r["references"], "best") for r in corpus]
    rows = records("bleu-eval --baseline x", corpus + twin + best)
    assert [row["p_value"] for row in rows] == [None, 1, 1 / 1001]
    assert rows[0]["ci"] == rows[1]["ci"] > 0


@pytest.mark.parametrize(
    ("flags", "corpus", "message"),
    [
        ("", [chosen("a", ["a"], id=1)] * 2, "2: id '1' is repeated for system 'x'; give each run"),
        ("", [chosen("a", [])], "1: references: found 0, and scoring needs at least 1"),
        ("--leave-one-out", [chosen("a", ["a", ""])], "leaving one out needs at least 2"),
        ("", [segment("a", references=["a"])], "selected: missing; pipe through consensus"),
        ("--baseline y", [chosen("a", ["a"])], "no system 'y'; found x"),
        ("--baseline x", [chosen("a", ["a"], by) for by in "xxy"], "1 segments against 2"),
        ("--baseline x", [chosen("a", ["a"], by, id=by) for by in "xy"], "has id 'y', not 'x'"),
    ],
)
def test_errors(flags, corpus, message):
    assert message in failure(f"bleu-eval {flags}", corpus)


def test_it_warns_where_its_tokenizer_sees_one_word():
    corpus = [chosen("我喜欢茶", ["我喜欢水"])]
    assert "try --tokenize zh" in shell("bleu-eval", corpus).stderr
    assert shell("bleu-eval --tokenize zh", corpus).stderr == ""


def test_the_table_prints_names_literally():
    table = output("bleu-eval --table", [chosen("a", ["a"], "[bold]x[/]\x1b[2J")]).decode()
    assert r"| [bold]x[/]\x1b[2J |" in table


def test_the_professionals_score_the_papers_figure(urdu_path):
    assert round(records(f"bleu-eval --professionals {urdu_path}")[0]["bleu"], 2) == 42.38
