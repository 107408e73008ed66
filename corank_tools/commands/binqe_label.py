from typing import Annotated

from corank_tools.binqe.classifier import ClassifierName
from corank_tools.binqe.labelling import label_pairs, load_labeller
from corank_tools.commands.common import Report, SaveModel, Seed, command, write_report
from corank_tools.commands.flags import flag, input_file, option
from corank_tools.core.errors import at_most_one
from corank_tools.core.stream.engine import Stream


@command("binqe-features edits.jsonl | binqe-label --report report.json > labelled.jsonl")
def binqe_label(
    stream: Stream,
    classifier: Annotated[ClassifierName, flag("What to train.")] = "svm",
    threshold: Annotated[
        str | None, option("RULE", "Label +1 where 'FIELD<=VALUE' or 'FIELD>=VALUE' holds.")
    ] = None,
    model: Annotated[
        str | None, input_file("Apply a saved model; do not train.", "FILE|builtin")
    ] = None,
    save_model: SaveModel = None,
    report: Report = None,
    seed: Seed = 0,
) -> None:
    """Label each MT output useful (+1) or useless (-1) from its post-edit."""
    at_most_one(threshold=threshold, model=model, save_model=save_model)
    saved = None if model is None else load_labeller(model)
    found = label_pairs(stream, classifier, threshold, saved, save_model, seed)
    write_report(report, found, stream)
