from typing import Annotated

from corank_tools.commands.common import command
from corank_tools.commands.flags import by_name, flag, model_folder, named_files
from corank_tools.core.stream.engine import Stream
from corank_tools.selection.signals.neural.runtime import Device
from corank_tools.selection.signals.workflow import ADEQUACY_MODEL, FLUENCY_MODEL, Signals


@command("mt-signals --fluency crowd.jsonl | consensus | mt-export tsv > corpus.tsv")
def mt_signals(
    stream: Stream,
    fluency: Annotated[bool, flag("Let a language model read each text.")] = False,
    adequacy: Annotated[
        bool, flag("Compare each text's meaning with the source's and the others'.")
    ] = False,
    fluency_model: Annotated[
        str | None, model_folder(f"A causal model. Default: {FLUENCY_MODEL}.")
    ] = None,
    adequacy_model: Annotated[
        str | None, model_folder(f"An encoder. Default: {ADEQUACY_MODEL}.")
    ] = None,
    device: Annotated[Device, flag("Where the models run.")] = "auto",
    attach: Annotated[
        list[str] | None, named_files("Add another program's scores, one a line; may be repeated.")
    ] = None,
) -> None:
    """Add numbers that tell good translations from bad, for consensus and binqe-predict."""
    Signals(
        fluency_model or (FLUENCY_MODEL if fluency else None),
        adequacy_model or (ADEQUACY_MODEL if adequacy else None),
        device,
        by_name("--attach", attach),
    ).run(stream)
