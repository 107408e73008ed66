from typing import Annotated

from corank_tools.checks.verdict import REVIEW_BELOW
from corank_tools.commands.common import command
from corank_tools.commands.file_flags import input_file
from corank_tools.commands.flags import flag, option, usage_error
from corank_tools.commands.mt_export.shared import (
    RECORD_FLAGS,
    SourceLang,
    TargetLang,
    app,
    refuse_terminal,
)
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.text_files import Source
from corank_tools.export.deliveries import Deliveries
from corank_tools.export.fields import TARGET
from corank_tools.export.rows import Rows

Into = Annotated[str | None, input_file("--into", "Write a copy of this file, with the targets.")]
Overwrite = Annotated[bool, flag("--overwrite", "Replace finished translations too.")]
Target = Annotated[str, option("--target", "FIELD", "The translation to write.")]
ReviewBelow = Annotated[
    float,
    option("--review-below", "X", "A winner with less confidence needs review.", min=0, max=1),
]


def _check(into: str | None, overwrite: bool) -> None:
    if overwrite and into is None:
        usage_error("--overwrite goes with --into")


def _write_copy(stream: Stream, copy: bytes, name: str) -> None:
    """A job may have nothing to import. But a failed stage gives no input either."""
    if stream.passed or not stream.files.would_replace(stream.output):
        stream.output.write(copy)
    if not stream.passed:
        stream.note(f"warning: there were no records, so no target of {name} has changed")


@command(
    app,
    "mt-export xliff --into job.xlf routed.jsonl > routed.xlf",
    grouped=RECORD_FLAGS,
    writes_jsonl=False,
)
def xliff(
    stream: Stream,
    rows: Rows,
    into: Into = None,
    overwrite: Overwrite = False,
    target: Target = TARGET,
    review_below: ReviewBelow = REVIEW_BELOW,
    source_lang: SourceLang = None,
    target_lang: TargetLang = None,
) -> None:
    """Targets, states and notes, in a copy of your own job or in a new XLIFF file."""
    from corank_tools.formats.xliff.job import Job
    from corank_tools.formats.xliff.new_file import NewFile

    _check(into, overwrite)
    deliveries = Deliveries(target, review_below, into or "")
    if into is None:
        file = NewFile(source_lang, target_lang, stream.output.write)
        deliveries.export(stream, rows, file)
        if stream.passed:
            file.finish()
        return
    job = Job(Source.of(into), overwrite, target_lang, stream.note)
    if job.document.is_package:
        refuse_terminal(stream, "a zip")
    deliveries.export(stream, rows, job)
    _write_copy(stream, job.as_bytes(), into)


@command(
    app,
    "mt-export po --into messages.pot selected.jsonl > de.po",
    grouped=RECORD_FLAGS,
    writes_jsonl=False,
)
def po(
    stream: Stream,
    rows: Rows,
    into: Into = None,
    overwrite: Overwrite = False,
    target: Target = TARGET,
    review_below: ReviewBelow = REVIEW_BELOW,
    target_lang: TargetLang = None,
) -> None:
    """Translations for gettext, in a copy of your own .po or .pot file, or in a new one."""
    from corank_tools.formats.po.catalogue import Catalogue
    from corank_tools.formats.po.job import Job

    _check(into, overwrite)
    catalogue = None if into is None else Catalogue.read(Source.of(into))
    job = Job(catalogue, overwrite, target_lang, stream.note)
    Deliveries(target, review_below, into or "").export(stream, rows, job)
    if into is not None:
        _write_copy(stream, job.as_bytes(), into)
    elif stream.passed:
        stream.output.write(job.as_bytes())
