"""Glossaries and documents: the terms used, the changes of author, and what both cost."""

import random
import re
from itertools import cycle, islice, pairwise
from pathlib import Path

import Stemmer
from people import blind, corpus_at, judged_corpora, with_means
from timing import cpu_seconds, show
from wordfreq import top_n_list

from corank_tools.core.stream.jsonl import encode_line
from corank_tools.research.paper.pipes import pipe

TERMS = "terms/wmt25-terms-en-de.jsonl"
_stem = Stemmer.Stemmer("de").stemWords


def is_used(term, text):
    """As a substring or by stems. This is not our own matcher, which would mark its own work."""
    term, text = term.lower(), text.lower()
    stems = (f" {' '.join(_stem(re.findall(r'[a-zäöüß0-9]+', each)))} " for each in (term, text))
    return term in text or next(stems) in next(stems)


def without_terms(corpus):
    return [blind(record) | {"terms": None} for record in corpus]


def terms_used():
    corpus = corpus_at(TERMS)
    rows = dict.fromkeys(f"{s}\t{t}\n" for record in corpus for s, t in record["terms"].items())
    Path("merged.tsv").write_text("".join(rows))
    runs = {
        "no terms": pipe("consensus", without_terms(corpus)),
        "each segment's terms": pipe("consensus", list(map(blind, corpus))),
        "one merged glossary": pipe("consensus --glossary merged.tsv", without_terms(corpus)),
    }
    table = []
    for name, chosen in runs.items():
        scored = [record | {"selected": c["selected"]} for record, c in zip(corpus, chosen)]
        used = [is_used(t, r["selected"]["text"]) for r in scored for t in r["terms"].values()]
        (row,) = pipe("bleu-eval -q --metrics chrf", scored)
        table.append([name, 100 * sum(used) / len(used), 100 * row["terms_used"], row["chrf"]])
    show("WMT25 terminology", ["", "terms used, %", "by bleu-eval", "chrF"], table, 1)


def changes_and_gain(flags, corpus):
    chosen = pipe(f"consensus {flags}", list(map(blind, corpus)))
    changes = [
        first["selected"]["translator"] != second["selected"]["translator"]
        for first, second in pairwise(chosen)
        if first["doc"] == second["doc"] and "translator" in first["selected"]
    ]
    scored = [r | {"references": None, "selected": c["selected"]} for r, c in zip(corpus, chosen)]
    gain = pipe("bleu-eval -q --judged human", scored)[0]["gain"]
    return [100 * sum(changes) / len(changes) if changes else None, gain]


def documents():
    rows = [
        [name, *changes_and_gain("", corpus), *changes_and_gain("--by-document", corpus)]
        for name, corpus in judged_corpora().items()
    ]
    header = ["", "changes, %", "gain", "--by-document: changes, %", "gain"]
    show("Changes of author within a document", header, with_means(rows), 1)


def large_glossary():
    """Half of its terms are words of middling frequency, and half are phrases of two or three."""
    rng, english, german = random.Random(0), top_n_list("en", 50_500), top_n_list("de", 50_000)
    phrases = (" ".join(rng.sample(english[:5000], rng.randint(2, 3))) for _ in range(50_000))
    rows = (f"{term}\t{rng.choice(german)}\n" for term in (*english[500:], *phrases))
    Path("large.tsv").write_text("".join(rows))
    copies = islice(cycle(without_terms(corpus_at(TERMS))), 10_000)
    # With the same id, consensus would join the copies into one segment.
    segments = (record | {"id": number} for number, record in enumerate(copies))
    Path("many.jsonl").write_bytes(b"".join(map(encode_line, segments)))
    plain, with_terms = (
        cpu_seconds(f"consensus -j 1 {flags} many.jsonl > /dev/null")
        for flags in ("", "--glossary large.tsv")
    )
    rows = [[plain, with_terms, with_terms / plain]]
    show("CPU seconds for 10,000 segments", ["no glossary", "100,000 terms", "ratio"], rows)


def main():
    terms_used()
    documents()
    large_glossary()
