from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import flag
from corank_tools.commands.selecting import ExcludeWorkers, Unedited, viewer
from corank_tools.core.stream.engine import Stream
from corank_tools.selection.coranking import add_graphs
from corank_tools.text.similarity import SimilarityName


@command("build-graph crowd.jsonl | corank > selected.jsonl")
def build_graph(
    stream: Stream,
    similarity: Annotated[SimilarityName, flag("How to compare two candidates.")] = "tfidf",
    unedited: Unedited = False,
    exclude_workers: ExcludeWorkers = None,
) -> None:
    """Add to each segment the similarities between its candidates, for corank."""
    with viewer(stream, unedited, exclude_workers) as view:
        add_graphs(stream, similarity, view)
