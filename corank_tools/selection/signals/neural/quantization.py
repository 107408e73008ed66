"""``python -m ... TASK FOLDER OUT``: quantize a model to int8, and write it for ONNX Runtime.

It runs as a process of its own, so that PyTorch's memory is freed afterwards.

With one scale for a whole input, a transformer's few huge activations drown the rest: distilgpt2
errs by 0.3 nats a token. Here each channel is centred and rescaled, and each token has its own
scale, which also makes a text's outputs independent of the other texts in its pack.
"""

import logging
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

import msgspec
import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from corank_tools.selection.signals.neural import inputs, networks
from corank_tools.selection.signals.neural.inputs import Array, Runtime, Task

# Model-written. They show the activations' range.
_SAMPLES = Path(__file__).with_name("samples.txt")
_AXES = {"visible": 2, "members": 2}
_TOP, _ZERO = 127, 128
_TINY = 1e-12
_LARGE_TABLE = 10_000


def _in_bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(1).clamp(min=_TINY) / _TOP
    return (rows / scale[:, None]).round().to(torch.int8), scale


class ByteLinear(nn.Module):
    """It can only be exported, not run. `weight` is [output, input]; `seen` has typical inputs."""

    def __init__(self, weight: Tensor, bias: Tensor, seen: Tensor, opening: Tensor | None) -> None:
        super().__init__()
        centre, reach = seen.mean(0), seen.std(0)
        reach = reach.clamp(min=float(reach.median()) / 2 + _TINY)
        evening = (weight.square().mean(0).sqrt().clamp(min=_TINY) / reach).sqrt()
        matrix, scale = _in_bytes(weight / evening)
        self.matrix, self.scale = nn.Buffer(matrix.T.contiguous()), nn.Buffer(scale)
        self.centre, self.evening = nn.Buffer(centre), nn.Buffer(evening)
        self.offset = nn.Buffer(bias + weight @ centre)
        self.one, self.zero = nn.Buffer(torch.tensor(1.0)), nn.Buffer(torch.tensor(_ZERO).byte())
        # A causal model's first token is always the same, and has the largest activations.
        self.opening = None if opening is None else nn.Buffer((bias + weight @ opening)[None])

    def forward(self, activations: Tensor) -> Tensor:
        rows = (activations.reshape(-1, activations.shape[-1]) - self.centre) * self.evening
        step = rows.abs().amax(1, keepdim=True) / _TOP + _TINY
        in_bytes = torch.onnx.ops.symbolic(
            "QuantizeLinear",
            (rows / step, self.one, self.zero),
            dtype=torch.uint8,
            shape=rows.shape,
        )
        product = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (in_bytes, self.matrix, self.one, self.scale, self.zero),
            dtype=torch.float32,
            shape=(rows.shape[0], len(self.scale)),
            version=1,
        )
        outputs = product * step + self.offset
        if self.opening is not None:
            outputs = torch.cat([self.opening, outputs[1:]])
        return outputs.reshape(*activations.shape[:-1], -1)


class ByteEmbedding(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        table, scale = _in_bytes(weight)
        self.table, self.scale = nn.Buffer(table), nn.Buffer(scale[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        lookup = nn.functional.embedding
        return lookup(ids, self.table).float() * lookup(ids, self.scale)


@torch.no_grad()
def quantize(model: nn.Module, causal: bool, read_samples: Callable[[], object]) -> None:
    """In place. `read_samples` runs the model on typical text."""
    seen_by: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def watch(layer: nn.Module, given: tuple[Tensor, ...]) -> None:
        seen_by[layer].append(given[0].reshape(-1, given[0].shape[-1]))

    layers = [layer for layer in model.modules() if type(layer) in (nn.Linear, Conv1D)]
    hooks = [layer.register_forward_pre_hook(watch) for layer in layers]
    read_samples()
    for hook in hooks:
        hook.remove()
    last = list(seen_by)[-1]
    for name, layer in list(model.named_modules()):
        if type(layer) is nn.Embedding and layer.num_embeddings >= _LARGE_TABLE:
            model.set_submodule(name, ByteEmbedding(layer.weight))
        elif isinstance(layer, nn.Linear | Conv1D) and layer in seen_by and "pooler" not in name:
            weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
            bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias
            seen = torch.cat([rows[int(causal) :] for rows in seen_by[layer]])
            is_head = causal and layer is last
            if is_head and not getattr(model.config, "final_logit_softcapping", None):
                weight = weight - weight.mean(0)  # softmax ignores what all words share
            opening = seen_by[layer][0][0] if causal and not is_head else None
            model.set_submodule(name, ByteLinear(weight, bias, seen, opening))


def convert(task: Task, folder: Path, out: Path) -> None:
    reader, tokenizer = networks.load(task, folder)
    card, network, examples = reader.card, networks.in_torch(reader), []
    lines = _SAMPLES.read_text("utf-8").splitlines()
    # A small language model knows English alone, and its bytes of other scripts would mislead.
    lines = [line for line in lines if task == "adequacy" or line.isascii()]

    def recording(given: dict[str, Array]) -> list[Array]:
        examples.append(given)
        return network(given)

    runtime = Runtime(recording, card, tokenizer)
    pieces = [piece for line in lines for piece in runtime.pieces(line)]
    quantize(reader.model, task == "fluency", partial(networks.outputs_of, task, runtime, pieces))
    example = {name: torch.from_numpy(array) for name, array in examples[0].items()}
    any_size = torch.export.Dim.AUTO
    shapes = {name: dict.fromkeys(range(_AXES.get(name, 1)), any_size) for name in example}
    torch.onnx.export(
        reader, (), out / inputs.NETWORK_FILE, kwargs=example, dynamic_shapes=shapes, verbose=False
    )
    tokenizer.save(str(out / inputs.TOKENIZER_FILE))
    (out / inputs.CARD_FILE).write_bytes(msgspec.json.encode(card))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    try:
        convert(cast(Task, sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
    except Exception as error:  # the libraries raise many types for an unsupported model
        sys.exit(str(error).strip().partition("\n")[0] or type(error).__name__)
