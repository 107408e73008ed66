from typing import Annotated, Literal

import typer

from corank_tools.commands.common import command
from corank_tools.commands.flags import option
from corank_tools.commands.selecting import ExcludeWorkers, Name, Unedited, viewer
from corank_tools.core.stream.engine import Stream
from corank_tools.selection.baselines import (
    Scorer,
    first_scores,
    length_scores,
    lowest_ter_scores,
    random_scores,
    select_by_candidate,
    select_by_worker,
)


@command("pick-baseline lowest-ter --unedited crowd.jsonl | bleu-eval")
def pick_baseline(
    stream: Stream,
    method: Annotated[
        Literal["first", "random", "longest", "lowest-ter", "lowest-ter-worker"],
        typer.Argument(
            metavar="METHOD", help="first, random, longest, lowest-ter or lowest-ter-worker."
        ),
    ],
    seed: Annotated[int, option("N", "For the random method.")] = 0,
    name: Name = "pick-baseline",
    unedited: Unedited = False,
    exclude_workers: ExcludeWorkers = None,
) -> None:
    """Select by a simple rule, to have something to compare against."""
    scorers: dict[str, Scorer] = {
        "first": lambda _, pool: first_scores(pool),
        "longest": lambda _, pool: length_scores(pool),
        "random": lambda record, pool: random_scores(pool, seed, record.get("id")),
        "lowest-ter": lambda _, pool: lowest_ter_scores(pool),
        # A lone candidate has no TER against others, and so says nothing about its authors.
        "lowest-ter-worker": lambda _, pool: lowest_ter_scores(pool) if pool.texts[1:] else [],
    }
    run = select_by_worker if method == "lowest-ter-worker" else select_by_candidate
    with viewer(stream, unedited, exclude_workers) as view:
        run(stream, view, scorers[method], name)
