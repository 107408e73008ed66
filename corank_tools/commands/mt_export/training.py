from dataclasses import replace
from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import flag, option, usage_error
from corank_tools.commands.mt_export.shared import RECORD_FLAGS, ROW_FLAGS, app, named_paths_in
from corank_tools.core.records import Record
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.export.fields import TARGET, cell_of, value_of
from corank_tools.export.preferences import Preferences, Rejected, export_preferences
from corank_tools.export.prompts import check_template, filled, message
from corank_tools.export.rows import Rows

Prompt = Annotated[str, option("--prompt", "TEMPLATE", "Each {FIELD} in it is filled in.")]


@command(
    app,
    "mt-export chat --prompt 'Translate into {target_language}: {source}' checked.jsonl",
    grouped=ROW_FLAGS,
)
def chat(
    stream: Stream,
    rows: Rows,
    prompt: Prompt = "{source}",
    fields: Annotated[list[str] | None, option("--fields", "FIELD,...", "More to write.")] = None,
) -> None:
    """JSONL of messages, as TRL's SFT trainer reads it."""
    check_template(prompt)
    if "messages" in (paths := named_paths_in(fields, [])):
        usage_error("--fields cannot name a column messages")

    def spell(record: Record, candidate: Record | None) -> bytes:
        asked, answer = filled(prompt, record), cell_of(record, TARGET, candidate)
        more = {name: value_of(record, path, candidate) for name, path in paths.items()}
        return encode_line(
            {"messages": [message("user", asked), message("assistant", answer)]} | more
        )

    replace(rows, lists_all_candidates=False).export(stream, spell, stream.output.write)


@command(
    app,
    "mt-export preferences --conversational --prompt 'Into German: {source}' selected.jsonl",
    grouped=RECORD_FLAGS,
)
def preferences(
    stream: Stream,
    rows: Rows,
    prompt: Prompt = "{source}",
    conversational: Annotated[bool, flag("--conversational", "Write chat messages.")] = False,
    min_margin: Annotated[
        float | None,
        option("--min-margin", "X", "The least gap in scores. Default for a judge's: 20.", min=0),
    ] = None,
    judged_only: Annotated[bool, flag("--judged-only", "Only segments that a judge read.")] = False,
    rejected: Annotated[Rejected, option("--rejected", None, "Which loser to take.")] = "plausible",
    allow_faults: Annotated[bool, flag("--allow-faults", "The rejected one may be junk.")] = False,
    fields: Annotated[
        list[str] | None,
        option("--fields", "FIELD,...", "More to write, such as margin or rejected.translator."),
    ] = None,
) -> None:
    """JSONL of prompt, chosen and rejected, as TRL reads it."""
    paths = named_paths_in(fields, [])
    pairing = Preferences(prompt, min_margin, rejected, allow_faults, conversational, judged_only)
    if paths.keys() & {"prompt", "chosen", "rejected"}:
        usage_error("--fields cannot name a column prompt, chosen or rejected")
    export_preferences(stream, rows, pairing, paths, stream.output.write)
