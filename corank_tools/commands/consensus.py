from typing import Annotated

from corank_tools.commands.common import command, flag, input_file, new_app, option
from corank_tools.commands.learning import SaveModel
from corank_tools.commands.selecting import ExcludeWorkers, Name, Unedited, viewer
from corank_tools.selection.consensus import ConsensusModel
from corank_tools.selection.similarity import SimilarityName
from corank_tools.selection.workflow import Consensus
from corank_tools.stream.engine import Stream
from corank_tools.stream.models import load_model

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
    Consensus(
        similarity=similarity,
        plain=plain,
        calibrate=calibrate,
        prior=prior,
        prior_weight=prior_weight,
        model=None if model is None else load_model(model, "consensus", ConsensusModel),
        name=name,
        view=viewer(unedited, exclude_workers),
    ).run(stream, save_model)
