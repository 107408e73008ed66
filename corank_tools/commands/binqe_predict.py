from typing import Annotated

from corank_tools.binqe.classifier import ClassifierName
from corank_tools.binqe.prediction import Predictor
from corank_tools.binqe.workflow import Prediction
from corank_tools.commands.common import Report, SaveModel, Seed, command, write_report
from corank_tools.commands.flags import flag, input_file, option
from corank_tools.core.errors import at_most_one
from corank_tools.core.sampling import share_in
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.models import load_model


@command("binqe-predict --train labelled.jsonl new.jsonl > judged.jsonl")
def binqe_predict(
    stream: Stream,
    train: Annotated[str | None, input_file("Labelled pairs to learn from.")] = None,
    risk: Annotated[
        str | None, option("SHARE", "Add route: at most this share of accepted rows needs editing.")
    ] = None,
    accept_hter: Annotated[
        float | None, option("X", "The most editing that an accepted row may need. Default: 0.")
    ] = None,
    audit: Annotated[
        int | None, option("N", "The rows to draw for the audit. Default: 400.")
    ] = None,
    audited: Annotated[str | None, input_file("The audit rows, with their post-edits.")] = None,
    no_audit: Annotated[
        bool, flag("Assume that the job is like the training rows, and accept now.")
    ] = False,
    features: Annotated[
        str | None, option("FIELD", "Use these numbers, not the built-in features.")
    ] = None,
    classifier: Annotated[ClassifierName, flag("What to train.")] = "logistic",
    target: Annotated[str | None, option("FIELD", "Learn this number, not the label.")] = None,
    lower_is_better: Annotated[
        bool, flag("The --target is a cost, such as HTER or seconds.")
    ] = False,
    no_checks: Annotated[bool, flag("Do not refuse junk outright.")] = False,
    model: Annotated[str | None, input_file("Apply a saved model.")] = None,
    save_model: SaveModel = None,
    report: Report = None,
    seed: Seed = 0,
) -> None:
    """Predict whether new MT output is useful (+1) or useless (-1), with no post-edit."""
    at_most_one(model=model, train=train)
    at_most_one(model=model, save_model=save_model)
    prediction = Prediction(
        None if train is None else stream.beside(train),
        None if model is None else load_model(model, Predictor),
        features,
        classifier,
        target,
        lower_is_better,
        no_checks,
        share_in("--risk", risk),
        accept_hter,
        seed,
        audit,
        None if audited is None else stream.beside(audited),
        no_audit,
    )
    write_report(report, prediction.run(stream, save_model, report is not None), stream)
