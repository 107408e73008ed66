from collections.abc import Callable
from typing import Annotated, Any, Literal

from corank_tools.commands.common import command, new_app
from corank_tools.commands.flags import by_name, flag, input_file, input_folder, named_files, option
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.core.stream.engine import Stream
from corank_tools.formats import readers
from corank_tools.formats.plain_text.nbest import Style
from corank_tools.formats.plain_text.subwords import Subwords
from corank_tools.formats.tables.delimited import Quoting

app = new_app(
    "Read tables, text, n-best lists, JSON, XLIFF, PO, TMX or WMT's XML into segments or pairs.",
    "mt-import table batch.csv | consensus | mt-export tsv > corpus.tsv",
)

Columns = list[str] | None
Encoding = Annotated[str, option("--encoding", "NAME", "Of all input.")]
SourceLang = Annotated[str | None, option("--source-lang", "CODE", "Set source_lang.")]
TargetLang = Annotated[str | None, option("--target-lang", "CODE", "Set target_lang.")]
JsonAsText = Annotated[bool, flag("--json-as-text", "A text that looks like JSON is just a text.")]
Tags = Annotated[readers.Tags, option("--tags", None, "What becomes of inline tags.")]
AsCandidates = Annotated[
    bool, flag("--as-candidates", "Each file is one translator's version of the same job.")
]
SubwordKind = Annotated[Subwords | None, option("--subwords", None, "Join the pieces of words.")]
Before = Annotated[
    list[str] | None, input_file("--mt", "The file before editing; one, or one for each.")
]
Unedited = Annotated[bool, flag("--unedited", "The targets are MT output, not edits.")]


def column(name: str, description: str) -> Any:
    return option(name, "COLUMN", description)


def path(name: str, description: str) -> Any:
    return option(name, "FIELD", description)


def _run(
    reader: Callable[..., readers.Lines],
    stream: Stream,
    source_lang: str | None,
    target_lang: str | None,
    **flags: Any,
) -> None:
    inputs = readers.Inputs(
        stream.paths, source_lang, target_lang, stream.reject, stream.note, stream.progress
    )
    for line in reader(inputs, **flags):
        stream.output.write(line)
        stream.files.has_input = True


