"""Time whole processes, and print tables of the results."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryFile
from typing import NamedTuple

from corank_tools.core.tables import format_table

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["BENCH"] = str(Path(__file__).resolve().parent)
ROOT = Path(__file__).resolve().parents[2]
_MEASURE = Path(__file__).resolve().with_name("measure.py")
PEER = 'python "$BENCH/peers.py"'
ONE_CORE = "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1"
MAKE_INPUT = 'python "$BENCH/inputs.py"'


class Run(NamedTuple):
    seconds: float
    megabytes: int  # the peak of the largest process
    status: int


def run(script, check=True):
    with TemporaryFile() as report:
        command = [sys.executable, "-S", _MEASURE, str(report.fileno()), script]
        subprocess.run(command, stdin=subprocess.DEVNULL, pass_fds=[report.fileno()], check=True)
        report.seek(0)
        measured = Run(*json.load(report))
    if check and measured.status:
        sys.exit(f"failed: {script}")
    return measured


def cpu_seconds(script):
    """Of all its processes."""
    before = os.times()
    run(script)
    return sum(os.times()[2:4]) - sum(before[2:4])


def venv_with(variable, name, packages):
    """The environment that the variable names, or else one that is made in build/bench."""
    if variable in os.environ:
        return os.environ[variable]
    venv = ROOT / "build/bench" / name
    run(f'python -m venv "{venv}" && "{venv}/bin/pip" install --quiet {packages}')
    return venv


@cache
def opusfilter_venv():
    # OpusFilter 3.3 calls a method that later releases of py3langid lack.
    return venv_with("OPUSFILTER_VENV", "opusfilter", "opusfilter 'py3langid<0.4'")


def race(*scripts, repeats=5):
    """The median run of each. They take turns, so that a busy machine slows them all alike."""
    rounds = [[run(script) for script in scripts] for _ in range(repeats)]
    return [median_low(runs) for runs in zip(*rounds)]


def rows_of(path):
    with open(path, "rb") as file:
        for line in file:
            yield json.loads(line)


def count_lines(path):
    with open(path, "rb") as file:
        return sum(1 for _ in file)


def agree(what, ours, theirs):
    if ours != theirs:
        sys.exit(f"{what}: the outputs differ")


def show(title, header, rows, digits=2):
    print(f"\n## {title}\n\n{format_table(header, rows, digits)}", flush=True)
