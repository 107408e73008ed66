from typing import Annotated, Any

from corank_tools.commands.common import command
from corank_tools.commands.file_flags import input_file
from corank_tools.commands.flags import flag, option, usage_error
from corank_tools.commands.mt_import.shared import (
    Encoding,
    JsonAsText,
    SourceLang,
    Sources,
    TargetLang,
    app,
    write_imported,
)
from corank_tools.core.stream.engine import Stream
from corank_tools.formats.tables.delimited import Quoting
from corank_tools.formats.tables.edits import EditsTable
from corank_tools.formats.tables.importer import TableImport
from corank_tools.formats.tables.opening import TableOptions
from corank_tools.formats.tables.reader import Names, TableReader
from corank_tools.formats.tables.references import ReferencesTable

Columns = list[str] | None


def column(name: str, description: str) -> Any:
    return option(name, "COLUMN", description)


def _given(**names: Columns) -> Names:
    return {role.rstrip("_"): patterns for role, patterns in names.items() if patterns}


@command(app, "mt-import table --id SegID --text 'Turk_*' --translator 'WorkerID_*' wide.tsv")
def table(
    stream: Stream,
    id_: Annotated[Columns, column("--id", "The segment's id.")] = None,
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
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        usage_error("--delimiter takes one character, or 'tab'")
    if text and (mt or post_edit):
        usage_error("give --text for segments, or --mt and --post-edit for pairs")
    # fmt: off
    names = _given(
        id_=id_, source=source, text=text, translator=translator, editor=editor, edit_of=edit_of,
        candidate_id=candidate_id, reference=reference, mt=mt, post_edit=post_edit, keep=keep,
        keep_number=keep_number,
    )
    # fmt: on
    edit_names = _given(
        id_=edits_id, source=edits_source, of=edits_of, text=edits_text, editor=edits_editor
    )
    reference_names = _given(id_=references_id, text=references_text)
    if (edit_names and not edits) or (reference_names and not references):
        usage_error("an --edits-... or --references-... column needs its table")

    opened = Sources(encoding)
    reader = TableReader(missing or (), stream.reject, stream.note, json_as_text)
    options = TableOptions(quoting, delimiter, sheet, columns.split(",") if columns else None)
    importer = TableImport(reader, options, names, columns_as_workers)
    joined = TableOptions(quoting, delimiter)
    importer.edits = [
        EditsTable(reader, opened(path), joined, edit_names, names) for path in edits or ()
    ]
    importer.references = [
        ReferencesTable(reader, opened(path), joined, reference_names, names)
        for path in references or ()
    ]
    write_imported(
        stream, importer.read([opened(path) for path in stream.paths]), source_lang, target_lang
    )
