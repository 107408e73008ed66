"""mt-check --relatedness in many languages: what it loses, and the swaps and shifts it finds."""

import lzma
import os
import random
from pathlib import Path
from statistics import fmean

from timing import show

from corank_tools.checks.workflow import Cleaning
from corank_tools.core.stream.in_memory import InMemory
from corank_tools.core.stream.sources import read_records

SHORT = 6  # words of English
STRETCHES = (10, 20, 50, 200)
REALLY = {"nso": "sot"}  # NTREX's Northern Sotho is Sesotho


def news(folder, language):
    english, other = (
        lzma.decompress((folder / f"{name}.txt.xz").read_bytes()).decode().split("\n")[:-1]
        for name in ("eng", language)
    )
    languages = {"source_lang": "eng", "target_lang": REALLY.get(language, language)}
    return [{"source": s.strip(), "mt": mt.strip(), **languages} for s, mt in zip(english, other)]


def checked(pairs, repair=True):
    corpus = InMemory(pairs)
    report = Cleaning(corpus, repair=repair, relatedness=True).run()
    return corpus.results, report


def faulty(pairs):
    return 100 * fmean("faults" in pair for pair in pairs)


def with_swaps(pairs, rng):
    pairs = [pair.copy() for pair in pairs]
    chosen = rng.sample(pairs, len(pairs) // 10)
    texts = [pair["mt"] for pair in chosen]
    for pair, text in zip(chosen, [*texts[1:], texts[0]]):
        pair |= {"mt": text, "swapped": True}
    return pairs


def with_shifts(pairs, rng):
    """Each stretch loses one to three targets at one end, and gains blank lines at the other."""
    pairs, first = [pair | {"right": pair["mt"]} for pair in pairs], 40
    for size in STRETCHES * 10:
        offset = rng.choice((1, 1, 2, 3)) * rng.choice((1, -1))
        rows = range(first, first + size + abs(offset))
        if rows.stop + 40 > len(pairs):
            break
        for row in rows:
            pairs[row]["mt"] = pairs[row + offset]["right"] if row + offset in rows else ""
            if row - offset in rows:
                pairs[row]["stretch"] = size
        first = rows.stop + rng.randrange(40, 80)
    return pairs


def measure(name, pairs):
    rng = random.Random(name)
    clean, report = checked(pairs)
    swaps, swap_report = checked(with_swaps(pairs, rng))
    repaired = [pair | {"mt": done["mt"]} for pair, done in zip(pairs, clean)]  # code pages
    shifts = checked(with_shifts(repaired, rng))[0]
    moved = [pair for pair in shifts if "unrepaired" in pair and "line_shift" in pair]
    return [
        name,
        faulty(clean),
        faulty([pair for pair in clean if len(pair["source"].split()) <= SHORT]),
        sum("line_shift" in pair for pair in clean + swaps),
        faulty([pair for pair in swaps if "swapped" in pair]),
        faulty([pair for pair in swaps if "swapped" not in pair]),
        *(100 * fmean(each["estimated_misaligned"].values()) for each in (report, swap_report)),
        *(
            100 * fmean(p["mt"] == p["right"] for p in shifts if p.get("stretch") == size)
            for size in STRETCHES
        ),
        sum(pair["mt"] != pair["right"] and "faults" not in pair for pair in moved),
    ]


def table(title, corpora):
    rows = [measure(name, pairs) for name, pairs in corpora]
    header = ["", "lost", "short", "false shifts", "swaps caught", "others lost"]
    header += ["estimate", "with swaps", *(f"shift {size}" for size in STRETCHES), "mispaired"]
    show(f"{title}, %", header, [*rows, ["mean", *map(fmean, list(zip(*rows))[1:])]], 1)


def real_shifts(paths):
    rows = []
    for path in paths:
        pairs, report = checked(read_records(str(path)))
        statuses = [pair["line_shift"]["status"] for pair in pairs if "line_shift" in pair]
        found = [f"{x['first']}-{x['last']} ({x['offset']:+})" for x in report["shifts"]]
        found += [f"{x['first']}-{x['last']} (none)" for x in report["unaligned"]]
        counts = len(pairs), statuses.count("repaired"), statuses.count("join"), report["repaired"]
        rows.append([path.name.partition(".jsonl")[0], *counts, ", ".join(found)])
    show("Real shifts", ["", "rows", "paired again", "joins", "repaired", "stretches"], rows)


def main():
    data = Path(os.environ["DATA"])
    folder = data / "languages"
    names = sorted(path.name.partition(".")[0] for path in folder.glob("*.txt.xz"))
    table("News", ((name, news(folder, name)) for name in names if name != "eng"))
    subtitles = sorted(data.glob("subtitles/*"))
    table("Subtitles", ((path.name[:9], [*read_records(str(path))][:2000]) for path in subtitles))
    real_shifts([*sorted(data.glob("african/*")), *subtitles, *sorted(data.glob("crawl/*"))])
