from typing import Annotated, Any

from corank_tools.commands.common import (
    at_most_one,
    command,
    flag,
    input_file,
    new_app,
    option,
    usage_error,
)
from corank_tools.commands.learning import SaveModel
from corank_tools.commands.selecting import ExcludeWorkers, Name, Unedited, Viewer, viewer
from corank_tools.records import Record, references_of
from corank_tools.selection.consensus import ConsensusModel, priors_of
from corank_tools.selection.reliability import QualityLearner, evidence_in
from corank_tools.selection.similarity import SimilarityName, TfIdf
from corank_tools.stream import models
from corank_tools.stream.engine import Stream

app = new_app()


@command(app, "consensus crowd.jsonl | mt-export tsv > corpus.tsv")
def consensus(
    stream: Stream,
    similarity: Annotated[
        SimilarityName | None, option("--similarity", None, "How to compare. Default: ngram.")
    ] = None,
    plain: Annotated[bool, flag("--plain", "No worker model: minimum Bayes risk.")] = False,
    calibrate: Annotated[
        bool, flag("--calibrate", "Learn from the records that have references.")
    ] = False,
    prior: Annotated[
        str | None, option("--prior", "FIELD", "Mix in this number from each candidate.")
    ] = None,
    prior_weight: Annotated[
        float | None,
        option("--prior-weight", "X", "Its weight against agreement. Default: 1.", min=0, max=100),
    ] = None,
    model: Annotated[
        str | None, input_file("--model", "Apply a saved model; do not learn.")
    ] = None,
    save_model: SaveModel = None,
    name: Name = "consensus",
    unedited: Unedited = False,
    exclude_workers: ExcludeWorkers = None,
) -> None:
    """Select by reliability-weighted agreement: the recommended selector."""
    at_most_one(model=model, plain=plain, calibrate=calibrate)
    at_most_one(model=model, plain=plain, save_model=save_model)
    view = viewer(unedited, exclude_workers)
    if model is None:
        chooser = ConsensusModel(
            similarity or "ngram", tfidf=TfIdf() if similarity == "tfidf" else None
        )
    else:
        chooser = models.load_model(model, "consensus", ConsensusModel)
        if similarity not in (None, chooser.similarity):
            usage_error(f"the model was learnt with --similarity {chooser.similarity}")
    chooser.prior = prior or chooser.prior
    if prior_weight is not None:
        if chooser.prior is None:
            usage_error("--prior-weight needs --prior")
        chooser.weights["prior"] = prior_weight

    if model is not None or (plain and chooser.tfidf is None):
        stream.transform(lambda record: chooser.select(record, view(record), name))
        return
    _learn(stream, view, chooser, plain)
    if calibrate and stream.passed:
        chooser = _calibrated(stream, view, chooser)
    if save_model is not None:
        models.save_model(save_model, "consensus", chooser)
    stream.replay(lambda _, record: chooser.select(record, view(record), name))


def _learn(stream: Stream, view: Viewer, chooser: ConsensusModel, plain: bool) -> None:
    learner, tfidf = QualityLearner(), chooser.tfidf

    def measure(record: Record) -> tuple[Any, Any]:
        pool = view(record)
        if chooser.prior is not None:
            # So that a bad record is refused before it counts.
            priors_of(record, pool, chooser.prior)
        return None if plain else evidence_in(pool), tfidf and tfidf.count(pool.texts)

    def absorb(measured: tuple[Any, Any]) -> None:
        learner.add(measured[0])
        if tfidf is not None:
            tfidf.add(measured[1])

    stream.gather(measure, absorb, spool=True)
    chooser.workers = None if plain else learner.estimate().qualities


def _calibrated(stream: Stream, view: Viewer, chooser: ConsensusModel) -> ConsensusModel:
    from corank_tools.sampling import Reservoir
    from corank_tools.selection import calibration

    def measure(_: int, record: Record) -> calibration.Gold | None:
        references = references_of(record)
        return (
            calibration.gold_of(chooser, record, view(record), references) if references else None
        )

    sample = Reservoir[calibration.Gold](calibration.MAX_GOLD_SEGMENTS, seed=0)
    for gold in stream.revisit(measure):
        sample.add(gold)
    return calibration.calibrate(chooser, sample.items())
