from typing import Annotated

from corank_tools.commands.asking import LlmFlags, asking_flags
from corank_tools.commands.common import command
from corank_tools.commands.flags import option
from corank_tools.core.sampling import share_in
from corank_tools.core.stream.engine import Stream
from corank_tools.llm.edit import Editor


@command(
    "consensus crowd.jsonl | mt-edit --base-url $URL --llm $MODEL --worst 25% | mt-export tsv",
    grouped=(asking_flags,),
)
def mt_edit(
    stream: Stream,
    asking: LlmFlags,
    worst: Annotated[
        str | None, option("SHARE", "Edit only those that need it most, as 25%.")
    ] = None,
) -> None:
    """Let a language model post-edit each segment's winner, or each pair's mt."""
    asking.run(Editor, stream, worst=share_in("--worst", worst))
