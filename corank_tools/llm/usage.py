"""What a run cost, and why any question went unanswered."""

from collections import Counter

from corank_tools.core.records import Record, field

_CAUSES_SHOWN, _CAUSES_KEPT = 3, 100


class Usage:
    def __init__(self) -> None:
        self.requests = self._tokens_in = self._tokens_out = 0
        self.failures = Counter[str]()  # by cause

    def add(self, tokens_in: int, tokens_out: int) -> None:
        self.requests += 1
        self._tokens_in += tokens_in
        self._tokens_out += tokens_out

    def add_completion(self, body: Record) -> None:
        """Count one request, with the tokens that the server says it took."""
        counts = (field(body, f"usage.{name}_tokens", 0) for name in ("prompt", "completion"))
        self.add(*(count if type(count) is int else 0 for count in counts))

    def add_failure(self, cause: str) -> None:
        is_kept = cause in self.failures or len(self.failures) < _CAUSES_KEPT
        self.failures[cause if is_kept else "other causes"] += 1

    def causes(self) -> str:
        return "; ".join(f"{why} ({n:,})" for why, n in self.failures.most_common(_CAUSES_SHOWN))

    def __str__(self) -> str:
        tokens = f"{self._tokens_in:,} in and {self._tokens_out:,} out"
        return f"requests: {self.requests:,}; tokens: {tokens}"
