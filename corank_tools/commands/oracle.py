from typing import Annotated, Literal

from corank_tools.commands.common import command
from corank_tools.commands.flags import flag
from corank_tools.commands.selecting import ExcludeWorkers, Name, Unedited, viewer
from corank_tools.core.stream.engine import Stream
from corank_tools.selection.baselines import oracle_scores, select_by_candidate, select_by_worker


@command("oracle --level worker crowd.jsonl | bleu-eval --leave-one-out")
def oracle(
    stream: Stream,
    level: Annotated[
        Literal["segment", "worker"],
        flag("Take the best candidate, or the one by the best authors."),
    ] = "segment",
    name: Name = "oracle",
    unedited: Unedited = False,
    exclude_workers: ExcludeWorkers = None,
) -> None:
    """Select by looking at the references: an upper bound for real selectors."""
    run = select_by_candidate if level == "segment" else select_by_worker
    with viewer(stream, unedited, exclude_workers) as view:
        run(stream, view, oracle_scores, name)
