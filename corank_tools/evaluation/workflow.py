"""bleu-eval from end to end."""

from collections.abc import Iterable

from corank_tools.errors import UsageError
from corank_tools.evaluation.protocol import Observation, Protocol
from corank_tools.evaluation.scoreboard import Scoreboard
from corank_tools.metrics.corpus import Bleu, Chrf, CorpusTer, Metric
from corank_tools.metrics.tokenizers import TerOptions, looks_unsegmented
from corank_tools.records import Record, references_of
from corank_tools.stream.corpus import Corpus

_UNSEGMENTED = "some text has no spaces between its words, so a clause counts as one token"


def metrics_named(
    names: Iterable[str], tokenize: str, lowercase: bool, chrf_lowercase: bool, ter: TerOptions
) -> list[Metric]:
    """In a fixed order, whatever that of `names`."""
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
) -> list[Record]:
    """A row of scores for each system in the corpus."""
    if protocol.hyp_field is not None and protocol.per_worker:
        raise UsageError("--hyp and --per-worker name different texts; give one")
    scoreboard = Scoreboard(protocol, baseline)

    def observe(record: Record) -> list[Observation]:
        outputs = protocol.outputs(record)
        texts = [text for _, text in outputs] + references_of(record)
        corpus.tally["unsegmented"] += any(map(looks_unsegmented, texts))
        return protocol.observe(record, outputs)

    corpus.gather(observe, scoreboard.add)
    rows = scoreboard.rows(resamples, seed)
    if advice := next(filter(None, (m.unsegmented_advice for m in protocol.metrics)), None):
        corpus.warn_if_common("unsegmented", f"{_UNSEGMENTED}; try {advice}")
    if corpus.passed and not rows:
        corpus.note("warning: no candidate names its translator, so there is nothing to score")
    return rows
