"""Fluency, as log probabilities in nats, and adequacy, as cosines of embeddings."""

from itertools import chain

import numpy as np

from corank_tools.selection.signals.neural import inputs
from corank_tools.selection.signals.neural.inputs import Array, Encoding, Runtime

_SURPRISING = -8.0  # fluency_tail counts only the log probabilities below this
_LOW_SHARE = 5  # "low" is the mean of the worst fifth
_ROWS_AT_ONCE = 256  # bounds the memory that long texts take


def log_probability_scores(runtime: Runtime, texts: list[str]) -> list[dict[str, float]]:
    pieces = [runtime.pieces(text.strip()) for text in texts]
    scored = inputs.log_probabilities(runtime, chain(*pieces))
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


def _unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def _encoded(runtime: Runtime, texts: list[str]) -> dict[str, Encoding]:
    """The embeddings of the texts that have tokens. A long text gets the mean of its pieces."""
    pieces = {text: runtime.pieces(text.strip()) for text in dict.fromkeys(texts)}
    read = inputs.encodings(runtime, chain(*pieces.values()))
    return {
        text: Encoding(
            _unit(np.sum([_unit(read[piece].sentence) for piece in own], axis=0)),
            _unit(np.concatenate([read[piece].tokens for piece in own])),
        )
        for text, own in pieces.items()
        if own
    }


def _against_source(text: Encoding, source: Encoding) -> dict[str, float]:
    """Each token is matched with the nearest on the other side, as in BERTScore."""
    cosines = text.tokens @ source.tokens.T
    signals = {"adequacy": float(text.sentence @ source.sentence)}
    for name, axis in (("adequacy_precision", 1), ("adequacy_recall", 0)):
        nearest = np.sort(cosines.max(axis=axis)).astype(float)
        low = nearest[: -(-len(nearest) // _LOW_SHARE)]
        signals |= {name: nearest.mean(), f"{name}_low": low.mean(), f"{name}_min": nearest[0]}
    return signals


def _similarities(encoded: list[Encoding]) -> dict[str, Array]:
    """The similarity of each two texts, by sentence and by token."""
    sentences = np.array([text.sentence for text in encoded])
    tokens = np.concatenate([text.tokens for text in encoded])
    starts = np.cumsum([0, *(len(text.tokens) for text in encoded[:-1])])

    def nearest(own: Array) -> Array:
        parts = (own[start : start + _ROWS_AT_ONCE] for start in range(0, len(own), _ROWS_AT_ONCE))
        return np.concatenate([np.maximum.reduceat(part @ tokens.T, starts, 1) for part in parts])

    matched = np.array([nearest(text.tokens).mean(axis=0) for text in encoded])
    return {
        "embedding_agreement": sentences @ sentences.T,
        "token_agreement": (matched + matched.T) / 2,
    }


def embedding_similarities(
    runtime: Runtime, source: str, texts: list[str], voices: list[int]
) -> list[dict[str, float]]:
    """Each text's cosines with the source and with the other voices, where it has those."""
    encoded = _encoded(runtime, [*texts, source])
    signals = [
        _against_source(encoded[text], encoded[source]) if {text, source} <= encoded.keys() else {}
        for text in texts
    ]
    known = [i for i, text in enumerate(texts) if text in encoded]
    voice = np.array([voices[i] for i in known], int)
    if len(set(voice)) > 1:
        distinct = {text: i for i, text in enumerate(dict.fromkeys(texts[j] for j in known))}
        row = [distinct[texts[i]] for i in known]
        votes = (voice[:, None] != voice) / np.bincount(voice)[voice]  # each voice counts once
        for name, similarity in _similarities([encoded[text] for text in distinct]).items():
            means = (similarity[np.ix_(row, row)] * votes).sum(axis=1) / votes.sum(axis=1)
            for i, mean in zip(known, means):
                signals[i][name] = mean
    return signals
