from functools import partial
from typing import Annotated

import typer

from corank_tools.commands.common import command
from corank_tools.commands.flags import option
from corank_tools.commands.selecting import ExcludeWorkers, Name, Unedited, viewer
from corank_tools.core.stream.engine import Stream
from corank_tools.selection import baselines


@command("pick-baseline lowest-ter --unedited crowd.jsonl | bleu-eval")
def pick_baseline(
    stream: Stream,
    method: Annotated[
        baselines.Baseline,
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
    by_worker = method == "lowest-ter-worker"
    run = baselines.select_by_worker if by_worker else baselines.select_by_candidate
    with viewer(stream, unedited, exclude_workers) as view:
        run(stream, view, partial(baselines.baseline_scores, method, seed), name)
