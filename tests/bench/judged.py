"""What people think of each selector's winners, and how the checks and defences fare."""

import random
from collections import Counter
from statistics import fmean

from people import blind, corpus_at, gain, judged_corpora, taught, with_means
from timing import show

from corank_tools.research.paper.pipes import bleu, pipe, select_blind
from corank_tools.text.metrics.bleu import sentence_bleu

SELECTORS = {
    "longest": "pick-baseline longest",
    "chrF MBR": "consensus --plain --similarity chrf",
    "corank": "build-graph | corank -q",
    "--plain": "consensus --plain",
    "consensus": "consensus",
}


def best_system(corpus):
    rows = pipe(
        "bleu-eval -q --per-worker --judged human", [r | {"references": None} for r in corpus]
    )
    return max((row["gain"] for row in rows), default=None)


def selectors(corpora):
    rows = [
        [
            name,
            *(gain(selector, corpus) for selector in SELECTORS.values()),
            taught(corpus, 100),
            best_system(corpus),
        ]
        for name, corpus in corpora.items()
    ]
    show("Gain", ["", *SELECTORS, "100 judged", "best system"], with_means(rows), 1)


def estimators():
    corpora, rows = judged_corpora("wmt23*").values(), []
    for field in ("cometkiwi", "cometkiwi_xxl", "metricx_qe"):
        alone = (
            f"jq -c '.selected = (.candidates | to_entries | min_by(-.value.{field})"
            " | .value + {index: .key})'"
        )
        chains = (alone, f"consensus --prior {field}", f"consensus --qe {field}")
        rows.append([field, *(fmean(gain(chain, each) for each in corpora) for chain in chains)])
    show("Gain on WMT23 with a quality estimator", ["", "alone", "--prior", "--qe"], rows, 1)


def checks(corpora):
    counts, leads = Counter(), []
    for corpus in corpora.values():
        for record, checked in zip(corpus, pipe("consensus", list(map(blind, corpus)))):
            judgements = {True: [], False: []}
            for candidate, seen in zip(record["candidates"], checked["candidates"]):
                judgements["faults" in seen].append(candidate["human"])
            if all(judgements.values()):
                leads += [x - fmean(judgements[False]) for x in judgements[True]]
        added = [
            blind(r)
            | {"candidates": [*blind(r)["candidates"], *filter(None, r.get("references", ()))]}
            for r in corpus
        ]
        for record, checked in zip(corpus, pipe("consensus", added)):
            counts.update(
                "faults" in each for each in checked["candidates"][len(record["candidates"]) :]
            )
    rows = [
        ["references, added as candidates, that get a fault", counts[True], counts.total()],
        [
            "faulty candidates that people put below the others",
            sum(x < 0 for x in leads),
            len(leads),
        ],
        ["faulty candidates that people put above them", sum(x > 0 for x in leads), len(leads)],
    ]
    show("Checks", ["", "count", "of"], rows)


def with_pasters(corpus, size, gang):
    """`size` workers, drawn from a gang, paste each segment's worst translation."""
    rng = random.Random(0)
    for record in corpus:
        raw = [c for c in record["candidates"] if "editor" not in c]
        texts = [c["text"] for c in raw]
        worst = raw.pop(int(sentence_bleu(texts, record["references"]).argmin()))["text"]
        pasted = [{"text": worst, "translator": f"X{i}"} for i in rng.sample(range(gang), size)]
        yield record | {"candidates": raw + pasted}


def pasting():
    urdu, rows = corpus_at("urdu-en.jsonl"), []
    for name, size, gang in (("one worker", 1, 1), ("two", 2, 2), ("two of a gang of 20", 2, 20)):
        corpus = list(with_pasters(urdu, size, gang))
        rows.append(
            [name, *(bleu(select_blind(s, corpus)) for s in ("consensus", "consensus --plain"))]
        )
    show(
        "Urdu BLEU, unedited, when the worst translation is pasted",
        ["by", "consensus", "--plain"],
        rows,
    )


def main():
    corpora = judged_corpora()
    selectors(corpora)
    estimators()
    checks(corpora)
    pasting()
