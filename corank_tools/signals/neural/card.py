"""What must be known of a model to feed it. It is kept beside the converted weights."""

from itertools import pairwise
from typing import Literal

from corank_tools.stream.models import Stored

Task = Literal["fluency", "adequacy"]
Pooling = Literal["cls", "mean", "lasttoken"]

CARD_FILE, NETWORK_FILE, TOKENIZER_FILE = "card.json", "network.onnx", "tokenizer.json"


class Card(Stored):
    window: int  # the most tokens that it reads at once, its marks included
    opening: list[int]  # the marks around a text
    closing: list[int]
    pooling: Pooling = "mean"
    first_position: int = 0
    packs: bool = False  # whether it heeds a mask and positions, so texts can share one pass

    def pieces(self, tokens: list[int]) -> list[tuple[int, ...]]:
        """A text within its marks, in as few even pieces as fit the window."""
        room = self.window - len(self.opening) - len(self.closing)
        count = -(-len(tokens) // room)
        cuts = [len(tokens) * i // count for i in range(count + 1)] if count else []
        return [(*self.opening, *tokens[a:b], *self.closing) for a, b in pairwise(cuts)]
