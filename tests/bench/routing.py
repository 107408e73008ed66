"""binqe-predict --risk: whether the promise holds, how much it accepts, and what it saves."""

import os
import random
from itertools import chain
from pathlib import Path
from statistics import fmean

import numpy as np
from people import corpus_at
from signals import TRAINING_ROWS, with_both
from timing import rows_of, show

from corank_tools.binqe.edit_history import edit_of
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.research.paper.pipes import pipe

RISK, ACCEPT_HTER = 0.2, 0.3
SPLITS, HELD_OUT = 20, 2_000
ROUTE = f"binqe-predict -q --train train --risk {RISK} --accept-hter {ACCEPT_HTER}"
COLUMNS = ["accepted, %", "hindsight, %", "realised risk, %", "splits over 22%", "of splits"]


def labelled(records):
    return pipe("binqe-features -q | binqe-label -q --model builtin", records)


def mlqe(*parts, pair="et-en"):
    return list(chain(*(corpus_at(f"qe/mlqe-{pair}.{part}.jsonl") for part in parts)))


def routed(train, job, flags="--no-audit"):
    """The predictor sees nothing of the job but what was there before it was edited."""
    Path("train").write_bytes(b"".join(map(encode_line, train)))
    known = ("source", "mt", "source_lang", "target_lang", "markup", "signals")
    done = pipe(f"{ROUTE} {flags}", [{key: r[key] for key in known if key in r} for r in job])
    return [record | own for record, own in zip(job, done, strict=True)]


def is_bad(record):
    return (edit := edit_of(record)) is None or edit.hter > ACCEPT_HTER


def hindsight(job, score=lambda record: record["predicted_score"]):
    """The most that any threshold could have accepted."""
    bad_so_far = np.cumsum([is_bad(record) for record in sorted(job, key=score, reverse=True)])
    sizes = np.arange(1, len(job) + 1)
    return sizes[bad_so_far <= RISK * sizes].max(initial=0) / len(job)


def outcome(job):
    """The share accepted, the share that hindsight allows, and the realised risk."""
    accepted = [is_bad(record) for record in job if record["route"] == "accept"]
    return len(accepted) / len(job), hindsight(job), fmean(accepted) if accepted else None


def split(corpus, held_out, seed):
    """A source is never on both sides."""
    sources = list(dict.fromkeys(record["source"] for record in corpus))
    held = set(random.Random(seed).sample(sources, held_out))
    return [[r for r in corpus if (r["source"] in held) == side] for side in (False, True)]


def over_splits(corpus, held_out, splits=SPLITS, flags="--no-audit"):
    """In the order of `COLUMNS`."""
    jobs = (routed(*split(corpus, held_out, seed), flags) for seed in range(splits))
    accepted, possible, risks = zip(*map(outcome, jobs))
    risks = [risk for risk in risks if risk is not None]
    mean_risk = 100 * fmean(risks) if risks else None
    over = sum(bool(risk > 0.22) for risk in risks)
    return [100 * fmean(accepted), 100 * fmean(possible), mean_risk, over, splits]


def promise():
    corpora = {"Potet": corpus_at("potet-fr-en.jsonl"), "MLQE et-en": mlqe("train", "dev", "test")}
    rows = [[name, *over_splits(labelled(corpus), HELD_OUT)] for name, corpus in corpora.items()]
    show("A risk of 20% at HTER 0.3, with 2,000 sources held out", ["", *COLUMNS], rows, 1)


def percents(shares):
    return [None if share is None else 100 * share for share in shares]


def audited(train, job, seeds=SPLITS):
    """One model, and an audit for each seed. The audit's editors are the job's own."""
    job = [record | {"id": i} for i, record in enumerate(job)]
    Path("edited").write_bytes(b"".join(map(encode_line, job)))
    vouched = outcome(routed(train, job, "--no-audit --save-model model"))
    blind = [{key: r[key] for key in r if key not in ("post_edit", "da")} for r in job]
    script = (
        "binqe-predict -q --model model --seed {} | binqe-predict -q --model model --audited edited"
    )
    accepted, _, risks = zip(*(outcome(pipe(script.format(seed), blind)) for seed in range(seeds)))
    risks = [risk for risk in risks if risk is not None]
    means = percents([*vouched, fmean(accepted), fmean(risks) if risks else None])
    return [*means, sum(risk > RISK for risk in risks)]


def other_editors():
    rows = [
        [pair, *audited(labelled(mlqe("test", "dev", pair=pair)), mlqe("train", pair=pair))]
        for pair in ("ro-en", "et-en")
    ]
    header = ["", *COLUMNS[:3], "audited: accepted, %", "realised risk, %", "seeds over 20%"]
    show("MLQE's training rows, routed by a model of its test and dev rows", header, rows, 1)


def with_judge(records, pair):
    path = Path(os.environ["DATA"], "judge/model-labelled.jsonl")
    scores = {r["id"]: r["scores"][0] for r in rows_of(path) if r["file"] == f"mlqe-{pair}.test"}
    return [
        r | {"signals": r.get("signals", {}) | {"judge": scores[r["id"]]}}
        for r in records
        if r["id"] in scores
    ]


def more_signals():
    """Only 200 rows have a judge's score. They are too few to split, so hindsight compares them."""
    rows, read = [], []
    for pair in ("ro-en", "et-en"):
        plain = [mlqe(part, pair=pair)[:TRAINING_ROWS] for part in ("train", "test")]
        read.append([pair])
        for name, (train, test) in (("none", plain), ("neural", map(with_both, plain))):
            train, test = labelled(train), labelled(test)
            rows.append([pair, name, *over_splits(train + test, 1_000, 5)])
            job = with_judge(routed(train, test), pair)
            read[-1].append(100 * hindsight(job))
        read[-1].append(100 * hindsight(job, lambda record: record["signals"]["judge"]))
    show("Of 3,000 rows, with 1,000 held out", ["", "signals", *COLUMNS], rows, 1)
    show("Hindsight on the judged rows, %", ["", "no signals", "neural", "the judge"], read, 1)


def times():
    """Each part is routed by a model of the others."""
    iwslt = labelled(corpus_at("iwslt2019-en-es.jsonl"))
    sources = list(dict.fromkeys(record["source"] for record in iwslt))
    corpora = {"IWSLT": [[r for r in iwslt if r["source"] in sources[i::5]] for i in range(5)]}
    if jobs := sorted(Path(os.environ.get("SAMPLES", ""), "formats/phrase").glob("*.mxliff")):
        imported = (pipe(f"mt-import xliff -q --tags keep {job}", []) for job in jobs)
        corpora["Phrase"] = list(map(labelled, imported))
    keys, rows = ("group", "timed", "ter", "words_per_hour", "median_words_per_hour"), []
    for name, parts in corpora.items():
        done = [routed([*chain(*(p for p in parts if p is not own))], own) for own in parts]
        for by in ("route", "predicted"):
            report = f"bleu-eval -q --ref post_edit --metrics ter --by {by} --words-per-hour"
            rows += [[name, by, *map(row.get, keys)] for row in pipe(report, [*chain(*done)])]
    show("Speed of editing", ["", "by", *keys], rows, 1)


def main():
    other_editors()
    times()
    promise()
    more_signals()
