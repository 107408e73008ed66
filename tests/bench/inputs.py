"""Derive the benchmarks' inputs from a real corpus: inputs.py NAME [N] < corpus > out."""

import random
import re
import sys
import zlib

import msgspec


def pairs(corpus):
    for record in corpus:
        for candidate in record["candidates"]:
            for reference in record["references"]:
                yield {"mt": candidate["text"], "post_edit": reference}


def sample(corpus, size):
    return random.Random(0).sample(corpus, size)


def nbest(corpus, size):
    """Each candidate joins the start of one real translation to the end of another."""
    rng = random.Random(0)
    for record in corpus:
        texts = [candidate["text"].split() for candidate in record["candidates"]]
        candidates = []
        for _ in range(size):
            (first, second), cut = rng.choices(texts, k=2), rng.random()
            words = first[: round(cut * len(first))] + second[int(cut * len(second)) :]
            candidates.append({"text": " ".join(words)})
        yield {"candidates": candidates}


def grown(corpus, copies):
    """Each copy has its own workers and ids, and respells a tenth of the words in its own way."""
    for copy in range(copies):
        spellings = {}

        def respell(text, copy=copy, spellings=spellings):
            words = text.split()
            for word in words:
                if word not in spellings:
                    spellings[word] = (
                        f"x{copy}{word}" if zlib.crc32(word.encode(), copy) % 10 == 0 else word
                    )
            return " ".join([*map(spellings.get, words), f"c{copy}"])

        def renamed(item, copy=copy, respell=respell):
            texts = {
                key: respell(item[key])
                for key in ("source", "text", "mt", "post_edit")
                if key in item
            }
            names = {key: f"{item[key]}.{copy}" for key in ("translator", "editor") if key in item}
            return item | texts | names

        for record in corpus:
            new = renamed(record) | {"id": f"{record['id']}.{copy}"}
            new["references"] = list(map(respell, record["references"]))
            if "candidates" in record:
                new["candidates"] = list(map(renamed, record["candidates"]))
            yield new


def busy(corpus, editors):
    """One translator does every first translation, and works with this many editors."""
    edits = 0
    for record in corpus:
        for candidate in record["candidates"]:
            if "t1" in (candidate["id"], candidate.get("edit_of")):
                candidate["translator"] = "busy"
                if "editor" in candidate:
                    edits += 1
                    candidate["editor"] = f"helper{edits % editors}"
        yield record


def long_table(corpus):
    yield "id\ttranslator\ttext"
    for record in corpus:
        for candidate in record["candidates"]:
            yield f"{record['id']}\t{candidate['translator']}\t{candidate['text']}"


def bare_words(corpus):
    """Lowercased and without punctuation, as transcripts are scored."""
    for record in corpus:
        for candidate in record["candidates"]:
            candidate["text"] = " ".join(re.sub(r"[^\w\s']", "", candidate["text"].lower()).split())
        yield record


def post_editors(corpus, as_systems):
    """IWSLT's five post-edits of each MT output: as its edits, or as five more systems."""
    segments = {}
    for pair in corpus:
        mt = {"id": "mt", "text": pair["mt"], "translator": "mt"}
        start = {"references": pair["references"], "candidates": [mt]}
        author = (
            {"translator": pair["editor"]}
            if as_systems
            else {"editor": pair["editor"], "edit_of": "mt"}
        )
        segment = segments.setdefault(pair["id"].partition("-")[2], start)
        segment["candidates"].append({"text": pair["post_edit"], **author})
    return segments.values()


def gold_tenth(corpus):
    """Only every tenth segment keeps `references`. The rest have them in `held_out`."""
    for number, record in enumerate(corpus):
        yield (
            record
            if number % 10 == 0
            else record | {"references": None, "held_out": record["references"]}
        )


def extreme(_, candidates, words, vocabulary):
    rng = random.Random(0)
    texts = [
        " ".join(f"w{rng.randrange(vocabulary)}" for _ in range(words))
        for _ in range(candidates + 1)
    ]
    workers = [{"text": text, "translator": number} for number, text in enumerate(texts[1:])]
    yield {"references": texts[:1], "candidates": workers, "mt": texts[0], "post_edit": texts[1]}


if __name__ == "__main__":
    name, *numbers = sys.argv[1:]
    corpus = map(msgspec.json.decode, sys.stdin.buffer)
    for row in globals()[name](
        list(corpus) if name in ("sample", "grown") else corpus, *map(int, numbers)
    ):
        sys.stdout.buffer.write(
            (row.encode() if isinstance(row, str) else msgspec.json.encode(row)) + b"\n"
        )
