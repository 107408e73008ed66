"""``python -m corank_tools.research.paper``, which the Makefile calls."""

import sys
from pathlib import Path

import typer

from corank_tools.core.errors import InputError
from corank_tools.research.paper.corpora import MANIFEST, build_corpora
from corank_tools.research.paper.tables import PAPERS, write_tables

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, add_completion=False)


@app.command()
def data(out: Path, manifest: Path = MANIFEST) -> None:
    """Fetch and convert the papers' corpora."""
    for outcome in build_corpora(manifest, out):
        typer.echo(outcome)


@app.command()
def tables(corpora: Path, out: Path, papers: str = "") -> None:
    """Write the tables and figures for whichever corpora are there."""
    files = write_tables(corpora, out, papers.replace(",", " ").split() or PAPERS)
    typer.echo(b"".join(files[name] for name in files if name.endswith(".md")), nl=False)
    typer.echo(f"Wrote {len(files)} files to {out}")


try:
    app()
except InputError as error:
    sys.exit(f"corank-tools: {error}")
