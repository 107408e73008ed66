from typing import Annotated

from corank_tools.checks.summary import lines_of
from corank_tools.checks.workflow import Cleaning, load_relatedness
from corank_tools.commands.checking import GlossaryFile, Ignore, glossary_at
from corank_tools.commands.common import SaveModel, command, write_report
from corank_tools.commands.flags import flag, input_file, option, output_file
from corank_tools.core.stream.engine import Stream


@command("mt-check corpus.jsonl | mt-export tsv > clean.tsv")
def mt_check(
    stream: Stream,
    repair: Annotated[bool, flag("Take off a model's wrappers, and undo mojibake.")] = False,
    glossary: GlossaryFile = None,
    ignore: Ignore = None,
    strict: Annotated[
        bool, flag("List every fault and violation, and end with status 1 if any.")
    ] = False,
    relatedness: Annotated[
        bool, flag("Score each pair; find misaligned and shifted lines.")
    ] = False,
    model: Annotated[
        str | None, input_file("Apply a saved model of relatedness; do not learn.")
    ] = None,
    save_model: SaveModel = None,
    seed: Annotated[int, option("N", "For the sample that relatedness learns from.")] = 0,
    report: Annotated[str | None, output_file("Write the counts and examples, as JSON.")] = None,
) -> None:
    """Mark the translations that are junk, in segments or pairs, and count each fault."""
    saved = None if model is None else load_relatedness(model)
    terms = glossary_at(glossary, stream)
    cleaning = Cleaning(
        stream, repair, relatedness, saved, save_model, seed, terms, ignore or (), strict
    )
    found = cleaning.run()
    write_report(report, found, stream)
    if problems := cleaning.problems():
        stream.status = 1
        for line in (*problems, f"problems: {len(problems):,}"):
            stream.say(line)
    else:
        for line in lines_of(found):
            stream.note(line)
