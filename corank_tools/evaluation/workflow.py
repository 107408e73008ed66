"""bleu-eval from end to end."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from corank_tools.core.errors import InputError, RecordError, UsageError
from corank_tools.core.normalization import MIXED_FORMS, has_odd_forms
from corank_tools.core.records import Record, field, references_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.evaluation.protocol import Observation, Protocol
from corank_tools.evaluation.scoreboard import Scoreboard
from corank_tools.text.metrics.corpus import Bleu, Chrf, CorpusTer, Metric
from corank_tools.text.tokenizers import TerOptions, looks_unsegmented

_Group = tuple[str | float | None, ...]

_COUNT_COLUMNS = ("from_scratch", "terms")
_FROM_SCRATCH = "rows that were translated from scratch, rejected or not read are not scored"
_UNSEGMENTED = "some text has no spaces between its words, so a clause counts as one token"


def metrics_named(
    names: Iterable[str],
    tokenize: str | None,
    lowercase: bool,
    chrf_lowercase: bool,
    ter: TerOptions,
) -> list[Metric]:
    """Always in the order bleu, chrf, ter."""
    try:
        known = [Bleu(tokenize, lowercase), Chrf(chrf_lowercase), CorpusTer(ter)]
    except (ImportError, KeyError, RuntimeError, OSError) as error:  # sacrebleu's optional ones
        raise UsageError(f"--tokenize {tokenize}: {' '.join(str(error).split())}") from None
    names = list(names)
    wanted = {name.strip().lower() for name in names}
    if not wanted or not wanted <= {metric.name for metric in known}:
        raise UsageError(f"--metrics takes any of bleu,chrf,ter, not {','.join(names)!r}")
    return [metric for metric in known if metric.name in wanted]


def evaluate(
    corpus: Corpus,
    protocol: Protocol,
    baseline: str | None = None,
    resamples: int = 1000,
    seed: int = 12345,
    by: str | Sequence[str] | None = None,
) -> list[Record]:
    """A row of scores for each system in the corpus, within each value of the fields `by`."""
    if protocol.hyp_field is not None and protocol.per_worker:
        raise UsageError("--hyp and --per-worker name different texts; give one")
    paths = [by] if isinstance(by, str) else list(dict.fromkeys(by or ()))
    boards: dict[_Group, Scoreboard] = defaultdict(lambda: Scoreboard(protocol, baseline))

    def observe(record: Record) -> tuple[_Group, list[Observation]]:
        outputs = protocol.outputs(record)
        if protocol.glossary is not None:
            protocol.glossary.add_terms(record, corpus)
        observations = protocol.observe(record, outputs)
        if observations and "from_scratch" in observations[0].totals:
            corpus.counts["from_scratch"] += 1
        elif observations and not observations[0].references:
            corpus.counts["unreferenced"] += 1
        else:
            texts = [text for _, text in outputs] + references_of(record)
            corpus.counter("warnings").update(_warnings(protocol, record.get("target_lang"), texts))
        return tuple(_value_of(record, path) for path in paths), observations

    corpus.gather(observe, lambda seen: boards[seen[0]].add(seen[1]))
    rows: list[Record] = []
    for group, board in boards.items():
        label = {"group": dict(zip(paths, group)) if len(paths) > 1 else group[0]} if paths else {}
        rows += [label | row for row in board.rows(resamples, seed)]
    # One group may have no terms, or nothing to score, where another has.
    fullest_first = sorted(rows, key=len, reverse=True)
    blank = {key: 0 if key in _COUNT_COLUMNS else None for row in fullest_first for key in row}
    if rows := [blank | row for row in rows]:
        _check_fields(rows, protocol, dict(zip(paths, zip(*boards))))
    corpus.warn_if_any(corpus.counts["from_scratch"], _FROM_SCRATCH)
    if protocol.glossary is not None:
        protocol.glossary.warn_if_unused(corpus)
    if 0 < (lacking := corpus.counts["unreferenced"]) < corpus.passed:
        measure = "terms_used" if protocol.judged is None else "--judged"
        corpus.note(f"warning: only {measure} counts the {lacking} records that have no references")
    for warning, count in corpus.counter("warnings").items():
        corpus.warn_if_common(count, warning)
    if corpus.passed and not rows:
        corpus.note("warning: no candidate names its translator, so there is nothing to score")
    return rows


def _value_of(record: Record, path: str) -> str | float | None:
    value: str | float | None = field(record, path, None)
    if isinstance(value, list | dict):
        raise RecordError(f"{path}: expected a string or a number to group by")
    return value


def _warnings(protocol: Protocol, language: str | None, texts: list[str]) -> Iterator[str]:
    """For one record. Each is printed only if it applies to many."""
    metrics = [metric.for_language(language) for metric in protocol.metrics]
    yield from (metric.caveat for metric in metrics if metric.caveat)
    advice = next(filter(None, (metric.unsegmented_advice for metric in metrics)), None)
    if advice and any(map(looks_unsegmented, texts)):
        yield f"{_UNSEGMENTED}; try {advice}"
    if len(set(map(has_odd_forms, texts))) > 1:
        yield MIXED_FORMS


def _check_fields(rows: list[Record], protocol: Protocol, groups: dict[str, _Group]) -> None:
    columns = [("--mean", path, f"mean_{path}") for path in protocol.means]
    columns += [("--median", path, f"median_{path}") for path in protocol.medians]
    if protocol.judged is not None:
        columns.append(("--judged", protocol.judged, "judged"))
    if protocol.words_per_hour:
        columns.append(("--words-per-hour", "seconds", "words_per_hour"))
    found = {("--by", path): values for path, values in groups.items()}
    found |= {(flag, path): tuple(row[key] for row in rows) for flag, path, key in columns}
    for (flag, path), values in found.items():
        if all(value is None for value in values):
            raise InputError(f"{flag}: nothing that was scored has the field {path}")
