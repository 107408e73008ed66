"""The peers, each as a whole program: peers.py NAME < in > out."""

import json
import sys


def sacrebleu_ter(records):
    from sacrebleu.metrics import TER

    ter = TER()
    return [ter.sentence_score(pair["mt"], [pair["post_edit"]]).num_edits for pair in records]


def rover(records):
    import pandas
    from crowdkit.aggregation import ROVER

    answers = pandas.DataFrame(
        {"task": number, "text": candidate["text"]}
        for number, record in enumerate(records)
        for candidate in record["candidates"]
    )
    return ROVER(str.split, " ".join).fit_predict(answers).sort_index().tolist()


def fastchrf_mbr(records):
    from fastchrf import pairwise_chrf

    choices = []
    for record in records:
        texts = [candidate["text"] for candidate in record["candidates"]]
        totals = [round(sum(row), 6) for row in pairwise_chrf([texts], [texts])[0]]
        choices.append(totals.index(max(totals)))
    return choices


if __name__ == "__main__":
    for result in globals()[sys.argv[1]]([json.loads(line) for line in sys.stdin.buffer]):
        print(json.dumps(result))
