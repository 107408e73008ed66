from typing import Annotated

from corank_tools.commands.asking import LlmFlags, asking_flags
from corank_tools.commands.common import command
from corank_tools.commands.flags import option
from corank_tools.core.stream.engine import Stream
from corank_tools.llm.judge import Judge


@command(
    "mt-judge --base-url $URL --llm $MODEL --sample 30 systems.jsonl | consensus",
    grouped=(asking_flags,),
)
def mt_judge(
    stream: Stream,
    asking: LlmFlags,
    sample: Annotated[int | None, option("N", "Read only this many records.")] = None,
    shortlist: Annotated[
        int | None, option("K", "Read only each segment's best texts, by score.")
    ] = None,
    seed: Annotated[int, option("N", "Draws the sample and the order.")] = Judge.seed,
) -> None:
    """Let a language model read each translation for meaning, and add its score."""
    asking.run(Judge, stream, sample=sample, shortlist=shortlist, seed=seed)
