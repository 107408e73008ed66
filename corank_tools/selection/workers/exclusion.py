"""--exclude-workers, for the commands and the Python interface."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from corank_tools.core.records import Record, name_of
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.selection.pool import Pool, Viewer, competing


@dataclass
class _ExcludedSegments(Tally):
    count: int = 0


@contextmanager
def excluding(corpus: Corpus, unedited: bool, names: Iterable[str] | None) -> Iterator[Viewer]:
    """`competing` under these flags. It warns at the end if the names matched nobody."""
    excluded = frozenset(names or ())

    def view(record: Record) -> Pool:
        pool = competing(record, unedited, excluded)
        if excluded:
            authors = (
                x for c in record["candidates"] for x in (c.get("translator"), c.get("editor"))
            )
            corpus.tally(_ExcludedSegments).count += not excluded.isdisjoint(map(name_of, authors))
        return pool

    yield view
    if names is not None and corpus.passed and not corpus.tally(_ExcludedSegments).count:
        corpus.note("warning: --exclude-workers matches no translator or editor, so none is hidden")
