"""The three BinQE commands from end to end."""

from corank_tools.binqe import labelling, prediction
from corank_tools.binqe.classifier import Classifier, ClassifierName, sign
from corank_tools.errors import InputError, UsageError, at_most_one
from corank_tools.records import Record, label_of
from corank_tools.sampling import Reservoir
from corank_tools.stream.corpus import Corpus
from corank_tools.stream.models import load_model


def load_labeller(path: str) -> Classifier:
    """From a file, or the one that is called ``builtin``."""
    file = str(labelling.BUILTIN_MODEL) if path == "builtin" else path
    return load_model(file, Classifier.COMMAND, Classifier)


def label_pairs(
    corpus: Corpus,
    classifier: ClassifierName = "svm",
    threshold: str | None = None,
    model: Classifier | None = None,
    save_model: str | None = None,
    seed: int = 0,
) -> Record:
    """Write each pair with its label, and return the report."""
    at_most_one(threshold=threshold, model=model, save_model=save_model)

    def add_label(record: Record) -> Record:
        record["label"], record["label_score"] = labeller(record)
        corpus.tally[labelling.tally_key(record)] += 1
        return record

    if threshold is not None:
        try:
            labeller = labelling.by_threshold(threshold)
        except InputError as error:
            raise UsageError(f"--threshold: {error}") from None
        corpus.transform(add_label)
    elif model is not None:
        labeller = labelling.by_classifier(model)
        corpus.transform(add_label)
    else:
        sample = Reservoir[labelling.Example](labelling.SAMPLE_ROWS, seed)
        corpus.gather(labelling.example_of, sample.add, spool=True)
        if corpus.passed or save_model:
            model = labelling.train_labeller(sample.items(), classifier, corpus.jobs)
            if save_model is not None:
                corpus.save(save_model, model.encoded())
            labeller = labelling.by_classifier(model)
            corpus.replay(lambda _, record: add_label(record))
    return labelling.label_report(corpus.tally, model)


def learn_predictor(
    labelled: Corpus, features: str | None, classifier: ClassifierName, seed: int
) -> prediction.Predictor:
    rows = prediction.TrainingRows(features)
    sample = Reservoir[prediction.TrainingRow](prediction.SAMPLE_ROWS, seed)
    labelled.gather(rows.measure, lambda row: sample.add(rows.check(row)))
    return prediction.train_predictor(sample.items(), features, classifier, labelled.jobs)


def predict_pairs(corpus: Corpus, predictor: prediction.Predictor, reads_labels: bool) -> Record:
    """Write each pair with its prediction, and return the report."""
    scorer = predictor.scorer()

    def predict(record: Record) -> Record:
        label = label_of(record) if reads_labels and record.get("label") is not None else None
        score = scorer(record)
        record["predicted"], record["predicted_score"] = sign(score), score
        corpus.tally[label, sign(score)] += 1
        return record

    corpus.transform(predict)
    return prediction.prediction_report(corpus.tally, predictor.classifier)
