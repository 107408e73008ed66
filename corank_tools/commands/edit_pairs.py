from typing import Annotated

from corank_tools.binqe import pairs
from corank_tools.commands.common import command, flag, new_app
from corank_tools.core.records import Record
from corank_tools.core.stream.engine import Stream

app = new_app()


@command(app, "consensus crowd.jsonl | edit-pairs --selected | binqe-features | binqe-label")
def edit_pairs(
    stream: Stream,
    selected: Annotated[
        bool, flag("--selected", "One pair for each winner and its raw translation.")
    ] = False,
) -> None:
    """Write one pair for each edit in the segments."""

    def split(record: Record) -> list[Record]:
        made, skipped = pairs.winner_pair(record) if selected else pairs.edit_pairs(record)
        stream.tally["skipped"] += skipped
        return made

    stream.transform(split)
    if skipped := stream.tally["skipped"]:
        what = "segments with no winner or no original" if selected else "blank or orphaned edits"
        stream.note(f"warning: skipped {what}: {skipped}")
