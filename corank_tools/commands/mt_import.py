from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from corank_tools.commands.common import command, command_group
from corank_tools.commands.flags import by_name, flag, input_file, input_folder, named_files, option
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.core.stream.engine import Stream
from corank_tools.formats import readers
from corank_tools.formats.plain_text.nbest import Style
from corank_tools.formats.plain_text.subwords import Subwords
from corank_tools.formats.tables.delimited import Quoting

mt_import = command_group(
    "Read tables, text, n-best lists, JSON, XLIFF, PO, TMX or WMT's XML into segments or pairs.",
    "mt-import table batch.csv | consensus | mt-export tsv > corpus.tsv",
)

Columns = list[str] | None
Encoding = Annotated[str, option("NAME", "Of all input.")]
SourceLang = Annotated[str | None, option("CODE", "Set source_lang.")]
TargetLang = Annotated[str | None, option("CODE", "Set target_lang.")]
JsonAsText = Annotated[bool, flag("A text that looks like JSON is just a text.")]
Tags = Annotated[readers.Tags, flag("What becomes of inline tags.")]
AsCandidates = Annotated[bool, flag("Each file is one translator's version of the same job.")]
SubwordKind = Annotated[Subwords | None, flag("Join the pieces of words.")]
Before = Annotated[list[str] | None, input_file("The file before editing; one, or one for each.")]
Unedited = Annotated[bool, flag("The targets are MT output, not edits.")]


column, path = partial(option, "COLUMN"), partial(option, "FIELD")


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


