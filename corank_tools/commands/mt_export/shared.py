"""The flags that choose the rows and the fields, in every format."""

import os
from dataclasses import replace
from typing import Annotated, Literal

from corank_tools.commands.common import new_app
from corank_tools.commands.flags import flag, option, usage_error
from corank_tools.core.shares import share_in
from corank_tools.core.stream.engine import Stream
from corank_tools.export.budget import Budget
from corank_tools.export.fields import Filter
from corank_tools.export.rows import Rows

app = new_app(
    "Write selected segments or pairs as a corpus.",
    "consensus crowd.jsonl | mt-export tsv > corpus.tsv",
)

Fields = Annotated[
    list[str] | None,
    option("--fields", "FIELD,...", "What to write. 'target' is the translation."),
]
Label = Annotated[Literal["+1", "1", "-1"] | None, option("--label", None, "Keep only this label.")]
SourceLang = Annotated[str | None, option("--source-lang", "CODE", "Default: the record's.")]
TargetLang = Annotated[str | None, option("--target-lang", "CODE", "Default: the record's.")]
LabelField = Annotated[str, option("--label-field", "FIELD", "Where --label looks.")]
MinConfidence = Annotated[
    float | None, option("--min-confidence", "X", "Keep only rows this confident.", min=0, max=1)
]


def record_flags(
    label: Label = None,
    label_field: LabelField = "label",
    min_confidence: MinConfidence = None,
    best: Annotated[
        str | None, option("--best", "SHARE", "Keep the best, by pair_score or confidence, as 50%.")
    ] = None,
    worst: Annotated[str | None, option("--worst", "SHARE", "Keep the worst.")] = None,
    drop_faults: Annotated[bool, flag("--drop-faults", "Leave no line or text for junk.")] = False,
) -> Rows:
    wanted = Filter(int(label) if label else None, label_field, min_confidence)
    return Rows(wanted, Budget(share_in("--best", best), share_in("--worst", worst)), drop_faults)


def corpus_flags(
    rows: Rows,
    keep_faults: Annotated[
        bool, flag("--keep-faults", "Write junk and unfinished texts too.")
    ] = False,
    words: Annotated[
        int | None, option("--words", "N", "Keep the best rows, up to N source words.", min=1)
    ] = None,
) -> Rows:
    return replace(rows, keep_faults=keep_faults, budget=replace(rows.budget, words=words))


def candidate_flags(
    rows: Rows,
    candidates: Annotated[bool, flag("--candidates", "A row for each candidate.")] = False,
    top: Annotated[
        int | None, option("--top", "K", "A row for each of the K best distinct ones.", min=1)
    ] = None,
) -> Rows:
    return replace(rows, candidates=candidates, top=top)


RECORD_FLAGS, ROW_FLAGS = (record_flags,), (record_flags, corpus_flags, candidate_flags)


def paths_in(fields: list[str] | None, default: list[str]) -> list[str]:
    return [path.strip() for group in fields or default for path in group.split(",")]


def named_paths_in(fields: list[str] | None, default: list[str]) -> dict[str, str]:
    """By column. NAME=FIELD gives one a name of its own."""
    paths = paths_in(fields, default)
    named = {path.partition("=")[0]: path.split("=", 1)[-1] for path in paths}
    if len(named) < len(paths):
        usage_error("--fields names a column twice")
    return named


def refuse_terminal(stream: Stream, what: str) -> None:
    if os.isatty(stream.output.descriptor):
        usage_error(f"{what} is not text; redirect it, or give --output FILE")