@command(app, "mt-import xliff job/*.mxliff | binqe-features | binqe-label --model builtin")
def xliff(
    stream: Stream,
    mt: Before = None,
    unedited: Unedited = False,
    proposals: Annotated[
        bool, flag("--proposals", "Where an unedited target is empty, take the proposal.")
    ] = False,
    without_mt: Annotated[
        bool, flag("--without-mt", "Keep segments that have no proposal.")
    ] = False,
    as_candidates: AsCandidates = False,
    tags: Tags = "strip",
    keep_space: Annotated[bool, flag("--keep-space", "Keep line breaks and spaces.")] = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """XLIFF 1.2 or 2.x, and the files of Phrase, Trados and memoQ, as pairs."""
    _run(readers.xliff, **locals())


@command(app, "mt-import po --as-candidates a.po b.po c.po | consensus")
def po(
    stream: Stream,
    mt: Before = None,
    unedited: Unedited = False,
    as_candidates: AsCandidates = False,
    source: Annotated[
        str | None, input_file("--source", "The source language's catalogue, if msgids are keys.")
    ] = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """The catalogues of gettext, as pairs."""
    _run(readers.po, **locals())


@command(app, "mt-import json samples.parquet --source en --candidates outputs | consensus")
def json(
    stream: Stream,
    id: Annotated[str | None, path("--id", "The row's id.")] = None,
    source: Annotated[str | None, path("--source", "The source text.")] = None,
    candidates: Annotated[
        list[str] | None, path("--candidates", "A list of texts; or repeat it, for one text each.")
    ] = None,
    translator: Annotated[str | None, path("--translator", "Who or what wrote them.")] = None,
    reference: Annotated[list[str] | None, path("--reference", "May be repeated.")] = None,
    mt: Annotated[str | None, path("--mt", "MT output, to make pairs.")] = None,
    post_edit: Annotated[str | None, path("--post-edit", "Its post-edit.")] = None,
    keep: Annotated[list[str] | None, path("--keep", "Keep this too; may be repeated.")] = None,
    merge: Annotated[bool, flag("--merge", "Rows with one source make one segment.")] = False,
    as_candidates: AsCandidates = False,
    style: Annotated[
        Literal["rows", "openai-batch"], option("--format", None, "vLLM's batches are OpenAI's.")
    ] = "rows",
    requests: Annotated[
        list[str] | None, input_file("--requests", "The batch's requests, for the prompts.")
    ] = None,
    prompt: Annotated[
        str | None, option("--prompt", "TEMPLATE", "The prompts' wording around {source}.")
    ] = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    json_as_text: JsonAsText = False,
) -> None:
    """JSON, JSONL or Parquet with your own field names, or an OpenAI or vLLM batch's results."""
    _run(readers.json, **locals())


@command(app, "mt-import nbest --source news.de news.nbest | consensus | mt-export text")
def nbest(
    stream: Stream,
    style: Annotated[
        Style, option("--format", None, "Marian's lists are in Moses' format.")
    ] = "auto",
    per_source: Annotated[
        int | None,
        option("--per-source", "N", "Plain text, N lines a segment.", min=1, max=MAX_CANDIDATES),
    ] = None,
    source: Annotated[str | None, input_file("--source", "One line for each segment.")] = None,
    reference: Annotated[list[str] | None, input_file("--reference", "May be repeated.")] = None,
    encoding: Encoding = "utf-8",
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    subwords: SubwordKind = None,
    lower_is_better: Annotated[bool, flag("--lower-is-better", "The scores are costs.")] = False,
) -> None:
    """Moses, Marian or fairseq n-best lists, or N lines for each source line."""
    _run(readers.nbest, **locals())


@command(app, "mt-import table --id SegID --text 'Turk_*' --translator 'WorkerID_*' wide.tsv")
def table(
    stream: Stream,
    id: Annotated[Columns, column("--id", "The segment's id.")] = None,
    source: Annotated[Columns, column("--source", "The source text.")] = None,
    text: Annotated[Columns, column("--text", "A candidate's text.")] = None,
    translator: Annotated[Columns, column("--translator", "Who translated it.")] = None,
    editor: Annotated[Columns, column("--editor", "Who edited it.")] = None,
    edit_of: Annotated[
        Columns, column("--edit-of", "Its original's id, translator or text.")
    ] = None,
    candidate_id: Annotated[Columns, column("--candidate-id", "The candidate's own id.")] = None,
    reference: Annotated[Columns, column("--reference", "A reference translation.")] = None,
    mt: Annotated[Columns, column("--mt", "MT output, to make pairs.")] = None,
    post_edit: Annotated[Columns, column("--post-edit", "Its post-edit.")] = None,
    keep: Annotated[Columns, column("--keep", "Keep as a text field.")] = None,
    keep_number: Annotated[Columns, column("--keep-number", "Keep as a number field.")] = None,
    columns_as_workers: Annotated[
        bool, flag("--columns-as-workers", "Each --text column's name is its translator.")
    ] = False,
    missing: Annotated[Columns, option("--missing", "TEXT", "A spelling of 'empty'.")] = None,
    edits: Annotated[list[str] | None, input_file("--edits", "A table of edits to join.")] = None,
    edits_id: Annotated[Columns, column("--edits-id", "Its segment ids.")] = None,
    edits_source: Annotated[Columns, column("--edits-source", "Or its source texts.")] = None,
    edits_of: Annotated[Columns, column("--edits-of", "What was edited, as --edit-of.")] = None,
    edits_text: Annotated[Columns, column("--edits-text", "The edited text.")] = None,
    edits_editor: Annotated[Columns, column("--edits-editor", "Who edited it.")] = None,
    references: Annotated[
        list[str] | None, input_file("--references", "A table to join by id.")
    ] = None,
    references_id: Annotated[Columns, column("--references-id", "Its ids.")] = None,
    references_text: Annotated[Columns, column("--references-text", "Its references.")] = None,
    quoting: Annotated[Quoting, option("--quoting", None, "How to read quotation marks.")] = "auto",
    delimiter: Annotated[
        str | None, option("--delimiter", "CHAR", "Default: tab, ',' or ';'.")
    ] = None,
    sheet: Annotated[str | None, option("--sheet", "NAME", "Which sheet of an xlsx file.")] = None,
    columns: Annotated[str | None, option("--columns", "A,B,...", "Names, if no header.")] = None,
    encoding: Encoding = "utf-8",
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    json_as_text: JsonAsText = False,
) -> None:
    """CSV, TSV or xlsx, long or wide. A COLUMN flag may be repeated, or given a glob."""
    _run(readers.table, **locals())


@command(
    app, "mt-import text --source news.de --candidate a=a.en --candidate b=b.en", reads_files=False
)
def text(
    stream: Stream,
    source: Annotated[str | None, input_file("--source", "The source sentences.")] = None,
    candidate: Annotated[
        list[str] | None, named_files("--candidate", "One worker's output; repeat.", "[NAME=]FILE")
    ] = None,
    reference: Annotated[list[str] | None, input_file("--reference", "May be repeated.")] = None,
    mt: Annotated[str | None, input_file("--mt", "MT output, to make pairs.")] = None,
    post_edit: Annotated[str | None, input_file("--post-edit", "Its post-edits.")] = None,
    encoding: Encoding = "utf-8",
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    subwords: SubwordKind = None,
    candidates: Annotated[
        list[str] | None, input_folder("--candidates", "A folder with a file for each system.")
    ] = None,
    field: Annotated[
        list[str] | None, named_files("--field", "Another field, such as doc.")
    ] = None,
) -> None:
    """Line-aligned files."""
    flags: dict[str, Any] = locals() | {
        "candidate": by_name("--candidate", candidate, False),
        "field": by_name("--field", field),
    }
    _run(readers.text, **flags)


@command(app, "mt-import tmx memory.tmx | consensus | mt-export tmx > cleaned.tmx")
def tmx(
    stream: Stream,
    pairs: Annotated[bool, flag("--pairs", "Write one pair for each target.")] = False,
    tags: Tags = "strip",
    source_lang: Annotated[
        str | None, option("--source-lang", "CODE", "Which text is the source. Default: srclang.")
    ] = None,
    target_lang: Annotated[
        str | None, option("--target-lang", "CODE", "Which is the target. Default: each other.")
    ] = None,
) -> None:
    """Translation memories, as pairs or as segments that merge the units with one source."""
    _run(readers.tmx, **locals())


@command(app, "mt-import wmt wmttest2022.de-en.all.xml | consensus | bleu-eval --by domain")
def wmt(
    stream: Stream,
    source_lang: SourceLang = None,
    target_lang: Annotated[
        str | None, option("--target-lang", "CODE", "Only this language's outputs.")
    ] = None,
    all: Annotated[bool, flag("--all", "Also the test suites and the canary.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """WMT's XML or SGML, as segments whose translators are the systems."""
    _run(readers.wmt, **locals())
