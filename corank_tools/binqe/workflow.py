"""The three BinQE commands from end to end."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field

from corank_tools.binqe import labelling, routing_report
from corank_tools.binqe.audit import AUDIT_ROWS
from corank_tools.binqe.classifier import Classifier, ClassifierName
from corank_tools.binqe.features import note_from_scratch
from corank_tools.binqe.prediction import Predicted, Predictor, prediction_report
from corank_tools.binqe.predictor_training import (
    MIN_JUDGED,
    SAMPLE_ROWS,
    seems_reversed,
    train_predictor,
)
from corank_tools.binqe.returned import Returned
from corank_tools.binqe.router import Audited, Drawing, Router, Unaudited
from corank_tools.binqe.routing import Routing
from corank_tools.binqe.routing_report import RouteCounts
from corank_tools.binqe.rows import TrainingRow, TrainingRows
from corank_tools.checks.faults import write_faults
from corank_tools.core.derived import forget_results
from corank_tools.core.errors import InputError, UsageError, at_most_one
from corank_tools.core.records import Record, label_of
from corank_tools.core.sampling import Reservoir
from corank_tools.core.states import was_not_edited
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.core.stream.models import load_model
from corank_tools.core.translations import JUDGE

_FEW_ROWS = 20
_JUDGE_NEEDS = f"run mt-judge on at least {MIN_JUDGED} training sentences, good and poor"


@dataclass
class _Counts(Tally):
    from_scratch: int = 0
    machine_edits: int = 0
    unused_signals: int = 0
    unused_judge: int = 0
    unrelated: int = 0
    rows: int = 0
    labels: Counter[tuple[int, float | None]] = field(default_factory=Counter)
    predictions: Counter[tuple[int | None, int]] = field(default_factory=Counter)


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
        if was_not_edited(record):
            corpus.tally(_Counts).from_scratch += 1
            return {key: x for key, x in record.items() if key not in ("label", "label_score")}
        record["label"], record["label_score"] = labeller(record)
        corpus.tally(_Counts).machine_edits += "machine_edit" in record
        corpus.tally(_Counts).labels[labelling.label_and_hter(record)] += 1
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
            _warn_if_near_chance(corpus, model, "do the references differ from the post-edits?")
            if save_model is not None:
                corpus.save(save_model, model.encoded())
            labeller = labelling.by_classifier(model)
            corpus.replay(lambda _, record: add_label(record))
    from_scratch = corpus.tally(_Counts).from_scratch
    note_from_scratch(corpus, from_scratch, "given no label")
    report = labelling.label_report(corpus.tally(_Counts).labels, model)
    if machine_edits := corpus.tally(_Counts).machine_edits:
        corpus.report(f"labels that rest on a language model's edit: {machine_edits:,}")
        report["machine_edits"] = machine_edits
    return report | {"from_scratch": from_scratch}


def _warn_if_near_chance(corpus: Corpus, classifier: Classifier, advice: str) -> None:
    if classifier.is_near_chance():
        corpus.note(
            f"warning: cross-validation is near chance (accuracy {classifier.cv_accuracy:.2f} on "
            f"{classifier.training_rows:,} rows), so the results mean little; {advice}"
        )


def learn_predictor(
    labelled: Corpus,
    features: str | None,
    classifier: ClassifierName,
    seed: int,
    target: str | None = None,
    lower_is_better: bool = False,
) -> Predictor:
    reader, sample = TrainingRows(features, target), Reservoir[TrainingRow](SAMPLE_ROWS, seed)

    def measure(record: Record) -> TrainingRow | None:
        if was_not_edited(record):
            labelled.tally(_Counts).from_scratch += 1
            return None
        return reader.measure(record)

    labelled.gather(measure, lambda row: sample.add(row and reader.check(row)))
    note_from_scratch(labelled, labelled.tally(_Counts).from_scratch, "left out of training")
    rows = sample.items()
    predictor = train_predictor(rows, features, classifier, labelled.jobs, target, lower_is_better)
    advice = "add rows" if features or predictor.signals else "add rows, or mt-signals' signals"
    if predictor.with_judge is None or predictor.with_judge.is_near_chance():
        _warn_if_near_chance(labelled, predictor.classifier, advice)
    rare = {name for row in rows for name in row.numbers} - {*predictor.signals}
    if rare and features is None:
        labelled.note(f"warning: too few training rows have the signals {', '.join(sorted(rare))}")
    if predictor.with_judge is None and (read := sum(row.judge is not None for row in rows)):
        labelled.note(f"warning: only {read} training rows have signals.{JUDGE}; {_JUDGE_NEEDS}")
    if seems_reversed(predictor, rows):
        labelled.note(
            f"warning: the translations that fit their sources best have the worst {target}; "
            f"{'drop' if lower_is_better else 'if it is a cost, give'} --lower-is-better"
        )
    return predictor


@dataclass
class Prediction:
    """binqe-predict(1). The fields are its flags, and are checked at once."""

    train: Corpus | None = None
    model: Predictor | None = None
    features: str | None = None
    classifier: ClassifierName = "logistic"
    target: str | None = None
    lower_is_better: bool = False
    no_checks: bool = False
    risk: float | None = None
    accept_hter: float | None = None
    seed: int = 0
    audit: int | None = None
    audited: Corpus | None = None
    no_audit: bool = False

    def __post_init__(self) -> None:
        model = self.model
        at_most_one(audit=self.audit is not None, no_audit=self.no_audit)
        at_most_one(audited=self.audited, no_audit=self.no_audit)
        if self.audit is not None and not (type(self.audit) is int and self.audit > 0):
            raise UsageError("--audit takes a number of rows, such as 400")
        at_most_one(model=model, train=self.train)
        if self.lower_is_better and (self.target is None or model is not None):
            raise UsageError("--lower-is-better goes with --train and --target")
        if model is None and self.train is None:
            raise UsageError("give --train LABELLED or --model FILE")
        if model and self.features not in (None, model.features_field):
            raise UsageError(f"the model was not trained on --features {self.features}")
        if model and self.target not in (None, model.target and model.target.field):
            raise UsageError(f"the model was not trained on --target {self.target}")
        if self.risk is not None and not 0 < self.risk < 1:
            raise UsageError("--risk takes a share between 0 and 100%, such as 20% or 0.2")
        if self.accept_hter is not None and not 0 <= self.accept_hter < 1:
            raise UsageError("--accept-hter takes an HTER of at least 0 and under 1, such as 0.3")
        is_routed = self.risk is not None or (model and model.routing)
        for name in ("accept_hter", "audit", "audited"):
            if getattr(self, name) is not None and not is_routed:
                raise UsageError(f"--{name.replace('_', '-')} goes with --risk")

    def run(self, corpus: Corpus, save_model: str | None, reads_labels: bool) -> Record:
        """Write each pair with its prediction, and return the report."""
        if self.train is None:
            assert self.model is not None
            predictor = copy(self.model)
        else:
            learning = (self.features, self.classifier, self.seed, self.target)
            predictor = learn_predictor(self.train, *learning, self.lower_is_better)
        predictor.checks = predictor.checks and not self.no_checks
        predictor.routing = self._routing(predictor) or predictor.routing
        if save_model is not None:
            corpus.save(save_model, predictor.encoded())
        return predict_pairs(corpus, predictor, self._router(predictor), reads_labels)

    def _router(self, predictor: Predictor) -> Router | None:
        if (routing := predictor.routing) is None:
            return None
        if self.no_audit:
            return Unaudited(predictor, routing)
        if self.audited is None:
            return Drawing(predictor, routing, self.audit or AUDIT_ROWS, self.seed)
        flags = {"risk": self.risk, "accept_hter": self.accept_hter}
        stated = {name: value for name, value in flags.items() if value is not None}
        return Audited(predictor, routing, Returned(self.audited), stated)

    def _routing(self, predictor: Predictor) -> Routing | None:
        """New thresholds, where the flags ask for others than a saved model has."""
        risk, accept_hter = self.risk, self.accept_hter
        if (saved := predictor.routing) is not None:
            if risk is None and accept_hter is None and not self.no_checks:
                return None
            risk = saved.risk if risk is None else risk
            accept_hter = saved.accept_hter if accept_hter is None else accept_hter
        if risk is None:
            return None
        if not predictor.outcomes:
            advice = "" if self.model is None else "; this model kept none, so train it again"
            raise InputError(
                "--risk needs training rows with mt and post_edit, to learn how much was edited"
                + advice
            )
        return Routing.of(predictor.outcomes, risk, accept_hter or 0.0, predictor.checks)


def _write_prediction(pair: Record, found: Predicted) -> None:
    """In place of an earlier model's. A relatedness that mt-check gave stays."""
    if "relatedness" in pair and pair["relatedness"] == pair.get("predicted_relatedness"):
        del pair["relatedness"]
    forget_results(pair, "binqe-predict")
    pair["predicted"], pair["predicted_score"] = found.label, found.score
    if found.faults is not None:
        write_faults(pair, found.faults)
    if found.relatedness is not None:
        pair["predicted_relatedness"] = found.relatedness
        pair.setdefault("relatedness", found.relatedness)


