"""The flags of the commands that learn a model."""

from typing import Annotated

from corank_tools.commands.file_flags import output_file
from corank_tools.commands.flags import option
from corank_tools.core.records import Record
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.jsonl import encode_line

SaveModel = Annotated[str | None, output_file("--save-model", "Save what was learnt, as JSON.")]
Report = Annotated[str | None, output_file("--report", "Write counts and accuracy, as JSON.")]
Seed = Annotated[int, option("--seed", "N", "For the training sample and its folds.")]


def write_report(path: str | None, report: Record, stream: Stream) -> None:
    if path is not None:
        stream.save(path, [encode_line(report)])
