"""From token sequences to a network's inputs, and from its outputs back. Any runtime will do."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corank_tools.selection.signals.neural.card import Card
from corank_tools.selection.signals.neural.packing import PACK_TOKENS, Pack, Sequence, packed

Array = NDArray[Any]
Network = Callable[[dict[str, Array]], list[Array]]


class Encoding(NamedTuple):
    sentence: Array
    tokens: Array  # without the marks and the prompt


def _passes(card: Card, sequences: Iterable[Sequence], causal: bool) -> Iterator[Pack]:
    return packed(sequences, causal, PACK_TOKENS if card.packs else 0)


def _inputs(card: Card, pack: Pack, causal: bool) -> dict[str, Array]:
    return {
        "ids": np.array(pack.ids, np.int64),
        "positions": np.array(pack.positions, np.int64) + card.first_position,
        "visible": pack.visible(causal),
    }


def log_probabilities(
    network: Network, card: Card, sequences: Iterable[Sequence]
) -> dict[Sequence, Array]:
    """Of each token but the first. The last is only predicted, so it is never fed."""
    by_context: dict[Sequence, list[Sequence]] = {}
    for sequence in dict.fromkeys(sequences):
        by_context.setdefault(sequence[:-1], []).append(sequence)
    found: dict[Sequence, Array] = {}
    for pack in _passes(card, by_context, True):
        asked = [(whole, path) for start, path in pack.paths.items() for whole in by_context[start]]
        rows = np.concatenate([path for _, path in asked], dtype=np.int64)
        targets = np.concatenate([whole[1:] for whole, _ in asked], dtype=np.int64)
        (scores,) = network(_inputs(card, pack, True) | {"rows": rows, "targets": targets})
        ends = np.cumsum([len(path) for _, path in asked])
        found |= {whole: part for (whole, _), part in zip(asked, np.split(scores, ends))}
    return found


def encodings(
    network: Network, card: Card, sequences: Iterable[Sequence]
) -> dict[Sequence, Encoding]:
    found: dict[Sequence, Encoding] = {}
    for pack in _passes(card, sequences, False):
        members = np.zeros((len(pack.paths), len(pack.ids)), np.float32)
        for row, path in zip(members, pack.paths.values()):
            rest = path[card.unpooled :] or path[-1:]
            pooled = {"cls": rest[:1], "mean": rest, "lasttoken": rest[-1:]}[card.pooling]
            row[pooled] = 1 / len(pooled)
        tokens, sentences = network(_inputs(card, pack, False) | {"members": members})
        for (sequence, path), sentence in zip(pack.paths.items(), sentences):
            own = path[len(card.opening) + card.prompt_length : len(path) - len(card.closing)]
            found[sequence] = Encoding(sentence, tokens[own])
    return found
