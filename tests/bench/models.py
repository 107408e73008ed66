"""The default neural models beside others, each with weights fitted for it, a file left out."""

import os
from pathlib import Path
from statistics import correlation, fmean

import msgspec
from people import corpus_at
from signals import TRAINING_ROWS
from timing import MAKE_INPUT, run, show

from corank_tools.research.fitting.corpora import (
    CROWD,
    SYSTEMS,
    cached_signals,
    corpora_in,
    measured,
)
from corank_tools.research.fitting.weights import NEURAL_SIGNS, TEXT_SIGNS, added_weights
from corank_tools.research.paper.pipes import pipe
from corank_tools.selection.consensus.model import ConsensusModel, fitted_weights, summed
from corank_tools.selection.signals.workflow import ADEQUACY_MODEL, FLUENCY_MODEL

# Each task's models, and the files on which it is meant to help.
TASKS = {
    "fluency": ((FLUENCY_MODEL, "HuggingFaceTB/SmolLM2-135M"), (CROWD,)),
    "adequacy": (
        (ADEQUACY_MODEL, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        (CROWD, SYSTEMS),
    ),
}


def gains(corpora, task, model):
    """By group. Only the weights for the model's own signals leave the file out."""
    text, signs = fitted_weights().text, NEURAL_SIGNS[task]
    names = dict.fromkeys([*TEXT_SIGNS, *signs], 1.0)
    samples = [
        measured(corpus.with_signals({task: model}), ConsensusModel(weights=names))
        for corpus in corpora
    ]
    found = {}
    for sample in samples:
        added = added_weights([other for other in samples if other is not sample], text, signs)
        found.setdefault(sample.group, []).append(sample.gain(summed(text, added)))
    return [fmean(found[group]) if group in found else None for group in (CROWD, SYSTEMS)]


def predicted(pair, model):
    """The correlation with people of a predictor that learns their scores."""
    parts = (corpus_at(f"qe/mlqe-{pair}.{part}.jsonl") for part in ("train", "test"))
    fluent = (cached_signals(part[:TRAINING_ROWS], "fluency", FLUENCY_MODEL) for part in parts)
    train, test = (cached_signals(part, "adequacy", model) for part in fluent)
    Path("train").write_bytes(msgspec.json.Encoder().encode_lines(train))
    rows = pipe("binqe-predict -q --train train --target da", test)
    return correlation([row["da"] for row in rows], [row["predicted_score"] for row in rows])


def main():
    corpora = [
        corpus.sampled()
        for corpus in corpora_in(Path(os.environ["DATA"]))
        if corpus.group in (CROWD, SYSTEMS)
    ]
    run(f'{MAKE_INPUT} sample 50 < "$DATA/urdu-en.jsonl" > few')
    rows = []
    for task, (models, groups) in TASKS.items():
        for model in models:
            own = gains([corpus for corpus in corpora if corpus.group in groups], task, model)
            pairs = ("ro-en", "et-en")
            pearson = [predicted(pair, model) if task == "adequacy" else None for pair in pairs]
            timed = run(f"mt-signals -q --device cpu --{task}-model {model} few > /dev/null")
            rows.append([task, model.rpartition("/")[2], *own, *pearson, *timed[:2]])
    header = ["", "", "crowd", "MT", "ro-en", "et-en", "seconds, 50 segments", "MB"]
    show("Models", header, rows)
