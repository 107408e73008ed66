"""consensus's tables: against corank, by confidence, calibrated, sampled, and against cost."""

import random
from collections.abc import Callable, Sequence
from statistics import fmean

from corank_tools.core.lineage import is_edit
from corank_tools.core.records import Json
from corank_tools.pages.figures import curves_figure
from corank_tools.research.paper import pipes
from corank_tools.research.paper.pipes import Files, pipe, section, select_once, winners
from corank_tools.selection.rounds.asking import PILOT_SHARE

_SELECTORS = {
    "corank": "build-graph | corank",
    "plain": "consensus --plain",
    "consensus": "consensus",
    "unedited": "consensus --unedited",
}
_DRAWS = 5
_ALL_METRICS = "bleu-eval --leave-one-out --metrics bleu,chrf,ter"
STRATEGIES = ("the same number for all", "mt-ask, any worker", "mt-ask, the best worker on offer")
Measure = Callable[[list[Json]], float]  # of selected segments, with their references
Curves = dict[str, dict[float, float]]


def _document(record: Json) -> str:
    return str(record["id"]).partition("__")[0]


def tuning_half(corpus: list[Json]) -> Callable[[Json], bool]:
    """Every other document. Nothing is fitted to the rest."""
    documents = set(sorted(set(map(_document, corpus)))[::2])
    return lambda record: _document(record) in documents


