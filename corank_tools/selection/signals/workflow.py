"""mt-signals from end to end: check every record, then score them, in order."""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, get_args

from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.errors import InputError, UsageError
from corank_tools.core.limits import MAX_EMBEDDED_CHARACTERS, MAX_TOKENS, check_work
from corank_tools.core.records import Record, check_shared_fields, is_segment, is_usable, text_field
from corank_tools.core.stream.engine import Stream
from corank_tools.core.translations import translations_of
from corank_tools.selection.pool import pool_of, source_of
from corank_tools.selection.signals.attached import read_scores
from corank_tools.selection.signals.catalogue import written_by
from corank_tools.selection.signals.neural import measures
from corank_tools.selection.signals.neural.inputs import Runtime, Task
from corank_tools.selection.signals.neural.runtime import Device, open_runtime
from corank_tools.selection.workers.reliability import voices_of
from corank_tools.text.identification import identify
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer

FLUENCY_MODEL = "distilbert/distilgpt2"
ADEQUACY_MODEL = "sentence-transformers/LaBSE"
_DIGITS = 4  # int8 weights are accurate to fewer
_NOT_ENGLISH = (
    f"{FLUENCY_MODEL} knows only English, and these texts are in another language; "
    "name a model that knows it with --fluency-model"
)
_NO_SOURCE = "without a source there is no adequacy, only agreement"
_TOO_LONG = f"texts over {MAX_TOKENS:,} tokens are not read"


class _ModelInput(NamedTuple):
    """What the models read of one record."""

    source: str
    indices: list[int]  # into the candidates; a pair has only 0
    texts: list[str]
    voices: list[int]
    too_long: int  # the number of texts that were left out


def _input_of(record: Record) -> _ModelInput:
    if is_segment(record):
        pool = pool_of(record)
        indices, texts, voices = pool.indices, pool.texts, voices_of(pool)
    else:
        check_shared_fields(record)
        indices, texts, voices = [0], [normalizer(record)(text_field(record, "mt"))], [0]
    kept = [i for i, text in enumerate(texts) if is_usable(text) and within_limit(text) is text]
    source = source_of(record)
    return _ModelInput(
        source if within_limit(source) is source else "",
        [indices[i] for i in kept],
        [texts[i] for i in kept],
        [voices[i] for i in kept],
        sum(within_limit(text) is not text for text in (source, *texts)),
    )


def _model_scores(record: Record, runtimes: dict[Task, Runtime]) -> dict[int, dict[str, float]]:
    """The signals of each text that the models can read, by its index."""
    read, found = _input_of(record), []
    if fluency := runtimes.get("fluency"):
        found.append(measures.log_probability_scores(fluency, read.texts))
    if encoder := runtimes.get("adequacy"):
        found.append(measures.embedding_similarities(encoder, read.source, read.texts, read.voices))
    return {
        index: {name: round(float(x), _DIGITS) + 0.0 for part in parts for name, x in part.items()}
        for index, *parts in zip(read.indices, *found)
    }


def _write(item: Record, names: Iterable[str], values: Mapping[str, float]) -> None:
    """Replace these signals, and keep the item's others."""
    signals = item.get("signals") or {}
    for name in names:
        if name not in values:
            signals.pop(name, None)
    signals.update(values)
    if signals:
        item["signals"] = signals


@dataclass
class Signals:
    """The fields are mt-signals(1)'s flags. A model of None is not run."""

    fluency_model: str | None = None
    adequacy_model: str | None = None
    device: Device = "auto"
    attach: Mapping[str, str] = field(default_factory=dict)  # files, by the signal's name

    def __post_init__(self) -> None:
        named = zip(get_args(Task), (self.fluency_model, self.adequacy_model))
        self._models: dict[Task, str] = {task: model for task, model in named if model}
        self._model_signals = [name for task in self._models for name in written_by(task)]
        if not self._model_signals and not self.attach:
            raise UsageError("give --fluency, --adequacy or --attach NAME=FILE")
        for name in self.attach:
            if "." in name or name in self._model_signals:
                raise UsageError(f"--attach: {name!r} has a dot, or names a model's own signal")

    def run(self, stream: Stream) -> None:
        attached = {name: read_scores(path, stream.note) for name, path in self.attach.items()}
        runtimes = {
            task: open_runtime(task, model, self.device, stream.note)
            for task, model in self._models.items()
        }
        threads = stream.jobs
        if runtimes:
            stream.jobs = 1  # a process that holds a model must not fork
        starts = array("q", [0])  # of each record's lines in the attached files
        validate = partial(self._validate, stream)
        stream.gather(validate, lambda lines: starts.append(starts[-1] + lines), spool=True)
        self._check_lengths(attached, starts[-1])
        stream.warn_if_common(stream.counts["not_english"], _NOT_ENGLISH)
        stream.warn_if_common(stream.counts["no_source"], _NO_SOURCE)
        stream.warn_if_any(stream.counts["too_long"], _TOO_LONG)

        def add(position: int, record: Record) -> Record:
            check_shared_fields(record)
            scores = _model_scores(record, runtimes) if runtimes else {}
            for index, item in enumerate(translations_of(record).items):
                line = starts[position] + index
                known = {name: x[line] for name, x in attached.items() if not math.isnan(x[line])}
                _write(item, [*self._model_signals, *attached], scores.get(index, {}) | known)
            return record

        if runtimes:
            stream.replay_slowly(add, threads)
        else:
            stream.replay(add)

    def _validate(self, stream: Stream, record: Record) -> int:
        """Validate a record now, not hours into the run. Returns its number of texts."""
        read, translations, counts = _input_of(record), translations_of(record), stream.counts
        translations.check_signals()
        if self.adequacy_model:
            characters = len(read.source) + sum(map(len, set(read.texts)))
            check_work("embeddings", characters, MAX_EMBEDDED_CHARACTERS)
            counts["no_source"] += not is_usable(read.source)
        if self.fluency_model == FLUENCY_MODEL:
            language = base_of(record.get("target_lang")) or identify(" ".join(read.texts))
            counts["not_english"] += language not in (None, "en")
        counts["too_long"] += read.too_long if self._model_signals else 0
        return len(translations.items)

    def _check_lengths(self, attached: Mapping[str, Sequence[float]], wanted: int) -> None:
        for name, scores in attached.items():
            # Blank lines at the end of the file score nothing.
            if len(scores) < wanted or not all(map(math.isnan, scores[wanted:])):
                raise InputError(
                    f"{self.attach[name]} has {len(scores):,} scores, but the input has {wanted:,} "
                    "texts; score every line that mt-export text --candidates writes"
                )
