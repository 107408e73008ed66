"""Co-ranking of candidates and translator/editor pairs (Yan, Gao, Pavlick and Callison-Burch 2014).

build-graph runs `add_graphs`, and corank runs `corank_corpus`. The names are the paper's: c and t
score the candidates and pairs, M and N are their transition matrices, and W is the authorship.
"""

import zlib
from array import array
from collections.abc import Callable
from itertools import chain
from typing import Literal

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, check_shared_fields, field
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.selection.blocks import BlockMatrix
from corank_tools.selection.pool import ANONYMOUS, Authors, Pool, Viewer, pool_of, rounded, select
from corank_tools.text.similarity import SIMILARITIES, SimilarityName, TfIdf

Link = Literal["both", "translator", "editor", "none"]
Coupling = Literal["mean", "sum", "split"]
LinearMap = Callable[[Floats], Floats]

TOLERANCE = 1e-11  # on the summed change of both score vectors, each of which sums to 1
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


def _read_graph(record: Record, pool: Pool) -> tuple[list[int], Floats]:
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


def segment_walk(record: Record) -> tuple[list[Authors], bytes]:
    """The authors of a segment's nodes, and its block of Mᵀ (equation 8)."""
    pool = pool_of(record)
    nodes, weights = _read_graph(record, pool)
    np.fill_diagonal(weights, 0)
    M = ratio(weights, weights.sum(axis=1, keepdims=True))
    authors = dict(zip(pool.indices, pool.authors))
    return [authors[node] for node in nodes], M.T.tobytes()


def _normalised(scores: Floats) -> Floats:
    total = scores.sum()
    return scores / total if total else np.full(len(scores), 1 / max(len(scores), 1))


class CoRanker:
    """Collects each segment's `segment_walk`, then ranks the whole corpus."""

    def __init__(self) -> None:
        self.M_transposed = BlockMatrix()
        self._pairs: dict[Authors, int] = {}
        self._pair_of = array("q")  # for each candidate; -1 if it has no author

    def add(self, segment: tuple[list[Authors], bytes]) -> None:
        authors, block = segment
        self.M_transposed.append(len(authors), block)
        for pair in authors:
            number = -1 if pair == ANONYMOUS else self._pairs.setdefault(pair, len(self._pairs))
            self._pair_of.append(number)

    def _pair_sizes(self) -> Floats:
        """How many candidates each pair wrote."""
        return np.bincount(np.array(self._pair_of) + 1, minlength=1)[1:].astype(float)

    def rank(
        self, lambda_: float, mu: float, link: Link, coupling: Coupling, max_iterations: int
    ) -> tuple[Floats, Floats, bool]:
        """Returns c, t, and whether they converged."""
        N_transposed = self._collaboration_walk(link)
        W_hat, W_bar = self._authorship(coupling)
        c = _normalised(np.ones(len(self._pair_of)))
        t = _normalised(np.ones(len(self._pairs)))
        for _ in range(max_iterations):
            # Equations 6 and 7: one damped step within each graph.
            c_walk = mu * (self.M_transposed @ c) + (1 - mu) / max(len(c), 1)
            t_walk = mu * N_transposed(t) + (1 - mu) / max(len(t), 1)
            # Equations 4 and 5: mix in the other graph.
            c_next = _normalised((1 - lambda_) * c_walk + lambda_ * _normalised(W_hat(t)))
            t_next = _normalised((1 - lambda_) * t_walk + lambda_ * _normalised(W_bar(c)))
            change = np.abs(c_next - c).sum() + np.abs(t_next - t).sum()
            c, t = c_next, t_next
            if change < TOLERANCE:
                return c, t, True
        return c, t, False

    def pair_rows(self, t: Floats) -> list[Record]:
        """The translator/editor pairs, best first."""
        rows: list[Record] = [
            {"translator": translator, "editor": editor, "score": rounded(x), "count": int(size)}
            for (translator, editor), x, size in zip(self._pairs, t, self._pair_sizes())
        ]
        return sorted(rows, key=lambda row: -row["score"])

    def _collaboration_walk(self, link: Link) -> LinearMap:
        """Equations 9 and 10. Two pairs are linked by the number of workers they share: B·Bᵀ.

        That matrix is quadratic in a busy worker's pairs, so it is applied as two products.
        """
        roles = {"both": (0, 1), "translator": (0,), "editor": (1,), "none": ()}[link]
        workers: dict[str, int] = {}
        entries = [
            (row, workers.setdefault(worker, len(workers)))
            for row, pair in enumerate(self._pairs)
            for worker in dict.fromkeys(pair[role] for role in roles)
            if worker is not None
        ]
        rows, columns = np.array(entries, np.intp).reshape(-1, 2).T.copy()

        def shared(t: Floats) -> Floats:
            by_worker = np.bincount(columns, t[rows], len(workers))
            return np.bincount(rows, by_worker[columns], len(t)).astype(float, copy=False)

        per_link = ratio(1, shared(np.ones(len(self._pairs))))
        return lambda t: shared(t * per_link)

    def _authorship(self, coupling: Coupling) -> tuple[LinearMap, LinearMap]:
        """Equations 11 and 12: from pairs to their candidates, and back."""
        slot = np.array(self._pair_of) + 1  # slot 0 stands for the average worker
        sizes = self._pair_sizes()

        def W_hat(t: Floats) -> Floats:
            given = t / sizes if coupling == "split" else t
            average = ratio((given * sizes).sum(), sizes.sum())
            received: Floats = np.append(average, given)[slot]
            return received

        def W_bar(c: Floats) -> Floats:
            totals = np.bincount(slot, c, len(sizes) + 1)[1:].astype(float, copy=False)
            return totals / sizes if coupling == "mean" else totals

        return W_hat, W_bar


def corank_corpus(
    corpus: Corpus,
    lambda_: float,
    mu: float,
    link: Link,
    coupling: Coupling,
    max_iterations: int,
    keep_graph: bool,
    name: str,
    pairs: str | None,
) -> list[Record]:
    """Write each segment with its selection. Return the ranking of pairs, also saved in `pairs`."""
    ranker = CoRanker()
    corpus.gather(segment_walk, ranker.add, spool=True)
    c, t, converged = ranker.rank(lambda_, mu, link, coupling, max_iterations)
    if not converged:
        corpus.note(
            f"warning: the walk did not converge in {max_iterations} iterations; "
            "raise --max-iterations, or lower --mu or --lambda"
        )
    pair_rows = ranker.pair_rows(t)
    if pairs is not None:
        corpus.save(pairs, map(encode_line, pair_rows))

    def choose(position: int, record: Record) -> Record:
        check_shared_fields(record)
        graph = record["graph"] if keep_graph else record.pop("graph")
        return select(record, graph["nodes"], c[ranker.M_transposed.span(position)].tolist(), name)

    corpus.replay(choose)
    return pair_rows
