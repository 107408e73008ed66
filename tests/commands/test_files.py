"""Nothing is overwritten or lost, through any file flag of any command. Inspection finds them."""

import gzip
import inspect
import os
import shutil
import subprocess
import time
from typing import Annotated

import pytest
from typer.testing import CliRunner

from corank_tools import sample
from corank_tools.commands.common import command
from corank_tools.commands.flags import flag_of, option
from corank_tools.commands.launch import app_of
from support import (
    CASE_FILES,
    ENV,
    ROOT,
    failure,
    jsonl,
    output,
    parse,
    read,
    records,
    segment,
    shell,
)

pytestmark = pytest.mark.bash

# Arguments with which each succeeds, in a folder that `inputs` has filled. The last is an input.
WORKING = {
    "binqe-features": "edits",
    "binqe-label": "--classifier logistic labelled",
    "binqe-predict": "--train labelled edits",
    "bleu-eval": "crowd",
    "build-graph": "crowd",
    "consensus": "crowd",
    "corank": "crowd",
    "edit-pairs": "crowd",
    "mt-check": "--relatedness many",
    **{
        f"mt-export {kind}": "crowd"
        for kind in (
            "text",
            "tsv",
            "tmx",
            "jsonl",
            "parquet",
            "preferences",
            "chat",
            "xlsx",
            "xliff",
            "po",
        )
    },
    "mt-import json": "crowd",
    "mt-import nbest": "marian-extra-fields.nbest",
    "mt-import po": "--unedited po",
    "mt-import table": "performer.csv",
    "mt-import text": "--mt crowd",
    "mt-import tmx": "tmx",
    "mt-import wmt": "wmt",
    "mt-import xliff": "--unedited xliff",
    "mt-judge": "--llm big --cache cache crowd",
    "mt-ask": "--budget 2 crowd",
    "mt-dedup": "crowd",
    "mt-edit": "--llm big --cache cache crowd",
    "mt-review": "crowd",
    "mt-signals": "--attach n=scores edits",
    "oracle": "crowd",
    "pick-baseline": "first crowd",
    "ter-score": "edits",
    "worker-report": "crowd",
}


def commands():
    """Each command or subcommand, with its application and its file flags."""
    for program in sorted(os.listdir(ROOT / "bin")):
        app = app_of(program.replace("-", "_"))
        for each in app.registered_commands:
            name = f"{program} {each.name}" if len(app.registered_commands) > 1 else program
            flags = map(flag_of, inspect.signature(each.callback).parameters.values())
            yield pytest.param(name, app, [x for x in flags if x and x.paths], id=name)


every_command = pytest.mark.parametrize(("name", "app", "roles"), list(commands()))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = shutil.copytree(CASE_FILES, tmp_path_factory.mktemp("files") / "inputs")
    (folder / "wmt").write_text('<dataset><doc><src><seg id="1">a</seg></src></doc></dataset>')
    (folder / "many").write_bytes(jsonl({"source": f"ein {n}", "mt": f"a {n}"} for n in range(200)))
    (folder / "po").write_text('msgid "a"\nmsgstr "b"\n')
    (folder / "xliff").write_text(
        "<xliff><file><body><trans-unit><source>a</source><target>b</target></trans-unit></body></file></xliff>"
    )
    output(
        f"cp {sample.EDITS} edits; seq 36 > scores; build-graph {sample.CROWD} | consensus > crowd;"
        "mt-export tmx crowd > tmx; binqe-features edits | binqe-label --model builtin > labelled",
        cwd=folder,
    )
    return folder


def naming(role, file):
    """The flag with a value that takes in `file`: a file, NAME=FILE or a folder."""
    for value in (str(file), f"name={file}", str(file.parent)):
        try:
            if str(file) in role.paths(value) and ("=" in value) == (
                role.name in ("--attach", "--field")
            ):
                return [role.name, value]
        except Exception:  # a usage error: it is not that kind of flag
            continue
    raise AssertionError(f"no value of {role.name} names the file")


