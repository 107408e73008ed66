"""The simple selectors that the paper compares against."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable

from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import ANONYMOUS, Authors, Pool, Viewer, select
from corank_tools.text.similarity import ter_matrix

Scorer = Callable[[Record, Pool], list[float]]


def first_scores(pool: Pool) -> list[float]:
    return [-float(index) for index in range(len(pool.texts))]


def length_scores(pool: Pool) -> list[float]:
    return [float(len(text)) for text in pool.texts]


def random_scores(pool: Pool, seed: int, record_id: object = None) -> list[float]:
    """Seeded by the segment's content, so that its position in the stream does not matter."""
    generator = random.Random("\0".join([str(seed), str(record_id), *pool.texts]))
    return [generator.random() for _ in pool.texts]


def lowest_ter_scores(pool: Pool) -> list[float]:
    """Minus the mean TER of the others against each candidate.

    The candidate is the reference: as the hypothesis, a short text would gain by being short.
    """
    others = max(len(pool.texts) - 1, 1)
    scores: list[float] = (-ter_matrix(pool.texts).sum(axis=0) / others).tolist()
    return scores


def select_by_candidate(stream: Corpus, view: Viewer, scorer: Scorer, name: str) -> None:
    def choose(record: Record) -> Record:
        pool = view(record)
        return select(record, pool.indices, scorer(record, pool), name)

    stream.transform(choose)


def select_by_worker(stream: Corpus, view: Viewer, scorer: Scorer, name: str) -> None:
    """Choose the candidate whose authors have the best mean score over the corpus."""
    totals: dict[Authors, float] = defaultdict(float)
    counts = Counter[Authors]()

    def measure(record: Record) -> list[tuple[Authors, float]]:
        pool = view(record)
        return list(zip(pool.authors, scorer(record, pool)))

    def add(scored: list[tuple[Authors, float]]) -> None:
        for authors, score in scored:
            for key in {authors, ANONYMOUS}:  # anonymous and unscored authors get the overall mean
                totals[key] += score
                counts[key] += 1

    def choose(_: int, record: Record) -> Record:
        pool = view(record)
        keys = [authors if authors in counts else ANONYMOUS for authors in pool.authors]
        return select(record, pool.indices, [totals[x] / (counts[x] or 1) for x in keys], name)

    stream.gather(measure, add, spool=True)
    stream.replay(choose)
