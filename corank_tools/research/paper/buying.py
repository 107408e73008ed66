"""Quality against cost: a crowd job in rounds, simulated on the answers that were recorded."""

import random
from collections.abc import Callable, Sequence
from statistics import fmean

from corank_tools.core.lineage import is_edit
from corank_tools.core.records import Record
from corank_tools.pages.figures import curves_figure
from corank_tools.research.paper.pipes import Files, bleu, parallel_map, pipe, section, select_blind
from corank_tools.selection.rounds.asking import PILOT_SHARE

SEEDS = 5
STRATEGIES = ("the same number for all", "mt-ask, any worker", "mt-ask, the best worker on offer")
Measure = Callable[[list[Record]], float]  # of selected segments, with their references
Curves = dict[str, dict[float, float]]


class _SimulatedJob:
    """Sells each segment's recorded answers, in random order or by the rank of their workers."""

    def __init__(self, corpus: Sequence[Record], seed: int) -> None:
        self._corpus, self.generator = corpus, random.Random(seed)
        self.offers = [self.generator.sample(r["candidates"], len(r["candidates"])) for r in corpus]
        self.bought: list[list[Record]] = [[] for _ in corpus]

    def buy(self, index: int, ranks: dict[str, int]) -> None:
        offers = self.offers[index]
        best = min(offers, key=lambda each: ranks.get(str(each.get("translator")), len(ranks)))
        offers.remove(best)
        self.bought[index].append(best)

    def selected(self) -> list[Record]:
        given = [r | {"id": i, "candidates": self.bought[i]} for i, r in enumerate(self._corpus)]
        return select_blind("consensus -q", given)


def _evenly(corpus: Sequence[Record], seed: int, measure: Measure, most: int) -> dict[float, float]:
    job, curve = _SimulatedJob(corpus, seed), dict[float, float]()
    for answers in range(1, most + 1):
        for index in (index for index, offers in enumerate(job.offers) if offers):
            job.buy(index, {})
        curve[answers] = measure(job.selected())
    return curve


def _asking(
    corpus: Sequence[Record], seed: int, measure: Measure, budgets: Sequence[float], chooses: bool
) -> dict[float, float]:
    """The pilot gets every recorded answer, and counts in the cost."""
    job, curve = _SimulatedJob(corpus, seed), {}
    for index in job.generator.sample(range(len(corpus)), round(PILOT_SHARE * len(corpus))):
        job.bought[index], job.offers[index] = job.offers[index], []
    selected = job.selected()
    for budget in budgets:
        total = round(budget * len(corpus))
        while (room := total - sum(map(len, job.bought))) > 0 and any(job.offers):
            blind = [record | {"references": None} for record in selected]
            files: Files = {}
            asked = pipe(f"mt-ask -q --budget {len(corpus)} --workers names", blind, files)
            ranks = {name: rank for rank, name in enumerate(files["names"].decode().splitlines())}
            for request in [each for each in asked if job.offers[each["id"]]][:room]:
                job.buy(request["id"], ranks if chooses else {})
            selected = job.selected()
        curve[budget] = measure(selected)
    return curve


def curves(corpus: Sequence[Record], measure: Measure, budgets: Sequence[float]) -> Curves:
    """Means over the seeds."""

    def run(seed: int) -> list[dict[float, float]]:
        asking = (_asking(corpus, seed, measure, budgets, chooses) for chooses in (False, True))
        return [_evenly(corpus, seed, measure, int(max(budgets))), *asking]

    runs = zip(STRATEGIES, zip(*parallel_map(run, range(SEEDS))))
    return {name: {cost: fmean(x[cost] for x in own) for cost in own[0]} for name, own in runs}


def table_of(found: Curves) -> tuple[list[str], list[list[object]]]:
    costs = sorted({cost for curve in found.values() for cost in curve})
    rows: list[list[object]] = [[name, *map(curve.get, costs)] for name, curve in found.items()]
    return ["answers for each segment", *(f"{cost:g}" for cost in costs)], rows


def quality_against_cost(corpus: list[Record]) -> Files:
    unedited = [
        r | {"candidates": [c for c in r["candidates"] if c["text"] and not is_edit(c)]}
        for r in corpus
    ]
    found = curves(unedited, bleu, (1.5, 2, 3))
    note = f"BLEU on the unedited translations, as means over {SEEDS} seeds."
    return {
        "buying.md": section("Quality against cost", *table_of(found), note),
        "buying.png": curves_figure(found, "Answers bought for each segment", "BLEU"),
    }
