"""``python -m ... TASK FOLDER OUT``: write a model in int8 for ONNX Runtime.

This runs as a process of its own, so that PyTorch's memory goes back when it is done.
"""

import logging
import sys
import warnings
from pathlib import Path
from typing import cast

import msgspec
import torch

from corank_tools.selection.signals.neural import networks
from corank_tools.selection.signals.neural.inputs import (
    CARD_FILE,
    NETWORK_FILE,
    TOKENIZER_FILE,
    Array,
    Task,
)
from corank_tools.selection.signals.neural.quantization import quantize

# Model-written. They show the activations' range.
_SAMPLES = Path(__file__).with_name("samples.txt")
_AXES = {"visible": 2, "members": 2}


def convert(task: Task, folder: Path, out: Path) -> None:
    reader, tokenizer = networks.load(task, folder)
    card, network, examples = reader.card, networks.in_torch(reader), []
    lines = _SAMPLES.read_text("utf-8").splitlines()
    # A small language model knows English alone, and its bytes of other scripts would mislead.
    lines = [line for line in lines if task == "adequacy" or line.isascii()]
    sequences = [piece for line in lines for piece in card.pieces_of(line, tokenizer)]

    def recording(inputs: dict[str, Array]) -> list[Array]:
        examples.append(inputs)
        return network(inputs)

    quantize(
        reader.model,
        task == "fluency",
        lambda: networks.outputs_of(task, recording, card, sequences),
    )
    example = {name: torch.from_numpy(array) for name, array in examples[0].items()}
    any_size = torch.export.Dim.AUTO
    shapes = {name: dict.fromkeys(range(_AXES.get(name, 1)), any_size) for name in example}
    torch.onnx.export(
        reader, (), out / NETWORK_FILE, kwargs=example, dynamic_shapes=shapes, verbose=False
    )
    tokenizer.save(str(out / TOKENIZER_FILE))
    (out / CARD_FILE).write_bytes(msgspec.json.encode(card))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    try:
        convert(cast(Task, sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
    except Exception as error:  # the libraries raise many types for an unsupported model
        sys.exit(str(error).strip().partition("\n")[0] or type(error).__name__)
