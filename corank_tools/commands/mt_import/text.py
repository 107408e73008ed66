from typing import Annotated

from corank_tools.commands.common import command, input_file, usage_error
from corank_tools.commands.file_flags import by_name, named_files
from corank_tools.commands.mt_import.shared import (
    Encoding,
    SourceLang,
    Sources,
    TargetLang,
    app,
    write_imported,
)
from corank_tools.formats.parallel_text import read_parallel_text
from corank_tools.stream.engine import Stream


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
) -> None:
    """Line-aligned files."""
    if bool(candidate) == bool(mt) or (candidate and post_edit):
        usage_error("give --candidate for segments, or --mt and --post-edit for pairs")
    opened = Sources(encoding)
    workers = {
        name: opened(path) for name, path in by_name("--candidate", candidate, False).items()
    }
    paths = {"source": source, "mt": mt, "post_edit": post_edit}
    fields = {key: opened(path) for key, path in paths.items() if path}
    references = [opened(path) for path in reference or []]
    imports = read_parallel_text(fields, references, workers, stream.reject)
    write_imported(stream, imports, source_lang, target_lang)
