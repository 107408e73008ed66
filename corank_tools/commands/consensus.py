from typing import Annotated

from corank_tools.commands.checking import GlossaryFile, Ignore, glossary_at
from corank_tools.commands.common import SaveModel, command
from corank_tools.commands.flags import flag, input_file, option
from corank_tools.commands.selecting import ExcludeWorkers, Name, Unedited, viewer
from corank_tools.core.stream.engine import Stream
from corank_tools.core.stream.models import load_model
from corank_tools.selection.consensus.model import ConsensusModel
from corank_tools.selection.consensus.workflow import Consensus
from corank_tools.text.similarity import SimilarityName


@command("consensus crowd.jsonl | mt-export tsv > corpus.tsv")
def consensus(
    stream: Stream,
    similarity: Annotated[SimilarityName | None, flag("How to compare. Default: ngram.")] = None,
    plain: Annotated[bool, flag("No worker model: minimum Bayes risk.")] = False,
    calibrate: Annotated[bool, flag("Learn from the records that have references.")] = False,
    calibrate_on: Annotated[
        str | None, input_file("Learn from the gold segments in this file.")
    ] = None,
    judged: Annotated[
        str | None, option("FIELD", "Learn from people's scores, not references.")
    ] = None,
    qe: Annotated[
        list[str] | None, option("FIELD", "A quality estimate to trust; may be repeated.")
    ] = None,
    qe_error: Annotated[
        list[str] | None, option("FIELD", "The same, where lower is better.")
    ] = None,
    glossary: GlossaryFile = None,
    by_document: Annotated[bool, flag("Keep to one author within each doc.")] = False,
    no_checks: Annotated[bool, flag("Let junk compete and vote.")] = False,
    ignore: Ignore = None,
    explain: Annotated[bool, flag("Add each signal's part of each score.")] = False,
    prior: Annotated[str | None, option("FIELD", "Mix in this number from each candidate.")] = None,
    prior_weight: Annotated[
        float | None, option("X", "Its weight against agreement. Default: 1.", min=0, max=100)
    ] = None,
    model: Annotated[str | None, input_file("Apply a saved model; do not learn.")] = None,
    save_model: SaveModel = None,
    name: Name = "consensus",
    unedited: Unedited = False,
    exclude_workers: ExcludeWorkers = None,
) -> None:
    """Select the candidate that people would most likely prefer: the recommended selector."""
    with viewer(stream, unedited, exclude_workers) as view:
        Consensus(
            similarity=similarity,
            plain=plain,
            calibrate=calibrate,
            calibrate_on=None if calibrate_on is None else stream.beside(calibrate_on),
            judged=judged,
            qe=qe or (),
            qe_error=qe_error or (),
            glossary=glossary_at(glossary, stream),
            by_document=by_document,
            no_checks=no_checks,
            ignore=ignore or (),
            explain=explain,
            prior=prior,
            prior_weight=prior_weight,
            model=None if model is None else load_model(model, ConsensusModel),
            name=name,
            streams=len(stream.paths) == 1,
            view=view,
        ).run(stream, save_model)
