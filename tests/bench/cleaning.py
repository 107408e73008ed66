"""mt-check: the right texts that it faults, and the noise that it catches beside OpusFilter."""

import json
import os
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from people import corpus_at
from timing import rows_of, run, show

from corank_tools.research.paper.pipes import pipe, read_corpus

CUT, GARBLED, SWAPPED, CLEAN = "cut to a third", "read as Latin-1", "swapped", "clean"
COPIES = 10  # of the corpus, for timing


def write(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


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


def noisy(french_is_source):
    """Potet's post-edits, with a tenth spoilt. It is the French that has accents to garble."""
    sides = ("source", "mt") if french_is_source else ("mt", "source")
    languages = ("fr", "en") if french_is_source else ("en", "fr")
    pairs = [
        dict(zip((*sides, "source_lang", "target_lang"), (r["source"], r["post_edit"], *languages)))
        for r in corpus_at("potet-fr-en.jsonl")
    ]
    for pair in pairs:
        pair |= {"noise": CLEAN, "was": [pair["source"], pair["mt"]]}
    share, shuffled = len(pairs) // 30, random.Random(0).sample(pairs, len(pairs))
    swapped, cut = shuffled[:share], shuffled[share : 2 * share]
    for pair, other in zip(swapped, [*swapped[1:], swapped[0]]):
        pair |= {"noise": SWAPPED, "mt": other["was"][1]}
    for pair in cut:
        words = pair["mt"].split()
        pair |= {"noise": CUT, "mt": " ".join(words[: max(1, len(words) // 3)])}
    for pair in [p for p in shuffled[2 * share :] if not p[sides[0]].isascii()][:share]:
        pair |= {"noise": GARBLED, sides[0]: pair[sides[0]].encode().decode("latin-1")}
    return pairs, languages


def percent_with_faults(pairs, path):
    found = Counter((p["noise"], bool(r.get("faults"))) for p, r in zip(pairs, rows_of(path)))
    kinds = CUT, GARBLED, SWAPPED, CLEAN
    return [100 * found[kind, True] / (found[kind, True] + found[kind, False]) for kind in kinds]


def percent_restored(pairs):
    mended = pipe("mt-check -q --repair", [pair for pair in pairs if pair["noise"] == GARBLED])
    return 100 * sum([r["source"], r["mt"]] == r["was"] for r in mended) / len(mended)


def opusfilter():
    """OPUSFILTER_VENV names an environment that has it already."""
    if "OPUSFILTER_VENV" not in os.environ:
        os.environ["OPUSFILTER_VENV"] = "opus"
        # OpusFilter 3.3 calls a method that later releases of py3langid lack.
        run("python -m venv opus && opus/bin/pip install --quiet opusfilter 'py3langid<0.4'")
    one_core = "OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1"
    return f'{one_core} "$OPUSFILTER_VENV/bin/python" "$BENCH/opusfilter_peer.py"'


def cpu_seconds(script):
    before = os.times()
    megabytes = run(script).megabytes
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), megabytes


def main():
    references()
    duels()
    for french_is_source in (True, False):
        pairs, languages = noisy(french_is_source)
        write("noisy", pairs)
        tools = {
            "mt-check": "mt-check -q -j1",
            "mt-check --relatedness": "mt-check -q -j1 --relatedness",
            "OpusFilter": f"{opusfilter()} {' '.join(languages)}",
        }
        rows = []
        for name, tool in tools.items():
            cost = cpu_seconds(f"{tool} < noisy > out")
            rows.append([name, *percent_with_faults(pairs, "out"), *cost])
        header = ["", CUT, GARBLED, SWAPPED, CLEAN, "CPU seconds", "MB"]
        show(f"Potet {'-'.join(languages)}: % with a fault", header, rows)
        print(f"--repair restores {percent_restored(pairs):.1f}% of those {GARBLED}")
    write("large", pairs * COPIES)
    rows = [
        [name, *cpu_seconds(f"{tools[name]} < large > out")] for name in ("mt-check", "OpusFilter")
    ]
    show(f"{COPIES} copies of it", ["", "CPU seconds", "MB"], rows)
