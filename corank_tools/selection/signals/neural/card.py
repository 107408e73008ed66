"""What must be known of a model to feed it. It is kept beside the converted weights."""

from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from corank_tools.core.stream.models import Stored

if TYPE_CHECKING:
    from tokenizers import Tokenizer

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
    prompt: str = ""  # it is put before every text
    prompt_length: int = 0  # in tokens
    unpooled: int = 0  # how many of the first tokens are no part of the sentence's embedding

    @property
    def room(self) -> int:
        """For a text's own tokens."""
        return self.window - len(self.opening) - self.prompt_length - len(self.closing)

    def pieces(self, tokens: list[int]) -> list[tuple[int, ...]]:
        """A text within its marks, in as few even pieces as fit. Each repeats the prompt."""
        start, own = [*self.opening, *tokens[: self.prompt_length]], tokens[self.prompt_length :]
        count = -(-len(own) // self.room)
        cuts = [len(own) * i // count for i in range(count + 1)] if count else []
        return [(*start, *own[a:b], *self.closing) for a, b in pairwise(cuts)]

    def pieces_of(self, text: str, tokenizer: "Tokenizer") -> list[tuple[int, ...]]:
        prompted = text and self.prompt + text
        return self.pieces(tokenizer.encode(prompted, add_special_tokens=False).ids)
