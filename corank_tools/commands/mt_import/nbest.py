from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.file_flags import input_file
from corank_tools.commands.flags import flag, option
from corank_tools.commands.mt_import.shared import (
    Encoding,
    SourceLang,
    Sources,
    SubwordKind,
    TargetLang,
    app,
    write_imported,
)
from corank_tools.core.errors import at_most_one
from corank_tools.core.limits import MAX_CANDIDATES
from corank_tools.core.stream.engine import Stream
from corank_tools.formats.plain_text.nbest import (
    Style,
    read_blocks,
    read_nbest,
    with_aligned_files,
    with_best_highest,
)
from corank_tools.formats.plain_text.subwords import with_whole_words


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
    at_most_one(per_source=per_source, format=style != "auto")
    opened = Sources(encoding)
    lists = [opened(path) for path in stream.paths]
    if per_source is None:
        segments = read_nbest(lists, style, stream.reject)
    else:
        segments = read_blocks(lists, per_source, stream.reject)
    segments = with_best_highest(segments, lower_is_better, stream.note)
    references = [opened(path) for path in reference or []]
    imports = with_aligned_files(
        segments, opened(source) if source else None, references, stream.reject, stream.note
    )
    write_imported(
        stream, with_whole_words(imports, subwords, stream.note), source_lang, target_lang
    )
