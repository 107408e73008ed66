"""Signs: short patterns that a text must have before a slow rule can apply to it.

Any module declares its own, and one compiled pass over a text finds them all.
"""

from functools import lru_cache

from corank_tools.text._scan import Scanner

SCANNER = Scanner()
scan = lru_cache(8)(SCANNER.scan)  # the repair and several rules ask about each side


def sign(*patterns: str) -> int:
    """The bit of `Scan.signs` for a text that has any of these.

    A pattern is a regular expression of single characters, classes, ``^`` and ``$``, with no
    groups or repeats. Lower case matches capitals too, and a class sees a space at either end of
    the text.
    """
    scan.cache_clear()
    return SCANNER.add(patterns)
