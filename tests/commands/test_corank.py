import numpy as np
import pytest

from support import choices, failure, read, records, segment, shell, without_references


def literal_corank(graphs, lambda_, mu, link, coupling):
    """The paper's equations 4 to 12 with dense matrices."""
    authors = [(c["translator"], c.get("editor")) for r in graphs for c in r["candidates"]]
    pairs = list(dict.fromkeys(authors))
    F, at = np.zeros((len(authors), len(authors))), 0
    for record in graphs:
        size = len(record["candidates"])
        F[at : at + size, at : at + size] = record["graph"]["weights"]
        at += size
    np.fill_diagonal(F, 0)
    roles = {"both": [0, 1], "translator": [0], "editor": [1], "none": []}[link]
    workers = [{pair[role] for role in roles} - {None} for pair in pairs]
    shared = np.array([[len(a & b) for b in workers] for a in workers], float)
    M, N = (X / np.maximum(X.sum(axis=1, keepdims=True), 1e-300) for X in (F, shared))
    A = np.array([[author == pair for pair in pairs] for author in authors], float)
    W_hat = A / A.sum(axis=0) if coupling == "split" else A
    W_bar = (A / A.sum(axis=0) if coupling == "mean" else A).T

    def unit(v):
        return v / v.sum()

    c, t = unit(np.ones(len(authors))), unit(np.ones(len(pairs)))
    for _ in range(1000):
        c, t = (
            unit((1 - lambda_) * (mu * M.T @ c + (1 - mu) / len(c)) + lambda_ * unit(W_hat @ t)),
            unit((1 - lambda_) * (mu * N.T @ t + (1 - mu) / len(t)) + lambda_ * unit(W_bar @ c)),
        )
    return c, dict(zip(pairs, t))


@pytest.mark.parametrize(
    ("similarity", "lambda_", "mu", "link", "coupling"),
    [
        ("tfidf", 0.1, 0.85, "both", "mean"),
        ("ter", 0.3, 0.7, "translator", "sum"),
        ("chrf", 0.5, 0.85, "editor", "split"),
        ("bleu", 0.1, 0.85, "none", "mean"),
        ("ngram", 0, 0.85, "both", "sum"),
    ],
)
def test_scores_match_the_literal_equations(
    crowd, tmp_path, similarity, lambda_, mu, link, coupling
):
    crowd[0]["candidates"][3]["editor"] = "T2"  # one worker in both roles
    del crowd[1]["candidates"][-1]
    ranked = records(
        f"build-graph --similarity {similarity} | corank --keep-graph --pairs pairs.jsonl "
        f"--lambda {lambda_} --mu {mu} --link {link} --coupling {coupling}",
        crowd,
        tmp_path,
    )
    c, t = literal_corank(ranked, lambda_, mu, link, coupling)
    assert [x["score"] for r in ranked for x in r["candidates"]] == pytest.approx(c, rel=1e-6)
    pairs = read(tmp_path / "pairs.jsonl")
    assert {(p["translator"], p["editor"]): p["score"] for p in pairs} == pytest.approx(t, rel=1e-6)
    assert [p["score"] for p in pairs] == sorted((p["score"] for p in pairs), reverse=True)


def test_it_warns_only_if_it_does_not_converge(crowd):
    assert "did not converge" in shell("build-graph | corank --max-iterations 2", crowd).stderr
    assert shell("build-graph | corank", crowd).stderr == ""
    assert shell("build-graph | corank --max-iterations 2 --quiet", crowd).stderr == ""


def test_a_missing_graph_names_the_stage(crowd):
    assert failure("corank", crowd) == "corank: <stdin>:1: graph: missing; pipe through build-graph"


@pytest.mark.parametrize(
    "change", [list.pop, list.reverse, lambda candidates: candidates.append({"text": "new"})]
)
def test_a_stale_graph_is_refused(crowd, change):
    graphs = records("build-graph", crowd)
    change(graphs[1]["candidates"])
    assert failure("corank", graphs).startswith("corank: <stdin>:2: graph: it no longer fits")


def test_an_anonymous_candidate_ranks_between_good_and_bad_workers():
    corpus = [segment(("a b c", "good"), ("a b d", "fair"), ("x y z", "bad"))] * 5
    corpus.append(segment(("p", "bad"), "p", ("p", "good")))
    bad, nobody, good = records("build-graph | corank", corpus)[-1]["candidates"]
    assert bad["score"] < nobody["score"] < good["score"]


def test_the_urdu_corpus_scores_40_with_or_without_references(urdu):
    selected = records("build-graph | corank", urdu)
    assert records("bleu-eval --leave-one-out", selected)[0]["bleu"] >= 40
    assert choices(records("build-graph | corank", without_references(urdu))) == choices(selected)
