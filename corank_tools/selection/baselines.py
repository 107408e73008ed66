"""The selectors that the paper compares against: simple baselines, and the oracle."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Literal

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, references_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import ANONYMOUS, Authors, Pool, Viewer, select
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.bleu import sentence_bleu
from corank_tools.text.similarity import ter_matrix

Scorer = Callable[[Record, Pool], list[float]]
Baseline = Literal["first", "random", "longest", "lowest-ter", "lowest-ter-worker"]


def baseline_scores(method: Baseline, seed: int, record: Record, pool: Pool) -> list[float]:
    texts = pool.texts
    if method == "first":
        return [-float(index) for index in range(len(texts))]
    if method == "longest":
        return [float(len(text)) for text in texts]
    if method == "random":  # seeded by the segment's content, so that its position does not matter
        generator = random.Random("\0".join([str(seed), str(record.get("id")), *texts]))
        return [generator.random() for _ in texts]
    if method == "lowest-ter-worker" and len(texts) < 2:
        return []  # a lone candidate has no TER against others, so it says nothing of its authors
    # Minus the mean TER of the others against each candidate. The candidate is the reference: as
    # the hypothesis, a short text would gain by being short.
    scores: list[float] = (-ter_matrix(texts).sum(axis=0) / max(len(texts) - 1, 1)).tolist()
    return scores


def oracle_scores(record: Record, pool: Pool) -> list[float]:
    references = references_of(record)
    if not references:
        raise RecordError("references: the oracle needs at least one")
    bare = tag_remover(record)  # as in bleu-eval
    texts = list(map(bare, pool.as_written(record).texts))
    scores: list[float] = sentence_bleu(texts, list(map(bare, references))).tolist()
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
