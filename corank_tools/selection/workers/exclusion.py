"""--exclude-workers, for the commands and the Python interface."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from corank_tools.core.records import Record, name_of
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.selection.pool import Pool, Viewer, pool_viewer


@dataclass
class _Matches(Tally):
    count: int = 0


@contextmanager
def excluding(corpus: Corpus, unedited: bool, names: Iterable[str] | None) -> Iterator[Viewer]:
    """`pool_viewer` for one run, with a warning at its end if the list matched nobody."""
    excluded = frozenset(names or ())
    view = pool_viewer(unedited, excluded)

    def counting(record: Record) -> Pool:
        pool = view(record)
        authors = (c.get(role) for c in record["candidates"] for role in ("translator", "editor"))
        corpus.tally(_Matches).count += not excluded.isdisjoint(map(name_of, authors))
        return pool

    yield view if names is None else counting
    if names is not None and corpus.passed and not corpus.tally(_Matches).count:
        corpus.note("warning: --exclude-workers matches no translator or editor, so none is hidden")
