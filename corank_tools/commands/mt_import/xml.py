from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import flag, option
from corank_tools.commands.mt_import.shared import (
    Encoding,
    SourceLang,
    Sources,
    Tags,
    app,
    write_imported,
)
from corank_tools.core.stream.engine import Stream
from corank_tools.formats.validation import validate_lengths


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
    from corank_tools.formats.tmx.importer import TmxImport

    importer = TmxImport(tags, source_lang, target_lang, stream.reject, stream.note)
    records = importer.read(list(map(Sources("utf-8"), stream.paths)), pairs)
    write_imported(stream, records, None, None, validate_lengths)


@command(app, "mt-import wmt wmttest2022.de-en.all.xml | consensus | bleu-eval --by domain")
def wmt(
    stream: Stream,
    source_lang: SourceLang = None,
    target_lang: Annotated[
        str | None, option("--target-lang", "CODE", "Only this language's outputs.")
    ] = None,
    all_: Annotated[bool, flag("--all", "Also the test suites and the canary.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """WMT's XML or SGML, as segments whose translators are the systems."""
    from corank_tools.formats.xml.wmt import WmtImport

    importer = WmtImport(target_lang, all_, stream.reject, stream.note)
    segments = importer.read(list(map(Sources(encoding), stream.paths)))
    write_imported(stream, segments, source_lang, target_lang, validate_lengths)
