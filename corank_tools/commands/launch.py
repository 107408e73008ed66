"""The entry points. They set the process up as a Unix filter before loading a command."""

import gc
import os
import signal
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any


def app_of(name: str) -> Any:
    """Each command has a module of its own name, with underscores."""
    return getattr(import_module(f"corank_tools.commands.{name}"), name)


def _launch(name: str) -> None:
    # Nothing needs cleaning up, so the default actions are the right ones: prompt and silent.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # --jobs alone decides how many cores are used, and no sum depends on a thread count.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # Records hold no cycles, so frequent collections would only rescan them.
    gc.set_threshold(100_000)
    # Once it has freed a block this large, glibc keeps freed memory. Otherwise every batch's
    # buffers go back to the kernel and are faulted in again.
    bytes(8 << 20)
    try:
        from corank_tools.commands.common import run_app

        run_app(app_of(name), name.replace("_", "-"))
    finally:
        gc.freeze()  # spares the exit a walk over every module


def __getattr__(name: str) -> Callable[[], None]:
    """The entry point that pyproject.toml names for a command."""
    if name.startswith("_"):
        raise AttributeError(name)
    return partial(_launch, name)
