from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import option, output_file
from corank_tools.core.stream.engine import Stream
from corank_tools.selection.rounds.asking import ask
from corank_tools.text._wording import tab_separated


@command("consensus round1.jsonl round2.jsonl | mt-ask --budget 500 --workers invite.txt")
def mt_ask(
    stream: Stream,
    budget: Annotated[
        int | None, option("N", "Ask about this many. Default: all worth it.", min=0)
    ] = None,
    workers: Annotated[str | None, output_file("Write whom to invite, best first.")] = None,
    gold: Annotated[int, option("N", "Add settled segments, to test new workers.", min=0)] = 0,
    seed: Annotated[int, option("N", "Draws the pilot, and breaks ties.")] = 0,
) -> None:
    """Write the segments that most need one more answer, the most needy first."""
    invited = ask(stream, budget, gold, seed)
    if workers is not None:
        if stream.passed and not invited:
            stream.note("warning: no answer names its translator, so --workers lists nobody")
        stream.save(workers, [tab_separated([name]) for name in invited])
