"""What mt-signals' models add to consensus and to binqe-predict. Their scores are cached."""

import os
from pathlib import Path
from statistics import correlation

import msgspec
from people import corpus_at, gain, taught, with_means
from timing import show

from corank_tools.research.fitting.corpora import (
    CROWD,
    NEURAL_SEGMENTS,
    SYSTEMS,
    URDU,
    cached_signals,
    corpora_in,
)
from corank_tools.research.paper.binqe_tables import extrinsic
from corank_tools.research.paper.consensus_tables import tuning_half
from corank_tools.research.paper.pipes import bleu, pipe, select_blind
from corank_tools.selection.signals.workflow import ADEQUACY_MODEL, FLUENCY_MODEL

FLUENCY, ADEQUACY = {"fluency": FLUENCY_MODEL}, {"adequacy": ADEQUACY_MODEL}
SETS = {"none": {}, "fluency": FLUENCY, "adequacy": ADEQUACY, "both": FLUENCY | ADEQUACY}
TRAINING_ROWS = 2_000


def read_by(corpus, models):
    if "fluency" in models and not corpus.is_english:
        return None
    return corpus.with_signals(models).records if models else corpus.records


def selection(corpora):
    rows = []
    for corpus in (each for each in corpora if each.group in (CROWD, SYSTEMS)):
        read = {name: read_by(corpus, models) for name, models in SETS.items()}
        gains = [records and gain("consensus", records) for records in read.values()]
        rows.append(
            [corpus.name, *gains, taught(read["fluency"], 200) if corpus.group == CROWD else None]
        )
    show("Gain on samples, by signals", ["", *SETS, "fluency, 200 judged"], with_means(rows), 1)


def urdu(corpus):
    is_tuning, rows = tuning_half(corpus.records), []
    gold = frozenset(i for i, record in enumerate(corpus.records) if is_tuning(record))
    for name, models in SETS.items():
        records = read_by(corpus, models)
        usual, calibrated = (
            select_blind("consensus", records),
            select_blind("consensus --calibrate", records, gold),
        )
        held_out = ([r for r in run if not is_tuning(r)] for run in (usual, calibrated))
        rows.append([name, bleu(usual), *map(bleu, held_out)])
    show("Urdu BLEU, by signals", ["", "all", "held out", "held out, calibrated"], rows)


def with_both(records):
    fluent = cached_signals(records, "fluency", FLUENCY_MODEL)
    return cached_signals(fluent, "adequacy", ADEQUACY_MODEL)


def by_labels():
    """The BinQE paper's extrinsic comparison, with the signals as features."""
    for pair in ("ro-en", "et-en"):
        train, test = (
            with_both(corpus_at(f"qe/mlqe-{pair}.{part}.jsonl")[:TRAINING_ROWS])
            for part in ("train", "test")
        )
        train = pipe("binqe-features | binqe-label --model builtin", train)  # it has no references
        print(extrinsic(f"da >= 0, {pair}", train, test, "da>=0", lambda r: r["da"] >= 0).decode())


def prediction():
    rows = []
    for pair in ("ro-en", "et-en"):
        train, test = (
            corpus_at(f"qe/mlqe-{pair}.{part}.jsonl")[:TRAINING_ROWS] for part in ("train", "test")
        )
        row = [pair]
        for learnt, tested in ((train, test), (with_both(train), with_both(test))):
            labelled = pipe("binqe-features | binqe-label --model builtin", learnt)
            Path("train").write_bytes(msgspec.json.Encoder().encode_lines(labelled))
            for flags in ("", "--target da"):
                predicted = pipe(f"binqe-predict -q --train train {flags}", tested)
                row.append(
                    correlation(*([r[key] for r in predicted] for key in ("da", "predicted_score")))
                )
        rows.append(row)
    header = ["", "labels", "da", "labels, signals", "da, signals"]
    show("binqe-predict's correlation with da, by what it learns", header, rows, 3)


def main():
    corpora = [
        c.sampled() for c in corpora_in(Path(os.environ["DATA"])) if c.group in NEURAL_SEGMENTS
    ]
    selection(corpora)
    urdu(next(corpus for corpus in corpora if corpus.group == URDU))
    prediction()
    by_labels()
