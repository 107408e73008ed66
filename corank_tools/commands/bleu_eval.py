from typing import Annotated, Literal

from corank_tools.commands.checking import GlossaryFile, glossary_at
from corank_tools.commands.common import StripTags, command
from corank_tools.commands.flags import flag, option
from corank_tools.core.stream.engine import Stream
from corank_tools.evaluation.protocol import Protocol
from corank_tools.evaluation.workflow import evaluate, metrics_named
from corank_tools.text.tokenizers import TerOptions

TokenizerName = Literal[
    "13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab", "flores101", "flores200"
]


@command("consensus crowd.jsonl | bleu-eval --leave-one-out --table")
def bleu_eval(
    stream: Stream,
    hyp: Annotated[str | None, option("FIELD", "Score this field.")] = None,
    ref: Annotated[str, option("FIELD", "The references.")] = "references",
    leave_one_out: Annotated[
        bool, flag("Average over leaving out each reference in turn.")
    ] = False,
    professionals: Annotated[bool, flag("Score the references against each other.")] = False,
    per_worker: Annotated[
        bool, flag("Score each translator or system on its own segments.")
    ] = False,
    metrics: Annotated[str, option("LIST", "Any of bleu,chrf,ter.")] = "bleu",
    judged: Annotated[
        str | None, option("FIELD", "Add people's scores of the winners, and the gain.")
    ] = None,
    glossary: GlossaryFile = None,
    by: Annotated[
        list[str] | None, option("FIELD", "A row for each value of this; may be repeated.")
    ] = None,
    mean: Annotated[
        list[str] | None, option("FIELD", "Add this field's mean; may be repeated.")
    ] = None,
    median: Annotated[
        list[str] | None, option("FIELD", "Add this field's median; may be repeated.")
    ] = None,
    words_per_hour: Annotated[
        bool, flag("Add the speed of editing, from each row's seconds.")
    ] = False,
    baseline: Annotated[str | None, option("SYSTEM", "Test the others against it.")] = None,
    resamples: Annotated[int, option("N", "For the paired bootstrap.", min=1, max=100_000)] = 1000,
    seed: Annotated[int, option("N", "For the paired bootstrap.", min=0)] = 12345,
    tokenize: Annotated[
        TokenizerName | None, flag("For BLEU. Default: by target_lang, or 13a.", "-tok")
    ] = None,
    lowercase: Annotated[bool, flag("BLEU ignores case.", "-lc")] = False,
    chrf_lowercase: Annotated[bool, flag("chrF ignores case.")] = False,
    ter_case_sensitive: Annotated[bool, flag("TER minds case.")] = False,
    ter_normalized: Annotated[bool, flag("TER splits punctuation.")] = False,
    ter_no_punct: Annotated[bool, flag("TER removes punctuation.")] = False,
    ter_asian_support: Annotated[bool, flag("TER splits Han.")] = False,
    ter_split_unspaced: Annotated[bool, flag("TER splits kana and Thai too.")] = False,
    strip_tags: StripTags = False,
    table: Annotated[bool, flag("Print a table, not JSONL.")] = False,
) -> None:
    """Score each system in the stream against the references, or by people's judgements."""
    stream.writes_jsonl = not table
    ter_options = TerOptions(
        ter_case_sensitive, ter_normalized, ter_no_punct, ter_asian_support, ter_split_unspaced
    )
    chosen = metrics_named(metrics.split(","), tokenize, lowercase, chrf_lowercase, ter_options)
    protocol = Protocol(
        chosen,
        leave_one_out,
        professionals,
        per_worker,
        hyp,
        ref,
        judged,
        list(dict.fromkeys(mean or ())),
        strip_tags,
        glossary_at(glossary, stream),
        list(dict.fromkeys(median or ())),
        words_per_hour,
    )
    rows = evaluate(stream, protocol, baseline, resamples, seed, by)
    if table and rows:
        from corank_tools.core.tables import score_table

        stream.output.write(score_table(rows).encode())
    else:
        stream.write(rows)
