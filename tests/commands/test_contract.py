"""What every command does, checked on real processes in real pipes."""

import bz2
import gzip
import lzma
import os
import pty
import random
import signal
import subprocess
import tempfile
import time
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from corank_tools import __version__, sample
from support import ENV, ROOT, failure, jsonl, output, parse, read, shell

pytestmark = pytest.mark.bash


class Case(NamedTuple):
    command: str
    feed: str  # a pipeline that prints good input
    annotates: bool = True  # writes each record back, with more fields
    spools: bool = False

    @property
    def name(self):
        return self.command.split()[0]


CROWD, EDITS = f"cat {sample.CROWD}", f"cat {sample.EDITS}"
FEATURES, SELECTED = f"{EDITS} | binqe-features", f"{CROWD} | consensus"
PREDICTOR = Path(tempfile.gettempdir(), f"corank-predictor-{os.getpid()}.json")
CASES = [
    Case("ter-score", EDITS),
    Case("build-graph", CROWD, spools=True),
    Case("corank", f"{CROWD} | build-graph", spools=True),
    Case("consensus", CROWD, spools=True),
    Case("pick-baseline lowest-ter", CROWD),
    Case("oracle --level worker", CROWD, spools=True),
    Case("bleu-eval", SELECTED, annotates=False),
    Case("worker-report", CROWD, annotates=False),
    Case("mt-check --quiet", CROWD),
    Case("mt-dedup --quiet", SELECTED, annotates=False, spools=True),
    Case("mt-ask --quiet --budget 5", SELECTED, annotates=False, spools=True),
    Case("edit-pairs", CROWD, annotates=False),
    Case("binqe-features", EDITS),
    Case("binqe-label --model builtin", FEATURES),
    Case(f"binqe-predict --model {PREDICTOR}", EDITS),
    Case("mt-export tsv", SELECTED, annotates=False),
    Case("mt-review", SELECTED, annotates=False),
]
IMPORT = Case(
    "mt-import table", f"{EDITS} | mt-export tsv --header --fields id,mt,post_edit", False, True
)


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


every_command, every_jsonl_reader = each([*CASES, IMPORT]), each(CASES)
# All commands share one reader, so its slower tests take one command for each way of using it.
READERS = ("ter-score", "consensus", "bleu-eval", "mt-dedup", "mt-export", "mt-import")
every_kind_of_reader = each([case for case in (*CASES, IMPORT) if case.name in READERS])
fed = cache(output)
BIG_BYTES = 500_000  # eight batches: two or more for each of three workers


@pytest.fixture(scope="module", autouse=True)
def predictor():
    train = f"{FEATURES} | binqe-label --model builtin"
    output(f"binqe-predict --train <({train}) --save-model {PREDICTOR}")
    yield
    PREDICTOR.unlink()


