"""Quality against cost: a crowd job in rounds, simulated on the answers that were recorded."""

import random
import shlex
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from corank_tools.core.lineage import is_edit
from corank_tools.core.records import Record
from corank_tools.pages.figures import cost_figure
from corank_tools.research.paper.pipes import Files, bleu, pipe, section, select_blind
from corank_tools.research.paper.threads import side_by_side
from corank_tools.selection.rounds.asking import PILOT_SHARE

SEEDS = 5
WAYS = ("the same number for all", "mt-ask, any worker", "mt-ask, the best worker on offer")
Measure = Callable[[list[Record]], float]  # of selected segments, with their references
Curves = dict[str, dict[float, float]]


class _Job:
    """Each segment's recorded answers are on offer, in random order, until they are bought."""

    def __init__(self, corpus: Sequence[Record], seed: int) -> None:
        self._corpus, self.lots = corpus, random.Random(seed)
        self.offers = [self.lots.sample(r["candidates"], len(r["candidates"])) for r in corpus]
        self.bought: list[list[Record]] = [[] for _ in corpus]

    def buy(self, place: int, ranks: dict[str, int]) -> None:
        offers = self.offers[place]
        best = min(offers, key=lambda each: ranks.get(str(each.get("translator")), len(ranks)))
        offers.remove(best)
        self.bought[place].append(best)

    def selected(self) -> list[Record]:
        given = [
            r | {"id": i, "candidates": x}
            for i, (r, x) in enumerate(zip(self._corpus, self.bought))
        ]
        return select_blind("consensus -q", given)


def _evenly(corpus: Sequence[Record], seed: int, measure: Measure, most: int) -> dict[float, float]:
    job, curve = _Job(corpus, seed), dict[float, float]()
    for answers in range(1, most + 1):
        for place in (place for place, offers in enumerate(job.offers) if offers):
            job.buy(place, {})
        curve[answers] = measure(job.selected())
    return curve


def _asking(
    corpus: Sequence[Record], seed: int, measure: Measure, budgets: Sequence[float], chooses: bool
) -> dict[float, float]:
    """The pilot gets every recorded answer, and counts in the cost."""
    job, curve = _Job(corpus, seed), {}
    for place in job.lots.sample(range(len(corpus)), round(PILOT_SHARE * len(corpus))):
        job.bought[place], job.offers[place] = job.offers[place], []
    selected = job.selected()
    for budget in budgets:
        while (room := round(budget * len(corpus)) - sum(map(len, job.bought))) > 0 and any(
            job.offers
        ):
            blind = [record | {"references": None} for record in selected]
            with tempfile.NamedTemporaryFile("r") as names:
                asked = pipe(
                    f"mt-ask -q --budget {len(corpus)} --workers {shlex.quote(names.name)}", blind
                )
                ranks = {
                    name: i for i, name in enumerate(Path(names.name).read_text().splitlines())
                }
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

    runs = zip(WAYS, zip(*side_by_side(run, range(SEEDS))))
    return {way: {cost: fmean(each[cost] for each in own) for cost in own[0]} for way, own in runs}


def table_of(found: Curves) -> tuple[list[str], list[list[object]]]:
    costs = sorted({cost for curve in found.values() for cost in curve})
    rows: list[list[object]] = [[way, *map(curve.get, costs)] for way, curve in found.items()]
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
        "buying.png": cost_figure(found, "BLEU"),
    }
