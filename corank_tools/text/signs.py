"""Signs: short patterns that a text must have before a slow rule can apply to it.

Any module declares its own, and one compiled pass over a text finds them all.
"""

from functools import cache, lru_cache

from corank_tools.text._scan import Scan, Scanner

_SIGNS: list[tuple[str, ...]] = []


def sign(*patterns: str) -> int:
    """The bit of `Scan.signs` for a text that has any of these.

    A pattern is a regular expression of single characters, classes, ``^`` and ``$``, with no
    groups or repeats. Lower case matches capitals too, and a class sees a space at either end of
    the text.
    """
    _SIGNS.append(patterns)
    forget()
    return 1 << len(_SIGNS) - 1


def forget() -> None:
    _scanner.cache_clear()
    scan.cache_clear()


@cache
def _scanner() -> Scanner:
    return Scanner(_SIGNS)


@lru_cache(8)  # the repair and several rules ask about each side
def scan(text: str) -> Scan:
    return _scanner().scan(text)
