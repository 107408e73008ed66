"""Cleaning a large corpus: CPU time beside peers and an earlier release, and peak memory."""

import json
import os
import random
import re
from pathlib import Path
from statistics import median

from timing import ONE_CORE, ROOT, count_lines, cpu_seconds, opusfilter_venv, run, show, venv_with

from corank_tools.checks.faults import mark_checked
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.research.paper.pipes import read_corpus

RELEASE = "7cf39e1"
IMPORT = "mt-import text --source crawl.en --mt crawl.de --source-lang en --target-lang de"
REMOVE_DUPLICATES = {
    "type": "remove_duplicates",
    "parameters": {
        "inputs": ["crawl.en", "crawl.de"],
        "outputs": ["unique.en", "unique.de"],
        "letters_only": True,
        "lowercase": True,
    },
}


def real_pairs():
    crawl = read_corpus(Path(os.environ["DATA"], "crawl/paracrawl3-en-de.jsonl"))
    return [(pair["source"], pair["mt"]) for pair in crawl]


def many_pairs(size):
    """Real pairs, made distinct by names before both sides. One in five copies an earlier one.

    Numbers would do too, but would make every pair run the rules for numbers.
    """
    pairs, rng = real_pairs(), random.Random(0)
    capitalized = re.compile(r"\b[A-Z][a-z]{3,}\b").findall
    names = sorted({x for source, mt in pairs for x in capitalized(source) if x in mt.split()})
    distinct = 0
    for line in range(size):
        is_copy = line % 5 == 4
        turn, index = divmod(rng.randrange(distinct) if is_copy else distinct, len(pairs))
        distinct += not is_copy
        second, first = divmod(turn, len(names))
        prefix = names[(first + index) % len(names)] + (f" {names[second]}" if second else "")
        yield [f"{prefix} {side}" for side in pairs[index]]


def write_text_files(pairs):
    for name, texts in zip(("crawl.en", "crawl.de"), zip(*pairs)):
        Path(name).write_text("\n".join(texts) + "\n")


def released_venv():
    archive = Path(f"{RELEASE}.tar").resolve()
    if "RELEASED_VENV" not in os.environ:
        run(f"git -C '{ROOT}' archive --prefix=source/ {RELEASE} > '{archive}'")
    return venv_with("RELEASED_VENV", RELEASE, f"'{archive}'")


def race(ours, theirs, repeats):
    """The median CPU seconds of each. They take turns, so that a busy machine slows both."""
    rounds = [[cpu_seconds(script) for script in (ours, theirs)] for _ in range(repeats)]
    return [median(each) for each in zip(*rounds)]


def speed():
    """PAIRS sets the size of the corpus."""
    size = int(os.environ.get("PAIRS", 500_000))
    as_released = f'PATH="{released_venv()}/bin:$PATH" MODEL=theirs.json; '
    as_it_is = "MODEL=ours.json; "
    write_text_files(real_pairs())
    for version in (as_it_is, as_released):
        run(f"{version}{IMPORT} | mt-check -q --repair --save-model $MODEL > /dev/null")
    write_text_files(many_pairs(size))
    run(f"{IMPORT} | tee pairs | mt-check -q > checked")
    Path("opus.yaml").write_text(json.dumps({"steps": [REMOVE_DUPLICATES]}))

    def beside_release(script):
        return RELEASE, race(f"{as_it_is}{script} > ours", f"{as_released}{script} > theirs", 1)

    check = "mt-check -q -j1 --repair --model $MODEL"
    opusfilter = f'{ONE_CORE} "{opusfilter_venv()}/bin/opusfilter" --overwrite opus.yaml 2> log'
    jq = "jq -r '[.source, .mt] | @tsv' checked > theirs"
    timed = {
        "mt-dedup": ("OpusFilter", race("mt-dedup -q -j1 checked > unique", opusfilter, 3)),
        "mt-check": beside_release("mt-check -q -j1 pairs"),
        "mt-check --repair --model": beside_release(f"{check} pairs"),
        "mt-export tsv": ("jq", race("mt-export tsv -q -j1 checked > ours", jq, 3)),
        "text files to TSV": beside_release(
            f"{IMPORT} | {check} | mt-dedup -q -j1 | mt-export tsv -q -j1"
        ),
    }
    rows = [
        [name, 1e6 * ours / size, peer, 1e6 * theirs / size, theirs / ours]
        for name, (peer, (ours, theirs)) in timed.items()
    ]
    header = ["", "ours", "peer", "theirs", "times as fast"]
    show(f"CPU microseconds a pair, on {size:,} pairs", header, rows)
    kept = [["deduplication", "unique", "unique.en"], ["text files to TSV", "ours", "theirs"]]
    show("Pairs kept", ["", "ours", "theirs"], [[x, *map(count_lines, both)] for x, *both in kept])


def memory():
    """The pairs are marked as checked, and cut short to save disk. Their length takes no memory."""
    size = int(os.environ.get("PAIRS", 10_000_000))
    with open("pairs", "wb") as file:
        for line, (source, mt) in enumerate(many_pairs(size)):
            pair = {"source": source[:60], "mt": mt[:60], "pair_score": line % 97 / 97}
            mark_checked(pair)
            file.write(encode_line(pair))
    commands = "mt-dedup", f"mt-export tsv --words {4 * size}"
    rows = [[each, run(f"{each} -q pairs > /dev/null").megabytes] for each in commands]
    show(f"Peak memory on {size:,} pairs", ["", "MB"], rows)