def _route_pairs(corpus: Corpus, router: Router, predict: Callable[[Record], Predicted]) -> Record:
    """A row's route depends on the whole job, so this takes two passes."""
    corpus.gather(lambda pair: router.row_of(pair, predict(pair)), router.add, spool=True)
    if not corpus.passed:
        return Router.report(router) | RouteCounts().report()
    for line in router.decide(corpus):
        corpus.note(line)
    report = router.report()

    def route(position: int, pair: Record) -> Record:
        _write_prediction(pair, router.rows[position].predicted)
        router.write(position, pair)
        router.hold_back_copy(position, pair)
        hter = router.hter_of(position, pair) if pair["route"] == "accept" else None
        corpus.tally(RouteCounts).count(pair["route"], hter, report["accept_hter"])
        return pair

    corpus.replay(route)
    report |= corpus.tally(RouteCounts).report()
    for line in routing_report.findings(report):
        corpus.note(line)
    return report


def predict_pairs(
    corpus: Corpus, predictor: Predictor, router: Router | None, reads_labels: bool
) -> Record:
    """Write each pair with its prediction, and return the report."""
    predict_one = predictor.scorer()
    ignores_signals = bool(predictor.tables and not predictor.signals)
    ignores_judge = predictor.tables and not (predictor.with_judge or JUDGE in predictor.signals)

    def predict(record: Record) -> Predicted:
        label = label_of(record) if reads_labels and record.get("label") is not None else None
        found, counts = predict_one(record), corpus.tally(_Counts)
        signals = record["signals"] if type(record.get("signals")) is dict else {}
        counts.predictions[label, found.label] += 1
        counts.unused_signals += ignores_signals and bool(signals.keys() - {JUDGE})
        counts.unused_judge += bool(ignores_judge and JUDGE in signals)
        counts.unrelated += (found.relatedness or 0) < 0 and not found.faults
        counts.rows += 1
        return found

    def predicted(record: Record) -> Record:
        _write_prediction(record, predict(record))
        return record

    if router is None:
        corpus.transform(predicted)
    routes = {} if router is None else _route_pairs(corpus, router, predict)
    corpus.passed = corpus.tally(_Counts).rows  # the later passes have counted them again
    corpus.warn_if_common(
        corpus.tally(_Counts).unused_signals,
        "signals are ignored: the training rows had none",
    )
    if corpus.tally(_Counts).unused_judge:
        corpus.note(
            f"warning: signals.{JUDGE} is ignored, as the model has not learnt it; {_JUDGE_NEEDS}"
        )
    if corpus.passed >= _FEW_ROWS and corpus.tally(_Counts).unrelated > corpus.passed / 4:
        corpus.note(
            f"warning: {corpus.tally(_Counts).unrelated:,} of {corpus.passed:,} texts seem "
            "unrelated to their sources; are they aligned, and in the languages and domain of "
            "the training rows?"
        )
    report = prediction_report(corpus.tally(_Counts).predictions, predictor.classifier)
    if predictor.target is not None:
        report |= {
            "target": predictor.target.field,
            "cv_correlation": predictor.target.cv_correlation,
        }
    if predictor.with_judge is not None:
        report["judged_training_rows"] = predictor.with_judge.training_rows
        report["judged_cv_accuracy"] = predictor.with_judge.cv_accuracy
    return report | routes
