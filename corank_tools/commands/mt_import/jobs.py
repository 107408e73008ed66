import os
from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.file_flags import input_file
from corank_tools.commands.flags import flag, usage_error
from corank_tools.commands.mt_import.shared import (
    AsCandidates,
    SourceLang,
    Sources,
    Tags,
    TargetLang,
    app,
    write_imported,
)
from corank_tools.core.errors import at_most_one
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.validation import validate_lengths

Before = Annotated[
    list[str] | None, input_file("--mt", "The file before editing; one, or one for each.")
]
Unedited = Annotated[bool, flag("--unedited", "The targets are MT output, not edits.")]


def _names(sources: list[Source]) -> list[str]:
    """They start the ids."""
    names = [os.path.basename(source.name) for source in sources]
    if len(set(names)) < len(names):
        names = [source.name for source in sources]
    if len(set(names)) < len(names):
        usage_error("a file is named twice, so its ids would not be unique")
    return [name.encode(errors="backslashreplace").decode() for name in names]


def _files(stream: Stream, mt: list[str] | None) -> tuple[list[Source], list[Source | None]]:
    """The inputs, and each as it was before editing."""
    opened = Sources("utf-8")
    sources = list(map(opened, stream.paths))
    if mt and len(mt) not in (1, len(sources)):
        usage_error("give --mt once, or once for each file and in their order")
    return sources, [opened(mt[i % len(mt)]) if mt else None for i in range(len(sources))]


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
    from corank_tools.formats.xliff.importer import XliffImport

    at_most_one(mt=mt, unedited=unedited)
    at_most_one(mt=mt, as_candidates=as_candidates)
    if proposals and not (unedited or as_candidates):
        usage_error("--proposals goes with --unedited or --as-candidates")
    sources, befores = _files(stream, mt)
    importer = XliffImport(
        tags, unedited, without_mt, stream.reject, stream.note, keep_space, proposals
    )
    pairs = (
        pair for each in zip(sources, _names(sources), befores) for pair in importer.read(*each)
    )
    records = importer.as_candidates(sources) if as_candidates else pairs
    write_imported(stream, records, source_lang, target_lang, validate_lengths)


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
    from corank_tools.formats.po.catalogue import Catalogue
    from corank_tools.formats.po.importer import PoImport

    at_most_one(mt=mt, unedited=unedited)
    at_most_one(mt=mt, as_candidates=as_candidates)
    sources, befores = _files(stream, mt)
    wording = None if source is None else Catalogue.read(Source.of(source))
    importer = PoImport(unedited, target_lang, stream.reject, stream.note, wording)
    pairs = (
        pair for each in zip(sources, _names(sources), befores) for pair in importer.read(*each)
    )
    records = importer.as_candidates(sources) if as_candidates else pairs
    write_imported(stream, records, source_lang, target_lang, validate_lengths)
