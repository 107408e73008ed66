"""The peers, each as a whole program: peers.py NAME < in > out, or peers.py NAME FILE."""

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


def transformers_fluency(records):
    """In float32, with a batch for each segment."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer, logging

    logging.disable_progress_bar()
    name = "distilbert/distilgpt2"
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(name),
        AutoTokenizer.from_pretrained(name),
    )
    tokenizer.pad_token = tokenizer.eos_token
    for record in records:
        texts = [
            tokenizer.bos_token + candidate["text"].strip() for candidate in record["candidates"]
        ]
        batch = tokenizer(texts, padding=True, return_tensors="pt")
        with torch.inference_mode():
            logs = model(**batch).logits[:, :-1].log_softmax(-1)
        own, counts = (
            logs.gather(-1, batch["input_ids"][:, 1:, None])[..., 0],
            batch["attention_mask"][:, 1:],
        )
        yield ((own * counts).sum(1) / counts.sum(1)).tolist()


def iterparse(path):
    from lxml import etree

    for _, element in etree.iterparse(path):
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def pyarrow_rows(path):
    from pyarrow.parquet import ParquetFile

    for batch in ParquetFile(path).iter_batches(1000):
        batch.to_pylist()


if __name__ == "__main__":
    peer, *paths = sys.argv[1:]
    if paths:
        globals()[peer](*paths)
    else:
        for result in globals()[peer]([json.loads(line) for line in sys.stdin.buffer]):
            print(json.dumps(result))
