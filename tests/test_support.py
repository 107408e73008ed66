"""A command that starts as a fork behaves as a new process does."""

import os
import subprocess
import sys

import pytest

import forking
from corank_tools import sample
from support import ENV, ROOT, output, real_corpus, shell

pytestmark = [
    pytest.mark.bash,
    pytest.mark.skipif(
        bool(os.environ.get("FRESH")) or sys.platform != "linux", reason="nothing is forked"
    ),
]


@pytest.mark.parametrize(
    "script",
    [
        "ter-score < edits",
        "ter-score --no-such-flag",
        "echo '{' | ter-score",
        "mkdir below; cd below; ter-score ../edits $'caf\\xe9 x'",
        "ter-score <(head -1 edits) --rejects /dev/fd/7 <(echo bad) 7>&2 2>&1",
        "{ head -1 edits; echo bad; } > in; { echo a; ter-score in; } >> log 2>&1 || cat log",
        "for _ in {1..99}; do cat edits; done > many; ter-score many | head -1",
        "ter-score edits > /dev/full",
        "ter-score <&-",
        "umask 027; ter-score edits -o out; stat -c %a out",
        "ulimit -f 1; ter-score edits -o out",
        "COLUMNS=50 ter-score --help",
        "ter-score --tags edits > /dev/null; ter-score edits",
    ],
)
def test_status_and_both_streams_are_the_same(script, tmp_path_factory):
    def outcome(**env):
        folder = tmp_path_factory.mktemp("run")
        (folder / "edits").write_bytes(sample.EDITS.read_bytes())
        done = shell(script, cwd=folder, **env)
        return done.returncode, done.stdout, done.stderr

    assert outcome() == outcome(FRESH="1")


@pytest.mark.parametrize(
    ("before", "program"),
    [
        ("", "server.py"),
        ("A=1", "server.py"),
        ("LC_ALL=POSIX", "bin/ter-score"),
        ("ulimit -n 99;", "bin/ter-score"),
    ],
)
def test_it_is_a_fork_unless_its_surroundings_differ(before, program):
    own_command_line = f"{before} ter-score -q /proc/self/cmdline --rejects /dev/stderr"
    assert program in shell(own_command_line).stderr


@pytest.mark.parametrize("name", ["mt-edit", "mt-judge", "mt-signals"])
def test_the_commands_outside_the_contract_start_as_new_processes_too(name):
    assert output(f"{ROOT}/bin/{name} --help", FRESH="1") == output(f"{name} --help")


def test_a_library_that_is_absent_fails_only_the_commands_that_need_it(tmp_path):
    for library in ("matplotlib", "openai", "openpyxl", "sacrebleu", "scipy", "sklearn"):
        (tmp_path / f"{library}.py").write_text(f"raise ModuleNotFoundError({library!r})")
    env = {**ENV, "PYTHONPATH": str(tmp_path)}
    env["PATH"] = forking.start(["ter-score", "not-importable"], env)
    done = subprocess.run(["ter-score", sample.EDITS], env=env, capture_output=True, check=True)
    assert done.stdout == output(f"ter-score {sample.EDITS}")


def test_an_unmarked_test_may_not_read_a_real_corpus():
    with pytest.raises(pytest.fail.Exception, match="marked"):
        real_corpus("urdu-en.jsonl")
