"""consensus --explain's parts, gathered into a few kinds and put into words."""

from collections import defaultdict
from typing import NamedTuple

from corank_tools.signals.registry import ESTIMATE, RECORD
from corank_tools.signals.supplied import ADEQUACY, EMBEDDING, FLUENCY

_TELLING_SHARE = 0.15  # of the candidate's largest lead; a smaller one is not worth a clause
_LEAST_LEAD = 0.001
_CLAUSES = 2


class _Kind(NamedTuple):
    signals: tuple[str, ...]
    most: str  # where no other candidate has as much
    more: str
    less: str


def _either(signals: tuple[str, ...], more: str, less: str) -> _Kind:
    return _Kind(signals, more, more, less)


_KINDS = {
    "agreement": _Kind(
        ("agreement", "coverage", "bigrams", "trigrams"),
        "agrees most with the others",
        "agrees with the others",
        "differs from the others",
    ),
    "translator": _either(
        ("translator",), "its translator is reliable", "its translator is less reliable"
    ),
    "editing": _either(
        ("editor", "revision"),
        "its editing counts for it",
        "its editing, or lack of it, counts against it",
    ),
    "length": _either(
        ("length", "shorter", "longer"), "its length is usual", "its length is unusual"
    ),
    "wording": _either(
        ("misspelt", "odd_words", "collocation", "word_length", "untranslated", "repetition"),
        "its wording is sound",
        "it has odd or misspelt words",
    ),
    "form": _either(
        (), "its case and punctuation are in order", "its case, punctuation or numbers are amiss"
    ),
    "fluency": _Kind(FLUENCY, "reads most fluently", "reads fluently", "reads less fluently"),
    "meaning": _Kind(
        ADEQUACY + EMBEDDING, "is closest in meaning", "is close in meaning", "strays in meaning"
    ),
    "estimate": _Kind(
        ("prior",), "has the best estimate", "has a good estimate", "has a poor estimate"
    ),
    "judgements": _either(
        ("corrections",), "its author was judged well", "its author was judged poorly"
    ),
}
_KIND_OF = {signal: name for name, kind in _KINDS.items() for signal in kind.signals}


class Reason(NamedTuple):
    parts: dict[str, float]  # by kind: the lead over the mean of the segment's candidates
    sentence: str


def _kind_of(signal: str) -> str:
    if signal.startswith(RECORD):
        return "translator"
    return "estimate" if signal.startswith(ESTIMATE) else _KIND_OF.get(signal, "form")


def reasons(because: list[dict[str, float]]) -> list[Reason]:
    """For the candidates that competed. A part that all have alike explains nothing."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(because))
    for place, parts in enumerate(because):
        for signal, part in parts.items():
            totals[_kind_of(signal)][place] += part
    means = {kind: sum(totals[kind]) / len(because) for kind in _KINDS if kind in totals}
    leads = {kind: [round(x - mean, 4) for x in totals[kind]] for kind, mean in means.items()}
    leads = {kind: own for kind, own in leads.items() if max(map(abs, own)) >= _LEAST_LEAD}
    most = {kind: max(own) for kind, own in leads.items()}
    each = ({kind: own[place] for kind, own in leads.items()} for place in range(len(because)))
    return [Reason(parts, _sentence(parts, most)) for parts in each]


def _sentence(parts: dict[str, float], most: dict[str, float]) -> str:
    """What decided for it or against it, and then the most that can be said on the other side."""
    least = max(_LEAST_LEAD, _TELLING_SHARE * max(map(abs, parts.values()), default=0))
    telling = sorted((k for k in parts if abs(parts[k]) >= least), key=lambda k: -abs(parts[k]))
    if not telling:
        return "nothing sets it apart"

    def clause(name: str) -> str:
        kind, lead = _KINDS[name], parts[name]
        return kind.less if lead < 0 else kind.most if lead == most[name] else kind.more

    is_ahead = sum(parts[kind] for kind in telling) >= 0
    main = [clause(kind) for kind in telling if (parts[kind] > 0) == is_ahead]
    against = [f"but {clause(kind)}" for kind in telling if (parts[kind] > 0) != is_ahead]
    return "; ".join(main[:_CLAUSES] + against[:1])
