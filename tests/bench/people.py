"""Select without seeing people's judgements, and then ask what they think of the winners."""

import os
import random
from pathlib import Path
from statistics import fmean

from corank_tools.research.paper.pipes import pipe, read_corpus

DRAWS = 5


def corpus_at(name):
    return read_corpus(Path(os.environ["DATA"], name))


def judged_corpora(pattern="*"):
    paths = sorted(Path(os.environ["DATA"], "judged").glob(f"{pattern}.jsonl"))
    return {path.stem: read_corpus(path) for path in paths}


def blind(record):
    candidates = [{k: v for k, v in c.items() if k != "human"} for c in record["candidates"]]
    return {**record, "references": None, "candidates": candidates}


def gain(selector, corpus, gold=frozenset()):
    """The selector sees the judgements at the `gold` positions, and is scored on the rest."""
    given = [r | {"references": None} if i in gold else blind(r) for i, r in enumerate(corpus)]
    scored = [
        {"candidates": record["candidates"], "selected": chosen["selected"]}
        for i, (record, chosen) in enumerate(zip(corpus, pipe(selector, given), strict=True))
        if i not in gold
    ]
    return pipe("bleu-eval -q --judged human", scored)[0]["gain"]


def taught(corpus, size):
    """The gain when `size` segments are judged: the mean of several draws."""
    draws = (random.Random(seed).sample(range(len(corpus)), size) for seed in range(DRAWS))
    return fmean(gain("consensus --judged human", corpus, frozenset(gold)) for gold in draws)


def with_means(rows):
    """Each row is a file's name and its figures."""
    groups = {"crowd": [], "MT": []}
    for row in rows:
        groups["crowd" if row[0].startswith("crowd") else "MT"].append(row[1:])
    means = [
        [f"mean, {name}", *(None if None in column else fmean(column) for column in zip(*own))]
        for name, own in groups.items()
        if own
    ]
    return rows + means
