"""Find a model by its name or folder, and keep it converted in a cache that processes can share."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from corank_tools.core.cache_folder import cache_folder
from corank_tools.core.errors import InputError, blame, missing_extra
from corank_tools.selection.signals.neural.card import Task

_RECIPE = 2  # raise it when the conversion changes, and the cache is filled anew
_DATA_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]  # never code, nor a pickle
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]
_VOCABULARIES = ("tokenizer.json", "tekken.json", "vocab.txt", "merges.txt", "*.model")
_LAYERS = "modules.json"
_FOR_CONVERSION = ("onnxscript", "torch", "transformers")
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


def require(task: Task, packages: Iterable[str]) -> None:
    if not all(map(find_spec, packages)):
        raise missing_extra(f"--{task}", "neural")


def _lack_of(folder: Path) -> str | None:
    if not (folder / "config.json").exists() or not any(folder.glob("*.safetensors")):
        return "config.json and weights in .safetensors"
    if not any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
        return "its tokenizer's files, such as tokenizer.json"
    return None


def model_folder(name: str, note: Callable[[str], None], is_encoder: bool = False) -> Path:
    """The hub is asked only for a model that is not all here yet, so results do not drift."""
    folder = _local_folder(name)
    # transformers fetches an encoder without the layers that sentence-transformers adds to it.
    if folder is None or _lack_of(folder) or (is_encoder and not (folder / _LAYERS).exists()):
        folder = Path(name) if os.path.isdir(name) else _fetched(name, folder, note)
    if lack := _lack_of(folder):
        raise InputError(f"{name}: a model needs {lack}")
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


def _fingerprint(task: Task, folder: Path) -> str:
    """It changes when the model's files do."""
    files = sorted(path for pattern in _DATA_FILES for path in folder.rglob(pattern))
    facts = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return blake2b(repr((_RECIPE, task, facts)).encode(), digest_size=8).hexdigest()


def _converted_folder(task: Task, name: str, folder: Path) -> Path:
    return cache_folder() / f"{Path(name).resolve().name}-{_fingerprint(task, folder)}"


def converted(task: Task, name: str, note: Callable[[str], None]) -> Path:
    """The folder of the int8 model. It appears whole or not at all, and one process makes it."""
    if (folder := _local_folder(name)) and (done := _converted_folder(task, name, folder)).exists():
        return done
    require(task, _FOR_CONVERSION)
    with blame(cache_folder()):
        cache_folder().mkdir(parents=True, exist_ok=True)
    key = blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
    with blame(cache_folder()), open(cache_folder() / f"{key}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = model_folder(name, note, task == "adequacy")
        if (done := _converted_folder(task, name, folder)).exists():  # by another process
            return done
        note(f"converting {name} to int8; this takes a few minutes, once")
        draft = cache_folder() / f"{key}.draft"
        shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
        draft.mkdir()
        command = [
            sys.executable,
            "-P",
            "-m",
            f"{__package__}.conversion",
            task,
            str(folder),
            str(draft),
        ]
        # The child holds the lock too, in case it outlives this process.
        run = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, pass_fds=[lock.fileno()]
        )
        if run.returncode:
            shutil.rmtree(draft)
            said = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"{name}: {said or 'the conversion was killed'}")
        return draft.rename(done)
