"""From token sequences to a network's inputs, and from its outputs back, for any runtime.

Several texts are packed into one row with no padding, and a mask hides them from each other.
For a causal model, texts with a common prefix share its tokens.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corank_tools.core.arrays import Flags
from corank_tools.core.stream.models import Stored

if TYPE_CHECKING:
    from tokenizers import Tokenizer

PACK_TOKENS = 160  # attention costs the square of this

Tokens = tuple[int, ...]
Array = NDArray[Any]
Network = Callable[[dict[str, Array]], list[Array]]
Task = Literal["fluency", "adequacy"]
Pooling = Literal["cls", "mean", "lasttoken"]

CARD_FILE, NETWORK_FILE, TOKENIZER_FILE = "card.json", "network.onnx", "tokenizer.json"


class Card(Stored):
    """How to prepare a model's inputs. It is saved beside the converted weights."""

    window: int  # the most tokens that it reads at once, special tokens included
    opening: list[int]  # the special tokens around a text
    closing: list[int]
    pooling: Pooling = "mean"
    first_position: int = 0
    packs: bool = False  # whether it obeys a mask and positions, so texts can share one pass
    prompt: str = ""  # it is put before every text
    prompt_length: int = 0  # in tokens
    unpooled: int = 0  # how many of the first tokens are no part of the sentence's embedding

    @property
    def room(self) -> int:
        """The number of a text's own tokens that fit in the window."""
        return self.window - len(self.opening) - self.prompt_length - len(self.closing)

    def pieces(self, tokens: list[int]) -> list[Tokens]:
        """Split a text into even pieces that fit, each with the special tokens and prompt."""
        start, own = [*self.opening, *tokens[: self.prompt_length]], tokens[self.prompt_length :]
        count = -(-len(own) // self.room)
        cuts = [len(own) * i // count for i in range(count + 1)] if count else []
        return [(*start, *own[a:b], *self.closing) for a, b in pairwise(cuts)]


class Runtime(NamedTuple):
    """Threads may share it. Each call uses one core, so no sum depends on their number."""

    network: Network
    card: Card
    tokenizer: "Tokenizer"

    def pieces(self, text: str) -> list[Tokens]:
        prompted = text and self.card.prompt + text
        return self.card.pieces(self.tokenizer.encode(prompted, add_special_tokens=False).ids)


@dataclass
class Pack:
    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    paths: dict[Tokens, list[int]] = field(default_factory=dict)  # each one's indices in ids

    def visible(self, causal: bool) -> Flags:
        """[i, j]: whether the token at i may see that at j."""
        seen = np.zeros((len(self.ids), len(self.ids)), bool)
        for path in self.paths.values():
            seen[np.ix_(path, path)] = True
        return np.tril(seen) if causal else seen


def _shared(first: Tokens, second: Tokens) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second)) if a != b)
    return next(differing, min(len(first), len(second)))


def _packed(card: Card, sequences: Iterable[Tokens], causal: bool) -> Iterator[Pack]:
    """Each distinct sequence once. One that is over the limit has a pack to itself."""
    pack, last, limit = Pack(), Tokens(), PACK_TOKENS if card.packs else 0
    for sequence in sorted(set(sequences)):
        kept = _shared(last, sequence) if causal else 0
        if pack.ids and len(pack.ids) + len(sequence) - kept > limit:
            yield pack
            pack, kept = Pack(), 0
        added = range(len(pack.ids), len(pack.ids) + len(sequence) - kept)
        pack.paths[sequence] = [*pack.paths.get(last, [])[:kept], *added]
        pack.ids += sequence[kept:]
        pack.positions += range(kept, len(sequence))
        last = sequence
    if pack.ids:
        yield pack


class Encoding(NamedTuple):
    sentence: Array
    tokens: Array  # without the special tokens and the prompt


def _inputs(card: Card, pack: Pack, causal: bool) -> dict[str, Array]:
    return {
        "ids": np.array(pack.ids, np.int64),
        "positions": np.array(pack.positions, np.int64) + card.first_position,
        "visible": pack.visible(causal),
    }


def log_probabilities(runtime: Runtime, sequences: Iterable[Tokens]) -> dict[Tokens, Array]:
    """The log probability of each token but the first. The last token is never fed."""
    network, card, _ = runtime
    by_context: dict[Tokens, list[Tokens]] = {}
    for sequence in dict.fromkeys(sequences):
        by_context.setdefault(sequence[:-1], []).append(sequence)
    found: dict[Tokens, Array] = {}
    for pack in _packed(card, by_context, True):
        asked = [(whole, path) for start, path in pack.paths.items() for whole in by_context[start]]
        rows = np.concatenate([path for _, path in asked], dtype=np.int64)
        targets = np.concatenate([whole[1:] for whole, _ in asked], dtype=np.int64)
        (scores,) = network(_inputs(card, pack, True) | {"rows": rows, "targets": targets})
        ends = np.cumsum([len(path) for _, path in asked])
        found |= {whole: part for (whole, _), part in zip(asked, np.split(scores, ends))}
    return found


def encodings(runtime: Runtime, sequences: Iterable[Tokens]) -> dict[Tokens, Encoding]:
    network, card, _ = runtime
    found: dict[Tokens, Encoding] = {}
    for pack in _packed(card, sequences, False):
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
