"""Helpers for running the installed commands as real processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
CASE_FILES = ROOT / "tests/cases"
ENV = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def _present(path, variable):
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


def shell(script, stdin=b"", cwd=None, **env):
    """Run a pipeline. `stdin` is bytes or records."""
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        input=stdin if isinstance(stdin, bytes) else jsonl(stdin),
        capture_output=True,
        cwd=cwd,
        env={**ENV, **env},
        timeout=600,
    )
    done.stderr = done.stderr.decode(errors="replace")
    return done


def output(script, stdin=b"", cwd=None, **env):
    done = shell(script, stdin, cwd, **env)
    assert done.returncode == 0, done.stderr
    return done.stdout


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


def without_references(corpus):
    return [{k: v for k, v in record.items() if k != "references"} for record in corpus]


def choices(selected):
    return [record["selected"]["index"] for record in selected]


def texts(record):
    return [candidate["text"] for candidate in record["candidates"]]


def winners(selected):
    return [record["selected"]["text"] for record in selected]
