from typing import Annotated

from corank_tools.commands.common import command, write_report
from corank_tools.commands.flags import flag, input_file, output_file
from corank_tools.core.stream.engine import Stream
from corank_tools.duplicates.workflow import Dedup, Side, dedup_lines


@command("mt-dedup --against test.de checked.jsonl | mt-export tsv > train.tsv")
def mt_dedup(
    stream: Stream,
    side: Annotated[Side, flag("What must be the same in a copy.")] = "both",
    against: Annotated[
        list[str] | None,
        input_file("Drop any text of this JSONL, TSV or text file; may be repeated."),
    ] = None,
    exact: Annotated[bool, flag("Case, spacing and punctuation count too.")] = False,
    report: Annotated[str | None, output_file("Write the counts and examples, as JSON.")] = None,
) -> None:
    """Keep the best copy of each pair or selected segment, and drop what a test set has."""
    found = Dedup(stream, side, against or (), exact).run()
    write_report(report, found, stream)
    for line in dedup_lines(found):
        stream.note(line)
