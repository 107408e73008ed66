"""Find a model by its name or folder, and keep it converted in a cache that processes can share."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path

from corank_tools.errors import InputError, blame
from corank_tools.signals.neural.card import Task

_RECIPE = 1  # raise it when the conversion changes, and the cache is filled anew
_DATA_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]  # never code, nor a pickle
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "corank-tools"


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def model_folder(name: str, note: Callable[[str], None]) -> Path:
    """The hub is asked only for a model that is not here yet, so results do not drift."""
    folder = Path(name) if os.path.isdir(name) else _from_hub(name, note)
    if not _is_whole(folder):
        raise InputError(f"{name}: a model needs config.json and weights in .safetensors")
    return folder


def _from_hub(name: str, note: Callable[[str], None]) -> Path:
    from huggingface_hub import constants, errors, snapshot_download, utils

    utils.disable_progress_bars()
    utils.logging.set_verbosity_error()

    def snapshot(is_local: bool) -> Path:
        return Path(
            snapshot_download(
                name,
                allow_patterns=_DATA_FILES,
                ignore_patterns=_OTHER_RUNTIMES,
                local_files_only=is_local,
            )
        )

    try:
        try:
            if _is_whole(folder := snapshot(True)):
                return folder
        except errors.LocalEntryNotFoundError:
            pass
        if constants.HF_HUB_OFFLINE:
            raise InputError(f"{name}: the model is not in the cache, and HF_HUB_OFFLINE is set")
        note(f"fetching {name}")
        return snapshot(False)
    except errors.HFValidationError:
        raise InputError(f"{name}: there is no such folder, and it is no model's name") from None
    except InputError:
        raise
    except Exception as error:  # the hub's client wraps, or passes on, those of its HTTP library
        response = getattr(error, "response", getattr(error.__cause__, "response", None))
        if getattr(response, "status_code", None) in (401, 403, 404):
            raise InputError(
                f"{name}: there is no such folder, nor an open model on the hub"
            ) from None
        cause = getattr(error, "strerror", None) or "check the network, or name a folder"
        raise InputError(f"{name}: cannot fetch the model from the hub: {cause}") from None


def _fingerprint(task: Task, folder: Path) -> str:
    """It changes when the model's files do."""
    files = sorted(path for pattern in _DATA_FILES for path in folder.rglob(pattern))
    facts = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return blake2b(repr((_RECIPE, task, facts)).encode(), digest_size=8).hexdigest()


def converted(task: Task, name: str, note: Callable[[str], None]) -> Path:
    """The folder of the int8 model. It appears whole or not at all, and one process makes it."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    key = blake2b(name.encode(errors="replace"), digest_size=8).hexdigest()
    with blame(cache_folder()), open(cache_folder() / f"{key}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = model_folder(name, note)
        done = cache_folder() / f"{Path(name).resolve().name}-{_fingerprint(task, folder)}"
        if done.exists():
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
