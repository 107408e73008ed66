from collections.abc import Iterable

def size_of(text: str) -> int: ...

class Scan:
    signs: int
    numbers: frozenset[str]
    size: int
    words: int
    distinct_words: int
    lowercase_words: int
    def without(self, other: Scan) -> Scan: ...

class Scanner:
    always: int
    def add(self, patterns: Iterable[str]) -> int: ...
    def scan(self, text: str) -> Scan: ...
