"""The entry points. They set the process up as a Unix filter before loading a command."""

import gc
import os
import signal
from functools import partial
from importlib import import_module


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

        run_app(import_module(f"corank_tools.commands.{name.replace('-', '_')}").app, name)
    finally:
        gc.freeze()  # spares the exit a walk over every module


binqe_features = partial(_launch, "binqe-features")
binqe_label = partial(_launch, "binqe-label")
binqe_predict = partial(_launch, "binqe-predict")
bleu_eval = partial(_launch, "bleu-eval")
build_graph = partial(_launch, "build-graph")
consensus = partial(_launch, "consensus")
corank = partial(_launch, "corank")
edit_pairs = partial(_launch, "edit-pairs")
mt_ask = partial(_launch, "mt-ask")
mt_check = partial(_launch, "mt-check")
mt_dedup = partial(_launch, "mt-dedup")
mt_edit = partial(_launch, "mt-edit")
mt_export = partial(_launch, "mt-export")
mt_import = partial(_launch, "mt-import")
mt_judge = partial(_launch, "mt-judge")
mt_review = partial(_launch, "mt-review")
mt_signals = partial(_launch, "mt-signals")
oracle = partial(_launch, "oracle")
pick_baseline = partial(_launch, "pick-baseline")
ter_score = partial(_launch, "ter-score")
worker_report = partial(_launch, "worker-report")
