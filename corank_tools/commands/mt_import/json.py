from typing import Annotated, Any, Literal

from corank_tools.commands.common import command
from corank_tools.commands.file_flags import input_file
from corank_tools.commands.flags import flag, option, usage_error
from corank_tools.commands.mt_import.shared import (
    AsCandidates,
    JsonAsText,
    SourceLang,
    Sources,
    TargetLang,
    app,
    write_imported,
)
from corank_tools.core.errors import at_most_one
from corank_tools.core.stream.engine import Stream
from corank_tools.formats.json.batch_results import BatchImport
from corank_tools.formats.json.fields import FieldNames
from corank_tools.formats.json.importer import JsonImport
from corank_tools.formats.versions import credited, joined, translators_of


def path(name: str, description: str) -> Any:
    return option(name, "FIELD", description)


@command(app, "mt-import json samples.parquet --source en --candidates outputs | consensus")
def json(
    stream: Stream,
    id_: Annotated[str | None, path("--id", "The row's id.")] = None,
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
    names = FieldNames(
        id_, source, candidates or (), translator, reference or (), mt, post_edit, keep or ()
    )
    at_most_one(as_candidates=as_candidates, translator=translator)
    at_most_one(as_candidates=as_candidates, merge=merge)
    opened = Sources("utf-8")
    sources = list(map(opened, stream.paths))
    if style == "rows":
        if requests or prompt:
            usage_error("--requests and --prompt go with --format openai-batch")
        rows = JsonImport(names, merge, stream.reject, stream.note, json_as_text)
        imports, versions = rows.read(sources), [rows.version(one) for one in sources]
    else:
        if id_ or candidates or translator or mt or post_edit:
            usage_error(
                "a batch has its own ids and texts; only --source, --reference and --keep apply"
            )
        if not requests and (names.paths() or prompt or merge):
            usage_error("these flags read the requests, so give --requests FILE")
        importer = BatchImport(names, prompt, merge, stream.reject, stream.note)
        asked = list(map(opened, requests or ()))
        imports, versions = (
            importer.read(sources, asked),
            [importer.version(one, asked) for one in sources],
        )
    if as_candidates:
        imports = joined(
            map(credited, versions, translators_of(sources)), stream.reject, stream.note
        )
    write_imported(stream, imports, source_lang, target_lang)
