from typing import Annotated, Literal

import typer

from corank_tools.commands.common import command, flag, new_app, option, usage_error
from corank_tools.metrics.corpus import Bleu, Chrf, CorpusTer, Metric
from corank_tools.metrics.tokenizers import TerOptions, looks_unsegmented
from corank_tools.records import Record, references_of
from corank_tools.report.protocol import Observation, Protocol
from corank_tools.report.scoreboard import Scoreboard
from corank_tools.stream.engine import Stream

app = new_app()

TokenizerName = Literal[
    "13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab", "flores101", "flores200"
]


@command(app, "consensus crowd.jsonl | bleu-eval --leave-one-out --table")
def bleu_eval(
    stream: Stream,
    hyp: Annotated[str | None, option("--hyp", "FIELD", "Score this field.")] = None,
    ref: Annotated[str, option("--ref", "FIELD", "The references.")] = "references",
    leave_one_out: Annotated[
        bool, flag("--leave-one-out", "Average over leaving out each reference in turn.")
    ] = False,
    professionals: Annotated[
        bool, flag("--professionals", "Score the references against each other.")
    ] = False,
    per_worker: Annotated[
        bool, flag("--per-worker", "Score each translator or system on its own segments.")
    ] = False,
    metrics: Annotated[str, option("--metrics", "LIST", "Any of bleu,chrf,ter.")] = "bleu",
    baseline: Annotated[
        str | None, option("--baseline", "SYSTEM", "Test the others against it.")
    ] = None,
    resamples: Annotated[
        int, option("--resamples", "N", "For the paired bootstrap.", min=1, max=100_000)
    ] = 1000,
    seed: Annotated[int, option("--seed", "N", "For the paired bootstrap.", min=0)] = 12345,
    tokenize: Annotated[
        TokenizerName, typer.Option("--tokenize", "-tok", help="sacrebleu's tokenizer for BLEU.")
    ] = "13a",
    lowercase: Annotated[bool, flag("--lowercase", "BLEU ignores case.", "-lc")] = False,
    chrf_lowercase: Annotated[bool, flag("--chrf-lowercase", "chrF ignores case.")] = False,
    ter_case_sensitive: Annotated[bool, flag("--ter-case-sensitive", "TER minds case.")] = False,
    ter_normalized: Annotated[bool, flag("--ter-normalized", "TER splits punctuation.")] = False,
    ter_no_punct: Annotated[bool, flag("--ter-no-punct", "TER removes punctuation.")] = False,
    ter_asian_support: Annotated[bool, flag("--ter-asian-support", "TER splits Han.")] = False,
    table: Annotated[bool, flag("--table", "Print a table, not JSONL.")] = False,
) -> None:
    """Score each system in the stream against the references."""
    if hyp is not None and per_worker:
        usage_error("--hyp and --per-worker name different texts; give one")
    ter_options = TerOptions(ter_case_sensitive, ter_normalized, ter_no_punct, ter_asian_support)
    known: dict[str, Metric] = {
        "bleu": _bleu(tokenize, lowercase),
        "chrf": Chrf(chrf_lowercase),
        "ter": CorpusTer(ter_options),
    }
    names = {name.strip().lower() for name in metrics.split(",")}
    if not names <= known.keys():
        usage_error(f"--metrics takes any of bleu,chrf,ter, not {metrics!r}")
    chosen = [metric for name, metric in known.items() if name in names]
    protocol = Protocol(chosen, leave_one_out, professionals, per_worker, hyp, ref)
    scoreboard = Scoreboard(protocol, baseline)

    def observe(record: Record) -> list[Observation]:
        outputs = protocol.outputs(record)
        texts = [text for _, text in outputs] + references_of(record)
        stream.tally["unsegmented"] += any(map(looks_unsegmented, texts))
        return protocol.observe(record, outputs)

    stream.gather(observe, scoreboard.add)
    rows = scoreboard.rows(resamples, seed)
    unsegmented = "some text has no spaces between its words, so a clause counts as one token"
    if "bleu" in names and tokenize in ("13a", "intl", "none"):
        stream.warn_if_common("unsegmented", f"{unsegmented}; try --tokenize zh or char")
    elif "ter" in names and not ter_asian_support:
        stream.warn_if_common("unsegmented", f"{unsegmented}; try --ter-asian-support")
    if stream.passed and not rows:
        stream.note("warning: no candidate names its translator, so there is nothing to score")
    if table and rows:
        from corank_tools.report.tables import score_table

        stream.output.write(score_table(rows).encode())
    else:
        stream.write(rows)


def _bleu(tokenizer: str, lowercase: bool) -> Bleu:
    try:
        return Bleu(tokenizer, lowercase)
    except (ImportError, RuntimeError, OSError) as error:  # sacrebleu's optional tokenizers
        usage_error(f"--tokenize {tokenizer}: {' '.join(str(error).split())}")
