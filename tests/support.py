"""Helpers for running the commands, and for making their input."""

import gc
import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import forking
import in_process

ROOT = Path(__file__).resolve().parent.parent
CASE_FILES = ROOT / "tests/cases"
# No test may reach the endpoint, or send the key, that a developer has set.
for _name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"):
    os.environ.pop(_name, None)
ENV = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
# As launch.py does before NumPy loads, for the commands that run in this process.
gc.set_threshold(100_000)
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
COMMANDS = sorted(os.listdir(ROOT / "bin"))

current_markers = set()  # of the test that is running; conftest.py keeps it


def _present(path, variable):
    if "corpora" not in current_markers:
        pytest.fail(f"only a test marked @pytest.mark.corpora may read {path}")
    if not path.exists():
        pytest.skip(f"real data is not in the repository, and {path} is absent; set {variable}")
    return path


def real_corpus(name):
    """A real corpus: in DATA, or where `make data` puts it."""
    return _present(ROOT / os.environ.get("DATA", "build/data") / name, "DATA")


def real_files(name):
    """Other people's files as they were published, in the folder SAMPLES."""
    return _present(ROOT / os.environ.get("SAMPLES", "build/samples") / name, "SAMPLES")


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def parse(data):
    return [json.loads(line) for line in data.split(b"\n") if line]


def read(path):
    return parse(Path(path).read_bytes())


@cache
def forking_env():
    """The environment in which our commands start as forks."""
    is_fresh = os.environ.get("FRESH") or sys.platform != "linux"
    return ENV if is_fresh else {**ENV, "PATH": forking.start(COMMANDS, ENV)}


def _may_fork(script):
    """A signal would reach only the stand-in, and not the fork."""
    return not re.search(r"\b(kill|timeout)\b", script)


def shell(script, stdin=b"", cwd=None, **env):
    """Run a script. `stdin` is bytes or records.

    A plain pipe of our commands runs in this process, unless the test is marked `bash`. In bash,
    our commands start as forks; see tests/forking. To start them as users do, give
    FRESH="1". FRESH=1 in pytest's own environment does that for every test.
    """
    data = stdin if isinstance(stdin, bytes) else jsonl(stdin)
    needs_bash = env or "bash" in current_markers or os.environ.get("FRESH")
    if not needs_bash and in_process.is_plain(script, COMMANDS):
        return in_process.run(script, data, cwd)
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        input=data,
        capture_output=True,
        cwd=cwd,
        env=(forking_env() if _may_fork(script) else ENV) | env,
        timeout=600,
    )
    done.stderr = done.stderr.decode(errors="replace")
    return done


def output(script, stdin=b"", cwd=None, **env):
    done = shell(script, stdin, cwd, **env)
    assert done.returncode == 0, done.stderr
    return done.stdout


def text_of(script, cwd, stdin=b""):
    return output(script, stdin, cwd).decode()


def records(script, stdin=b"", cwd=None):
    return parse(output(script, stdin, cwd))


def warned(script, stdin=b"", cwd=None):
    """The records and the messages of a pipeline that must succeed."""
    done = shell(script, stdin, cwd)
    assert done.returncode == 0, done.stderr
    return parse(done.stdout), done.stderr


def failure(script, stdin=b"", cwd=None, status=1):
    """The message of a pipeline that must fail."""
    done = shell(script, stdin, cwd)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr.rstrip("\n")


def segment(*candidates, **fields):
    """Each candidate is a text, a (text, translator) tuple or a whole object."""

    def build(candidate):
        if isinstance(candidate, tuple):
            return dict(zip(("text", "translator", "editor"), candidate))
        return candidate if isinstance(candidate, dict) else {"text": candidate}

    return {**fields, "candidates": [build(candidate) for candidate in candidates]}


def sparse(rows):
    """The rows of a Python function without their padding, as a command writes them."""
    findings = ("faults", "ignored_faults", "missing_terms", "forbidden_used")
    return [
        {k: v for k, v in row.items() if v is not None and (v or k not in findings)} for row in rows
    ]


def without_references(corpus):
    return [{k: v for k, v in record.items() if k != "references"} for record in corpus]


def choices(selected):
    return [record["selected"]["index"] for record in selected]


def texts(record):
    return [candidate["text"] for candidate in record["candidates"]]


def winners(selected):
    return [record["selected"]["text"] for record in selected]
