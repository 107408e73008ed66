"""The Python interface gives the commands' results, and leaves its arguments alone."""

import doctest
import gzip
import subprocess
import sys
from copy import deepcopy

import pytest

import corank_tools as ct
from corank_tools import sample
from support import ROOT, jsonl, output, records


def test_the_manuals_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = doctest.testfile(str(ROOT / "man/corank-python.3.rst"), module_relative=False)
    assert results.attempted > 10
    assert results.failed == 0


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, corank_tools.commands.ter_score; print(*sys.modules)"
    loaded = set(output(f"python -c '{script}'").decode().split())
    assert loaded.isdisjoint({"numpy", "jinja2", "corank_tools.api"})


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"plain": True, "similarity": "tfidf"}, "--plain --similarity tfidf"),
        ({"calibrate": True, "name": "x"}, "--calibrate --name x"),
        ({"unedited": True, "exclude_workers": ["T1"]}, "--unedited --exclude-workers <(echo T1)"),
    ],
)
def test_select_all_equals_consensus(crowd, options, flags):
    before = deepcopy(crowd)
    assert ct.select_all(iter(crowd), **options) == records(f"consensus {flags}", crowd)
    assert crowd == before


def test_a_fitted_model_is_the_commands_and_is_never_changed(crowd, tmp_path):
    model = ct.fit(crowd)
    model.save(tmp_path / "ours")
    output("consensus --save-model theirs", crowd, tmp_path)
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    ct.select([{"text": "a", "p": 1}], model=model, prior="p", prior_weight=3)
    assert ct.load_model(tmp_path / "ours") == model


def test_label_and_score_equal_the_commands(edits):
    before = deepcopy(edits)
    assert ct.label(edits, model="builtin") == records(
        "binqe-features | binqe-label --model builtin", edits
    )
    assert edits == before
    row = ct.score([p["mt"] for p in edits], [p["references"] for p in edits], ["bleu", "ter"])
    assert [{"system": "mt", **row}] == records("bleu-eval --metrics bleu,ter", edits)


def test_candidates_may_be_plain_strings_and_come_out_as_objects():
    for command in ("consensus", "build-graph | corank", "ter-score", "pick-baseline first"):
        (record,) = records(command, [{"candidates": ["a b", None, {"text": "a c"}]}])
        assert [candidate["text"] for candidate in record["candidates"]] == ["a b", None, "a c"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ct.select("Hello"), "candidates: expected a list"),
        (lambda: ct.select([1]), r"^candidates\[0\]: expected a string or an object"),
        (lambda: ct.select_all("crowd.jsonl"), "expected a list of records"),
        (lambda: ct.select_all([{"candidates": []}, {}]), r"segments\[1\]: candidates: missing"),
        (lambda: ct.select_all([], similarity="cosine"), "one of tfidf"),
        (lambda: ct.select_all([], plain=True, calibrate=True), "do not go together"),
        (lambda: ct.score(["a"], ["a", "b"]), "1 hypotheses and 2 references"),
        (lambda: ct.read("nowhere.jsonl"), "No such file"),
        (lambda: ct.load_model(sample.CROWD), "not a consensus or"),
    ],
)
def test_bad_arguments_are_refused_at_once(call, message):
    with pytest.raises(ct.InputError, match=message):
        call()


HALF = "caf\udce9 au lait"


@pytest.mark.parametrize(
    ("call", "place"),
    [
        (lambda: ct.select(["a b", HALF]), "candidates[1]"),
        (lambda: ct.select(["a b"], source=HALF), "source"),
        (lambda: ct.select(["a b"], name=HALF), "name"),
        (lambda: ct.select_all([{"candidates": [], HALF: 1}]), "a key of segments[0]"),
        (lambda: ct.fit([{"candidates": [{"text": "a", "editor": HALF}]}]), "segments[0].cand"),
        (lambda: ct.ter("a", HALF), "reference"),
        (lambda: ct.score([HALF], ["a"]), "hypotheses[0]"),
        (lambda: ct.label([{"mt": "a", "post_edit": HALF}], "builtin"), "pairs[0].post_edit"),
        (lambda: ct.predict([], [{"source": HALF}]), "train[0].source"),
    ],
)
def test_a_lone_surrogate_is_bad_input(call, place):
    with pytest.raises(ct.InputError, match=r"'\\udce9' is a lone surrogate") as caught:
        call()
    assert str(caught.value).startswith(place)


def test_read_names_the_bad_line(crowd, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(jsonl(crowd) + b"\n[]\n"))
    reader = ct.read(tmp_path / "a.gz")
    assert [next(reader) for _ in crowd] == crowd
    with pytest.raises(ct.RecordError, match=r"a\.gz:10: expected a JSON object"):
        next(reader)


def mypy(tmp_path, scripts):
    """The errors that mypy finds in these scripts, which it checks against the source tree."""
    for name, text in scripts.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "mypy", "--strict"]
    command += [str(tmp_path / name) for name in scripts]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return [
        line.removeprefix(f"{tmp_path}/")
        for line in done.stdout.splitlines()
        if line.startswith(str(tmp_path)) and ": error: " in line
    ]


def test_mypy_sees_a_misspelt_field_inside_the_package(tmp_path):
    code = (ROOT / "corank_tools/core/translations.py").read_text()
    wrong = code.replace('record["candidates"]', 'record["candidtes"]', 1)
    (error,) = mypy(tmp_path, {"right.py": code, "wrong.py": wrong})
    assert error.startswith("wrong.py") and 'has no key "candidtes"' in error
