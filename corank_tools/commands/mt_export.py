from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from corank_tools.checks.verdict import REVIEW_BELOW
from corank_tools.commands.common import command, command_group
from corank_tools.commands.flags import flag, input_file, option, output_file
from corank_tools.core.sampling import share_in
from corank_tools.core.stream.engine import Stream
from corank_tools.exports import writers
from corank_tools.exports.deliveries import Deliveries
from corank_tools.exports.fields import TARGET
from corank_tools.exports.preferences import PreferenceOptions, Rejected, preference_rows
from corank_tools.exports.rows import Rows

mt_export = command_group(
    "Write selected segments or pairs as a corpus.",
    "consensus crowd.jsonl | mt-export tsv > corpus.tsv",
)

Fields = Annotated[
    list[str] | None, option("FIELD,...", "What to write. 'target' is the translation.")
]
Label = Annotated[Literal["+1", "1", "-1"] | None, flag("Keep only this label.")]
SourceLang = Annotated[str | None, option("CODE", "Default: the record's.")]
TargetLang = Annotated[str | None, option("CODE", "Default: the record's.")]
LabelField = Annotated[str, option("FIELD", "Where --label looks.")]
MinConfidence = Annotated[float | None, option("X", "Keep only rows this confident.", min=0, max=1)]
Into = Annotated[str | None, input_file("Write a copy of this file, with the targets.")]
Overwrite = Annotated[bool, flag("Replace finished translations too.")]
Target = Annotated[str, option("FIELD", "The translation to write.")]
ReviewBelow = Annotated[
    float, option("X", "A winner with less confidence needs review.", min=0, max=1)
]
Prompt = Annotated[str, option("TEMPLATE", "Each {FIELD} in it is filled in.")]


def record_flags(
    label: Label = None,
    label_field: LabelField = "label",
    min_confidence: MinConfidence = None,
    best: Annotated[
        str | None, option("SHARE", "Keep the best, by pair_score or confidence, as 50%.")
    ] = None,
    worst: Annotated[str | None, option("SHARE", "Keep the worst.")] = None,
    drop_faults: Annotated[bool, flag("Leave no line or text for junk.")] = False,
) -> Rows:
    shares = share_in("--best", best), share_in("--worst", worst)
    wanted = int(label) if label else None
    return Rows(wanted, label_field, min_confidence, *shares, drop_faults=drop_faults)


def corpus_flags(
    rows: Rows,
    keep_faults: Annotated[bool, flag("Write junk and unfinished texts too.")] = False,
    words: Annotated[
        int | None, option("N", "Keep the best rows, up to N source words.", min=1)
    ] = None,
    candidates: Annotated[bool, flag("A row for each candidate.")] = False,
    top: Annotated[
        int | None, option("K", "A row for each of the K best distinct ones.", min=1)
    ] = None,
) -> Rows:
    return replace(rows, keep_faults=keep_faults, words=words, candidates=candidates, top=top)


RECORD_FLAGS, ROW_FLAGS = (record_flags,), (record_flags, corpus_flags)
corpus_format = partial(command, parent=mt_export, grouped=ROW_FLAGS, writes_jsonl=False)
job_format = partial(command, parent=mt_export, grouped=RECORD_FLAGS, writes_jsonl=False)