def _tenth(size: int, seed: int) -> frozenset[int]:
    return frozenset(random.Random(seed).sample(range(size), max(1, size // 10)))


def comparison(corpus: list[Json]) -> Files:
    selected = [
        {**record, "selected": {**record["selected"], "by": name}}
        for name, selector in _SELECTORS.items()
        for record in select_once(selector, corpus)
    ]
    is_tuning = tuning_half(corpus)
    parts = {
        "all": selected,
        "tuning": [record for record in selected if is_tuning(record)],
        "held out": [record for record in selected if not is_tuning(record)],
    }
    keys = ("system", "segments", "bleu", "p_value", "chrf", "ter")
    rows = []
    for part, records in parts.items():
        scored = pipe(f"{_ALL_METRICS} --baseline corank", records)
        one_system = records[: len(records) // len(_SELECTORS)]
        scored += pipe(f"{_ALL_METRICS} --professionals", one_system)
        rows += [[part, *map(row.get, keys)] for row in scored]
    note = "p_value: paired bootstrap on BLEU against corank. Only the tuning half was fitted to."
    return {"consensus.md": section("consensus and corank", ["documents", *keys], rows, note, 3)}


def confidence(corpus: list[Json]) -> Files:
    ranked = sorted(select_once("consensus", corpus), key=lambda r: -r["selected"]["confidence"])
    rows = []
    for percent in (100, 90, 75, 50, 25):
        kept = ranked[: max(1, len(ranked) * percent // 100)]
        (ours,), (theirs,) = pipe(_ALL_METRICS, kept), pipe("bleu-eval --professionals", kept)
        lowest = kept[-1]["selected"]["confidence"]
        scores = [ours[metric] for metric in ("bleu", "chrf", "ter")]
        rows.append([f"{percent}%", lowest, *scores, theirs["bleu"]])
    header = ["kept", "confidence from", "bleu", "chrf", "ter", "professionals' bleu"]
    return {"confidence.md": section("Dropping the least confident segments", header, rows)}


def _calibration_gains(selector: str, corpus: list[Json]) -> list[float]:
    usual = winners(select_once(selector, corpus))

    def before_and_after(seed: int) -> list[list[str | None]]:
        gold = _tenth(len(corpus), seed)
        calibrated = winners(pipes.select_blind(f"{selector} --calibrate", corpus, gold))
        return [
            [None if i in gold else x for i, x in enumerate(run)] for run in (usual, calibrated)
        ]

    draws = pipes.parallel_map(before_and_after, range(_DRAWS))
    scores = pipes.bleu_of_each(corpus, [run for draw in draws for run in draw])
    return [after - before for before, after in zip(scores[::2], scores[1::2])]


def calibration(corpus: list[Json]) -> Files:
    rows = []
    for label, selector in (("all", "consensus"), ("unedited", "consensus --unedited")):
        gains = _calibration_gains(selector, corpus)
        rows.append([label, *gains, fmean(gains)])
    header = ["candidates", *(f"draw {seed}" for seed in range(_DRAWS)), "mean"]
    note = "The change in BLEU on the other 90% when a random 10% of segments have references."
    return {"calibration.md": section("consensus --calibrate", header, rows, note)}


def sampling(corpus: list[Json]) -> Files:
    def learnt_from_a_tenth(seed: int) -> list[str]:
        sample = [corpus[i] for i in sorted(_tenth(len(corpus), seed))]
        files: Files = {}
        pipe("consensus --save-model model", sample, files)
        blind = [{**record, "references": None} for record in corpus]
        return winners(pipe("consensus --model model", blind, files))

    runs = pipes.parallel_map(learnt_from_a_tenth, range(_DRAWS))
    usual, *sampled = pipes.bleu_of_each(corpus, [winners(select_once("consensus", corpus)), *runs])
    rows = [("all segments", usual), (f"a tenth, mean of {_DRAWS} draws", fmean(sampled))]
    title = "Learning the workers from a sample"
    return {"sampling.md": section(title, ["learnt from", "BLEU"], rows)}


class _SimulatedJob:
    """Sells each segment's recorded answers, in random order or by the rank of their workers."""

    def __init__(self, corpus: Sequence[Json], seed: int) -> None:
        self._corpus, self.generator = corpus, random.Random(seed)
        self.offers = [self.generator.sample(r["candidates"], len(r["candidates"])) for r in corpus]
        self.bought: list[list[Json]] = [[] for _ in corpus]

    def buy(self, index: int, ranks: dict[str, int]) -> None:
        offers = self.offers[index]
        best = min(offers, key=lambda each: ranks.get(str(each.get("translator")), len(ranks)))
        offers.remove(best)
        self.bought[index].append(best)

    def selected(self) -> list[Json]:
        given = [r | {"id": i, "candidates": self.bought[i]} for i, r in enumerate(self._corpus)]
        return pipes.select_blind("consensus -q", given)


def _evenly(corpus: Sequence[Json], seed: int, measure: Measure, most: int) -> dict[float, float]:
    job, curve = _SimulatedJob(corpus, seed), dict[float, float]()
    for answers in range(1, most + 1):
        for index in (index for index, offers in enumerate(job.offers) if offers):
            job.buy(index, {})
        curve[answers] = measure(job.selected())
    return curve


def _asking(
    corpus: Sequence[Json], seed: int, measure: Measure, budgets: Sequence[float], chooses: bool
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


def curves(corpus: Sequence[Json], measure: Measure, budgets: Sequence[float]) -> Curves:
    """Means over the seeds."""

    def run(seed: int) -> list[dict[float, float]]:
        asking = (_asking(corpus, seed, measure, budgets, chooses) for chooses in (False, True))
        return [_evenly(corpus, seed, measure, int(max(budgets))), *asking]

    runs = zip(STRATEGIES, zip(*pipes.parallel_map(run, range(_DRAWS))))
    return {name: {cost: fmean(x[cost] for x in own) for cost in own[0]} for name, own in runs}


def table_of(found: Curves) -> tuple[list[str], list[list[object]]]:
    costs = sorted({cost for curve in found.values() for cost in curve})
    rows: list[list[object]] = [[name, *map(curve.get, costs)] for name, curve in found.items()]
    return ["answers for each segment", *(f"{cost:g}" for cost in costs)], rows


def quality_against_cost(corpus: list[Json]) -> Files:
    unedited = [
        r | {"candidates": [c for c in r["candidates"] if c["text"] and not is_edit(c)]}
        for r in corpus
    ]
    found = curves(unedited, pipes.bleu, (1.5, 2, 3))
    note = f"BLEU on the unedited translations, as means over {_DRAWS} seeds."
    return {
        "buying.md": section("Quality against cost", *table_of(found), note),
        "buying.png": curves_figure(found, "Answers bought for each segment", "BLEU"),
    }
