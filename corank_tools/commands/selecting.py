"""The flags and steps that the selectors share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from corank_tools.commands.common import flag, input_file, option
from corank_tools.errors import InputError, blame
from corank_tools.records import Record
from corank_tools.selection.baselines import WorkerMeans
from corank_tools.selection.pool import Authors, Pool, pool_of, select
from corank_tools.stream.engine import Stream

Name = Annotated[str, option("--name", "NAME", "What to write in selected.by.")]
Unedited = Annotated[bool, flag("--unedited", "Hide the edits, votes included.")]
ExcludeWorkers = Annotated[
    str | None,
    input_file("--exclude-workers", "Hide the candidates of these workers, one name a line."),
]

Viewer = Callable[[Record], Pool]
Scorer = Callable[[Record, Pool], list[float]]


def viewer(unedited: bool, exclude_workers: str | None) -> Viewer:
    """The function that gives a record's pool under these flags."""
    names: list[str] = []
    if exclude_workers is not None:
        try:
            with blame(exclude_workers):
                names = Path(exclude_workers).read_text("utf-8-sig").split("\n")
        except UnicodeDecodeError as error:
            raise InputError(f"{exclude_workers}: byte {error.start + 1} is not UTF-8") from error
    excluded = frozenset([*names, *map(str.strip, names)]) - {""}
    return partial(pool_of, unedited=unedited, excluded=excluded)


def select_by_candidate(stream: Stream, view: Viewer, scorer: Scorer, name: str) -> None:
    def choose(record: Record) -> Record:
        pool = view(record)
        return select(record, pool.indices, scorer(record, pool), name)

    stream.transform(choose)


def select_by_worker(stream: Stream, view: Viewer, scorer: Scorer, name: str) -> None:
    """Choose the candidate whose authors have the best mean score over the corpus."""
    means = WorkerMeans()

    def measure(record: Record) -> list[tuple[Authors, float]]:
        pool = view(record)
        return list(zip(pool.authors, scorer(record, pool)))

    def choose(_: int, record: Record) -> Record:
        pool = view(record)
        return select(record, pool.indices, means.scores(pool), name)

    stream.gather(measure, means.add, spool=True)
    stream.replay(choose)
