"""``python -m corank_tools.paper``, which the Makefile calls."""

import sys
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path

import typer

from corank_tools.errors import InputError
from corank_tools.paper import binqe_tables, consensus_tables, coranking_tables
from corank_tools.paper.fetch import MANIFEST, build_corpora
from corank_tools.paper.pipes import Files, read_corpus
from corank_tools.records import Record
from corank_tools.stream.sinks import write_atomically

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False)

_TABLES: dict[str, list[Callable[[list[Record]], Files]]] = {
    "urdu-en.jsonl": [
        coranking_tables.statistics,
        coranking_tables.selection,
        coranking_tables.settings,
        consensus_tables.comparison,
        consensus_tables.confidence,
        consensus_tables.calibration,
        consensus_tables.sampling,
    ],
    "wmt12-en-es.jsonl": [partial(binqe_tables.table_1, "WMT"), binqe_tables.effort],
    "potet-fr-en.jsonl": [partial(binqe_tables.table_1, "AMT")],
    "iwslt2019-en-es.jsonl": [binqe_tables.editing_time],
}


_LEDGER = ".written"  # what the last run wrote, in sha256sum's format


def _entry(name: str, content: bytes) -> bytes:
    return f"{sha256(content).hexdigest()}  {name}".encode(errors="replace")


def _remove_stale(out: Path, fresh: Files) -> None:
    """Only what an earlier run wrote, and nobody has changed since."""
    written = (out / _LEDGER).read_bytes().splitlines() if (out / _LEDGER).exists() else []
    for path in (*out.glob("*.md"), *out.glob("*.png")):
        if (
            path.name not in fresh
            and path.is_file()
            and _entry(path.name, path.read_bytes()) in written
        ):
            path.unlink()


@app.command()
def data(out: Path, manifest: Path = MANIFEST) -> None:
    """Fetch and convert the papers' corpora."""
    for outcome in build_corpora(manifest, out):
        typer.echo(outcome)


@app.command()
def tables(corpora: Path, out: Path) -> None:
    """Write the tables and figures for whichever corpora are there."""
    if not any((corpora / name).exists() for name in _TABLES):
        raise InputError(f"{corpora} has none of {', '.join(_TABLES)}; run `make data`")
    files: Files = {}
    for name, makers in _TABLES.items():
        corpus = read_corpus(corpora / name) if (corpora / name).exists() else []
        if not corpus:
            note = f"Skipped the tables that need {name}, which is missing.\n\n"
            files["skipped.md"] = files.get("skipped.md", b"") + note.encode()
            typer.echo(note, nl=False)
            continue
        for make in makers:
            made = make(corpus)
            files |= made
            typer.echo(b"".join(made[key] for key in made if key.endswith(".md")), nl=False)
    # Nothing is touched until all is measured, and then nothing stale stays beside it.
    out.mkdir(parents=True, exist_ok=True)
    _remove_stale(out, files)
    for name, content in files.items():
        write_atomically(str(out / name), [content])
    write_atomically(str(out / _LEDGER), [_entry(*file) + b"\n" for file in files.items()])
    typer.echo(f"Wrote {len(files)} files to {out}")


try:
    app()
except InputError as error:
    sys.exit(f"corank-tools: {error}")
