"""consensus --explain's parts, gathered into a few kinds and put into words.

A reason compares two candidates: the winner with the runner-up, which is the best different text,
and each of the others with the winner. What two have alike is therefore never a reason.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from corank_tools.core.signals import JUDGE
from corank_tools.selection.signals import kinds
from corank_tools.selection.signals.catalogue import REPUTATION, kind_of
from corank_tools.selection.signals.kinds import Kind

_TELLING_SHARE = 0.15  # of the largest lead; a smaller one is not worth a clause
_LEAST_BAR = 0.001
_ROUNDING = 1e-8  # of the parts, as they are written
_CLAUSES = 2

Parts = dict[str, float]


class Contender(NamedTuple):
    because: Parts
    text: str  # canonical
    is_edit: bool = True
    judge: float | None = None


class Reason(NamedTuple):
    parts: dict[str, float]  # by kind: the lead over the mean of the segment's candidates
    sentence: str


def reasons(because: list[dict[str, float]]) -> list[Reason]:
    """For candidates of which only the parts are known."""
    contenders = [Contender(parts, str(place)) for place, parts in enumerate(because)]
    return explain(
        contenders, max(range(len(because)), key=lambda i: _total(because[i]), default=0)
    )


def explain(contenders: Sequence[Contender], winner: int) -> list[Reason]:
    second, text = runner_up(contenders, winner), contenders[winner].text
    idle = kinds.RULES.keys() - deciding_rules(contenders, winner)
    plain = [_without(idle, each) for each in contenders]
    # A rule may have chosen among equal texts. The best of them then speaks for the text.
    speaker = max((each for each in plain if each.text == text), key=lambda x: _total(x.because))

    def sides(place: int) -> tuple[Contender, Contender]:
        """The winner and a rival, without the rules that decided nothing."""
        if _total(speaker.because) > _total(plain[place].because) + _ROUNDING:
            return speaker, plain[place]
        return contenders[winner], contenders[place]

    def sentence(place: int) -> str:
        if place == winner:
            return "no other text competed" if second is None else _winning(*sides(second))
        if contenders[place].text == text:
            return "it has the winner's text"
        return _comparison(*sides(place)[::-1]) or "it ties with the winner, which comes first"

    return [Reason(bars, sentence(place)) for place, bars in enumerate(_bars(contenders))]


def runner_up(contenders: Sequence[Contender], winner: int) -> int | None:
    rivals = [i for i, each in enumerate(contenders) if each.text != contenders[winner].text]
    return max(rivals, key=lambda place: _total(contenders[place].because), default=None)


def _without(rules: Collection[str], contender: Contender) -> Contender:
    parts = {name: part for name, part in contender.because.items() if name not in rules}
    return contender._replace(because=parts)


def displaced(
    contenders: Sequence[Contender], winner: int, rules: Collection[str] = kinds.RULES
) -> int | None:
    """The other text that would have won without these rules."""
    if not any(name in each.because for each in contenders for name in rules):
        return None
    totals = [round(_total(_without(rules, each).because), 7) for each in contenders]
    best = totals.index(max(totals))
    return None if contenders[best].text == contenders[winner].text else best


def deciding_rules(contenders: Sequence[Contender], winner: int) -> list[str]:
    """The rules, such as the terms, without which another text would have won."""
    if (other := displaced(contenders, winner)) is None:
        return []
    leads = _leads(contenders[winner], contenders[other])
    alone = [rule for rule in kinds.RULES if displaced(contenders, winner, [rule]) is not None]
    return alone or [rule for rule in kinds.RULES if leads.get(rule, 0) > 0]


def _total(parts: Parts) -> float:
    return sum(parts.values())


@lru_cache(1_000)
def _kind_of(signal: str) -> Kind:
    return kinds.JUDGED_AUTHOR if signal == REPUTATION + JUDGE else kind_of(signal)


def _by_kind(parts: Parts) -> dict[Kind, float]:
    totals: dict[Kind, float] = defaultdict(float)
    for signal, part in parts.items():
        totals[_kind_of(signal)] += part
    return totals


def _bars(contenders: Sequence[Contender]) -> list[Parts]:
    """Leads over the mean. A kind in which all are alike is left out."""
    totals = [_by_kind(each.because) for each in contenders]
    bars: list[Parts] = [{} for _ in contenders]
    for kind in kinds.KINDS:
        if any(kind in own for own in totals):
            mean = sum(own[kind] for own in totals) / len(totals)
            leads = [round(own[kind] - mean, 4) for own in totals]
            if max(map(abs, leads)) >= _LEAST_BAR:
                for own, lead in zip(bars, leads):
                    own[kind.name] = lead
    return bars


def _leads(own: Contender, other: Contender) -> Parts:
    signals = own.because | other.because
    return {name: own.because.get(name, 0) - other.because.get(name, 0) for name in signals}


def _winning(own: Contender, second: Contender) -> str:
    comparison = _comparison(own, second)
    if comparison is None:
        return "it ties with the runner-up, and comes first"
    return f"against the runner-up, {comparison}"


def _comparison(own: Contender, other: Contender) -> str | None:
    """What decided between them, first any rule that did, and the most on the other side."""
    leads = _leads(own, other)
    if abs(_total(leads)) < _ROUNDING:
        return None
    by_kind, is_ahead = _by_kind(leads), _total(leads) > 0
    least = _TELLING_SHARE * max(map(abs, by_kind.values()))
    margin = abs(_total(leads))
    rules = [k for k in by_kind if k.name in kinds.RULES and abs(by_kind[k]) >= margin - _ROUNDING]
    ranked = sorted(by_kind, key=lambda kind: (kind not in rules, -abs(by_kind[kind])))
    first, *more = (kind for kind in ranked if by_kind[kind] and (by_kind[kind] > 0) == is_ahead)
    main = [first, *(kind for kind in more if abs(by_kind[kind]) >= least)]
    against = [k for k in ranked if (by_kind[k] > 0) != is_ahead and abs(by_kind[k]) >= least]

    def clause(kind: Kind) -> str:
        signals = (name for name in leads if _kind_of(name) is kind)
        signal = (max if by_kind[kind] > 0 else min)(signals, key=leads.__getitem__)
        return _words(signal, by_kind[kind] > 0, own, other)

    clauses = [clause(kind) for kind in main[:_CLAUSES]]
    clauses += [f"but {clause(kind)}" for kind in against[:1]]
    return "; ".join(clauses)


def _words(signal: str, is_ahead: bool, own: Contender, other: Contender) -> str:
    """For the signal that did most within its kind: its own words if it has any, or the kind's."""
    kind = _kind_of(signal)
    if amount := kinds.AMOUNTS.get(signal):
        has_more = abs(own.because.get(signal, 0)) > abs(other.because.get(signal, 0))
        return amount.more if has_more else amount.less
    if kind == kinds.JUDGE and own.judge is not None and other.judge is not None:
        return f"the judge gave it {own.judge:g} against {other.judge:g}"
    if kind == kinds.EDITING and not own.is_edit:
        kind = kinds.UNEDITED
    return kind.ahead if is_ahead else kind.behind
