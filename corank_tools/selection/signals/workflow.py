"""mt-signals from end to end: check every record, then score them, in order."""

import math
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from corank_tools.checks.rules.runaway import within_limit
from corank_tools.core.errors import InputError, UsageError
from corank_tools.core.limits import MAX_EMBEDDED_CHARACTERS, MAX_TOKENS, check_work
from corank_tools.core.records import Record, check_shared_fields, is_segment, is_usable, text_field
from corank_tools.core.stream.corpus import Tally
from corank_tools.core.stream.engine import Stream
from corank_tools.core.translations import translations_of
from corank_tools.selection.pool import pool_of, source_of
from corank_tools.selection.signals.attached import read_scores
from corank_tools.selection.signals.catalogue import written_by
from corank_tools.selection.signals.neural.inputs import Task
from corank_tools.selection.signals.neural.measures import adequacy_signals, fluency_signals
from corank_tools.selection.signals.neural.runtime import Device, Runtime, open_runtime
from corank_tools.selection.workers.reliability import voices_of
from corank_tools.text.identification import identify
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer

FLUENCY_MODEL = "distilbert/distilgpt2"
ADEQUACY_MODEL = "sentence-transformers/LaBSE"
_DIGITS = 4  # int8 weights are accurate to fewer


@dataclass
class _WarningCounts(Tally):
    no_source: int = 0
    not_english: int = 0
    too_long: int = 0


class _ModelInput(NamedTuple):
    """What the models read of one record."""

    source: str
    items: list[Record]  # the candidates, or the pair
    texts: list[str]
    voices: list[int]
    too_long: int  # the number of texts that were left out


def _input_of(record: Record) -> _ModelInput:
    if is_segment(record):
        pool = pool_of(record)
        items, texts, voices = pool.candidates(record), pool.texts, voices_of(pool)
    else:
        check_shared_fields(record)
        items, texts, voices = [record], [normalizer(record)(text_field(record, "mt"))], [0]
    kept = [i for i, text in enumerate(texts) if is_usable(text) and within_limit(text) is text]
    source = source_of(record)
    return _ModelInput(
        source if within_limit(source) is source else "",
        [items[i] for i in kept],
        [texts[i] for i in kept],
        [voices[i] for i in kept],
        sum(within_limit(text) is not text for text in (source, *texts)),
    )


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
        self._model_signals = [
            *(written_by("fluency") if self.fluency_model else ()),
            *(written_by("adequacy") if self.adequacy_model else ()),
        ]
        if not self._model_signals and not self.attach:
            raise UsageError("give --fluency, --adequacy or --attach NAME=FILE")
        for name in self.attach:
            if "." in name or name in self._model_signals:
                raise UsageError(f"--attach: {name!r} has a dot, or names a model's own signal")

    def run(self, stream: Stream) -> None:
        attached = {name: read_scores(path, stream.note) for name, path in self.attach.items()}

        def opened(task: Task, name: str | None) -> Runtime | None:
            return None if name is None else open_runtime(task, name, self.device, stream.note)

        fluency = opened("fluency", self.fluency_model)
        adequacy = opened("adequacy", self.adequacy_model)
        threads = stream.jobs
        if self._model_signals:
            stream.jobs = 1  # a process that holds a model must not fork
        starts = array("q", [0])  # of each record's lines in the attached files
        validate = partial(self._validate, stream)
        stream.gather(validate, lambda lines: starts.append(starts[-1] + lines), spool=True)
        self._check_lengths(attached, starts[-1])
        self._warn(stream)

        def add(position: int, record: Record) -> Record:
            check_shared_fields(record)
            if self._model_signals:
                self._run_models(record, fluency, adequacy)
            for line, item in enumerate(translations_of(record).items, starts[position]):
                known = {name: x[line] for name, x in attached.items() if not math.isnan(x[line])}
                _write(item, attached, known)
            return record

        if self._model_signals:
            stream.replay_slowly(add, threads)
        else:
            stream.replay(add)

    def _validate(self, stream: Stream, record: Record) -> int:
        """Validate a record now, not hours into the run. Returns its number of texts."""
        read, translations = _input_of(record), translations_of(record)
        counts = stream.tally(_WarningCounts)
        translations.check_signals()
        if self.adequacy_model:
            characters = len(read.source) + sum(map(len, set(read.texts)))
            check_work("embeddings", characters, MAX_EMBEDDED_CHARACTERS)
            counts.no_source += not is_usable(read.source)
        if self.fluency_model == FLUENCY_MODEL:
            language = base_of(record.get("target_lang")) or identify(" ".join(read.texts))
            counts.not_english += language not in (None, "en")
        counts.too_long += read.too_long if self._model_signals else 0
        return len(translations.items)

    def _check_lengths(self, attached: Mapping[str, Sequence[float]], wanted: int) -> None:
        for name, scores in attached.items():
            # Blank lines at the end of the file score nothing.
            if len(scores) < wanted or not all(map(math.isnan, scores[wanted:])):
                raise InputError(
                    f"{self.attach[name]} has {len(scores):,} scores, but the input has {wanted:,} "
                    "texts; score every line that mt-export text --candidates writes"
                )

    def _warn(self, stream: Stream) -> None:
        counts = stream.tally(_WarningCounts)
        stream.warn_if_common(
            counts.not_english,
            f"{FLUENCY_MODEL} knows only English, and these texts are in another language; "
            "name a model that knows it with --fluency-model",
        )
        stream.warn_if_common(
            counts.no_source, "without a source there is no adequacy, only agreement"
        )
        stream.warn_if_any(counts.too_long, f"texts over {MAX_TOKENS:,} tokens are not read")

    def _run_models(
        self, record: Record, fluency: Runtime | None, adequacy: Runtime | None
    ) -> None:
        read = _input_of(record)
        found = []
        if fluency is not None:
            found.append(fluency_signals(fluency, read.texts))
        if adequacy is not None:
            found.append(adequacy_signals(adequacy, read.source, read.texts, read.voices))
        values = {
            id(item): {k: round(float(x), _DIGITS) + 0.0 for part in parts for k, x in part.items()}
            for item, *parts in zip(read.items, *found)
        }
        for item in translations_of(record).items:
            _write(item, self._model_signals, values.get(id(item), {}))
