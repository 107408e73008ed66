"""Samples of the corpora with mt-signals' numbers. They take long, so they are cached."""

import random
import shlex
from hashlib import blake2b

import msgspec

from corank_tools.core.cache_folder import cache_folder
from corank_tools.core.records import Record
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.research.fitting.corpora import CROWD, SYSTEMS, URDU, FittingCorpus
from corank_tools.research.paper.pipes import pipe, read_corpus
from corank_tools.text.languages import base_of

SAMPLE_SEGMENTS = {CROWD: 500, SYSTEMS: 200, URDU: 2_000}


def is_english(corpus: FittingCorpus) -> bool:
    return base_of(corpus.records[0].get("target_lang")) == "en"


def sampled(corpus: FittingCorpus) -> FittingCorpus:
    indices = range(len(corpus.records))
    drawn = random.Random(0).sample(indices, min(len(indices), SAMPLE_SEGMENTS[corpus.group]))
    return corpus._replace(records=[corpus.records[i] for i in sorted(drawn)])


def scored(records: list[Record], task: str, model: str) -> list[Record]:
    command = f"mt-signals --device cpu --{task}-model {shlex.quote(model)}"
    key = blake2b(msgspec.json.encode([command, records]), digest_size=8).hexdigest()
    path = cache_folder() / "signals" / f"{key}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(str(path), map(encode_line, pipe(command, records)))
    return read_corpus(path)


def with_signals(corpus: FittingCorpus, models: dict[str, str]) -> FittingCorpus:
    """`models` has a model's name for fluency, for adequacy or for both."""
    first, *others = (scored(corpus.records, task, model) for task, model in models.items())
    for other in others:
        for ours, theirs in zip(first, other):
            for candidate, same in zip(ours["candidates"], theirs["candidates"]):
                candidate["signals"] = candidate.get("signals", {}) | same.get("signals", {})
    return corpus._replace(records=first)
