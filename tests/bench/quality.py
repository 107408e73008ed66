"""consensus on the other corpora, beside plain voting and crowd-kit's ROVER."""

from statistics import fmean

from timing import MAKE_INPUT, PEER, rows_of, run, show

from corank_tools.metrics._ter import align_in_order
from corank_tools.metrics._texts import Texts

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
    operations = align_in_order(Texts([text or "", reference]), 0, 1)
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


def main():
    show("Mean word error rate", ["", "consensus", "--plain", "ROVER"], list(crowds()), 4)
    header = ["", "consensus", "--plain", "--calibrate on 10%", "best single translator"]
    show("BLEU on IWSLT 2019's post-edits", header, list(post_edits()))
