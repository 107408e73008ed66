"""Refusals and spam in any wording: an outlier that is the answer to several sources."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from hashlib import blake2b

from corank_tools.checks.rules.context import UNLIKE, CheckContext
from corank_tools.text.tokenizers import lowercase_words

_STOCK_SOURCES = 3
_STOCK_WORDS = 2
_TELLING_WORDS = 6  # a shorter text may share most of its words by chance
_FORMULA_SIZE = 25  # shorter sources, such as ways to say thanks, often have one translation
_TIMES_SHORTER = 3


def _digest(words: list[str]) -> str:
    return blake2b(" ".join(words).encode(), digest_size=8).hexdigest()


def _is_unlike_all(context: CheckContext, index: int, others: list[int]) -> bool:
    words = set(context.words[index])
    # Sharing words rules nearly all out, and is far quicker to see.
    if len(words) >= _TELLING_WORDS and any(
        2 * len(words.intersection(context.words[other])) > len(words) for other in others
    ):
        return False
    return all(context.likeness_of(index, other) < UNLIKE for other in others)


def _is_the_odd_one(context: CheckContext, index: int, others: list[int]) -> bool:
    """Being unlike junk is no fault, so the source's size or the others' accord must tell."""
    if not context.source:
        return context.any_agree(others) or len(others) > 1
    if _TIMES_SHORTER * context.scans[index].size < context.source_scan.size:
        return True
    if not context.fits_source(index):
        return True
    return context.source_scan.size >= _FORMULA_SIZE and context.any_agree(others)


def outliers(context: CheckContext) -> dict[int, str]:
    """The digest of each text that is unlike all the other candidates, for `StockAnswers`."""
    found, panel = {}, context.panel(())
    for index, words in enumerate(context.words):
        others = [other for other in panel if other != index]
        if not others or len(set(words)) < _STOCK_WORDS:
            continue
        if _is_unlike_all(context, index, others) and _is_the_odd_one(context, index, others):
            found[index] = _digest(words)
    return found


class StockAnswers:
    """Collects a corpus's outliers. Sources that differ only in case or punctuation are one."""

    def __init__(self) -> None:
        self._sources: dict[str, set[int]] = defaultdict(set)

    def add(self, digests: Iterable[str], source: str) -> None:
        for digest in digests:
            if len(sources := self._sources[digest]) < _STOCK_SOURCES:
                sources.add(zlib.crc32("".join(lowercase_words(source).split()).encode()))

    def found(self) -> list[str]:
        return sorted(key for key, seen in self._sources.items() if len(seen) >= _STOCK_SOURCES)
