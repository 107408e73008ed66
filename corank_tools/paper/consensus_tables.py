"""consensus against corank, on held-out documents, by confidence, calibrated and sampled."""

import random
import shlex
import tempfile
from collections.abc import Callable
from statistics import fmean

from corank_tools.paper.pipes import Files, bleu, pipe, section, select_blind
from corank_tools.records import Record

_SELECTORS = (
    "build-graph | corank",
    "consensus --plain --name plain",
    "consensus",
    "consensus --unedited --name unedited",
)
_DRAWS = 5
_ALL_METRICS = "bleu-eval --leave-one-out --metrics bleu,chrf,ter"


def _document(record: Record) -> str:
    return str(record["id"]).partition("__")[0]


def tuning_half(corpus: list[Record]) -> Callable[[Record], bool]:
    """Every other document. Nothing is fitted to the rest."""
    documents = set(sorted(set(map(_document, corpus)))[::2])
    return lambda record: _document(record) in documents


def _tenth(size: int, seed: int) -> frozenset[int]:
    return frozenset(random.Random(seed).sample(range(size), max(1, size // 10)))


def comparison(corpus: list[Record]) -> Files:
    selected = [record for selector in _SELECTORS for record in select_blind(selector, corpus)]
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
        scored += pipe(
            f"{_ALL_METRICS} --professionals", records[: len(records) // len(_SELECTORS)]
        )
        rows += [[part, *map(row.get, keys)] for row in scored]
    note = "p_value: paired bootstrap on BLEU against corank. Only the tuning half was fitted to."
    return {"consensus.md": section("consensus and corank", ["documents", *keys], rows, note, 3)}


def confidence(corpus: list[Record]) -> Files:
    ranked = sorted(select_blind("consensus", corpus), key=lambda r: -r["selected"]["confidence"])
    rows = []
    for percent in (100, 90, 75, 50, 25):
        kept = ranked[: max(1, len(ranked) * percent // 100)]
        ours, theirs = (pipe(f"{_ALL_METRICS} {flag}", kept)[0] for flag in ("", "--professionals"))
        lowest = kept[-1]["selected"]["confidence"]
        rows.append(
            [f"{percent}%", lowest, ours["bleu"], ours["chrf"], ours["ter"], theirs["bleu"]]
        )
    header = ["kept", "confidence from", "bleu", "chrf", "ter", "professionals' bleu"]
    return {"confidence.md": section("Dropping the least confident segments", header, rows)}


def calibration(corpus: list[Record]) -> Files:
    rows = []
    for label, flags in (("all", ""), ("unedited", "--unedited")):
        usual, gains = select_blind(f"consensus {flags}", corpus), []
        for seed in range(_DRAWS):
            gold = _tenth(len(corpus), seed)
            calibrated = select_blind(f"consensus --calibrate {flags}", corpus, gold)
            after, before = (
                [r for i, r in enumerate(run) if i not in gold] for run in (calibrated, usual)
            )
            gains.append(bleu(after) - bleu(before))
        rows.append([label, *gains, fmean(gains)])
    header = ["candidates", *(f"draw {seed}" for seed in range(_DRAWS)), "mean"]
    note = "The change in BLEU on the other 90% when a random 10% of segments have references."
    return {"calibration.md": section("consensus --calibrate", header, rows, note)}


def sampling(corpus: list[Record]) -> Files:
    scores = []
    with tempfile.TemporaryDirectory() as folder:
        model = shlex.quote(f"{folder}/model.json")
        for seed in range(_DRAWS):
            pipe(
                f"consensus --save-model {model}",
                [corpus[i] for i in sorted(_tenth(len(corpus), seed))],
            )
            scores.append(bleu(select_blind(f"consensus --model {model}", corpus)))
    rows = [
        ("all segments", bleu(select_blind("consensus", corpus))),
        (f"a tenth, mean of {_DRAWS} draws", fmean(scores)),
    ]
    return {
        "sampling.md": section("Learning the workers from a sample", ["learnt from", "BLEU"], rows)
    }
