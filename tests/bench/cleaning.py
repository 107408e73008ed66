"""mt-check: the right texts that it faults."""

import json
import lzma
import os
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from people import corpus_at
from timing import show

import corank_tools as ct
from corank_tools.research.paper.pipes import pipe, read_corpus


def references():
    """Each as a lone pair, and again among its segment's candidates."""
    alone, among = {}, Counter()
    for path in sorted(Path(os.environ["DATA"]).rglob("*.jsonl")):
        records = [r for r in read_corpus(path) if any(r.get("references") or ())]
        for record in records:
            job = {key: record.get(key) for key in ("source", "source_lang", "target_lang")}
            for text in filter(None, record["references"]):
                alone[path.name, job["source"], text] = job | {"mt": text}
        added = [
            r | {"candidates": [*r["candidates"], *filter(None, r["references"])]}
            for r in records
            if "candidates" in r
        ]
        for record in pipe("mt-check -q", added) if added else ():
            own = record["candidates"][-len([*filter(None, record["references"])]) :]
            among.update("faults" in candidate for candidate in own)
    lone = Counter("faults" in pair for pair in pipe("mt-check -q", list(alone.values())))
    rows = [
        [name, found[True], found.total(), 100 * found[True] / found.total()]
        for name, found in (("alone", lone), ("among candidates", among))
    ]
    show("References with a fault", ["", "count", "of", "%"], rows)


def published_pairs():
    """News by professional translators, and subtitles, by the name of their file."""
    data = Path(os.environ["DATA"])
    news = {
        path.name.split(".")[0]: re.split("\r?\n", lzma.decompress(path.read_bytes()).decode())[:-1]
        for path in sorted(data.glob("languages/*.txt.xz"))
    }
    english = news.pop("eng", [])
    for code, texts in news.items():
        job = {"source_lang": "en", "target_lang": code}
        yield code, [job | {"source": source, "mt": text} for source, text in zip(english, texts)]
    for path in sorted([*data.glob("african/*.xz"), *data.glob("subtitles/*.xz")]):
        lines = lzma.decompress(path.read_bytes()).splitlines()
        yield path.name.split(".")[0], list(map(json.loads, lines))


def languages():
    rows = []
    for name, pairs in published_pairs():
        done = ct.check(pairs, repair=True)
        faults = Counter(fault for pair in done for fault in pair.get("faults", ()))
        lost = 100 * fmean(bool(pair.get("faults")) for pair in done)
        commonest = ", ".join(f"{fault} {count}" for fault, count in faults.most_common(2))
        repaired = sum(pair.get("unrepaired") is not None for pair in done)
        rows.append([name, len(done), lost, repaired, commonest])
        if name == "xed-en-sr":
            before, after = (
                sum(bool(re.search("[æèðÆÈÐ]", x["mt"])) for x in own) for own in (pairs, done)
            )
            print(f"Serbian lines in the wrong code page: {before}, and {after} after the repair")
    show("mt-check --repair", ["", "pairs", "% with a fault", "repaired", "commonest"], rows)


def spoilt(text, other, rng):
    words, size = text.split(), rng.randint(2, 6)
    at = rng.randrange(1, len(words) - size)
    return {
        "words put in": " ".join([*words[:at], *other.split()[1 : 1 + size], *words[at:]]),
        "a sentence added": f"{text} {other}",
        "words left out": " ".join([*words[:at], *words[at + size :]]),
    }


def duels():
    """A post-edit against itself with some words of another, or less some of its own."""
    rng, segments = random.Random(0), defaultdict(list)
    for name in ("wmt12-en-es.jsonl", "potet-fr-en.jsonl", "qe/mlqe-et-en.dev.jsonl"):
        corpus = [r for r in corpus_at(name)[:1000] if len(r["post_edit"].split()) >= 8]
        for pair in corpus:
            job = {key: pair.get(key) for key in ("source", "source_lang", "target_lang")}
            for kind, text in spoilt(
                pair["post_edit"], rng.choice(corpus)["post_edit"], rng
            ).items():
                both = [{"text": pair["post_edit"], "right": 1}, {"text": text, "right": 0}]
                segments[kind].append(job | {"candidates": rng.sample(both, 2)})

    def won(flags, own):
        return 100 * fmean(r["selected"]["right"] for r in pipe(f"consensus -q {flags}", own))

    rows = [[kind, won("--no-checks", own), won("", own)] for kind, own in segments.items()]
    show("Duels that the faithful text wins, %", ["", "--no-checks", "consensus"], rows, 0)


def main():
    references()
    languages()
    duels()