@job_format("mt-export xliff --into job.xlf routed.jsonl > routed.xlf")
def xliff(
    stream: Stream,
    rows: Rows,
    into: Into = None,
    overwrite: Overwrite = False,
    target: Target = TARGET,
    review_below: ReviewBelow = REVIEW_BELOW,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Targets, states and notes, in a copy of your own job or in a new XLIFF file."""
    deliveries = Deliveries(target, review_below, into, overwrite)
    writers.xliff(stream, rows, stream.output, deliveries, source_lang, target_lang)


@job_format("mt-export po --into messages.pot selected.jsonl > de.po")
def po(
    stream: Stream,
    rows: Rows,
    into: Into = None,
    overwrite: Overwrite = False,
    target: Target = TARGET,
    review_below: ReviewBelow = REVIEW_BELOW,
    target_lang: TargetLang = None,
) -> None:
    """Translations for gettext, in a copy of your own .po or .pot file, or in a new one."""
    deliveries = Deliveries(target, review_below, into, overwrite)
    writers.po(stream, rows, stream.output, deliveries, target_lang)


@corpus_format("mt-export tmx --source-lang ur --target-lang en selected.jsonl > memory.tmx")
def tmx(
    stream: Stream,
    rows: Rows,
    fields: Fields = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    tags: Annotated[Literal["keep", "strip"], flag("The tags of records with markup.")] = "keep",
) -> None:
    """A TMX 1.4 translation memory."""
    writers.tmx(stream, rows, stream.output, fields, source_lang, target_lang, tags)


@corpus_format(
    "mt-export text --min-confidence 0.4 --source-out corpus.ur selected.jsonl > corpus.en"
)
def text(
    stream: Stream,
    rows: Rows,
    fields: Fields = None,
    source_out: Annotated[str | None, output_file("Write the same rows' sources here.")] = None,
) -> None:
    """One line for each record."""
    sources = None if source_out is None else stream.files.growing(source_out)
    writers.text(stream, rows, stream.output, fields, sources)


@corpus_format("mt-export tsv --fields id,source,target --header selected.jsonl > corpus.tsv")
def tsv(
    stream: Stream,
    rows: Rows,
    fields: Fields = None,
    header: Annotated[bool, flag("Start with the fields' names.")] = False,
    spreadsheet: Annotated[
        bool, flag("Put ' before a cell that a spreadsheet would interpret.")
    ] = False,
) -> None:
    """Tab-separated fields, never quoted."""
    writers.tsv(stream, rows, stream.output, fields, header, spreadsheet)


@command(
    "mt-export jsonl --top 2 --fields id,en=source,de=target selected.jsonl",
    mt_export,
    grouped=ROW_FLAGS,
)
def jsonl(stream: Stream, rows: Rows, fields: Fields = None) -> None:
    """An object of the fields for each row."""
    stream.write(writers.jsonl(stream, rows, fields))


@corpus_format("mt-export parquet --best 80% selected.jsonl > train.parquet")
def parquet(stream: Stream, rows: Rows, fields: Fields = None) -> None:
    """A Parquet table of the fields."""
    writers.parquet(stream, rows, stream.output, fields)


@corpus_format("mt-import po --unedited de.po | mt-check | mt-export xlsx > review.xlsx")
def xlsx(stream: Stream, rows: Rows, fields: Fields = None) -> None:
    """A workbook of each fault and warning for a reviewer, or of the fields that you name."""
    writers.xlsx(stream, rows, stream.output, fields)


@command(
    "mt-export chat --prompt 'Translate into {target_language}: {source}' checked.jsonl",
    mt_export,
    grouped=ROW_FLAGS,
)
def chat(
    stream: Stream,
    rows: Rows,
    prompt: Prompt = "{source}",
    fields: Annotated[list[str] | None, option("FIELD,...", "More to write.")] = None,
) -> None:
    """JSONL of messages, as TRL's SFT trainer reads it."""
    stream.write(writers.chat(stream, rows, prompt, fields))


@command(
    "mt-export preferences --conversational --prompt 'Into German: {source}' selected.jsonl",
    mt_export,
    grouped=RECORD_FLAGS,
)
def preferences(
    stream: Stream,
    rows: Rows,
    prompt: Prompt = "{source}",
    conversational: Annotated[bool, flag("Write chat messages.")] = False,
    min_margin: Annotated[
        float | None, option("X", "The least gap in scores. Default for a judge's: 20.", min=0)
    ] = None,
    judged_only: Annotated[bool, flag("Only segments that a judge read.")] = False,
    rejected: Annotated[Rejected, flag("Which loser to take.")] = "plausible",
    allow_faults: Annotated[bool, flag("The rejected one may be junk.")] = False,
    fields: Annotated[
        list[str] | None,
        option("FIELD,...", "More to write, such as margin or rejected.translator."),
    ] = None,
) -> None:
    """JSONL of prompt, chosen and rejected, as TRL reads it."""
    pairing = PreferenceOptions(
        prompt, min_margin, rejected, allow_faults, conversational, judged_only
    )
    stream.write(preference_rows(stream, rows, pairing, fields))
