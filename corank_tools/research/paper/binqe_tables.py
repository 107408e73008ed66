"""The BinQE paper's Table 1, and how its labels compare with thresholds on HTER."""

import shlex
import zlib
from collections.abc import Callable
from statistics import fmean, median

import msgspec
from sklearn.metrics import roc_auc_score

from corank_tools.core.records import Json
from corank_tools.research.paper.pipes import Files, once, parallel_map, pipe, section

_PAPER = {"WMT": (2754, 2022, 732), "AMT": (10881, 8847, 2034)}
_HTER = "features.post_edit.hter"

IsGood = Callable[[Json], bool]


@once
def _label(corpus: list[Json]) -> tuple[list[Json], Json]:
    files: Files = {}
    labelled = pipe("binqe-features | binqe-label --report report", corpus, files)
    return labelled, msgspec.json.decode(files["report"], type=Json)


def _hter(record: Json) -> float:
    return float(record["features"]["post_edit"]["hter"])


def _same_share_cut(labelled: list[Json]) -> float:
    """The HTER at which as many rows are +1 as BinQE made."""
    positive = sum(record["label"] > 0 for record in labelled)
    return sorted(map(_hter, labelled))[positive - 1]


def table_1(name: str, corpus: list[Json]) -> Files:
    labelled, report = _label(corpus)
    builtin = pipe("binqe-label --model builtin", labelled)
    agreement = fmean(ours["label"] == theirs["label"] for ours, theirs in zip(labelled, builtin))
    paper, measured = _PAPER[name], [report[key] for key in ("rows", "positive", "negative")]
    quality = {
        "CV accuracy": report["cv_accuracy"],
        "closest HTER cut": report["hter_threshold"],
        "builtin agrees": agreement,
    }
    rows = [
        [f"{name}, paper", *paper, paper[1] / paper[0], None, None, None],
        [f"{name}, measured", *measured, measured[1] / measured[0], *quality.values()],
    ]
    header = ["", "rows", "+1", "-1", "share +1", *quality]
    note = "The paper's CAT set (1,261 rows, 685 +1) and its last 500 WMT rows are not public."
    table = section(f"BinQE Table 1: {name}", header, rows, note, 3)
    return {f"binqe-table1-{name.lower()}.md": table}


def _agreement(what: str, corpus: list[Json], is_good: IsGood) -> bytes:
    labelled, _ = _label(corpus)
    truth, cut = list(map(is_good, labelled)), _same_share_cut(labelled)
    scorers: dict[str, Callable[[Json], float]] = {
        "BinQE label": lambda record: record["label"],
        f"HTER <= {cut:.2f} (same share)": lambda record: _hter(record) <= cut,
        "BinQE label_score": lambda record: record["label_score"],
        "HTER itself": lambda record: -_hter(record),
    }
    rows = [(name, float(roc_auc_score(truth, [*map(x, labelled)]))) for name, x in scorers.items()]
    return section(f"Agreement with {what}", ["", "AUC"], rows, digits=3)


def extrinsic(
    what: str, train: list[Json], test: list[Json], human_cut: str, is_good: IsGood
) -> bytes:
    if "label" not in train[0]:
        train, _ = _label(train)
    cuts = {f"HTER <= {cut}": f"{_HTER}<={cut}" for cut in (0.25, 0.7)}
    same_share = _same_share_cut(train)
    cuts[f"HTER <= {same_share:.2f} (same share)"] = f"{_HTER}<={same_share}"
    cuts[what] = human_cut
    feature_sets = {"built-in": ""} | ({"quest": "--features quest"} if "quest" in train[0] else {})
    truth = list(map(is_good, test))

    def row(name: str) -> list[object]:
        records = train
        if name in cuts:
            records = pipe(f"binqe-label --threshold {shlex.quote(cuts[name])}", train)
        cells: list[object] = [name, fmean(record["label"] > 0 for record in records)]
        files = {"train": msgspec.json.Encoder().encode_lines(records)}
        for flags in feature_sets.values():
            predicted = pipe(f"binqe-predict --train train {flags}", test, files)
            cells.append(float(roc_auc_score(truth, [r["predicted_score"] for r in predicted])))
        return cells

    rows = parallel_map(row, ["BinQE", *cuts])
    header = ["trained on", "share +1", *(f"AUC, {name} features" for name in feature_sets)]
    note = f"Each predictor is judged on {len(test)} unseen rows by how well it finds {what}."
    return section(f"Predicting {what}", header, rows, note, 3)


def effort(corpus: list[Json]) -> Files:
    """On WMT12, whose annotators scored the effort of editing from 1 (most) to 5 (least)."""

    def is_good(record: Json) -> bool:
        return bool(record["effort"] >= 3)

    train, test = ([r for r in corpus if r["split"] == split] for split in ("train", "test"))
    what = "effort >= 3"
    tables = _agreement(what, corpus, is_good) + extrinsic(what, train, test, "effort>=3", is_good)
    return {"binqe-effort.md": tables}


def editing_time(corpus: list[Json]) -> Files:
    """On IWSLT 2019 (Scarton et al.). A fifth of the source sentences are the test set."""
    timed = [{**r, "pace": r["seconds"] / max(len(r["mt"].split()), 1)} for r in corpus]
    train, test = (
        [r for r in timed if (zlib.crc32(r["source"].encode()) % 5 == 0) == held]
        for held in (False, True)
    )
    usual = round(median(record["pace"] for record in train), 2)

    def is_good(record: Json) -> bool:
        return bool(record["pace"] <= usual)

    what = f"at most {usual} seconds a word"
    predicted = extrinsic(what, train, test, f"pace<={usual}", is_good)
    return {"binqe-time.md": _agreement(what, timed, is_good) + predicted}
