"""How likely a language model finds a text. All are in nats, and higher is better."""

import numpy as np

from corank_tools.selection.signals.neural.feeding import log_probabilities
from corank_tools.selection.signals.neural.runtime import Runtime

_SURPRISING = -8.0


def fluency_signals(runtime: Runtime, texts: list[str]) -> list[dict[str, float]]:
    pieces = [runtime.pieces(text.strip()) for text in texts]
    scored = log_probabilities(runtime.network, runtime.card, (p for own in pieces for p in own))
    signals = []
    for own in pieces:
        tokens = np.concatenate([scored[piece] for piece in own] or [np.zeros(1)], dtype=float)
        signals.append(
            {
                "fluency": tokens.mean(),
                "fluency_total": tokens.sum(),
                "fluency_min": tokens.min(),
                "fluency_tail": np.minimum(tokens - _SURPRISING, 0).mean(),
            }
        )
    return signals