@command("mt-import xliff job/*.mxliff | binqe-features | binqe-label --model builtin", mt_import)
def xliff(
    stream: Stream,
    mt: Before = None,
    unedited: Unedited = False,
    proposals: Annotated[
        bool, flag("Where an unedited target is empty, take the proposal.")
    ] = False,
    without_mt: Annotated[bool, flag("Keep segments that have no proposal.")] = False,
    as_candidates: AsCandidates = False,
    tags: Tags = "strip",
    keep_space: Annotated[bool, flag("Keep line breaks and spaces.")] = False,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """XLIFF 1.2 or 2.x, and the files of Phrase, Trados and memoQ, as pairs."""
    _run(readers.xliff, **locals())


@command("mt-import po --as-candidates a.po b.po c.po | consensus", mt_import)
def po(
    stream: Stream,
    mt: Before = None,
    unedited: Unedited = False,
    as_candidates: AsCandidates = False,
    source: Annotated[
        str | None, input_file("The source language's catalogue, if msgids are keys.")
    ] = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """The catalogues of gettext, as pairs."""
    _run(readers.po, **locals())


@command("mt-import json samples.parquet --source en --candidates outputs | consensus", mt_import)
def json(
    stream: Stream,
    id: Annotated[str | None, path("The row's id.")] = None,
    source: Annotated[str | None, path("The source text.")] = None,
    candidates: Annotated[
        list[str] | None, path("A list of texts; or repeat it, for one text each.")
    ] = None,
    translator: Annotated[str | None, path("Who or what wrote them.")] = None,
    reference: Annotated[list[str] | None, path("May be repeated.")] = None,
    mt: Annotated[str | None, path("MT output, to make pairs.")] = None,
    post_edit: Annotated[str | None, path("Its post-edit.")] = None,
    keep: Annotated[list[str] | None, path("Keep this too; may be repeated.")] = None,
    merge: Annotated[bool, flag("Rows with one source make one segment.")] = False,
    as_candidates: AsCandidates = False,
    style: Annotated[
        Literal["rows", "openai-batch"], flag("vLLM's batches are OpenAI's.", name="--format")
    ] = "rows",
    requests: Annotated[
        list[str] | None, input_file("The batch's requests, for the prompts.")
    ] = None,
    prompt: Annotated[
        str | None, option("TEMPLATE", "The prompts' wording around {source}.")
    ] = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    json_as_text: JsonAsText = False,
) -> None:
    """JSON, JSONL or Parquet with your own field names, or an OpenAI or vLLM batch's results."""
    _run(readers.json, **locals())


@command("mt-import nbest --source news.de news.nbest | consensus | mt-export text", mt_import)
def nbest(
    stream: Stream,
    style: Annotated[Style, flag("Marian's lists are in Moses' format.", name="--format")] = "auto",
    per_source: Annotated[
        int | None, option("N", "Plain text, N lines a segment.", min=1, max=MAX_CANDIDATES)
    ] = None,
    source: Annotated[str | None, input_file("One line for each segment.")] = None,
    reference: Annotated[list[str] | None, input_file("May be repeated.")] = None,
    encoding: Encoding = "utf-8",
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    subwords: SubwordKind = None,
    lower_is_better: Annotated[bool, flag("The scores are costs.")] = False,
) -> None:
    """Moses, Marian or fairseq n-best lists, or N lines for each source line."""
    _run(readers.nbest, **locals())


@command("mt-import table --id SegID --text 'Turk_*' --translator 'WorkerID_*' wide.tsv", mt_import)
def table(
    stream: Stream,
    id: Annotated[Columns, column("The segment's id.")] = None,
    source: Annotated[Columns, column("The source text.")] = None,
    text: Annotated[Columns, column("A candidate's text.")] = None,
    translator: Annotated[Columns, column("Who translated it.")] = None,
    editor: Annotated[Columns, column("Who edited it.")] = None,
    edit_of: Annotated[Columns, column("Its original's id, translator or text.")] = None,
    candidate_id: Annotated[Columns, column("The candidate's own id.")] = None,
    reference: Annotated[Columns, column("A reference translation.")] = None,
    mt: Annotated[Columns, column("MT output, to make pairs.")] = None,
    post_edit: Annotated[Columns, column("Its post-edit.")] = None,
    keep: Annotated[Columns, column("Keep as a text field.")] = None,
    keep_number: Annotated[Columns, column("Keep as a number field.")] = None,
    columns_as_workers: Annotated[
        bool, flag("Each --text column's name is its translator.")
    ] = False,
    missing: Annotated[Columns, option("TEXT", "A spelling of 'empty'.")] = None,
    edits: Annotated[list[str] | None, input_file("A table of edits to join.")] = None,
    edits_id: Annotated[Columns, column("Its segment ids.")] = None,
    edits_source: Annotated[Columns, column("Or its source texts.")] = None,
    edits_of: Annotated[Columns, column("What was edited, as --edit-of.")] = None,
    edits_text: Annotated[Columns, column("The edited text.")] = None,
    edits_editor: Annotated[Columns, column("Who edited it.")] = None,
    references: Annotated[list[str] | None, input_file("A table to join by id.")] = None,
    references_id: Annotated[Columns, column("Its ids.")] = None,
    references_text: Annotated[Columns, column("Its references.")] = None,
    quoting: Annotated[Quoting, flag("How to read quotation marks.")] = "auto",
    delimiter: Annotated[str | None, option("CHAR", "Default: tab, ',' or ';'.")] = None,
    sheet: Annotated[str | None, option("NAME", "Which sheet of an xlsx file.")] = None,
    columns: Annotated[str | None, option("A,B,...", "Names, if no header.")] = None,
    encoding: Encoding = "utf-8",
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    json_as_text: JsonAsText = False,
) -> None:
    """CSV, TSV or xlsx, long or wide. A COLUMN flag may be repeated, or given a glob."""
    _run(readers.table, **locals())


@command(
    "mt-import text --source news.de --candidate a=a.en --candidate b=b.en",
    mt_import,
    reads_files=False,
)
def text(
    stream: Stream,
    source: Annotated[str | None, input_file("The source sentences.")] = None,
    candidate: Annotated[
        list[str] | None, named_files("One worker's output; repeat.", "[NAME=]FILE")
    ] = None,
    reference: Annotated[list[str] | None, input_file("May be repeated.")] = None,
    mt: Annotated[str | None, input_file("MT output, to make pairs.")] = None,
    post_edit: Annotated[str | None, input_file("Its post-edits.")] = None,
    encoding: Encoding = "utf-8",
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    subwords: SubwordKind = None,
    candidates: Annotated[
        list[str] | None, input_folder("A folder with a file for each system.")
    ] = None,
    field: Annotated[list[str] | None, named_files("Another field, such as doc.")] = None,
) -> None:
    """Line-aligned files."""
    flags: dict[str, Any] = locals() | {
        "candidate": by_name("--candidate", candidate, False),
        "field": by_name("--field", field),
    }
    _run(readers.text, **flags)


@command("mt-import tmx memory.tmx | consensus | mt-export tmx > cleaned.tmx", mt_import)
def tmx(
    stream: Stream,
    pairs: Annotated[bool, flag("Write one pair for each target.")] = False,
    tags: Tags = "strip",
    source_lang: Annotated[
        str | None, option("CODE", "Which text is the source. Default: srclang.")
    ] = None,
    target_lang: Annotated[
        str | None, option("CODE", "Which is the target. Default: each other.")
    ] = None,
) -> None:
    """Translation memories, as pairs or as segments that merge the units with one source."""
    _run(readers.tmx, **locals())


@command("mt-import wmt wmttest2022.de-en.all.xml | consensus | bleu-eval --by domain", mt_import)
def wmt(
    stream: Stream,
    source_lang: SourceLang = None,
    target_lang: Annotated[str | None, option("CODE", "Only this language's outputs.")] = None,
    all: Annotated[bool, flag("Also the test suites and the canary.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """WMT's XML or SGML, as segments whose translators are the systems."""
    _run(readers.wmt, **locals())
