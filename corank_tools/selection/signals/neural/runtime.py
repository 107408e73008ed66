"""A model that is ready to read: in int8 on ONNX Runtime, or in PyTorch on a GPU."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec

from corank_tools.core.errors import InputError
from corank_tools.selection.signals.neural import store
from corank_tools.selection.signals.neural.card import (
    CARD_FILE,
    NETWORK_FILE,
    TOKENIZER_FILE,
    Card,
    Task,
)
from corank_tools.selection.signals.neural.feeding import Array, Network
from corank_tools.selection.signals.neural.packing import Sequence

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Device = Literal["cpu", "cuda", "auto"]

_FOR_CPU = ("huggingface_hub", "onnxruntime", "tokenizers")
_FOR_GPU = ("torch", "transformers")


class Runtime(NamedTuple):
    """Threads may share it. Each call uses one core, so no sum depends on their number."""

    network: Network
    card: Card
    tokenizer: "Tokenizer"

    def pieces(self, text: str) -> list[Sequence]:
        return self.card.pieces_of(text, self.tokenizer)


def _has_gpu() -> bool:
    if not all(map(find_spec, _FOR_GPU)):
        return False
    import torch

    return bool(torch.cuda.is_available())


def open_runtime(task: Task, name: str, device: Device, note: Callable[[str], None]) -> Runtime:
    """With the model already converted, the CPU needs no PyTorch."""
    store.require(task, _FOR_GPU if device == "cuda" else _FOR_CPU)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    if device == "cuda" and not _has_gpu():
        raise InputError("--device cuda: PyTorch finds no GPU; use --device cpu")
    # Importing PyTorch takes seconds, so it is asked only where there is a driver.
    may_have_gpu = any(map(os.path.exists, ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")))
    on_gpu = device == "cuda" or (device == "auto" and may_have_gpu and _has_gpu())
    runtime = in_pytorch(task, name, "cuda", note) if on_gpu else _in_onnx(task, name, note)
    runtime.tokenizer.encode_special_tokens = True  # a user's "<s>" is text
    return runtime


def in_pytorch(task: Task, name: str, device: str, note: Callable[[str], None]) -> Runtime:
    from corank_tools.selection.signals.neural import networks

    folder = store.model_folder(name, note, task == "adequacy")
    try:
        reader, tokenizer = networks.load(task, folder)
    except Exception as error:  # whatever the libraries make of a stranger's model
        raise InputError(f"{name}: {str(error).strip().splitlines()[0]}") from None
    return Runtime(networks.in_torch(reader, device), reader.card, tokenizer)


def _in_onnx(task: Task, name: str, note: Callable[[str], None]) -> Runtime:
    import onnxruntime
    from tokenizers import Tokenizer

    folder = store.converted(task, name, note)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a plan for every size of input
    # Without this, sums overflow on processors that have AVX2 but not VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        session = onnxruntime.InferenceSession(
            folder / NETWORK_FILE, options, ["CPUExecutionProvider"]
        )
        card = msgspec.json.decode((folder / CARD_FILE).read_bytes(), type=Card)
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    except Exception:  # neither library has a class of its own for these
        raise InputError(f"{folder}: the converted model is damaged; delete this folder") from None
    wanted = [given.name for given in session.get_inputs()]

    def network(inputs: dict[str, Array]) -> list[Array]:
        return list(session.run(None, {key: inputs[key] for key in wanted}))

    return Runtime(network, card, tokenizer)
