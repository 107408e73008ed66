"""What a run cost, and why any question went unanswered."""

from collections import Counter
from dataclasses import dataclass, field

from corank_tools.core import records

_BYTES_A_TOKEN = 3.5  # of UTF-8, which is roughly so in most scripts
_CAUSES_SHOWN, _CAUSES_KEPT = 3, 100


def rough_tokens(text: str) -> int:
    return round(len(text.encode()) / _BYTES_A_TOKEN)


@dataclass
class Spending:
    requests: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # by cause

    def add_usage(self, completion: records.Record) -> None:
        """One request, with the tokens that the server says it took."""
        counts = [
            records.field(completion, f"usage.{name}_tokens", 0)
            for name in ("prompt", "completion")
        ]
        tokens_in, tokens_out = (count if type(count) is int else 0 for count in counts)
        self._add(tokens_in, tokens_out)

    def add_estimate(self, request: records.Record, answer_tokens: int) -> None:
        self._add(sum(rough_tokens(each["content"]) for each in request["messages"]), answer_tokens)

    def _add(self, tokens_in: int, tokens_out: int) -> None:
        self.requests += 1
        self.tokens_in += tokens_in
        self.tokens_out += tokens_out

    def add_failure(self, cause: str) -> None:
        is_kept = cause in self.failures or len(self.failures) < _CAUSES_KEPT
        self.failures[cause if is_kept else "other causes"] += 1

    def causes(self) -> str:
        return "; ".join(f"{why} ({n:,})" for why, n in self.failures.most_common(_CAUSES_SHOWN))

    def __str__(self) -> str:
        tokens = f"{self.tokens_in:,} in and {self.tokens_out:,} out"
        return f"requests: {self.requests:,}; tokens: {tokens}"
