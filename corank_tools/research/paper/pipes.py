"""Run the public commands as a user would, several at a time."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import ParamSpec, TypeVar

import msgspec

from corank_tools.core.errors import InputError
from corank_tools.core.records import Json
from corank_tools.core.stream.sources import read_records
from corank_tools.core.tables import format_table

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

Files = dict[str, bytes]  # by name
Rows = Sequence[Sequence[object]]


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """As `map`, with a thread for each core."""
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(function, items))


def once(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """As `functools.cache`, but it takes records, and a second caller waits for the first."""
    locks: dict[bytes, Lock] = {}
    results: dict[bytes, Result] = {}

    @wraps(function)
    def shared(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = sha256(msgspec.json.encode([args, kwargs])).digest()
        with locks.setdefault(key, Lock()):
            if key not in results:
                results[key] = function(*args, **kwargs)
        return results[key]

    return shared


def _environment() -> dict[str, str]:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    return {**os.environ, "PATH": path}


def pipe(pipeline: str, records: Sequence[Json] = (), files: Files | None = None) -> list[Json]:
    """With `files`, it runs in a temporary folder that has them, and adds those that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (files or {}).items():
            Path(folder, name).write_bytes(content)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", pipeline],
            input=msgspec.json.Encoder().encode_lines(records),
            stdout=subprocess.PIPE,
            env=_environment(),
            cwd=None if files is None else folder,
        )
        if files is not None:
            files |= {file.name: file.read_bytes() for file in sorted(Path(folder).iterdir())}
    if done.returncode:
        raise InputError(f"this failed: {pipeline}")
    return msgspec.json.Decoder(Json).decode_lines(done.stdout)


def read_corpus(path: Path) -> list[Json]:
    return list(read_records(str(path)))


def select_blind(
    selector: str, corpus: Sequence[Json], gold: frozenset[int] = frozenset()
) -> list[Json]:
    """Select with the references taken away, but for those at the `gold` positions."""
    blind = [r if i in gold else {**r, "references": None} for i, r in enumerate(corpus)]
    chosen = pipe(selector, blind)
    return [{**record, "references": full["references"]} for record, full in zip(chosen, corpus)]


select_once = once(select_blind)  # for the selections that several tables need


def bleu(selected: Sequence[Json]) -> float:
    return float(pipe("bleu-eval --leave-one-out", selected)[0]["bleu"])


def winners(selected: Sequence[Json]) -> list[str]:
    return [record["selected"]["text"] or "" for record in selected]


def bleu_of_each(corpus: Sequence[Json], runs: Sequence[Sequence[str | None]]) -> list[float]:
    """Each run has a text for each segment, or None where it is not to be scored.

    The runs are scored as translators of one corpus, so that the references are counted only once.
    """
    segments = [
        {
            "references": record["references"],
            "target_lang": record.get("target_lang"),
            "candidates": [
                {"text": text, "translator": str(run)}
                for run, text in enumerate(texts)
                if text is not None
            ],
        }
        for record, *texts in zip(corpus, *runs, strict=True)
    ]
    rows = pipe("bleu-eval --leave-one-out --per-worker", segments)
    scores = {row["system"]: float(row["bleu"]) for row in rows}
    return [scores[str(run)] for run in range(len(runs))]


def section(
    title: str, header: Sequence[str], rows: Rows, note: str = "", digits: int = 2
) -> bytes:
    return f"## {title}\n\n{format_table(header, rows, digits)}\n{note}".rstrip().encode() + b"\n\n"
