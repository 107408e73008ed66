from typing import Annotated

from corank_tools.commands.common import at_most_one, command, input_file, option
from corank_tools.commands.mt_import.shared import (
    Encoding,
    SourceLang,
    Sources,
    TargetLang,
    app,
    write_imported,
)
from corank_tools.formats.nbest import Style, read_blocks, read_nbest, with_aligned_files
from corank_tools.limits import MAX_CANDIDATES
from corank_tools.stream.engine import Stream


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
) -> None:
    """Moses, Marian or fairseq n-best lists, or N lines for each source line."""
    at_most_one(per_source=per_source, format=style != "auto")
    opened = Sources(encoding)
    lists = [opened(path) for path in stream.paths]
    if per_source is None:
        segments = read_nbest(lists, style, stream.reject)
    else:
        segments = read_blocks(lists, per_source, stream.reject)
    references = [opened(path) for path in reference or []]
    imports = with_aligned_files(
        segments, opened(source) if source else None, references, stream.reject, stream.note
    )
    write_imported(stream, imports, source_lang, target_lang)
