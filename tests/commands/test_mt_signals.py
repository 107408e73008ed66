"""What mt-signals does with no model. tests/neural has the rest."""

import json

import pytest

from corank_tools.core.stream.jsonl import FAILED
from support import CASE_FILES, failure, output, parse, read, records, segment, shell, warned

CORPUS = [
    segment("a", None, "b\nc", source="s"),
    segment(source="t"),
    {"source": "u", "mt": "d e f"},
]


def test_attached_scores_line_up_with_the_exported_candidates(tmp_path):
    lines = output("mt-export text --candidates --source-out src", CORPUS, tmp_path)
    assert (lines, (tmp_path / "src").read_text()) == (b"a\n\nb c\nd e f\n", "s\ns\ns\nu\n")
    (tmp_path / "n").write_bytes(b"\xef\xbb\xbf1\r\n\r\n-2e-1\r\n 3\r\n\r\n")
    first, _, pair = records("mt-signals --attach n=n", CORPUS, tmp_path)
    assert [c.get("signals") for c in first["candidates"]] == [{"n": 1}, None, {"n": -0.2}]
    assert pair["signals"] == {"n": 3}


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ("1\n2\n3\n", "n has 3 scores, but the input has 4 texts"),
        ("1\n2\n3\n4\n5\n", "n has 5 scores"),
        ("1\n0,5\n3\n4\n", "n:2: expected one number"),
    ],
)
def test_scores_that_do_not_fit_are_refused_before_any_output(tmp_path, scores, message):
    (tmp_path / "n").write_text(scores)
    assert message in failure("mt-signals --attach n=n > out", CORPUS, tmp_path)
    assert read(tmp_path / "out") == [{FAILED: "mt-signals"}]


def test_it_runs_as_a_new_process(tmp_path):
    (tmp_path / "n").write_text("1\n2\n3\n4\n")
    done = shell("mt-signals --attach n=n", CORPUS, tmp_path, FRESH="1")
    assert (done.returncode, parse(done.stdout)[-1]["signals"], done.stderr) == (0, {"n": 4}, "")


def test_a_missing_extra_is_one_line():
    hidden = "import sys; sys.modules['onnxruntime'] = sys.modules['pyarrow'] = None"
    for launch, extra in (
        ("mt_signals()' --fluency", "neural"),
        ("mt_export()' parquet", "parquet"),
    ):
        script = (
            f'python -c "{hidden}"\'; from corank_tools.commands import launch; launch.{launch}'
        )
        assert failure(script, CORPUS).endswith(f"pip install '.[{extra}]'")
    assert "give --fluency" in failure("mt-signals", status=2)


TWO = [segment("It rains.", "It is raining.", source="Il pleut.")]
COMET_JSON = {"all.hyp": [{"mt": "a", "COMET": 0.8}, {"mt": "b", "COMET": float("nan")}]}


def attached(scores, folder):
    (folder / "n").write_bytes(scores if type(scores) is bytes else scores.encode())
    (done,), said = warned("mt-signals --attach n=n", TWO, folder)
    return [candidate.get("signals", {}).get("n") for candidate in done["candidates"]], said


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ((CASE_FILES / "comet-json.txt").read_bytes(), [0.8, -0.1]),
        ("a\tSegment 0\tscore: 0.5\tvariance: 0.1\na\tSegment 1\tscore: nan\n\n", [0.5, None]),
        (json.dumps(COMET_JSON, indent=4), [0.8, None]),
        (json.dumps(COMET_JSON), [0.8, None]),
        ('\n{"id": 2, "score": 1}\n', [None, 1]),
        ("-nan\nNone\n", [None, None]),
    ],
)
def test_other_programs_scores_attach_as_they_are_written(scores, expected, tmp_path):
    assert attached(scores, tmp_path) == (expected, "")


def test_metricxs_scores_attach_with_a_word_on_their_direction(tmp_path):
    scores, said = attached((CASE_FILES / "metricx.jsonl").read_bytes(), tmp_path)
    assert (scores, "--qe-error" in said) == ([1.5, 7], True)


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (
            "a\tSegment 0\tscore: 1\nb\tSegment 0\tscore: 2\n",
            "n:2: these are the scores of several",
        ),
        ("a\tSegment 0\tscore: 1\na\tSegment 2\tscore: 2\n", "n:2: segment 1 is missing"),
        (json.dumps({"a": [{"COMET": 1}], "b": [{"COMET": 2}]}), "several systems"),
        ('{"prediction": 1}\n{"prediction": Infinity}\n', "n:2: prediction: the number is over"),
        ('{"prediction": 1, "score": 2}\n', "n:1: expected just one of the fields"),
        ('{"score": 1}\n{"score"\n', "n:2: invalid JSON"),
    ],
)
def test_scores_that_could_be_misread_are_refused(scores, message, tmp_path):
    (tmp_path / "n").write_text(scores)
    assert message in failure("mt-signals --attach n=n", TWO, tmp_path)


def test_a_text_with_no_score_is_average_in_the_recipe():
    def scores(flags):
        recipe = f"mt-signals --attach kiwi=attach-nan.txt attach-nan.jsonl | consensus {flags}"
        return [each["score"] for each in records(recipe, cwd=CASE_FILES)[0]["candidates"]]

    # The one score is the mean, so neither text is ahead on it.
    (first, second), (plain_first, plain_second) = scores("--qe signals.kiwi"), scores("")
    assert first - second == pytest.approx(plain_first - plain_second)
