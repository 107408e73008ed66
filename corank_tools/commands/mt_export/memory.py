from dataclasses import dataclass, replace
from typing import Annotated, Literal

from corank_tools.commands.common import command
from corank_tools.commands.flags import option, usage_error
from corank_tools.commands.mt_export.shared import (
    ROW_FLAGS,
    Fields,
    SourceLang,
    TargetLang,
    app,
    paths_in,
)
from corank_tools.core.records import Record, field, is_usable, name_of
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.tally import Tally
from corank_tools.export.fields import TARGET, cell_of
from corank_tools.export.rows import Rows, provenance
from corank_tools.formats.tmx import writer as tmx_format
from corank_tools.formats.xml.escaping import language_code
from corank_tools.text.markup import has_markup, tag_remover


@dataclass
class _Counts(Tally):
    empty: int = 0


@command(
    app,
    "mt-export tmx --source-lang ur --target-lang en selected.jsonl > memory.tmx",
    grouped=ROW_FLAGS,
    writes_jsonl=False,
)
def tmx(
    stream: Stream,
    rows: Rows,
    fields: Fields = None,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
    tags: Annotated[
        Literal["keep", "strip"], option("--tags", None, "The tags of records with markup.")
    ] = "keep",
) -> None:
    """A TMX 1.4 translation memory."""
    paths = paths_in(fields, ["source", TARGET])
    if len(paths) != 2:
        usage_error("--fields takes two for TMX: the source and the target")
    started = False

    def spell(record: Record, candidate: Record | None) -> tuple[str, bytes] | None:
        source, target = (cell_of(record, path, candidate) for path in paths)
        from_code = language_code(source_lang or record.get("source_lang"), "source")
        to_code = language_code(target_lang or record.get("target_lang"), "target")
        if not is_usable(target if tags == "keep" else tag_remover(record)(target)):
            stream.tally(_Counts).empty += 1
            return None
        if has_markup(record):
            from corank_tools.formats.tmx.inline import segs

            owner = candidate or field(record, "selected", None) or record
            codes = record.get("source_codes"), field(owner, "target_codes", None)
            source, target = segs(source, target, codes, tags == "keep")
        sides = (from_code, source), (to_code, target)
        about = provenance(record, candidate, paths[1])
        unit = tmx_format.unit(name_of(record.get("id")), *sides, about, has_markup(record))
        return from_code, unit

    def write(unit: tuple[str, bytes] | None) -> None:
        nonlocal started
        if unit is not None:
            stream.output.write(unit[1] if started else tmx_format.header(unit[0]) + unit[1])
            started = True

    replace(rows, lists_all_candidates=False).export(stream, spell, write, paths)
    if stream.passed:
        opening = b"" if started else tmx_format.header(tmx_format.ANY_LANGUAGE)
        stream.output.write(opening + tmx_format.FOOTER)
    stream.warn_if_any(stream.tally(_Counts).empty, "left out records with no target text")
