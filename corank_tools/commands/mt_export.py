from typing import Annotated, Literal

from corank_tools.commands.common import command, flag, new_app, option, output_file, usage_error
from corank_tools.formats import tmx as tmx_format
from corank_tools.formats.export import TARGET, Filter, cell_of, plain_line
from corank_tools.records import Record, is_usable, name_of
from corank_tools.stream.engine import Stream

app = new_app(
    "Write selected segments or pairs as a corpus.",
    "consensus crowd.jsonl | mt-export tsv > corpus.tsv",
)

Fields = Annotated[
    list[str] | None,
    option("--fields", "FIELD,...", "What to write. 'target' is selected.text or post_edit."),
]
Label = Annotated[Literal["+1", "1", "-1"] | None, option("--label", None, "Keep only this label.")]
LabelField = Annotated[str, option("--label-field", "FIELD", "Where --label looks.")]
MinConfidence = Annotated[
    float | None, option("--min-confidence", "X", "Keep only rows this confident.", min=0, max=1)
]


def _paths(fields: list[str] | None, default: list[str]) -> list[str]:
    return [path.strip() for group in fields or default for path in group.split(",")]


@command(
    app, "mt-export text --min-confidence 0.4 --source-out corpus.ur selected.jsonl > corpus.en"
)
def text(
    stream: Stream,
    fields: Fields = None,
    source_out: Annotated[
        str | None, output_file("--source-out", "Write the same rows' sources here.")
    ] = None,
    label: Label = None,
    label_field: LabelField = "label",
    min_confidence: MinConfidence = None,
) -> None:
    """One line for each record."""
    wanted = Filter(int(label) if label else None, label_field, min_confidence)
    paths = _paths(fields, [TARGET])
    sources = None if source_out is None else stream.files.growing(source_out)

    def spell(record: Record) -> tuple[bytes, bytes]:
        if not wanted.keeps(record):
            return b"", b""
        source = b"" if sources is None else plain_line([cell_of(record, "source")])
        return source, plain_line([cell_of(record, path) for path in paths])

    def write(lines: tuple[bytes, bytes]) -> None:
        stream.output.write(lines[1])
        if sources is not None:
            sources.write(lines[0])

    try:
        stream.gather(spell, write)
    finally:
        if sources is not None:
            sources.flush()


@command(app, "mt-export tsv --fields id,source,target --header selected.jsonl > corpus.tsv")
def tsv(
    stream: Stream,
    fields: Fields = None,
    header: Annotated[bool, flag("--header", "Start with the fields' names.")] = False,
    spreadsheet: Annotated[
        bool, flag("--spreadsheet", "Put ' before a cell that a spreadsheet would interpret.")
    ] = False,
    label: Label = None,
    label_field: LabelField = "label",
    min_confidence: MinConfidence = None,
) -> None:
    """Tab-separated fields, never quoted."""
    wanted = Filter(int(label) if label else None, label_field, min_confidence)
    paths = _paths(fields, ["source", TARGET])
    opening = [plain_line(paths)] if header else []

    def spell(record: Record) -> bytes:
        if not wanted.keeps(record):
            return b""
        return plain_line([cell_of(record, path) for path in paths], spreadsheet)

    stream.gather(
        spell, lambda line: stream.output.write(opening.pop() + line if opening else line)
    )


@command(app, "mt-export tmx --source-lang ur --target-lang en selected.jsonl > memory.tmx")
def tmx(
    stream: Stream,
    fields: Fields = None,
    source_lang: Annotated[
        str | None, option("--source-lang", "CODE", "Default: the record's.")
    ] = None,
    target_lang: Annotated[
        str | None, option("--target-lang", "CODE", "Default: the record's.")
    ] = None,
    label: Label = None,
    label_field: LabelField = "label",
    min_confidence: MinConfidence = None,
) -> None:
    """A TMX 1.4 translation memory."""
    wanted = Filter(int(label) if label else None, label_field, min_confidence)
    paths = _paths(fields, ["source", TARGET])
    if len(paths) != 2:
        usage_error("--fields takes two for TMX: the source and the target")
    started = False

    def spell(record: Record) -> tuple[str, bytes] | None:
        if not wanted.keeps(record):
            return None
        source, target = (cell_of(record, path) for path in paths)
        from_code = tmx_format.language_code(source_lang or record.get("source_lang"), "source")
        to_code = tmx_format.language_code(target_lang or record.get("target_lang"), "target")
        if not is_usable(target):
            stream.tally["empty"] += 1
            return None
        name = name_of(record.get("id"))
        return from_code, tmx_format.unit(name, (from_code, source), (to_code, target))

    def write(unit: tuple[str, bytes] | None) -> None:
        nonlocal started
        if unit is not None:
            stream.output.write(unit[1] if started else tmx_format.header(unit[0]) + unit[1])
            started = True

    stream.gather(spell, write)
    if stream.passed:
        opening = b"" if started else tmx_format.header(tmx_format.ANY_LANGUAGE)
        stream.output.write(opening + tmx_format.FOOTER)
    if stream.tally["empty"]:
        stream.note(f"warning: left out records with no target text: {stream.tally['empty']}")
