from typing import Annotated

from corank_tools.commands.common import command, new_app, option
from corank_tools.commands.selecting import ExcludeWorkers, Unedited, viewer
from corank_tools.records import Record
from corank_tools.selection.graph import attach_graph
from corank_tools.selection.similarity import SIMILARITIES, SimilarityName, TfIdf
from corank_tools.stream.engine import Stream

app = new_app()


@command(app, "build-graph crowd.jsonl | corank > selected.jsonl")
def build_graph(
    stream: Stream,
    similarity: Annotated[
        SimilarityName, option("--similarity", None, "How to compare two candidates.")
    ] = "tfidf",
    unedited: Unedited = False,
    exclude_workers: ExcludeWorkers = None,
) -> None:
    """Add to each segment the similarities between its candidates, for corank."""
    view = viewer(unedited, exclude_workers)
    tfidf = TfIdf()
    measure = SIMILARITIES.get(similarity, tfidf)

    def add_graph(record: Record) -> Record:
        pool = view(record)
        return attach_graph(record, pool, similarity, measure(pool.texts))

    if measure is tfidf:
        stream.gather(lambda record: tfidf.count(view(record).texts), tfidf.add, spool=True)
        stream.replay(lambda _, record: add_graph(record))
    else:
        stream.transform(add_graph)
