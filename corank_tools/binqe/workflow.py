"""binqe-predict from end to end: its flags, its warnings and its report."""

from collections import Counter
from copy import copy
from dataclasses import dataclass

from corank_tools.binqe.audit import AUDIT_ROWS, Returned
from corank_tools.binqe.classifier import ClassifierName
from corank_tools.binqe.prediction import JUDGE_ADVICE, Predicted, Predictor
from corank_tools.binqe.risk import Routing
from corank_tools.binqe.router import Router, accept_unaudited, apply_audit, draw_audit
from corank_tools.core.errors import InputError, UsageError, at_most_one
from corank_tools.core.records import Json, Record, label_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import JUDGE

_FEW_ROWS = 20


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

    def run(self, corpus: Corpus, save_model: str | None, reads_labels: bool) -> Json:
        """Write each pair with its prediction, and return the report."""
        if self.train is None:
            assert self.model is not None
            predictor = copy(self.model)
        else:
            from corank_tools.binqe.predictor_training import learn_predictor  # it loads sklearn

            learning = (self.features, self.classifier, self.seed, self.target)
            predictor = learn_predictor(self.train, *learning, self.lower_is_better)
        predictor.checks = predictor.checks and not self.no_checks
        self._set_thresholds(predictor)
        if save_model is not None:
            corpus.save(save_model, predictor.encoded())

        def predict(pair: Record) -> Predicted:
            label = label_of(pair) if reads_labels and pair.get("label") is not None else None
            found, counts = predictor.predict(pair), corpus.counts
            signals = pair["signals"] if type(pair.get("signals")) is dict else {}
            corpus.counter("predictions")[label, found.label] += 1
            counts["signals"] += bool(signals.keys() - {JUDGE})
            counts["judged"] += JUDGE in signals
            counts["unrelated"] += (found.relatedness or 0) < 0 and not found.faults
            return found

        routes: Json = {}
        if predictor.routing is None:
            corpus.transform(lambda pair: predict(pair).write_to(pair))
        else:
            returned = None if self.audited is None else Returned(self.audited)
            router = Router(corpus, predictor, predictor.routing)
            router.read(predict, self.no_audit, has_pool=returned is not None)
            if router.rows and returned is not None:
                apply_audit(router, returned, self.risk, self.accept_hter)
            elif router.rows and self.no_audit:
                accept_unaudited(router)
            elif router.rows:
                draw_audit(router, self.audit or AUDIT_ROWS, self.seed)
            routes = router.write()
        _warn_of_input(corpus, predictor)
        return _prediction_report(corpus.counter("predictions"), predictor) | routes

    def _set_thresholds(self, predictor: Predictor) -> None:
        """A saved model keeps its own, unless a flag affects them."""
        risk, hter, saved = self.risk, self.accept_hter, predictor.routing
        if saved and (risk or hter is not None or self.no_checks):
            risk, hter = risk or saved.risk, saved.accept_hter if hter is None else hter
        if risk is None:
            return
        if not predictor.outcomes:
            advice = "" if self.model is None else "; this model kept none, so train it again"
            raise InputError(
                "--risk needs training rows with mt and post_edit, to learn how much was edited"
                + advice
            )
        predictor.routing = Routing.of(predictor.outcomes, risk, hter or 0.0, predictor.checks)


def _warn_of_input(corpus: Corpus, predictor: Predictor) -> None:
    counts, rows = corpus.counts, corpus.counter("predictions").total()
    corpus.passed = rows  # the later passes have counted them again
    if predictor.tables and not predictor.signals:
        corpus.warn_if_common(counts["signals"], "signals are ignored: the training rows had none")
    uses_judge = predictor.with_judge or JUDGE in predictor.signals
    if predictor.tables and counts["judged"] and not uses_judge:
        corpus.note(
            f"warning: signals.{JUDGE} is ignored, as the model has not learnt it; {JUDGE_ADVICE}"
        )
    if rows >= _FEW_ROWS and counts["unrelated"] > rows / 4:
        corpus.note(
            f"warning: {counts['unrelated']:,} of {rows:,} texts seem unrelated to their sources; "
            "are they aligned, and in the languages and domain of the training rows?"
        )


def _prediction_report(tally: Counter[tuple[int | None, int]], predictor: Predictor) -> Json:
    """`tally` counts (label, predicted), with None for a row that has no label."""
    totals = {label: tally[label, 1] + tally[label, -1] for label in (1, -1, None)}
    labelled = totals[1] + totals[-1]
    recalls = [tally[label, label] / totals[label] for label in (1, -1) if totals[label]]
    report: Json = {
        "rows": sum(totals.values()),
        "positive": sum(tally[label, 1] for label in totals),
        "negative": sum(tally[label, -1] for label in totals),
        "labelled": labelled,
        "accuracy": (tally[1, 1] + tally[-1, -1]) / labelled if labelled else None,
        "balanced_accuracy": sum(recalls) / 2 if len(recalls) == 2 else None,
        "cv_accuracy": predictor.classifier.cv_accuracy,
        "parameters": predictor.classifier.parameters,
        "training_rows": predictor.classifier.training_rows,
    }
    if (target := predictor.target) is not None:
        report |= {"target": target.field, "cv_correlation": target.cv_correlation}
    if (judge := predictor.with_judge) is not None:
        report["judged_training_rows"] = judge.training_rows
        report["judged_cv_accuracy"] = judge.cv_accuracy
    return report
