"""The ``graph`` field: one segment's part of the candidate graph."""

import zlib
from itertools import chain

import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, field
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import Pool, Viewer
from corank_tools.text.similarity import SIMILARITIES, SimilarityName, TfIdf

_REBUILD = "pipe through build-graph again"


def add_graphs(corpus: Corpus, similarity: SimilarityName, view: Viewer) -> None:
    """Write each segment with its ``graph``."""
    tfidf = TfIdf()
    measure = SIMILARITIES.get(similarity, tfidf)

    def add_graph(record: Record) -> Record:
        pool = view(record)
        weights = measure(pool.texts).round(6).tolist()
        graph = {"similarity": similarity, "nodes": pool.indices, "weights": weights}
        record["graph"] = graph | {"checksum": _checksum(record)}
        return record

    if measure is tfidf:
        corpus.gather(lambda record: tfidf.count(view(record).texts), tfidf.add, spool=True)
        corpus.replay(lambda _, record: add_graph(record))
    else:
        corpus.transform(add_graph)


def read_graph(record: Record, pool: Pool) -> tuple[list[int], Floats]:
    """The nodes and weights, checked against the pool of all the record's usable candidates."""
    graph = field(record, "graph")
    if type(graph) is not dict:
        raise RecordError("graph: expected an object")
    nodes, rows = graph.get("nodes"), graph.get("weights")
    if type(nodes) is not list or not set(map(type, nodes)) <= {int}:
        raise RecordError("graph.nodes: expected a list of candidate indices")
    fits = nodes == sorted(set(nodes).intersection(pool.indices))
    if not fits or graph.get("checksum") not in (None, _checksum(record)):
        raise RecordError(f"graph: it no longer fits the candidates; {_REBUILD}")

    size = len(nodes)
    if type(rows) is not list or [type(row) is list and len(row) for row in rows] != [size] * size:
        raise RecordError(f"graph.weights: expected {size} rows of {size} numbers; {_REBUILD}")
    entries = list(chain.from_iterable(rows))
    if not set(map(type, entries)) <= {int, float} or (
        entries and not 0 <= min(entries) <= max(entries) <= 1e100
    ):
        raise RecordError("graph.weights: expected numbers from 0 to 1e100")
    return nodes, np.array(entries, float).reshape(size, size)


def _checksum(record: Record) -> int:
    texts = [candidate["text"] or "" for candidate in record["candidates"]]
    return zlib.crc32("\0".join(texts).encode())
