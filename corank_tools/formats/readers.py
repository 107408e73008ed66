"""One function for each format of mt-import(1). Its arguments are that format's flags."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from json import dumps
from typing import TYPE_CHECKING, Literal

from corank_tools.core.errors import RecordError, UsageError, at_most_one
from corank_tools.core.records import OWNED_FIELDS, Record
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.core.stream.sources import STANDARD_INPUT
from corank_tools.core.stream.text_files import Source, files_in
from corank_tools.formats.grouping import Keyed, joined, translators_of
from corank_tools.formats.json.batches import BatchImport
from corank_tools.formats.json.importer import JsonImport
from corank_tools.formats.json.records import FieldNames
from corank_tools.formats.lines import Imported, Located, Note, Reject, aligned_lines
from corank_tools.formats.plain_text import nbest as nbest_format
from corank_tools.formats.plain_text.subwords import Subwords, with_whole_words
from corank_tools.formats.tables.delimited import Quoting
from corank_tools.formats.tables.importer import TableImport
from corank_tools.formats.tables.opening import TableOptions
from corank_tools.formats.validation import validate, validate_lengths

if TYPE_CHECKING:  # these load only for their formats
    from corank_tools.formats.po.importer import PoImport
    from corank_tools.formats.xliff.importer import XliffImport

Lines = Iterator[bytes]  # of JSONL
Paths = dict[str, str]  # by name
Repeated = list[str] | None
Tags = Literal["strip", "keep"]
TABLE_ROLES = (
    *("id", "source", "text", "translator", "editor", "edit_of", "candidate_id", "reference"),
    *("mt", "post_edit", "keep", "keep_number", "references_id", "references_text"),
    *("edits_id", "edits_source", "edits_of", "edits_text", "edits_editor"),
)


@dataclass
class Inputs:
    """What every format takes: the files, the languages to set, and where messages go."""

    paths: Sequence[str]
    source_lang: str | None
    target_lang: str | None
    reject: Reject
    note: Note
    progress: Callable[[str, int], None] = lambda file, line: None
    _has_read_stdin: bool = False

    def open(self, path: str, encoding: str = "utf-8") -> Source:
        try:
            "a".encode(encoding, "surrogateescape")
        except (LookupError, UnicodeError):
            raise UsageError(f"--encoding: unknown encoding {encoding!r}") from None
        if path == STANDARD_INPUT:
            if self._has_read_stdin:
                raise UsageError("only one file can be standard input")
            self._has_read_stdin = True
        source = Source.of(path, encoding)
        # The name goes into ids and stores, and JSON cannot hold one that is not UTF-8.
        return source._replace(name=source.name.encode(errors="backslashreplace").decode())

    def open_all(self, paths: Iterable[str] | None, encoding: str = "utf-8") -> list[Source]:
        return [self.open(path, encoding) for path in paths or ()]

    def lines(
        self, imports: Iterable[Located], check: Callable[[Record], None] = validate
    ) -> Lines:
        languages = {"source_lang": self.source_lang, "target_lang": self.target_lang}
        given = {key: code for key, code in languages.items() if code}
        for file, line, record in imports:
            self.progress(file, line)
            try:
                check(record)
                yield encode_line(record | given if given else record)
            except RecordError as error:
                self.reject(file, line, str(error), dumps(record, ensure_ascii=False, default=str))


def table(
    inputs: Inputs,
    missing: Repeated,
    edits: Repeated,
    references: Repeated,
    columns_as_workers: bool,
    quoting: Quoting,
    delimiter: str | None,
    sheet: str | None,
    columns: str | None,
    encoding: str,
    json_as_text: bool,
    **roles: Repeated,
) -> Lines:
    """`roles` are the flags that name columns, as in `TABLE_ROLES`."""
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UsageError("--delimiter takes one character, or 'tab'")
    names = {role: patterns for role in TABLE_ROLES if (patterns := roles.get(role))}
    if "text" in names and ("mt" in names or "post_edit" in names):
        raise UsageError("give --text for segments, or --mt and --post-edit for pairs")

    def take(prefix: str) -> dict[str, list[str]]:
        own = [role for role in names if role.startswith(prefix)]
        return {role.removeprefix(prefix): names.pop(role) for role in own}

    edit_names, reference_names = take("edits_"), take("references_")
    if (edit_names and not edits) or (reference_names and not references):
        raise UsageError("an --edits-... or --references-... column needs its table")
    header = columns.split(",") if columns else None
    options = TableOptions(
        quoting, delimiter, sheet, header, missing or (), columns_as_workers, json_as_text
    )
    to_join = inputs.open_all(edits, encoding), inputs.open_all(references, encoding)
    importer = TableImport(
        names, edit_names, reference_names, *to_join, options, inputs.reject, inputs.note
    )
    return inputs.lines(importer.read(inputs.open_all(inputs.paths, encoding)))


def text(
    inputs: Inputs,
    source: str | None,
    candidate: Paths | None,
    candidates: Repeated,
    reference: Repeated,
    mt: str | None,
    post_edit: str | None,
    field: Paths | None,
    encoding: str,
    subwords: Subwords | None,
) -> Lines:
    files, added, references = candidate or {}, field or {}, reference or []
    others = [path for path in (source, *references, *added.values()) if path]
    for folder in candidates or ():
        files = _with_systems(files, folder, others, inputs.note)
    if (files and mt) or (post_edit and not mt) or not (files or mt or source):
        raise UsageError("give --candidate for segments, or --mt and --post-edit for pairs")
    if taken := added.keys() & (OWNED_FIELDS - {"id", "source_lang", "target_lang", "editor"}):
        raise UsageError(f"--field cannot set {min(taken)!r}, which has a meaning of its own")
    paths = {"source": source, "mt": mt, "post_edit": post_edit, **added}
    fields = {key: path for key, path in paths.items() if path}
    sources = inputs.open_all([*fields.values(), *references, *files.values()], encoding)

    def records() -> Iterator[Imported]:
        for number, lines in enumerate(aligned_lines(sources, inputs.reject), 1):
            if lines is not None:
                texts = iter(lines)
                record: Record = {"id": number, **dict(zip(fields, texts))}
                if references:
                    record["references"] = [next(texts) for _ in references]
                if not mt:
                    record["candidates"] = [{"text": next(texts), "translator": x} for x in files]
                yield Imported(sources[-1].name, number, record)

    return inputs.lines(with_whole_words(records(), subwords, inputs.note))


def _with_systems(files: Paths, folder: str, others: list[str], note: Note) -> Paths:
    """Add a folder's files, but not the source or references, which may be in it too."""
    taken = set(map(os.path.realpath, others))
    paths = [path for path in files_in(folder) if os.path.realpath(path) not in taken]
    if not paths:
        raise UsageError(f"--candidates: {folder!r} has no system's file")
    systems = {os.path.basename(path): path for path in paths}
    if twice := systems.keys() & files.keys():
        raise UsageError(f"duplicate candidate name {min(twice)!r}")
    note(f"{folder}: took {len(systems)} files as systems: {', '.join(systems)}")
    return files | systems


