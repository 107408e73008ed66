"""Open a model by its name or folder: in int8 on ONNX Runtime, or in PyTorch on a GPU.

Converted models are kept in a cache that processes can share.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import msgspec

from corank_tools.core.cache_folder import cache_folder
from corank_tools.core.errors import InputError, blame, missing_extra
from corank_tools.selection.signals.neural import inputs
from corank_tools.selection.signals.neural.inputs import Array, Card, Runtime, Task

Device = Literal["cpu", "cuda", "auto"]

_CONVERSION_VERSION = 2  # raise it when the conversion changes, to invalidate the cache
_DATA_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]  # never code, nor a pickle
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]
_VOCABULARIES = ("tokenizer.json", "tekken.json", "vocab.txt", "merges.txt", "*.model")
_LAYERS = "modules.json"
_FOR_CONVERSION = ("onnxscript", "torch", "transformers")
_FOR_CPU = ("huggingface_hub", "onnxruntime", "tokenizers")
_FOR_GPU = ("torch", "transformers")
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


def _has_gpu() -> bool:
    if not all(map(find_spec, _FOR_GPU)):
        return False
    import torch

    return bool(torch.cuda.is_available())


def open_runtime(task: Task, name: str, device: Device, note: Callable[[str], None]) -> Runtime:
    """With the model already converted, the CPU needs no PyTorch."""
    _require(task, _FOR_GPU if device == "cuda" else _FOR_CPU)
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

    folder = _model_folder(name, note, task == "adequacy")
    try:
        reader, tokenizer = networks.load(task, folder)
    except Exception as error:  # the libraries raise many types for an unsupported model
        raise InputError(f"{name}: {str(error).strip().splitlines()[0]}") from None
    return Runtime(networks.in_torch(reader, device), reader.card, tokenizer)


def _in_onnx(task: Task, name: str, note: Callable[[str], None]) -> Runtime:
    import onnxruntime
    from tokenizers import Tokenizer

    folder = _converted(task, name, note)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a plan for every size of input
    # Without this, sums overflow on processors that have AVX2 but not VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        session = onnxruntime.InferenceSession(
            folder / inputs.NETWORK_FILE, options, ["CPUExecutionProvider"]
        )
        card = msgspec.json.decode((folder / inputs.CARD_FILE).read_bytes(), type=Card)
        tokenizer = Tokenizer.from_file(str(folder / inputs.TOKENIZER_FILE))
    except Exception:  # neither library has a class of its own for these
        raise InputError(f"{folder}: the converted model is damaged; delete this folder") from None
    wanted = [given.name for given in session.get_inputs()]

    def network(arrays: dict[str, Array]) -> list[Array]:
        return list(session.run(None, {key: arrays[key] for key in wanted}))

    return Runtime(network, card, tokenizer)


def _require(task: Task, packages: Iterable[str]) -> None:
    if not all(map(find_spec, packages)):
        raise missing_extra(f"--{task}", "neural")


def _missing_files(folder: Path) -> str | None:
    if not (folder / "config.json").exists() or not any(folder.glob("*.safetensors")):
        return "config.json and weights in .safetensors"
    if not any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
        return "its tokenizer's files, such as tokenizer.json"
    return None


def _model_folder(name: str, note: Callable[[str], None], is_encoder: bool = False) -> Path:
    """The hub is contacted only for an incomplete model, so results do not drift."""
    folder = _local_folder(name)
    # transformers fetches an encoder without the layers that sentence-transformers adds to it.
    if folder is None or _missing_files(folder) or (is_encoder and not (folder / _LAYERS).exists()):
        folder = Path(name) if os.path.isdir(name) else _fetched(name, folder, note)
    if missing := _missing_files(folder):
        raise InputError(f"{name}: a model needs {missing}")
    return folder


def _local_folder(name: str) -> Path | None:
    if os.path.isdir(name):
        return Path(name)
    from huggingface_hub import errors

    try:
        return _snapshot(name, is_local=True)
    except errors.LocalEntryNotFoundError:
        return None
    except errors.HFValidationError:
        raise InputError(f"{name}: there is no such folder, and it is no model's name") from None


def _snapshot(name: str, is_local: bool) -> Path:
    from huggingface_hub import snapshot_download, utils

    utils.disable_progress_bars()
    utils.logging.set_verbosity_error()
    patterns: dict[str, Any] = {"allow_patterns": _DATA_FILES, "ignore_patterns": _OTHER_RUNTIMES}
    return Path(snapshot_download(name, local_files_only=is_local, **patterns))


def _fetched(name: str, cached: Path | None, note: Callable[[str], None]) -> Path:
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        if cached is None:
            raise InputError(f"{name}: the model is not in the cache, and HF_HUB_OFFLINE is set")
        return cached
    note(f"fetching {name}")
    try:
        return _snapshot(name, is_local=False)
    except Exception as error:  # the hub's client wraps, or passes on, those of its HTTP library
        raise InputError(f"{name}: {_why_not_fetched(error)}") from None


def _why_not_fetched(error: Exception) -> str:
    from huggingface_hub import errors

    if any(isinstance(each, errors.GatedRepoError) for each in (error, error.__cause__)):
        return f"the model is gated; accept its terms on its page at the hub, and {_LOG_IN}"
    response = getattr(error, "response", getattr(error.__cause__, "response", None))
    if getattr(response, "status_code", None) in (401, 403, 404):
        return f"there is no such folder, nor an open model on the hub; if it is private, {_LOG_IN}"
    cause = getattr(error, "strerror", None) or "check the network, or name a folder"
    return f"cannot fetch the model from the hub: {cause}"


def _converted_folder(task: Task, name: str, folder: Path) -> Path:
    """Its name changes when the model's files do."""
    files = sorted(path for pattern in _DATA_FILES for path in folder.rglob(pattern))
    facts = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    digest = blake2b(repr((_CONVERSION_VERSION, task, facts)).encode(), digest_size=8).hexdigest()
    return cache_folder() / f"{Path(name).resolve().name}-{digest}"


def _converted(task: Task, name: str, note: Callable[[str], None]) -> Path:
    """The folder of the int8 model. One process makes it, and renames it into place."""
    if (folder := _local_folder(name)) and (done := _converted_folder(task, name, folder)).exists():
        return done
    _require(task, _FOR_CONVERSION)
    with blame(cache_folder()):
        cache_folder().mkdir(parents=True, exist_ok=True)
    key = blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
    with blame(cache_folder()), open(cache_folder() / f"{key}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = _model_folder(name, note, task == "adequacy")
        if (done := _converted_folder(task, name, folder)).exists():  # by another process
            return done
        note(f"converting {name} to int8; this takes a few minutes, once")
        draft = cache_folder() / f"{key}.draft"
        shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
        draft.mkdir()
        module = f"{__package__}.quantization"
        command = [sys.executable, "-P", "-m", module, task, str(folder), str(draft)]
        # The child holds the lock too, in case it outlives this process.
        run = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, pass_fds=[lock.fileno()]
        )
        if run.returncode:
            shutil.rmtree(draft)
            message = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"{name}: {message or 'the conversion was killed'}")
        return draft.rename(done)
