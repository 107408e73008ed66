from typing import Annotated

from corank_tools.binqe.pairs import write_pairs
from corank_tools.commands.common import command
from corank_tools.commands.flags import flag
from corank_tools.core.stream.engine import Stream


@command("consensus crowd.jsonl | edit-pairs --selected | binqe-features | binqe-label")
def edit_pairs(
    stream: Stream,
    selected: Annotated[bool, flag("One pair for each winner and its raw translation.")] = False,
) -> None:
    """Write one pair for each edit in the segments."""
    write_pairs(stream, selected)
