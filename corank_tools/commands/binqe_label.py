from typing import Annotated

from corank_tools.binqe import labelling
from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.commands.common import at_most_one, command, new_app, option, usage_error
from corank_tools.commands.learning import Report, SaveModel, Seed, write_report
from corank_tools.errors import InputError
from corank_tools.records import Record
from corank_tools.sampling import Reservoir
from corank_tools.stream import models
from corank_tools.stream.engine import Stream

app = new_app()


@command(app, "binqe-features edits.jsonl | binqe-label --report report.json > labelled.jsonl")
def binqe_label(
    stream: Stream,
    classifier: Annotated[ClassifierName, option("--classifier", None, "What to train.")] = "svm",
    threshold: Annotated[
        str | None,
        option("--threshold", "RULE", "Label +1 where 'FIELD<=VALUE' or 'FIELD>=VALUE' holds."),
    ] = None,
    model: Annotated[
        str | None, option("--model", "FILE|builtin", "Apply a saved model; do not train.")
    ] = None,
    save_model: SaveModel = None,
    report: Report = None,
    seed: Seed = 0,
) -> None:
    """Label each MT output useful (+1) or useless (-1) from its post-edit."""
    at_most_one(threshold=threshold, model=model, save_model=save_model)
    trained: Classifier | None = None

    def add_label(record: Record) -> Record:
        record["label"], record["label_score"] = labeller(record)
        stream.tally[labelling.tally_key(record)] += 1
        return record

    if threshold is not None:
        try:
            labeller = labelling.by_threshold(threshold)
        except InputError as error:
            usage_error(f"--threshold: {error}")
        stream.transform(add_label)
    elif model is not None:
        path = str(labelling.BUILTIN_MODEL) if model == "builtin" else model
        trained = models.load_model(path, "binqe-label", Classifier)
        labeller = labelling.by_classifier(trained)
        stream.transform(add_label)
    else:
        sample = Reservoir[labelling.Example](labelling.SAMPLE_ROWS, seed)
        stream.gather(labelling.example_of, sample.add, spool=True)
        if stream.passed or save_model:
            trained = labelling.train_labeller(sample.items(), classifier, stream.jobs)
            if save_model is not None:
                models.save_model(save_model, "binqe-label", trained)
            labeller = labelling.by_classifier(trained)
            stream.replay(lambda _, record: add_label(record))
    write_report(report, labelling.label_report(stream.tally, trained))
