"""mt-dedup and mt-export --words on ten million pairs."""

import os
from pathlib import Path

import msgspec
from timing import run, show

from corank_tools.research.paper.pipes import read_corpus

SIZES = 1_000_000, 10_000_000


def write_pairs(path, pairs, size):
    """Crawled pairs, made distinct by a number. One in five is a copy of an earlier one."""
    with open(path, "wb") as file:
        for line in range(size):
            number = line // 2 if line % 5 == 0 else line
            pair = pairs[number % len(pairs)]
            sides = {side: f"{pair[side][:60]} {number}" for side in ("source", "mt")}
            file.write(
                msgspec.json.encode(sides | {"pair_score": line % 97 / 97, "relatedness": 1})
                + b"\n"
            )


def main():
    pairs, rows = read_corpus(Path(os.environ["DATA"], "crawl/paracrawl3-en-de.jsonl")), []
    for size in SIZES:
        write_pairs("pairs", pairs, size)
        for command in ("mt-dedup -q", f"mt-export tsv -q --words {4 * size}"):
            seconds, megabytes, _ = run(f"{command} pairs > /dev/null")
            rows.append([command, size, seconds, 1e6 * seconds / size, megabytes])
    show("Time and memory", ["", "pairs", "seconds", "µs a pair", "MB"], rows, 1)
