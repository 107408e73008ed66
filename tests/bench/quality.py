"""consensus on the other corpora, and BinQE on junk and on paragraphs."""

from statistics import fmean

from timing import MAKE_INPUT, PEER, rows_of, run, show

from corank_tools.research.paper.pipes import pipe
from corank_tools.text.metrics._ter import align_in_order

CROWDS = {
    "CrowdSpeech dev-clean": (
        '"$DATA"/crowdspeech-dev-clean-answers.tsv --id INPUT:audio --text OUTPUT:transcription '
        f'--references "$DATA"/crowdspeech-dev-clean-truth.tsv | {MAKE_INPUT} bare_words'
    ),
    "CrowdWSA J1": (
        '"$DATA"/crowdwsa-j1-answers.tsv --id sentence --text workeranswer '
        '--references "$DATA"/crowdwsa-j1-truth.tsv'
    ),
}


def word_error_rate(text, reference):
    operations = align_in_order(text or "", reference)
    return (len(operations) - operations.count("=")) / len(reference.split())


def crowds():
    for name, table in CROWDS.items():
        run(f"mt-import table {table} > crowd; {PEER} rover < crowd > rover")
        run("consensus crowd > weighted; consensus --plain crowd > plain")
        references = [record["references"][0] for record in rows_of("crowd")]
        outputs = [
            [row["selected"]["text"] for row in rows_of(path)] for path in ("weighted", "plain")
        ]
        yield [
            name,
            *(
                fmean(map(word_error_rate, texts, references))
                for texts in (*outputs, rows_of("rover"))
            ),
        ]


def post_edits():
    for as_systems, name in enumerate(("as edits of the MT", "as six systems")):
        corpus = f'{MAKE_INPUT} post_editors {as_systems} < "$DATA"/iwslt2019-en-es.jsonl'
        run(f"{corpus} | {MAKE_INPUT} gold_tenth > crowd")
        scores = []
        for selector in ("consensus", "consensus --plain", "consensus --calibrate"):
            run(f"{selector} crowd | grep held_out | bleu-eval --ref held_out > scores")
            scores.append(next(rows_of("scores"))["bleu"])
        run("grep held_out crowd | bleu-eval --per-worker --ref held_out > scores")
        yield [name, *scores, max(row["bleu"] for row in rows_of("scores"))]


def samples():
    run('cp "$DATA"/t5-samples-en-fr.jsonl samples')
    for selector in ("consensus", "consensus --plain", "pick-baseline first"):
        run(f"{selector} samples | bleu-eval --metrics chrf > scores")
        yield [selector, next(rows_of("scores"))["chrf"]]


def junk():
    """How many of each kind binqe-predict passes, with no neural model."""
    run('binqe-features "$DATA"/wmt12-en-es.jsonl | binqe-label --model builtin > labelled')
    run("head -1800 labelled | binqe-predict -q --train - --save-model model /dev/null")
    real = list(rows_of("labelled"))[1800:]
    kinds = {
        "real output": [pair["mt"] for pair in real],
        "empty": [""] * len(real),
        "the source": [pair["source"] for pair in real],
        "another sentence's": [pair["mt"] for pair in real[101:] + real[:101]],
        "the next sentence's": [pair["mt"] for pair in real[1:] + real[:1]],
    }
    for kind, texts in kinds.items():
        judged = pipe(
            "binqe-predict -q --model model", [p | {"mt": t} for p, t in zip(real, texts)]
        )
        refused = sum("faults" in pair or pair.get("relatedness", 1) <= 0 for pair in judged)
        yield [kind, len(judged), refused, sum(pair["predicted"] > 0 for pair in judged)]


def paragraphs():
    """Each is made of WMT12's sentences, with their post-edits or with their references."""
    run('cp "$DATA"/wmt12-en-es.jsonl wmt')
    rows = list(rows_of("wmt"))
    for size in (1, 6, 36):
        parts = [rows[start : start + size] for start in range(0, 60 * 36, 36)]
        shares = []
        for other in (
            lambda r: r["mt"] + " ya",
            lambda r: r["post_edit"],
            lambda r: r["references"][0],
        ):
            pairs = [
                {"mt": " ".join(r["mt"] for r in part), "post_edit": " ".join(map(other, part))}
                for part in parts
            ]
            labelled = pipe("binqe-features --lang es | binqe-label --model builtin", pairs)
            shares.append(fmean(pair["label"] > 0 for pair in labelled))
        yield [size, *shares]


def main():
    show("chrF on five samples of one model", ["", "chrF"], list(samples()))
    show("binqe-predict on junk", ["", "rows", "refused outright", "passed"], list(junk()))
    header = ["sentences", "nearly untouched", "post-edited", "translated anew"]
    show("The share of paragraphs that the built-in model finds useful", header, list(paragraphs()))
    show("Mean word error rate", ["", "consensus", "--plain", "ROVER"], list(crowds()), 4)
    header = ["", "consensus", "--plain", "--calibrate on 10%", "best single translator"]
    show("BLEU on IWSLT 2019's post-edits", header, list(post_edits()))
