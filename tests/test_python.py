"""The Python interface gives the commands' results, and leaves its arguments alone."""

import doctest
import gzip
import inspect
import itertools
import os
import re
import subprocess
import sys
import threading
from copy import deepcopy
from textwrap import dedent
from types import MappingProxyType

import pytest

import corank_tools as ct
from corank_tools import sample
from corank_tools.commands.launch import app_of
from corank_tools.core.stream.in_memory import InMemory
from llm_server import serving
from support import CASE_FILES, ROOT, jsonl, output, parse, read, records, sparse, texts

MANUAL = ROOT / "man/corank-python.3.rst"
SCRIPTS = [
    dedent(found).strip() + "\n"
    for found in re.findall(r"code:: python\n((?:\n|    .*\n)+)", MANUAL.read_text())
]
FUNCTIONS = [name for name in ct.__all__ if name.islower()]


@pytest.fixture
def url(tmp_path, monkeypatch):
    """A stand-in for an LLM server. The test runs in a folder, and with a cache, of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with serving() as server:
        yield server.url


def run_examples(text, **names):
    examples = doctest.DocTestParser().get_doctest(text, names, "examples", None, 0)
    results = doctest.DocTestRunner().run(examples, clear_globs=False)
    assert results.attempted and not results.failed
    return examples.globs


def test_the_manuals_examples():
    run_examples(MANUAL.read_text())


@pytest.mark.filterwarnings("ignore:the job is too small")
def test_the_examples_of_release_0_2_0_still_work(url):
    page = (CASE_FILES / "python-0.2.0.rst").read_text()
    names = run_examples(page)
    for line in re.findall(r"^    (\w+ = ct\..*)", page, re.M):
        exec(line.replace("http://localhost:8000/v1", url), names)
    assert all("judge" in each["selected"]["signals"] for each in names["selected"])
    assert len(names["edited"]) == len(names["segments"])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_has_a_typed_signature_and_a_working_example(name, url):
    function = getattr(ct, name)
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.annotation is not parameter.empty
        assert parameter.kind is not parameter.VAR_KEYWORD or name == "lazy"
    run_examples(function.__doc__, ct=ct, sample=sample, itertools=itertools, url=url)


@pytest.mark.parametrize(
    ("name", "commands", "left_out"),
    [
        ("select_all", ["consensus"], ""),
        ("corank", ["build_graph", "corank"], "pairs"),
        ("check", ["mt_check"], "report"),
        ("dedup", ["mt_dedup"], "report"),
        ("label", ["binqe_features", "binqe_label"], "report"),
        ("predict", ["binqe_predict"], ""),
        ("judge", ["mt_judge"], "jobs dry_run requests_out"),
        ("edit", ["mt_edit"], "jobs dry_run requests_out"),
        ("read", ["mt_import"], "jobs"),
        ("export", ["mt_export"], ""),
    ],
)
def test_the_arguments_are_the_commands_flags_with_their_defaults(name, commands, left_out):
    arguments = inspect.signature(getattr(ct, name)).parameters
    skipped = {"files", "output", "rejects", "quiet", "version", *left_out.split()}
    for module in commands:
        for command in app_of(module).registered_commands:
            if name == "export" and command.name not in ("jsonl", "chat", "preferences"):
                continue
            for flag in inspect.signature(command.callback).parameters.values():
                if flag.name not in {*skipped, "context"}:
                    default = arguments[flag.name].default
                    if flag.name not in ("jobs", "style"):
                        assert (default or None) == (flag.default or None), flag.name


def crawl():
    return list(ct.read(format="text", source=sample.CRAWL_EN, mt=sample.CRAWL_DE))


@pytest.mark.parametrize("script", SCRIPTS, ids=["papers", "crawl", "preferences"])
def test_the_manuals_scripts_give_the_rows_of_their_pipes(
    script, crowd, edits, tmp_path, monkeypatch
):
    samples = [{"en": each["source"], "outputs": texts(each)} for each in crowd]
    pairs = [*crawl(), *({"id": 100 + i} | pair for i, pair in enumerate(numbered(300)))]
    inputs = {"crowd": crowd, "edits": edits, "samples": samples, "crawl": pairs, "test": pairs[:2]}
    for folder in (tmp_path / "python", tmp_path / "shell"):
        folder.mkdir()
        for name, rows in inputs.items():
            (folder / f"{name}.jsonl").write_bytes(jsonl(rows))
    output("\n".join(re.findall("^# (.*)", script, re.M)), cwd=tmp_path / "shell")
    monkeypatch.chdir(tmp_path / "python")
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    exec(script, {})
    for name in re.findall(r"> (\S+)$", script, re.M):
        assert read(name) == read(tmp_path / "shell" / name) != []
    assert len(script.splitlines()) < 15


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
        (lambda: ct.select_all([], plain=True, calibrate=True), "^plain and calibrate do not go"),
        (lambda: ct.select(["a"], prior_weight=2), "^prior_weight needs prior$"),
        (lambda: ct.corank([], mu=2), "^mu is a number from 0 to 1$"),
        (lambda: ct.check([], jobs=0), "^jobs is an integer from 1 to 1024$"),
        (lambda: ct.check([], repair="no"), "^repair is True or False$"),
        (lambda: ct.export([], "tsv"), "^format is one of jsonl, chat, preferences$"),
        (lambda: ct.export([], "chat", judged_only=True), "^judged_only does not go with format"),
        (lambda: ct.export([{"candidates": ["a"]}]), "selected: missing; call select_all or"),
        (lambda: ct.read(sample.CROWD, pairs=True), "^pairs does not go with format 'jsonl'$"),
        (lambda: ct.read(sample.CROWD, "json", prompt="a"), "go with style openai-batch$"),
        (lambda: ct.verdict({"candidates": ["a"]}, 1), "no candidate 1"),
        (lambda: ct.check([{"source": "a", "mt": float("nan")}]), "put the translation in mt$"),
        (lambda: ct.export([{"mt": "a"}], best=0.5), "call check with relatedness$"),
        (lambda: ct.write([], "a.parquet"), "only JSONL"),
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
    # A cached error keeps the folder of the run that found it.
    errors = re.findall(r"(\w+\.py):\d+: error: (.*)", done.stdout)
    return [f"{name}: {error}" for name, error in errors if name in scripts]


def test_mypy_passes_the_manuals_scripts_and_sees_what_is_misspelt(tmp_path):
    code = (ROOT / "corank_tools/core/translations.py").read_text()
    scripts = {f"script{number}.py": text for number, text in enumerate(SCRIPTS)}
    scripts["inside.py"] = code.replace('record["candidates"]', 'record["candidtes"]', 1)
    scripts["field.py"] = 'import corank_tools as ct\nct.corank([])[0]["selected"]["txt"]\n'
    scripts["option.py"] = "import corank_tools as ct\nct.lazy(ct.check, [], repar=True)\n"
    errors = sorted(mypy(tmp_path, scripts))
    assert [line.partition(":")[0] for line in errors] == ["field.py", "inside.py", "option.py"]
    assert all(name in line for name, line in zip(('"txt"', '"candidtes"', '"repar"'), errors))


def test_corank_workers_and_reports_equal_the_commands(crowd, tmp_path):
    ranked = ct.corank(crowd, mu=0.5, unedited=True)
    assert ranked == records("build-graph --unedited | corank --mu 0.5 --pairs p", crowd, tmp_path)
    assert ranked.report["pairs"] == read(tmp_path / "p")
    assert sparse(ct.workers(crowd)) == sparse(records("worker-report", crowd))
    checked = ct.check(crawl())
    assert sparse(checked) == records("mt-check --report r", crawl(), tmp_path)
    assert [checked.report] == read(tmp_path / "r")
    assert "left out" in ct.export(checked).messages[0]


def test_read_takes_mt_imports_formats(crowd, tmp_path):
    ct.write(ct.select_all(crowd), tmp_path / "s.gz")
    output("for f in tmx tsv xliff po; do mt-export $f s.gz > a.$f; done", cwd=tmp_path)
    columns = {"columns": "a,b", "source": "a", "text": ["b"]}
    for name, kind, options, flags in [
        ("tmx", "tmx", {"pairs": True}, "--pairs"),
        ("tsv", "table", columns, "--columns a,b --source a --text b"),
        ("xliff", "xliff", {"unedited": True}, "--unedited"),
        ("po", "po", {"unedited": True, "target_lang": "en"}, "--unedited --target-lang en"),
        ("tsv", "nbest", {"per_source": 1}, "--per-source 1"),
    ]:
        path = tmp_path / f"a.{name}"
        assert (
            list(ct.read(path, kind, **options))
            == records(f"mt-import {kind} {flags} {path}")
            != []
        )


def test_no_column_is_lost_whichever_row_is_first_and_tables_can_be_fed_back(crowd):
    from datasets import Dataset

    crowd[1] |= {"terms": {"tren": "train"}, "mine": {"a": None}}
    crowd[2] |= {"terms": {"agua": "water"}, "max_length": 5}
    crowd[2]["candidates"][0]["machine_edit"] = {"llm": "big"}
    for given, run in ((numbered(20), ct.check), (crowd, ct.select_all)):
        rows = run(given)
        columns = {key for row in rows for key in row}
        assert all(row.keys() == columns for row in rows) and columns > sparse(rows)[0].keys()
        dataset = Dataset.from_list(rows)
        assert set(dataset.column_names) == columns
        for table in (rows, dataset, dataset.to_pandas()):
            assert run(table) == rows
            assert ct.export(table) == ct.export(sparse(rows))


def test_pandas_and_numpy_values_become_pythons_own():
    import numpy as np
    import pandas as pd

    when = pd.Timestamp("2020-01-01")
    first = {"id": 7, "candidates": np.array(["a b", "a b"]), "when": when, "n": np.int64(1)}
    frame = pd.DataFrame([first, {"candidates": ({"text": "c", "translator": pd.NA},), "n": 2}])
    one, two = ct.select_all(frame)
    assert (repr(one["id"]), repr(one["n"]), one["when"], texts(one)) == (
        "7",
        "1",
        when,
        ["a b"] * 2,
    )
    assert (two["id"], two["when"], "translator" in two["selected"]) == (None, None, False)
    assert ct.select(pd.Series(["a b", None, "a b"])).scores[1] is None
    assert (
        ct.score(frame["n"].astype(str), np.array([["1", "x"], ["2", "y"]]), "chrf")["chrf"] == 100
    )
    assert ct.check([MappingProxyType({"mt": "a", "doc": None})])[0]["doc"] is None


def numbered(count):
    rows = (
        {"source": f"I have {i} cats.", "mt": f"Ich habe {i - (i % 9 == 5)} Katzen."}
        for i in itertools.count()
    )
    return itertools.islice(rows, count)


def test_jobs_share_the_work_and_change_nothing():
    alone, shared = ct.check(numbered(900)), ct.check(numbered(900), jobs=2)
    assert (shared, shared.report) == (alone, alone.report) and alone.report["faulty"] == 100
    assert len({*InMemory(numbered(900), jobs=2).map(lambda _: os.getpid())}) == 3
    with pytest.raises(ct.RecordError, match=r"^records\[900\]: mt: expected a string"):
        ct.check([*numbered(900), {"mt": 1}], jobs=2)


def test_lazy_gives_the_same_rows_and_report():
    rows, whole = ct.lazy(ct.check, numbered(600), jobs=2), ct.check(numbered(600))
    assert (list(rows), rows.report) == (sparse(whole), whole.report)
    with pytest.raises(ct.RecordError, match=r"records\[1\]"):
        list(ct.lazy(ct.check, [{"mt": "a"}, {}]))


def test_lazy_reads_a_bounded_way_ahead_and_stops_when_dropped(tmp_path):
    ct.check(numbered(300), save_model=tmp_path / "m", source_lang="en", target_lang="de")
    before, given = set(threading.enumerate()), numbered(20_000)
    rows = ct.lazy(ct.check, given, model=tmp_path / "m", source_lang="en", target_lang="de")
    assert "pair_score" in next(rows)
    (thread,) = set(threading.enumerate()) - before
    del rows
    thread.join()
    assert len(list(given)) > 15_000


def test_write_removes_the_padding_and_keeps_an_old_file_after_a_failure(tmp_path):
    rows = ct.check(crawl())
    ct.write(rows, path := tmp_path / "a.gz")
    with pytest.raises(ct.RecordError, match=r"rows\[1\]"):
        ct.write([{}, {"a": object()}], path)
    assert parse(gzip.decompress(path.read_bytes())) == sparse(rows) != rows
    assert os.listdir(tmp_path) == ["a.gz"]


def test_a_warning_names_the_argument_and_the_callers_line(crowd):
    with pytest.warns(UserWarning, match="^exclude_workers matches no translator") as caught:
        ct.corank(crowd, exclude_workers=["nobody"])
    assert caught[0].filename == __file__
