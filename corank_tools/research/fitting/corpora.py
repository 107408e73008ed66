"""The corpora that the weights are fitted on, with each candidate's signals and merit.

A candidate's *merit* is its true quality: a human judgement, or a score against references.
"""

import random
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from corank_tools.core.arrays import Flags, Floats, Ints
from corank_tools.core.cache_folder import cache_folder
from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, references_of
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.research.paper.consensus_tables import tuning_half
from corank_tools.research.paper.pipes import pipe, read_corpus
from corank_tools.selection.consensus.learn import CorpusStatistics, measure
from corank_tools.selection.consensus.model import ConsensusModel, Weights
from corank_tools.selection.consensus.score import check, contenders, signal_context
from corank_tools.selection.pool import Pool, Viewer, competing, pool_of
from corank_tools.selection.signals.catalogue import SignalName, signal_table
from corank_tools.text.languages import base_of
from corank_tools.text.metrics._ter import align_in_order
from corank_tools.text.metrics.bleu import sentence_bleu
from corank_tools.text.metrics.chrf import chrf_counts, corpus_chrf

CREDIT = (
    "Fitted on data by Post et al. 2012; Freitag et al. 2021 and 2023; Kocmi et al. 2024; "
    "Zouhar et al. 2024; Zaidan and Callison-Burch 2011; Pavlichenko et al. 2021; "
    "Li and Fukumoto 2019; and th789/mbr-for-nmt, with text from Tatoeba."
)
CROWD, SYSTEMS, URDU, OTHER = "crowd", "MT systems", "Urdu", "other"
NEURAL_SEGMENTS = {CROWD: 500, SYSTEMS: 200, URDU: 2_000}  # the models are too slow for more


class FittingCorpus(NamedTuple):
    name: str
    group: str
    records: list[Record]
    merit: Callable[[Record, Pool], Floats]
    weight: float  # in the fit; the judged crowd files have 1 between them, as do the MT files
    view: Viewer = pool_of
    is_fitted: Callable[[Record], bool] = bool

    @property
    def is_english(self) -> bool:
        return base_of(self.records[0].get("target_lang")) == "en"

    def sampled(self) -> "FittingCorpus":
        size = len(self.records)
        drawn = random.Random(0).sample(range(size), min(size, NEURAL_SEGMENTS[self.group]))
        return self._replace(records=[self.records[i] for i in sorted(drawn)])

    def with_signals(self, models: dict[str, str]) -> "FittingCorpus":
        """`models` has a model's name for fluency, for adequacy or for both."""
        first, *others = (cached_signals(self.records, *each) for each in models.items())
        for other in others:
            for ours, theirs in zip(first, other):
                for candidate, same in zip(ours["candidates"], theirs["candidates"]):
                    candidate["signals"] = candidate.get("signals", {}) | same.get("signals", {})
        return self._replace(records=first)


def cached_signals(records: list[Record], task: str, model: str) -> list[Record]:
    command = f"mt-signals --device cpu --{task}-model {shlex.quote(model)}"
    key = blake2b(msgspec.json.encode([command, records]), digest_size=8).hexdigest()
    path = cache_folder() / "signals" / f"{key}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(str(path), map(encode_line, pipe(command, records)))
    return read_corpus(path)


def _judgements(record: Record, pool: Pool) -> Floats:
    return np.array([record["candidates"][index]["human"] for index in pool.indices], float)


def _weighted_bleu(record: Record, pool: Pool) -> Floats:
    """As in corpus BLEU, a long segment counts for more."""
    length = float(np.mean([*map(len, pool.texts)]))
    return sentence_bleu(pool.texts, references_of(record)) * length


def _chrf(record: Record, pool: Pool) -> Floats:
    return corpus_chrf(chrf_counts(pool.texts, references_of(record))[:, 0])


def _word_accuracy(record: Record, pool: Pool) -> Floats:
    reference = record["references"][0]
    scripts = (align_in_order(text, reference) for text in pool.texts)
    words = len(reference.split())
    return np.array([(steps.count("=") - len(steps)) / words for steps in scripts])


