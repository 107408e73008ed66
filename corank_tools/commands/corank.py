from typing import Annotated

from corank_tools.commands.common import command, flag, new_app, option, output_file
from corank_tools.commands.selecting import Name
from corank_tools.records import Record
from corank_tools.selection.coranking import CoRanker, Coupling, Link, segment_walk
from corank_tools.selection.pool import select
from corank_tools.stream.engine import Stream
from corank_tools.stream.jsonl import encode_line
from corank_tools.stream.sinks import write_atomically

app = new_app()


@command(app, "build-graph crowd.jsonl | corank | bleu-eval --leave-one-out --table")
def corank(
    stream: Stream,
    lambda_: Annotated[
        float, option("--lambda", "X", "Weight of the other graph in each step.", min=0, max=1)
    ] = 0.1,
    mu: Annotated[float, option("--mu", "X", "Damping of both walks.", min=0, max=1)] = 0.85,
    link: Annotated[Link, option("--link", None, "Which shared workers link two pairs.")] = "both",
    coupling: Annotated[
        Coupling, option("--coupling", None, "How scores pass between candidates and pairs.")
    ] = "mean",
    max_iterations: Annotated[
        int, option("--max-iterations", "N", "Stop and warn after this many steps.", min=1)
    ] = 1000,
    pairs: Annotated[
        str | None, output_file("--pairs", "Write the ranking of translator/editor pairs.")
    ] = None,
    keep_graph: Annotated[bool, flag("--keep-graph", "Leave graph in the records.")] = False,
    name: Name = "corank",
) -> None:
    """Select by co-ranking candidates and workers (Yan et al. 2014)."""
    ranker = CoRanker()
    stream.gather(segment_walk, ranker.add, spool=True)
    ranking = ranker.rank(lambda_, mu, link, coupling, max_iterations)
    if not ranking.converged:
        stream.note(
            f"warning: the walk did not converge in {max_iterations} iterations; "
            "raise --max-iterations, or lower --mu or --lambda"
        )
    if pairs is not None:
        write_atomically(pairs, map(encode_line, ranker.pair_rows(ranking)))

    def choose(position: int, record: Record) -> Record:
        graph = record["graph"] if keep_graph else record.pop("graph")
        return select(record, graph["nodes"], ranker.segment_scores(ranking, position), name)

    stream.replay(choose)
