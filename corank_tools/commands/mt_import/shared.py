from collections.abc import Callable, Iterable
from json import dumps
from typing import Annotated, Literal

from corank_tools.commands.common import new_app
from corank_tools.commands.flags import flag, option, usage_error
from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sources import STANDARD_INPUT
from corank_tools.core.stream.text_files import Source
from corank_tools.formats.lines import Located
from corank_tools.formats.plain_text.subwords import Subwords
from corank_tools.formats.validation import validate

app = new_app(
    "Read tables, text, n-best lists, JSON, XLIFF, PO, TMX or WMT's XML into segments or pairs.",
    "mt-import table batch.csv | consensus | mt-export tsv > corpus.tsv",
)


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name, "surrogateescape")
    except (LookupError, UnicodeError):
        usage_error(f"unknown encoding {name!r}")
    return name


Encoding = Annotated[str, option("--encoding", "NAME", "Of all input.", callback=_check_encoding)]
SourceLang = Annotated[str | None, option("--source-lang", "CODE", "Set source_lang.")]
TargetLang = Annotated[str | None, option("--target-lang", "CODE", "Set target_lang.")]
JsonAsText = Annotated[bool, flag("--json-as-text", "A text that looks like JSON is just a text.")]
Tags = Annotated[Literal["strip", "keep"], option("--tags", None, "What becomes of inline tags.")]
AsCandidates = Annotated[
    bool, flag("--as-candidates", "Each file is one translator's version of the same job.")
]
SubwordKind = Annotated[Subwords | None, option("--subwords", None, "Join the pieces of words.")]


class Sources:
    """Makes a `Source` of each path, and sees that standard input is used only once."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._stdin_taken = False

    def __call__(self, path: str) -> Source:
        if path == STANDARD_INPUT:
            if self._stdin_taken:
                usage_error("only one file can be standard input")
            self._stdin_taken = True
        return Source.of(path, self._encoding)


def write_imported(
    stream: Stream,
    imports: Iterable[Located],
    source_lang: str | None,
    target_lang: str | None,
    check: Callable[[Record], None] = validate,
) -> None:
    languages = {"source_lang": source_lang, "target_lang": target_lang}
    given = {key: code for key, code in languages.items() if code}
    for file, line, record in imports:
        stream.progress(file, line)
        try:
            check(record)
            stream.output.write(encode_line(record | given if given else record))
            stream.passed += 1
        except RecordError as error:
            stream.reject(file, line, str(error), dumps(record, ensure_ascii=False, default=str))
    stream.files.has_input |= stream.passed > 0
