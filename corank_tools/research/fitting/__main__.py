"""``make weights``: fit the weights of consensus and of ``pair_score``."""

import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from corank_tools.checks.relatedness.pair_score import WEIGHTS_FILE as PAIR_WEIGHTS_FILE
from corank_tools.core.errors import InputError
from corank_tools.core.stream.sinks import write_atomically
from corank_tools.research.fitting import corpora, pairs, weights
from corank_tools.selection.consensus.model import WEIGHTS_FILE
from corank_tools.selection.signals.workflow import ADEQUACY_MODEL, FLUENCY_MODEL


def main(
    data: Annotated[Path, typer.Argument(help="The folder of corpora.")],
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = WEIGHTS_FILE,
    pairs_out: Annotated[Path, typer.Option(help="And those of pair_score.")] = PAIR_WEIGHTS_FILE,
    neural: Annotated[bool, typer.Option(help="Fit the neural signals' weights too.")] = True,
    fluency_model: str = FLUENCY_MODEL,
    adequacy_model: str = ADEQUACY_MODEL,
) -> None:
    models = {"fluency": fluency_model, "adequacy": adequacy_model}
    try:
        pair_weights = pairs.fit_pairs([*pairs.crawls(data), *pairs.references(data)])
        write_atomically(str(pairs_out), [msgspec.json.encode(pair_weights), b"\n"])
        weights.fit(list(corpora.corpora_in(data)), models if neural else {}).save(out)
    except InputError as error:
        sys.exit(f"make weights: {error}")


if __name__ == "__main__":
    typer.run(main)
