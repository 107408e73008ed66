"""mt-check --relatedness on crawled pairs that people judged, beside Bicleaner and OpusFilter."""

import json
import os
from pathlib import Path
from statistics import fmean

import catalogues
import numpy as np
from sklearn.metrics import roc_auc_score
from timing import ONE_CORE, opusfilter_venv, rows_of, run, show

import corank_tools as ct
from corank_tools.checks.relatedness.scoring import Sample, TextPair
from corank_tools.research.fitting import pairs as fitting
from corank_tools.research.paper.pipes import pipe, read_corpus


def write(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def opusfilter():
    return f'{ONE_CORE} "{opusfilter_venv()}/bin/python" "$BENCH/opusfilter_peer.py"'


def checked_with(weights, pairs):
    sample = Sample(seed=0)
    for pair in pairs:
        sample.add(TextPair.of(pair, pair["mt"]))
    blind = [{k: v for k, v in p.items() if k not in ("verdict", "bicleaner")} for p in pairs]
    return ct.check(blind, model=sample.model(weights))


def caught_and_lost(labels, is_dropped):
    return [100 * np.mean(np.array(is_dropped)[labels == kind]) for kind in (0, 1)]


def auc(labels, scores):
    known = np.isfinite(labels)
    return roc_auc_score(labels[known], np.array(scores)[known])


def has_faults(records):
    return [bool(record.get("faults")) for record in records]


def on_crawls(data, corpora):
    rows, judged = [], []
    for crawl in (corpus for corpus in corpora if corpus.is_crawl):
        path, labels = data / f"crawl/{crawl.name}.jsonl", crawl.labels
        pairs = read_corpus(path)
        weights = fitting.fit_pairs([corpus for corpus in corpora if corpus is not crawl])
        checked = checked_with(weights, pairs)
        scores, theirs = [p["pair_score"] for p in checked], [p["bicleaner"] for p in pairs]
        cut = np.quantile(np.array(theirs)[labels == 1], 0.05)
        write("crawl", pairs)
        run(f"{opusfilter()} en {crawl.name[-2:]} < crawl > out")
        rows.append(
            [
                crawl.name[-2:],
                100 * auc(labels, scores),
                *caught_and_lost(labels, has_faults(checked)),
                100 * auc(labels, theirs),
                *caught_and_lost(labels, [score < cut for score in theirs]),
                *caught_and_lost(labels, has_faults(rows_of("out"))),
            ]
        )
        if (is_read := np.isfinite(crawl.judged)).any():
            for pair, score in zip(pairs, crawl.judged.tolist()):
                pair["signals"] = {"judge": score if np.isfinite(score) else None}
            again, own = checked_with(weights, pairs), np.where(is_read, labels, np.nan)
            judged.append([crawl.name[-2:]])
            for found in (checked, again):
                judged[-1].append(100 * auc(own, [pair["pair_score"] for pair in found]))
                judged[-1] += caught_and_lost(own, has_faults(found))
    both = ["AUC", "caught", "lost"]
    for title, table, header in (
        ("Each language left out: ours, Bicleaner, OpusFilter", rows, both * 2 + both[1:]),
        ("The pairs that a model read: without its scores, and with", judged, both * 2),
    ):
        means = ["mean", *map(fmean, list(zip(*table))[1:])]
        show(f"{title}, %", ["", *header], [*table, means], 1)


def on_sound_text(data, corpora):
    """The references are read by trees that were fitted without their corpus."""
    found = {"references": [], "catalogues": []}
    paths = {path.stem: path for path in [*data.glob("*.jsonl"), *data.glob("judged/*.jsonl")]}
    for corpus in (corpus for corpus in corpora if not corpus.is_crawl):
        pairs = [
            {key: record.get(key) for key in ("source", "source_lang", "target_lang")} | {"mt": x}
            for record in read_corpus(paths[corpus.name])
            for x in record.get("references") or ()
            if x and record.get("source")
        ]
        if pairs:
            weights = fitting.fit_pairs([other for other in corpora if other is not corpus])
            found["references"] += has_faults(checked_with(weights, pairs))
    for language in catalogues.LANGUAGES:
        strings = catalogues.strings_of(language)
        found["catalogues"] += has_faults(pipe("mt-check -q --relatedness", strings))
    rows = [[name, sum(own), len(own), 100 * fmean(own)] for name, own in found.items()]
    show("Sound texts with a fault", ["", "count", "of", "%"], rows)


def main():
    data = Path(os.environ["DATA"])
    corpora = [*fitting.crawls(data), *fitting.references(data)]
    on_crawls(data, corpora)
    on_sound_text(data, corpora)