def _table(data: Path, name: str, columns: str) -> list[Record]:
    answers, truth = (shlex.quote(f"{data}/{name}-{part}.tsv") for part in ("answers", "truth"))
    return pipe(f"mt-import table --quiet {columns} --references {truth} -- {answers}")


def transcripts(data: Path) -> list[Record]:
    """In the truth's form: lower case, with no punctuation."""
    records = _table(data, "crowdspeech-dev-clean", "--id INPUT:audio --text OUTPUT:transcription")
    for candidate in (candidate for record in records for candidate in record["candidates"]):
        candidate["text"] = re.sub(r"[^\w\s']", "", (candidate["text"] or "").lower())
    return records


def corpora_in(data: Path) -> Iterator[FittingCorpus]:
    judged = sorted(data.glob("judged/*.jsonl"))
    crowd = [path for path in judged if path.name.startswith("crowd")]
    systems = [path for path in judged if path not in crowd]
    if not crowd or not systems:
        raise InputError(f"{data}/judged lacks the corpora that corank-results(7) lists")
    for group, paths in ((CROWD, crowd), (SYSTEMS, systems)):
        for path in paths:
            yield FittingCorpus(path.stem, group, read_corpus(path), _judgements, 1 / len(paths))
    urdu = read_corpus(data / "urdu-en.jsonl")
    is_tuning = tuning_half(urdu)
    yield FittingCorpus("urdu-en", URDU, urdu, _weighted_bleu, 1.2, pool_of, is_tuning)
    unedited = partial(competing, unedited=True)
    yield FittingCorpus("urdu-en, unedited", URDU, urdu, _weighted_bleu, 0.3, unedited, is_tuning)
    yield FittingCorpus("crowdspeech", OTHER, transcripts(data), _word_accuracy, 0.3)
    j1 = _table(data, "crowdwsa-j1", "--id sentence --text workeranswer")
    yield FittingCorpus("crowdwsa-j1", OTHER, j1, _word_accuracy, 0.1)
    t5 = read_corpus(data / "t5-samples-en-fr.jsonl")
    yield FittingCorpus("t5-samples", OTHER, t5, _chrf, 0.1)


@dataclass
class MeasuredCorpus:
    """A row for each candidate that passes the checks, centred within its segment."""

    name: str
    group: str
    weight: float
    columns: dict[SignalName, Floats]
    merit: Floats  # over a random choice, as a share of the most that can be gained
    segment: Ints
    is_fitted: Flags  # for each segment

    def scores(self, weights: Weights) -> Floats:
        parts = (weight * self.columns[name] for name, weight in weights.items())
        return sum(parts, np.zeros(len(self.merit)))

    def gain(self, weights: Weights) -> float:
        """The winners' total merit, in percent. A tie goes to the earlier candidate."""
        starts = np.flatnonzero(np.diff(self.segment, prepend=-1))
        winners = np.lexsort((-self.scores(weights).round(9), self.segment))[starts]
        return 100 * float(self.merit[winners].sum())


def measured(corpus: FittingCorpus, model: ConsensusModel) -> MeasuredCorpus:
    """`model` names the signals, by its weights."""
    statistics, segments = CorpusStatistics(), [(x, corpus.view(x)) for x in corpus.records]
    for record, pool in segments:
        statistics.add(measure(model, record, pool, of_authors=True))
    model = statistics.learn(model, of_authors=True)
    signals, merits, is_fitted, possible = [], [], [], 0.0
    for record, pool in segments:
        if len(pool.texts) < 2:
            continue
        valid = contenders(pool, check(model, record, pool).faults)
        merit = corpus.merit(record, pool)
        possible += merit.max() - merit.mean()
        merits.append(merit[np.isin(pool.indices, valid.indices)] - merit.mean())
        table = signal_table(signal_context(model, record, valid), model.weights)
        signals.append(table.centred().values)
        is_fitted.append(corpus.is_fitted(record))
    return MeasuredCorpus(
        corpus.name,
        corpus.group,
        corpus.weight,
        dict(zip(model.weights, np.concatenate(signals).T)),
        np.concatenate(merits) / possible,
        np.repeat(np.arange(len(merits)), [len(merit) for merit in merits]),
        np.array(is_fitted),
    )