@cache
def big(case):
    """Many batches, and more output than a pipe holds."""
    if case is IMPORT:
        header, _, rows = fed(case.feed).partition(b"\n")
        return header + b"\n" + rows * (BIG_BYTES // len(rows))
    records = parse(fed(case.feed)) * (BIG_BYTES // len(fed(case.feed)))
    return jsonl({**record, "id": number} for number, record in enumerate(records))


def test_every_installed_command_has_a_case_and_a_launcher():
    installed = set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"])
    # These need a model or a server, so they have tests of their own.
    covered = {case.name for case in (*CASES, IMPORT)} | {"mt-signals", "mt-judge", "mt-edit"}
    assert installed == covered == set(os.listdir(ROOT / "bin"))


@every_command
def test_help_version_and_usage_errors(case):
    assert f"{case.name} " in output(f"{case.name} --help").decode().partition("Example:")[2]
    assert output(f"{case.name} --version").split()[-1].decode() == __version__
    assert "--no-such-flag" in failure(f"{case.command} --no-such-flag", status=2)


@every_command
def test_files_as_users_save_them_read_like_clean_standard_input(case, tmp_path):
    clean = fed(case.feed)
    messy = b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n\r\n").removesuffix(b"\r\n\r\n")
    (tmp_path / "in.gz").write_bytes(gzip.compress(messy))
    assert output(f"{case.command} in.gz", cwd=tmp_path) == output(case.command, clean) != b""


@every_kind_of_reader
def test_other_compressions_an_empty_file_and_an_ascii_locale_change_nothing(case, tmp_path):
    clean = fed(case.feed)
    expected = output(case.command, clean)
    for suffix, compress in {"bz2": bz2.compress, "xz": lzma.compress}.items():
        (tmp_path / f"in.{suffix}").write_bytes(compress(clean))
        assert output(f"{case.command} in.{suffix}", cwd=tmp_path) == expected
    (tmp_path / "empty").touch()
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert output(f"{case.command} empty -", clean, tmp_path, **ascii_locale) == expected


@every_command
def test_empty_input_gives_empty_output(case):
    done = shell(f"{ROOT}/bin/{case.command}", b"\n")  # a new process, by the script in bin/
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", "")


@every_command
def test_any_number_of_jobs_gives_the_same_bytes(case):
    one = output(f"{case.command} -q --jobs 1", big(case))
    assert one == output(f"{case.command} -q --jobs 3", big(case), PYTHONHASHSEED="random")
    if case.annotates:
        assert [record["id"] for record in parse(one)] == list(range(big(case).count(b"\n")))


@each([case for case in CASES if case.annotates])
def test_fields_of_others_are_kept(case):
    foreign = {"big": 10**24 + 1, "x": [0.1, 1e-300, None, {"y": "a\rb\u2028c\x85d\x0ce"}]}
    records = [record | foreign for record in parse(fed(case.feed))]
    for before, after in zip(records, parse(output(case.command, records)), strict=True):
        for candidate in after.get("candidates", ()):
            candidate.pop("score", None)
            candidate.pop("faults", None)
        assert after.items() >= {k: v for k, v in before.items() if k != "graph"}.items()


BAD_LINES = {
    b'{"id": "cut sho': "truncated",
    b"[1]": "expected a JSON object",
    b"{": "jq -c",
    b'{"id": 1}\r{"id": 2}': "CR alone",
    b'{"id": NaN}': "invalid JSON",
    b'{"id": "\xe9"}': "byte 9 is not UTF-8",
    b'{"x": 1e999}': "too large",
    b'{"x": ' + b"[" * 100 + b"]" * 100 + b"}": "limit of 100 levels",
    b"[" * 100_000: "limit of 100 levels",
    b'{"id": [], "candidates": [], "mt": ""}': "id: expected a string or an integer",
}


@every_jsonl_reader
def test_a_bad_line_stops_it_or_is_set_aside(case, tmp_path):
    first, _, rest = fed(case.feed).partition(b"\n")
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([first, *BAD_LINES, rest]))
    message = failure(f"{case.command} in.jsonl", cwd=tmp_path)
    assert message.startswith(f"{case.name}: in.jsonl:2: invalid JSON")
    assert "\n" not in message

    done = shell(f"{case.command} in.jsonl --rejects bad.jsonl", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, output(case.command, fed(case.feed)))
    assert done.stderr == f"{case.name}: {len(BAD_LINES)} bad lines saved in bad.jsonl\n"
    saved = read(tmp_path / "bad.jsonl")
    for number, (rejected, (line, reason)) in enumerate(
        zip(saved, BAD_LINES.items(), strict=True), 2
    ):
        assert (rejected["line"], rejected["text"]) == (
            number,
            line.decode(errors="backslashreplace"),
        )
        assert reason in rejected["reason"]


@each([case for case in CASES if sample.CROWD.name in case.feed])
def test_bad_candidates_are_named(case, tmp_path):
    record = parse(fed(case.feed))[0]
    record["candidates"][2]["text"] = 5
    expected = f"{case.name}: <stdin>:1: candidates[2].text: expected a string"
    assert failure(case.command, [record]) == expected
    record["candidates"] = [{"text": "a"}] * 2049
    assert "over the limit of 2,048" in failure(case.command, [record])


JUNK = [
    None,
    True,
    -1,
    1.5,
    10**400,
    1e308,
    "",
    " ",
    "\0",
    "t1",
    "我",
    [],
    [[]],
    [None],
    {},
    {"a": 1},
]


def mutated(rng, value):
    if not value or not isinstance(value, dict | list) or rng.random() < 0.15:
        return rng.choice(JUNK)
    value = value.copy()
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    if rng.random() < 0.15:
        del value[key]
    else:
        value[key] = mutated(rng, value[key])
    return value


@each(
    [
        *CASES,
        Case("ter-score --normalized", CROWD),
        Case("consensus --calibrate --prior ter_gold --similarity tfidf", f"{CROWD} | ter-score"),
        Case("binqe-label --classifier logistic", FEATURES),
        Case("bleu-eval --per-worker --professionals --metrics bleu,chrf,ter", CROWD),
        Case("edit-pairs --selected", SELECTED),
        Case("worker-report --table --html page.html", EDITS),
        Case("mt-export tmx --min-confidence 0.1", SELECTED),
        Case("mt-export preferences --best 90%", SELECTED),
        Case("mt-export parquet --top 2 --fields source,target,rank", SELECTED),
        Case("mt-review --judge 9", SELECTED),
        Case("mt-review", f"{CROWD} | consensus --explain"),
        Case("mt-review", f"{FEATURES} | binqe-label --model builtin"),
        Case("consensus --qe ter_gold --judged ter_delta --explain", f"{CROWD} | ter-score"),
    ]
)
def test_no_malformed_record_gives_a_traceback(case, tmp_path):
    rng, good = random.Random(case.command.replace(str(PREDICTOR), "")), parse(fed(case.feed))
    records = [mutated(rng, mutated(rng, {**rng.choice(good), "id": i})) for i in range(500)]
    done = shell(f"{case.command} --quiet --rejects bad", records + good, tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stderr == f"{case.name}: {len(read(tmp_path / 'bad'))} bad lines saved in bad\n"


@every_kind_of_reader
def test_missing_truncated_and_overlong_files_are_errors(case, tmp_path):
    assert failure(f"{case.command} nowhere") == f"{case.name}: nowhere: No such file or directory"
    (tmp_path / "cut.gz").write_bytes(gzip.compress(big(case), 1)[:-9])
    message = failure(f"{case.command} -q -j2 cut.gz", cwd=tmp_path)
    assert message == f"{case.name}: cut.gz: the compressed file is truncated"
    (tmp_path / "long").write_bytes(b"x" * (2**26 + 2))
    assert failure(f"{case.command} long", cwd=tmp_path) == (
        f"{case.name}: long:1: the line is over the limit of 64 MiB"
    )
    (tmp_path / "long").unlink()


@every_kind_of_reader
def test_a_closed_pipe_is_a_quiet_death(case):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = {"input": big(case), "stdout": writing, "stderr": subprocess.PIPE, "env": ENV}
    done = subprocess.run(f"exec {case.command} -q", shell=True, **arguments)
    os.close(writing)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@every_command
def test_a_full_disk_is_one_line(case):
    assert failure(f"{case.command} > /dev/full", fed(case.feed)) == (
        f"{case.name}: standard output: No space left on device"
    )


@each([case for case in (*CASES, IMPORT) if case.spools])
def test_a_spool_that_cannot_grow_is_one_line(case):
    message = failure(f"ulimit -f 100; {case.command}", big(case))
    assert message.startswith(f"{case.name}: temporary file")
    assert message.endswith("File too large")
    assert "\n" not in message


def living_members(group):
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        if int(its_group) == group and state != "Z":
            members.append(int(stat.parent.name))
    return members


def start_midway(command, data, folder):
    """A process that has read most of `data`, and whose input stays open."""
    process = subprocess.Popen(
        f"exec {command} --jobs 2 --quiet",
        shell=True,
        cwd=folder,
        env={**ENV, "TMPDIR": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdin.write(data)
    process.stdin.flush()
    return process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@every_kind_of_reader
def test_a_signal_leaves_nothing_behind(case, stop, tmp_path):
    with start_midway(case.command, big(case), tmp_path) as process:
        process.send_signal(stop)
        assert process.wait(60) == -stop
        assert process.stderr.read() == b""  # this returns only once every worker has closed it
    deadline = time.monotonic() + 30
    while living_members(process.pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert living_members(process.pid) == []
    assert os.listdir(tmp_path) == []


SIGNAL_WHILE_SAVING = """
import os, sys
from corank_tools.commands import launch
os.fsync = lambda _: os.kill(os.getpid(), int(os.environ["SIGNAL"]))  # the draft is written by now
launch.consensus()
"""


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_saving_leaves_the_old_model_or_the_new(stop, tmp_path):
    new = output("consensus --save-model /dev/fd/3 3>&1 > /dev/null", fed(CROWD))
    (tmp_path / "model").write_bytes(b"old")
    command = 'exec env --default-signal python -c "$SCRIPT" --save-model model'
    done = shell(command, fed(CROWD), tmp_path, SCRIPT=SIGNAL_WHILE_SAVING, SIGNAL=str(stop.value))
    assert done.returncode == -stop
    if stop == signal.SIGKILL:
        assert (tmp_path / "model").read_bytes() == b"old"
    else:
        assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"model": new}


def test_a_killed_worker_is_an_error_not_a_shorter_corpus(tmp_path):
    with start_midway("ter-score", big(CASES[0]), tmp_path) as process:
        for worker in set(living_members(process.pid)) - {process.pid}:
            os.kill(worker, signal.SIGKILL)
        _, message = process.communicate(big(CASES[0]), 60)
    assert (process.returncode, message.count(b"\n")) == (1, 1)
    assert b"a worker process died" in message


def test_progress_shows_on_a_terminal():
    ours, theirs = pty.openpty()
    slow = f"{{ {EDITS}; sleep 1.5; {EDITS}; }} | ter-score"
    subprocess.run(slow, shell=True, env=ENV, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    os.write(theirs, b"end")
    assert b"ter-score: <stdin>: line" in os.read(ours, 4096)
    assert shell(slow).stderr == ""


def test_an_output_may_not_overwrite_an_input(tmp_path):
    (tmp_path / "in").write_bytes(fed(CROWD))
    for command in ("consensus in --rejects in", "consensus --save-model ./in < in"):
        assert "is also an input" in failure(command, cwd=tmp_path, status=2)
    assert (tmp_path / "in").read_bytes() == fed(CROWD)


def test_a_side_file_on_standard_error_is_added_to_the_log(tmp_path):
    output("{ echo kept >&2; consensus --save-model /dev/stderr; } 2> log", fed(CROWD), tmp_path)
    assert (tmp_path / "log").read_text().startswith('kept\n{"format"')


def test_a_result_too_long_for_the_next_command_is_refused():
    record = {"candidates": [{"text": "a", "note": "x" * (33 << 20)}]}
    assert "<stdin>:1: with its results, the line is over" in failure(
        "pick-baseline first", [record]
    )


def test_reading_goes_on_after_an_overlong_line(tmp_path):
    good = b'{"mt":"a","post_edit":"a"}\n'
    data = good + b"x" * (65 << 20) + b"\n" + good + b"bad\n"
    assert len(parse(output("ter-score --rejects bad", data, tmp_path))) == 2
    assert [rejected["line"] for rejected in read(tmp_path / "bad")] == [2, 4]
