from collections.abc import Iterable

def size_of(text: str) -> int: ...

class Scan:
    signs: int
    numbers: int
    size: int
    words: int
    repeats: int
    def new_words_in(self, other: Scan) -> int: ...

class Scanner:
    def __init__(self, signs: Iterable[Iterable[str]]) -> None: ...
    def scan(self, text: str) -> Scan: ...
