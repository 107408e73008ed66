"""The languages that a predictor learnt. Its scores say nothing about any others."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from corank_tools.core.records import Record
from corank_tools.text.identification import are_one_standard, identify
from corank_tools.text.languages import base_of

Languages = tuple[str | None, str | None]  # the source's and the target's; None is unknown

_SIDES = (("source_lang", "source"), ("target_lang", "mt"))
_LEAST_SHARE = 0.05  # of the training rows; what only a stray row has was not learnt


def _text(pair: Record, key: str) -> str:
    return pair[key] if type(pair.get(key)) is str else ""


def languages_of(pairs: Iterable[Record]) -> list[Languages]:
    """As they are stated, or else as all the texts together show."""
    groups: dict[tuple[str | None, ...], list[Record]] = defaultdict(list)
    for pair in pairs:
        groups[tuple(base_of(pair.get(key)) for key, _ in _SIDES)].append(pair)
    least, found = _LEAST_SHARE * sum(map(len, groups.values())), []
    for stated, own in groups.items():
        texts = (" ".join(_text(pair, key) for pair in own[:100]) for _, key in _SIDES)
        source, target = (code or identify(text) for code, text in zip(stated, texts))
        found += [(source, target)] * (len(own) >= least)
    return found


def is_among(pair: Record, learnt: Sequence[Languages]) -> bool:
    """Or may be, since a short text that states no language seldom shows one."""
    own = [base_of(pair.get(stated)) or identify(_text(pair, key)) for stated, key in _SIDES]
    return not learnt or any(
        all(None in both or are_one_standard(*both) for both in zip(own, each)) for each in learnt
    )