def nbest(
    inputs: Inputs,
    per_source: int | None,
    source: str | None,
    reference: Repeated,
    encoding: str,
    subwords: Subwords | None,
    lower_is_better: bool,
    style: nbest_format.Style = "auto",
) -> Lines:
    at_most_one(per_source=per_source, format=style != "auto")
    lists = inputs.open_all(inputs.paths, encoding)
    if per_source is None:
        segments = nbest_format.read_nbest(lists, style, inputs.reject)
    else:
        segments = nbest_format.read_blocks(lists, per_source, inputs.reject)
    segments = nbest_format.with_best_highest(segments, lower_is_better, inputs.note)
    files = inputs.open_all(filter(None, [source, *(reference or ())]), encoding)
    imports = nbest_format.with_texts(segments, files, bool(source), inputs.reject, inputs.note)
    return inputs.lines(with_whole_words(imports, subwords, inputs.note))


def json(
    inputs: Inputs,
    id: str | None,
    source: str | None,
    candidates: Repeated,
    translator: str | None,
    reference: Repeated,
    mt: str | None,
    post_edit: str | None,
    keep: Repeated,
    merge: bool,
    as_candidates: bool,
    requests: Repeated,
    prompt: str | None,
    json_as_text: bool,
    style: Literal["rows", "openai-batch"] = "rows",
) -> Lines:
    names = FieldNames(
        id, source, candidates or (), translator, reference or (), mt, post_edit, keep or ()
    )
    at_most_one(as_candidates=as_candidates, translator=translator)
    at_most_one(as_candidates=as_candidates, merge=merge)
    sources = inputs.open_all(inputs.paths)
    importer: JsonImport | BatchImport
    if style == "rows":
        if requests or prompt:
            raise UsageError("--requests and --prompt go with --format openai-batch")
        importer = JsonImport(names, merge, json_as_text, inputs.reject, inputs.note)
    elif id or candidates or translator or mt or post_edit:
        advice = "only --source, --reference and --keep apply"
        raise UsageError(f"a batch has its own ids and texts; {advice}")
    elif not requests and (names.paths() or prompt or merge):
        raise UsageError("these flags read the requests, so give --requests FILE")
    elif prompt is not None and prompt.count("{source}") != 1:
        raise UsageError("--prompt needs {source}, once")
    else:
        asked = inputs.open_all(requests)
        importer = BatchImport(names, asked, prompt, merge, inputs.reject, inputs.note)
    if not as_candidates:
        check = importer.validate if isinstance(importer, JsonImport) else validate
        return inputs.lines(importer.read(sources), check)

    def version(source: Source, translator: str) -> Iterator[Keyed]:
        for key, (file, line, record) in importer.read_version(source):
            record["candidates"] = [x | {"translator": translator} for x in record["candidates"]]
            yield key, (file, line, record)

    versions = map(version, sources, translators_of(sources))
    return inputs.lines(joined(versions, inputs.reject, inputs.note))


