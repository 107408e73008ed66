from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import flag, option, output_file
from corank_tools.commands.selecting import Name
from corank_tools.core.stream.engine import Stream
from corank_tools.selection.coranking import Coupling, Link, corank_corpus


@command("build-graph crowd.jsonl | corank | bleu-eval --leave-one-out --table")
def corank(
    stream: Stream,
    lambda_: Annotated[
        float, option("X", "Weight of the other graph in each step.", min=0, max=1)
    ] = 0.1,
    mu: Annotated[float, option("X", "Damping of both walks.", min=0, max=1)] = 0.85,
    link: Annotated[Link, flag("Which shared workers link two pairs.")] = "both",
    coupling: Annotated[Coupling, flag("How scores pass between candidates and pairs.")] = "mean",
    max_iterations: Annotated[
        int, option("N", "Stop and warn after this many steps.", min=1)
    ] = 1000,
    pairs: Annotated[
        str | None, output_file("Write the ranking of translator/editor pairs.")
    ] = None,
    keep_graph: Annotated[bool, flag("Leave graph in the records.")] = False,
    name: Name = "corank",
) -> None:
    """Select by co-ranking candidates and workers (Yan et al. 2014)."""
    corank_corpus(stream, lambda_, mu, link, coupling, max_iterations, keep_graph, name, pairs)
