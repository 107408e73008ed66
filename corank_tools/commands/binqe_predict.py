from typing import Annotated

from corank_tools.binqe import prediction
from corank_tools.binqe.classifier import ClassifierName
from corank_tools.binqe.workflow import learn_predictor, predict_pairs
from corank_tools.commands.common import (
    at_most_one,
    command,
    flag,
    input_file,
    new_app,
    option,
    usage_error,
)
from corank_tools.commands.learning import Report, SaveModel, Seed, write_report
from corank_tools.stream import models
from corank_tools.stream.engine import Stream
from corank_tools.stream.sources import STANDARD_INPUT

app = new_app()


@command(app, "binqe-predict --train labelled.jsonl new.jsonl > judged.jsonl")
def binqe_predict(
    stream: Stream,
    train: Annotated[str | None, input_file("--train", "Labelled pairs to learn from.")] = None,
    features: Annotated[
        str | None, option("--features", "FIELD", "Use these numbers, not the built-in features.")
    ] = None,
    classifier: Annotated[
        ClassifierName, option("--classifier", None, "What to train.")
    ] = "logistic",
    target: Annotated[
        str | None, option("--target", "FIELD", "Learn this number, not the label.")
    ] = None,
    lower_is_better: Annotated[
        bool, flag("--lower-is-better", "The --target is a cost, such as HTER or seconds.")
    ] = False,
    no_checks: Annotated[bool, flag("--no-checks", "Do not refuse junk outright.")] = False,
    model: Annotated[str | None, input_file("--model", "Apply a saved model.")] = None,
    save_model: SaveModel = None,
    report: Report = None,
    seed: Seed = 0,
) -> None:
    """Predict whether new MT output is useful (+1) or useless (-1), with no post-edit."""
    at_most_one(model=model, train=train)
    at_most_one(model=model, save_model=save_model)
    if lower_is_better and (target is None or model is not None):
        usage_error("--lower-is-better goes with --train and --target")
    if model is not None:
        predictor = models.load_model(model, "binqe-predict", prediction.Predictor)
        if features not in (None, predictor.features_field):
            usage_error(f"the model was not trained on --features {features}")
        if target not in (None, predictor.target and predictor.target.field):
            usage_error(f"the model was not trained on --target {target}")
    elif train is None:
        usage_error("give --train LABELLED or --model FILE")
    elif train == STANDARD_INPUT and STANDARD_INPUT in stream.paths:
        usage_error("standard input cannot be both --train and the input")
    else:
        predictor = learn_predictor(
            stream.beside(train), features, classifier, seed, target, lower_is_better
        )
    predictor.checks = predictor.checks and not no_checks
    if save_model is not None:
        stream.save(save_model, predictor.encoded())
    write_report(report, predict_pairs(stream, predictor, reads_labels=report is not None), stream)