def xliff(
    inputs: Inputs,
    mt: Repeated,
    unedited: bool,
    proposals: bool,
    without_mt: bool,
    as_candidates: bool,
    tags: Tags,
    keep_space: bool,
) -> Lines:
    from corank_tools.formats.xliff.importer import XliffImport

    if proposals and not (unedited or as_candidates):
        raise UsageError("--proposals goes with --unedited or --as-candidates")
    importer = XliffImport(
        tags, unedited, without_mt, inputs.reject, inputs.note, keep_space, proposals
    )
    return _jobs(inputs, importer, mt, unedited, as_candidates)


def po(
    inputs: Inputs, mt: Repeated, unedited: bool, as_candidates: bool, source: str | None
) -> Lines:
    from corank_tools.formats.po.catalogue import Catalogue
    from corank_tools.formats.po.importer import PoImport

    wording = None if source is None else Catalogue.read(inputs.open(source))
    importer = PoImport(unedited, inputs.target_lang, inputs.reject, inputs.note, wording)
    return _jobs(inputs, importer, mt, unedited, as_candidates)


def _jobs(
    inputs: Inputs,
    importer: "XliffImport | PoImport",
    mt: Repeated,
    unedited: bool,
    as_candidates: bool,
) -> Lines:
    """`mt` has the files as they were before editing."""
    at_most_one(mt=mt, unedited=unedited)
    at_most_one(mt=mt, as_candidates=as_candidates)
    sources = inputs.open_all(inputs.paths)
    if mt and len(mt) not in (1, len(sources)):
        raise UsageError("give --mt once, or once for each file and in their order")
    befores = [inputs.open(mt[i % len(mt)]) if mt else None for i in range(len(sources))]
    files = zip(sources, _id_prefixes(sources), befores)
    pairs = (pair for each in files for pair in importer.read(*each))
    records = importer.as_candidates(sources) if as_candidates else pairs
    return inputs.lines(records, validate_lengths)


def _id_prefixes(sources: list[Source]) -> list[str]:
    paths = [source.name for source in sources]
    if len(set(paths)) < len(paths):
        raise UsageError("a file is named twice, so its ids would not be unique")
    names = [os.path.basename(path) for path in paths]
    return names if len(set(names)) == len(names) else paths


def tmx(inputs: Inputs, pairs: bool, tags: Tags) -> Lines:
    """Here the languages choose the texts, which keep the file's own codes."""
    from corank_tools.formats.tmx.importer import TmxImport

    importer = TmxImport(tags, inputs.source_lang, inputs.target_lang, inputs.reject, inputs.note)
    records = importer.read(inputs.open_all(inputs.paths), pairs)
    return replace(inputs, source_lang=None, target_lang=None).lines(records, validate_lengths)


def wmt(inputs: Inputs, all: bool, encoding: str) -> Lines:
    from corank_tools.formats.xml.wmt import WmtImport

    importer = WmtImport(inputs.target_lang, all, inputs.reject, inputs.note)
    return inputs.lines(importer.read(inputs.open_all(inputs.paths, encoding)), validate_lengths)