@every_command
def test_an_output_that_is_any_other_file_is_refused(name, app, roles, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    file, link = tmp_path / "figure1.png", tmp_path / "other/figure1.png"
    file.write_text("precious")
    os.link(file, link)
    monkeypatch.chdir(tmp_path)
    start = [*name.split()[1:], *["first"] * (name == "pick-baseline")]
    start += ["--llm", "big"] * (name in ("mt-judge", "mt-edit"))
    for writer in (role for role in roles if role.writes):
        rivals = [naming(role, file) for role in roles if role is not writer]
        for rival in rivals + [[str(file)]] * (name != "mt-import text"):
            result = CliRunner().invoke(app, [*start, *rival, *naming(writer, link)])
            assert (result.exit_code, "is also" in result.output) == (2, True), (rival, writer.name)
    assert file.read_text() == "precious"


@every_command
def test_files_are_replaced_only_on_success_and_keep_their_mode(name, app, roles, inputs, tmp_path):
    files, flags = [], []
    if name in ("mt-judge", "mt-edit"):  # it writes either records or requests
        roles = [role for role in roles if role.name != "--output"]
    for role in (role for role in roles if role.writes):
        files.append(
            tmp_path / ("figure1.png" if role.name == "--figures" else f"{role.name[2:]}.gz")
        )
        files[-1].write_text("old")
        files[-1].chmod(0o600)
        flags += naming(role, files[-1])
    working = f"{name} {' '.join(flags)} {WORKING[name]}"
    failure(f"{working.rpartition(' ')[0]} nosuch", cwd=inputs)
    assert {path.read_text() for path in files} == {"old"}

    assert output(working, cwd=inputs) == b""
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    unpacked = {
        path.name: gzip.decompress(path.read_bytes()) for path in files if path.suffix == ".gz"
    }
    assert unpacked.pop("rejects.gz") == b""
    assert all(unpacked.values())
    assert not list(tmp_path.glob(".*"))


def test_a_flag_that_takes_a_file_must_say_so():
    def careless(stream, log: Annotated[str, option("FILE", "")] = ""): ...

    with pytest.raises(TypeError, match="declare log"):
        command("")(careless)


def test_standard_output_may_be_neither_an_input_nor_a_side_file(tmp_path):
    shutil.copy(sample.CROWD, tmp_path / "in")
    assert "is also an input" in failure("consensus in >> in", cwd=tmp_path, status=2)
    assert "is also standard output" in failure(
        "consensus in --save-model m >> m", cwd=tmp_path, status=2
    )
    assert (
        output("consensus in -o -; ls", cwd=tmp_path)
        == output("consensus in", cwd=tmp_path) + b"in\nm\n"
    )


def test_a_failure_earlier_in_the_pipe_replaces_nothing(tmp_path):
    (tmp_path / "m").write_text("old")
    assert "the command that wrote this failed" in failure(
        "build-graph nosuch | consensus --save-model m", cwd=tmp_path
    )
    assert (tmp_path / "m").read_text() == "old"


def test_a_side_file_in_use_is_refused(tmp_path):
    arguments = {
        "cwd": tmp_path,
        "env": ENV,
        "stdin": subprocess.PIPE,
        "stdout": subprocess.DEVNULL,
    }
    with subprocess.Popen(["ter-score", "--rejects", "bad"], **arguments) as first:
        first.stdin.write(b"broken\n")
        first.stdin.flush()
        while first.poll() is None and not (
            os.path.exists(tmp_path / "bad") and (tmp_path / "bad").stat().st_size
        ):
            time.sleep(0.01)
        assert "another process is writing" in failure("ter-score --rejects bad", b"x", tmp_path)
    assert [line["text"] for line in read(tmp_path / "bad")] == ["broken"]


def test_a_record_is_written_or_rejected_but_never_both(crowd, tmp_path):
    crowd[2]["references"] = ["word " * 20_000]
    written = records("consensus --calibrate --rejects r", crowd, tmp_path)
    assert [line["line"] for line in read(tmp_path / "r")] == [3]
    assert [record["id"] for record in written] == [r["id"] for r in crowd[:2] + crowd[3:]]


def test_every_stream_of_a_compressed_file_is_read_or_the_run_fails(tmp_path):
    assert len(records("ter-score valid-padded.xz", cwd=CASE_FILES)) == 20
    assert "damaged-second-stream.bz2: " in failure(
        "ter-score damaged-second-stream.bz2", cwd=CASE_FILES
    )
    for suffix in ("gz", "bz2", "xz", "zst"):
        output(f"ter-score {sample.EDITS} -o one.{suffix}", cwd=tmp_path)
        one = (tmp_path / f"one.{suffix}").read_bytes()
        for name, data in (("two", one + one), ("cut", one + one[:-5]), ("junk", one + b"junk")):
            (tmp_path / f"{name}.{suffix}").write_bytes(data)
        assert len(records(f"ter-score two.{suffix}", cwd=tmp_path)) == 72
        for name in ("cut", "junk"):
            assert f"{name}.{suffix}: " in failure(f"ter-score {name}.{suffix}", cwd=tmp_path)


def test_input_left_non_blocking_is_read_to_its_end():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    line = jsonl([{"mt": "a", "post_edit": "a"}])
    with subprocess.Popen("ter-score", stdin=reading, stdout=subprocess.PIPE, env=ENV) as process:
        os.write(writing, line)
        first = process.stdout.readline()
        time.sleep(0.2)  # it has found the pipe empty by now
        os.write(writing, line)
        os.close(writing)
        assert len(parse(first + process.stdout.read())) == 2
    os.close(reading)


def test_too_few_descriptors_mean_fewer_workers():
    done = shell("ulimit -n 64; ter-score -j 100", sample.EDITS.read_bytes() * 1000)
    assert (done.returncode, done.stdout.count(b"\n")) == (0, 36_000)


def test_a_model_saved_plain_under_a_compressed_name_still_opens(tmp_path):
    shutil.copy(ROOT / "tests/models_v1/consensus.json", tmp_path / "m.gz")
    assert len(records("consensus --model m.gz", [segment("a")], tmp_path)) == 1


@pytest.mark.parametrize(
    "mistake", ["table --txet a t.csv", "tabel t.csv", "table --delimiter ab t.csv", "table -j 0"]
)
def test_a_usage_error_in_a_process_substitution_keeps_the_old_output(mistake, tmp_path):
    (tmp_path / "good.tsv").write_text("old\n")
    script = f"consensus - <(mt-import {mistake}) | mt-export tsv -o good.tsv"
    assert "input is incomplete" in failure(script, [{"id": 1, "source": "Hola."}], tmp_path)
    assert (tmp_path / "good.tsv").read_text() == "old\n"


def test_a_usage_error_adds_no_failure_line_to_text_or_to_an_existing_file(tmp_path):
    assert shell("mt-export tsv --feilds id").stdout == b""
    (tmp_path / "in").write_text("{}\n")
    assert "also an input" in failure("consensus in >> in", cwd=tmp_path, status=2)
    assert (tmp_path / "in").read_text() == "{}\n"


def test_a_workbook_that_is_cut_short_leaves_no_temporary_file(tmp_path):
    pairs = [{"source": f"Frase {n}. " * 20, "mt": f"Sentence {n}. " * 20} for n in range(2000)]
    command = "mt-export xlsx --fields source,mt > /dev/null"
    done = shell(f"ulimit -f 100; {command}", pairs, TMPDIR=str(tmp_path))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "File too large" in done.stderr
    # The pipe holds far less than is written to it, so the command is at work when it is killed.
    script = f"exec 3> >(exec {command}); cat >&3; kill $!; wait $! || echo $?"
    assert output(script, pairs, TMPDIR=str(tmp_path)) == b"143\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "later", ["mt-export tsv", "mt-check --rejects r", "mt-import json", "jq -c . | ter-score"]
)
def test_a_failed_stage_leaves_the_old_file(here, later):
    (here / "old").write_text("old")
    said = failure(f"mt-check bad-second-line.jsonl | {later} -o old", cwd=here)
    assert "<stdin>:2: the command that wrote this failed" in said
    assert (here / "old").read_text() == "old"
