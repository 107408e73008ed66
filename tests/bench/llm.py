"""mt-judge and mt-edit against a local server: what recorded answers gain, and how fast."""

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
from people import corpus_at

from llm_server import asked, by_task, replaying, replaying_edits, serving

SEEDS = 5
CONCURRENCY, TIMED_RECORDS = 64, 4_000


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


def reversed_share(corpus, selected, ids, flags=""):
    """Of the preference pairs from these segments: how many, and the share that people reverse."""
    read = []
    for record, chosen in zip(corpus, selected):
        if str(record["id"]) in ids:
            both = zip(record["candidates"], chosen["candidates"])
            read.append(chosen | {"candidates": [given | scored for given, scored in both]})
    pairs = pipe(
        f"mt-export preferences -q {flags} --fields won=chosen.human,lost=rejected.human", read
    )
    return len(pairs), 100 * fmean(pair["won"] < pair["lost"] for pair in pairs)


def plausible(corpora):
    rows = []
    for name, corpus in corpora.items():
        selected, ids = (
            pipe("consensus -q", list(map(blind, corpus))),
            {str(r["id"]) for r in corpus},
        )
        kinds = ("--rejected worst", "")
        rows.append(
            [name, *(x for own in kinds for x in reversed_share(corpus, selected, ids, own))]
        )
    header = ["", "pairs, worst", "reversed %", "pairs, plausible", "reversed %"]
    show("Preference pairs with no judge", header, with_means(rows), 1)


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


def edited():
    edits = defaultdict(dict)
    for row in rows_of(Path(os.environ["DATA"], "judge/model-written-edits.jsonl")):
        edits[row["file"]][row["id"]] = row["edited"]
    rows = []
    for name, own in edits.items():
        is_urdu = name == "urdu-en"
        corpus = corpus_at(f"{name}.jsonl" if is_urdu else f"qe/{name}.jsonl")
        corpus = pipe("consensus -q --unedited", corpus) if is_urdu else corpus
        corpus = [record for record in corpus if str(record["id"]) in own]
        if not is_urdu:  # people's edits are only the yardstick
            corpus = [r | {"post_edit": None, "references": [r["post_edit"]]} for r in corpus]
        metric, measure = (
            ("bleu", "--leave-one-out") if is_urdu else ("ter", "--metrics ter --ter-normalized")
        )
        with serving(replaying_edits(corpus, own)) as server:
            command = judge(server, name).replace("mt-judge", "mt-edit")
            runs = [corpus, pipe(f"{command} --worst 25%", corpus) if is_urdu else None]
            runs.append(pipe(command, corpus))
        runs[-1] = [r if is_urdu else r | {"mt": r["post_edit"] or r["mt"]} for r in runs[-1]]
        scores = (each and pipe(f"bleu-eval -q {measure}", each) for each in runs)
        kept = sum("machine_edit" in r.get("selected", r) for r in runs[-1])
        rows.append(
            [name, metric, *(each and each[0][metric] for each in scores), kept, len(corpus)]
        )
    show(
        "Model-written edits", ["", "", "draft", "--worst 25%", "all", "edits kept", "of"], rows, 1
    )


def write_corpus(path, corpus, size):
    with open(path, "wb") as file:
        for number in range(size):
            record = corpus[number % len(corpus)]
            file.write(
                encode_line(record | {"id": number, "source": f"{number} {record['source']}"})
            )


def speed(corpus, program):
    def slowly(request):
        time.sleep(20 if asked(request)["source"].startswith("0 ") else 1)
        return by_task(request)

    write_corpus("small.jsonl", corpus, TIMED_RECORDS)
    write_corpus("large.jsonl", corpus, 5 * TIMED_RECORDS)
    with serving(slowly) as server:
        command = (
            f"{judge(server, program + str(len(corpus)))} --concurrency {CONCURRENCY}".replace(
                "mt-judge", program, 1
            )
        )
        small = run(f"{command} small.jsonl > /dev/null")
        server.answer, asked_for = by_task, len(server.requests)
        large = run(f"{command} large.jsonl > /dev/null")
    peer = "consensus" if "candidates" in corpus[0] else "mt-check -q"
    cached, peer = race(*(f"{each} small.jsonl > /dev/null" for each in (command, peer)))
    rows = [
        ["share of 64 records a second", asked_for / small.seconds / CONCURRENCY, "0.9"],
        ["a cached run's time, over consensus's or mt-check's", cached.seconds / peer.seconds, ""],
        ["memory at five times the input", large.megabytes / small.megabytes, "flat"],
    ]
    show(
        f"{program}, where one answer takes 20 seconds and the rest 1", ["", "ratio", "must"], rows
    )


def main():
    corpora = judged_corpora()
    read_in_part(corpora)
    sampled(corpora)
    edited()
    plausible(corpora)
    selected = pipe("consensus -q", list(map(blind, corpora["wmt21-ted-mqm-en-de"])))
    for program in ("mt-judge", "mt-edit"):
        speed(selected, program)
    speed([pair | {"post_edit": None} for pair in corpus_at("qe/mlqe-ro-en.dev.jsonl")], "mt-edit")
