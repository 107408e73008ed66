"""Co-ranking of candidates and translator/editor pairs (Yan, Gao, Pavlick and Callison-Burch 2014).

The names are the paper's: c and t are the scores of candidates and pairs, M and N their
transition matrices, and W the authorship that couples them.
"""

from array import array
from collections.abc import Callable
from typing import Literal

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.records import Record, check_shared_fields
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.selection.blocks import BlockMatrix
from corank_tools.selection.graph import read_graph
from corank_tools.selection.pool import ANONYMOUS, Authors, pool_of, rounded, select

Link = Literal["both", "translator", "editor", "none"]
Coupling = Literal["mean", "sum", "split"]
LinearMap = Callable[[Floats], Floats]

TOLERANCE = 1e-11  # on the summed change of both score vectors, each of which sums to 1


def segment_walk(record: Record) -> tuple[list[Authors], bytes]:
    """The authors of a segment's nodes, and its block of Mᵀ (equation 8)."""
    pool = pool_of(record)
    nodes, weights = read_graph(record, pool)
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
