import os
from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.file_flags import (
    by_name,
    files_in,
    input_file,
    input_folder,
    named_files,
)
from corank_tools.commands.flags import usage_error
from corank_tools.commands.mt_import.shared import (
    Encoding,
    SourceLang,
    Sources,
    SubwordKind,
    TargetLang,
    app,
    write_imported,
)
from corank_tools.core.records import OWNED_FIELDS
from corank_tools.core.stream.engine import Stream
from corank_tools.formats.plain_text.parallel import read_parallel_text
from corank_tools.formats.plain_text.subwords import with_whole_words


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
    files = by_name("--candidate", candidate, False)
    others = [source, *(reference or ()), *(added := by_name("--field", field)).values()]
    for folder in candidates or ():
        files = _with_systems(files, folder, [path for path in others if path], stream)
    if (files and mt) or (post_edit and not mt) or not (files or mt or source):
        usage_error("give --candidate for segments, or --mt and --post-edit for pairs")
    if taken := added.keys() & (OWNED_FIELDS - {"id", "source_lang", "target_lang", "editor"}):
        usage_error(f"--field cannot set {min(taken)!r}, which has a meaning of its own")
    opened = Sources(encoding)
    workers = {name: opened(path) for name, path in files.items()}
    paths = {"source": source, "mt": mt, "post_edit": post_edit, **added}
    fields = {key: opened(path) for key, path in paths.items() if path}
    references = [opened(path) for path in reference or []]
    imports = read_parallel_text(fields, references, workers, stream.reject)
    write_imported(
        stream, with_whole_words(imports, subwords, stream.note), source_lang, target_lang
    )


def _with_systems(
    files: dict[str, str], folder: str, others: list[str], stream: Stream
) -> dict[str, str]:
    """The source and the references may lie among the systems, and must not compete."""
    taken = set(map(os.path.realpath, others))
    paths = [path for path in files_in(folder) if os.path.realpath(path) not in taken]
    if not paths:
        usage_error(f"--candidates: {folder!r} has no system's file")
    systems = {os.path.basename(path): path for path in paths}
    if twice := systems.keys() & files.keys():
        usage_error(f"duplicate candidate name {min(twice)!r}")
    stream.note(f"{folder}: took {len(systems)} files as systems: {', '.join(systems)}")
    return files | systems
