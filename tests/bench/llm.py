"""mt-judge against a local server: what recorded scores gain, and how fast it runs."""

import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from people import blind, judged_corpora, with_means
from timing import race, rows_of, run, show

from corank_tools.core.stream.jsonl import encode_line
from corank_tools.research.paper.pipes import pipe

sys.path.append(str(Path(__file__).resolve().parents[1]))
from llm_server import asked, by_length, replaying, serving

SEEDS = 5
CONCURRENCY, TIMED_RECORDS = 64, 2_000


def recorded(name):
    """The scores of each segment, by file and id."""
    scores = defaultdict(dict)
    for row in rows_of(Path(os.environ["DATA"], "judge", f"{name}.jsonl")):
        scores[row["file"]][str(row["id"])] = row["scores"]
    return scores


def judge(server, cache):
    return f"mt-judge -q --base-url {server.url} --llm replayed --cache {cache}.sqlite"


def gain(corpus, selected, ids=None):
    scored = [
        {"candidates": record["candidates"], "selected": chosen["selected"]}
        for record, chosen in zip(corpus, selected, strict=True)
        if ids is None or str(record["id"]) in ids
    ]
    return pipe("bleu-eval -q --judged human", scored)[0]["gain"]


def reversed_share(corpus, selected, ids):
    """Of the preference pairs from these segments: how many, and the share that people reverse."""
    read = []
    for record, chosen in zip(corpus, selected):
        if str(record["id"]) in ids:
            both = zip(record["candidates"], chosen["candidates"])
            read.append(chosen | {"candidates": [given | scored for given, scored in both]})
    pairs = pipe("mt-export preferences -q --fields won=chosen.human,lost=rejected.human", read)
    return len(pairs), 100 * fmean(pair["won"] < pair["lost"] for pair in pairs)


def read_in_part(corpora):
    gains, pairs = [], []
    for name, scores in recorded("model-labelled").items():
        if (corpus := corpora.get(name)) is None:
            continue
        hidden = list(map(blind, corpus))
        with serving(replaying(corpus, scores)) as server:
            read = pipe(judge(server, name), [r for r in hidden if str(r["id"]) in scores])
        by_id = {record["id"]: record for record in read}
        merged = [by_id.get(record["id"], record) for record in hidden]
        runs = pipe("consensus -q", hidden), pipe("consensus -q", merged)
        gains.append([name, *(gain(corpus, each, ids) for ids in (scores, None) for each in runs)])
        pairs.append([name, *(x for each in runs for x in reversed_share(corpus, each, scores))])
    header = ["", "read: no judge", "read: judge", "whole: no judge", "whole: judge"]
    show("Gain with model-labelled scores", header, with_means(gains), 1)
    header = ["", "pairs, no judge", "reversed %", "pairs, judge", "reversed %"]
    show("Preference pairs from the segments that were read", header, with_means(pairs), 1)


def sampled(corpora):
    rows = []
    for name, scores in recorded("gemba-mqm").items():
        corpus, draws = corpora[name], []
        hidden = list(map(blind, corpus))
        with serving(replaying(corpus, scores)) as server:
            for seed in range(SEEDS):
                command = f"{judge(server, f'{name}-{seed}')} --seed {seed}"
                first = pipe(f"{command} --sample 25 | consensus -q", hidden)
                second = pipe(f"{command} --shortlist 3 | consensus -q", first)
                draws.append([gain(corpus, first), gain(corpus, second)])
            whole = gain(corpus, pipe(f"{judge(server, f'{name}-all')} | consensus -q", hidden))
        alone = gain(corpus, pipe("consensus -q", hidden))
        rows.append([name, alone, *map(fmean, zip(*draws)), whole])
    header = ["", "no judge", "--sample 25", "then --shortlist 3", "all read"]
    show("Gain with GEMBA-MQM's scores", header, with_means(rows), 1)


def write_corpus(path, corpus, size):
    with open(path, "wb") as file:
        for number in range(size):
            record = blind(corpus[number % len(corpus)])
            file.write(encode_line(record | {"source": f"{number} {record['source']}"}))


def speed(corpus):
    def slowly(request):
        time.sleep(20 if asked(request)["source"].startswith("0 ") else 1)
        return by_length(request)

    write_corpus("small.jsonl", corpus, TIMED_RECORDS)
    write_corpus("large.jsonl", corpus, 10 * TIMED_RECORDS)
    with serving(slowly) as server:
        command = f"{judge(server, 'timed')} --concurrency {CONCURRENCY}"
        small = run(f"{command} small.jsonl > /dev/null")
        server.answer = by_length
        large = run(f"{command} large.jsonl > /dev/null")
    cached, peer = race(f"{command} small.jsonl > /dev/null", "consensus small.jsonl > /dev/null")
    rows = [
        ["share of 64 records a second", TIMED_RECORDS / small.seconds / CONCURRENCY, "0.85"],
        ["a cached run's time, over consensus's", cached.seconds / peer.seconds, "at most 2"],
        ["memory at ten times the input", large.megabytes / small.megabytes, "flat"],
    ]
    show("mt-judge, where one answer takes 20 seconds and the rest 1", ["", "ratio", "must"], rows)


def main():
    corpora = judged_corpora()
    read_in_part(corpora)
    sampled(corpora)
    speed(corpora["wmt21-ted-mqm-en-de"])
