"""Group consensus --explain's score parts by kind, and describe them in words.

A reason compares two candidates, so it never cites something that they share. The winner is
compared with the text that a rule displaced, or else with the runner-up (the best different
text). Every other candidate is compared with the winner.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from corank_tools.core.translations import JUDGE
from corank_tools.selection.signals.catalogue import REPUTATION, RULES, kind_of

_MIN_SHARE = 0.15  # of the largest lead; a smaller one is not worth a clause
_MIN_BAR = 0.001
_ROUNDING = 1e-8  # of the parts, as they are written
_CLAUSES = 2

Parts = dict[str, float]


def _scores(subject: str) -> tuple[str, str]:
    return f"{subject} scores better", f"{subject} scores worse"


def _counts(subject: str) -> tuple[str, str]:
    return f"{subject} for it", f"{subject} against it"


# Each kind of signal in the order of the bars, with its words for being ahead and behind. These
# describe the score and not the text, so they are true under any weights.
KINDS = {
    "agreement": _scores("its agreement"),
    "translator": ("its translator is rated higher", "its translator is rated lower"),
    "translator among few": _counts("with so few answers, its translator's record counts"),
    **{
        kind: _scores(f"its {kind}") for kind in ("editing", "length", "wording", "form", "fluency")
    },
    "meaning": _scores("its closeness in meaning"),
    "estimate": _counts("its estimate counts"),
    "judge": _counts("the judge's scores count"),
    "judge on author": (
        "its author does better with the judge",
        "its author does worse with the judge",
    ),
    "judgements": ("calibration favours its author", "calibration favours the other's author"),
    "faithfulness": (
        "it lacks words that the source seems too short for",
        "it has words that the source seems too short for",
    ),
    "terms": ("it keeps better to the terms", "it keeps less well to the terms"),
    "typography": _scores("its typography"),
    "document": ("it fits its document better", "it fits its document less well"),
    "plural": (
        "its translator has the best set of plural forms",
        "the other's translator has the best set of plural forms",
    ),
}
UNEDITED = _counts("being unedited counts")  # for "editing", where nobody edited the text

# The signals that are never negative, with words for more and less. A part that is further from 0
# then means more of the signal, even where calibration has changed the sign of its weight.
_CONFIRMED = "of its phrasing is confirmed by others"
_CAPITALS = "of the capitals that others use"
AMOUNTS = {
    "agreement": ("it agrees more with the others", "it agrees less with the others"),
    "coverage": ("it has more of what the others say", "it has less of what the others say"),
    "bigrams": (f"more {_CONFIRMED}", f"less {_CONFIRMED}"),
    "trigrams": (f"more {_CONFIRMED}", f"less {_CONFIRMED}"),
    "shorter": ("it is shorter", "it is longer"),
    "longer": ("it is longer", "it is shorter"),
    "word_length": ("its words are longer", "its words are shorter"),
    "lower_case_start": ("it starts in lower case", "it does not start in lower case"),
    "capitals": ("it is all in capitals", "it is not all in capitals"),
    "uncapitalised": (f"it lacks more {_CAPITALS}", f"it lacks fewer {_CAPITALS}"),
    "final_stop": ("it ends as a sentence does", "it does not end as a sentence does"),
    "wrong_ending": ("it does not end as the source does", "it ends as the source does"),
    "spacing": ("its spacing is faulty", "its spacing is better"),
    "commas": ("it has more commas", "it has fewer commas"),
    "missing_numbers": (
        "it has fewer of the source's numbers",
        "it has more of the source's numbers",
    ),
    "repetition": ("it repeats itself more", "it repeats itself less"),
    "untranslated": (
        "more of it is the source's own words",
        "less of it is the source's own words",
    ),
    "misspelt": ("it has a higher share of unknown words", "it has a lower share of unknown words"),
    "odd_words": ("it has more rare words of its own", "it has fewer rare words of its own"),
}


class Contender(NamedTuple):
    because: Parts
    text: str  # canonical
    is_edit: bool = True
    judge: float | None = None
    broken_terms: Collection[str] = ()

    def total(self) -> float:
        return sum(self.because.values())

    def without(self, rules: Collection[str]) -> "Contender":
        return self._replace(because={k: x for k, x in self.because.items() if k not in rules})


class Contest:
    """Why a candidate won. Candidates are known by their index in the segment."""

    def __init__(self, contenders: dict[int, Contender], winner: int) -> None:
        self._contenders, self._winner = contenders, contenders[winner]
        others = [index for index, each in contenders.items() if each.text != self._winner.text]
        self.runner_up = max(others, key=lambda index: contenders[index].total(), default=None)
        self.displaced = self._winner_without(RULES)
        self.rules: list[str] = []  # such as the terms; without them another text would have won
        if self.displaced is not None:
            leads = _leads(self._winner, contenders[self.displaced])
            alone = [rule for rule in RULES if self._winner_without([rule]) is not None]
            self.rules = alone or [rule for rule in RULES if leads.get(rule, 0) > 0]
        idle_rules = {*RULES} - {*self.rules}
        self._plain = {index: each.without(idle_rules) for index, each in contenders.items()}
        # A rule may have chosen among equal texts. The best of them then represents the text.
        equals = (each for each in self._plain.values() if each.text == self._winner.text)
        self._best = max(equals, key=Contender.total)
        self.reasons = {index: self._reason(index) for index in contenders}
        self.reasons[winner] = self._winners_reason()

    def _winner_without(self, rules: Collection[str]) -> int | None:
        """The candidate that would have won without these rules, if it has another text."""
        contenders = self._contenders
        if not any(name in each.because for each in contenders.values() for name in rules):
            return None
        best = max(contenders, key=lambda index: round(contenders[index].without(rules).total(), 7))
        return None if contenders[best].text == self._winner.text else best

    def _sides(self, index: int) -> tuple[Contender, Contender]:
        """The winner and another candidate, without the rules that decided nothing."""
        if self._best.total() > self._plain[index].total() + _ROUNDING:
            return self._best, self._plain[index]
        return self._winner, self._contenders[index]

    def _reason(self, index: int) -> str:
        if self._contenders[index].text == self._winner.text:
            return "it has the winner's text"
        winner, own = self._sides(index)
        return _comparison(own, winner, self.rules) or "it ties with the winner, which comes first"

    def _winners_reason(self) -> str:
        if self.runner_up is None:
            return "no other text competed"
        other = self.runner_up if self.displaced is None else self.displaced
        name = "the runner-up" if other == self.runner_up else "the text that it displaced"
        if comparison := _comparison(*self._sides(other), self.rules):
            return f"against {name}, {comparison}"
        return f"it ties with {name}, and comes first"

    def bars(self) -> dict[int, Parts]:
        """Each kind's lead over the mean. Tiny leads are left out, unless a reason names them."""
        totals = [_by_kind(each.because) for each in self._contenders.values()]
        bars: dict[int, Parts] = {index: {} for index in self._contenders}
        reasons = " ".join(self.reasons.values())
        for kind in KINDS:
            if any(kind in own for own in totals):
                mean = sum(own[kind] for own in totals) / len(totals)
                leads = [round(own[kind] - mean, 4) for own in totals]
                if max(map(abs, leads)) >= _MIN_BAR or kind in reasons:
                    for own, lead in zip(bars.values(), leads):
                        own[kind] = lead
        return bars


@lru_cache(1_000)
def _kind_of(signal: str) -> str:
    return "judge on author" if signal == REPUTATION + JUDGE else kind_of(signal)


def _by_kind(parts: Parts) -> Parts:
    totals: Parts = defaultdict(float)
    for signal, part in parts.items():
        totals[_kind_of(signal)] += part
    return totals


def _leads(own: Contender, other: Contender) -> Parts:
    signals = own.because | other.because
    return {name: own.because.get(name, 0) - other.because.get(name, 0) for name in signals}


def _comparison(own: Contender, other: Contender, rules: Collection[str]) -> str | None:
    """The largest differences, deciding rules first, and the largest in the other direction."""
    leads = _leads(own, other)
    if abs(lead := sum(leads.values())) < _ROUNDING:
        return None
    by_kind, is_ahead = _by_kind(leads), lead > 0
    least = _MIN_SHARE * max(map(abs, by_kind.values()))
    ranked = sorted(by_kind, key=lambda kind: (kind not in rules, -abs(by_kind[kind])))
    first, *more = (kind for kind in ranked if by_kind[kind] and (by_kind[kind] > 0) == is_ahead)
    main = [first, *(kind for kind in more if abs(by_kind[kind]) >= least or kind in rules)]
    against = [k for k in ranked if (by_kind[k] > 0) != is_ahead and abs(by_kind[k]) >= least]

    def clause(kind: str) -> str:
        signals = (name for name in leads if _kind_of(name) == kind)
        signal = (max if by_kind[kind] > 0 else min)(signals, key=leads.__getitem__)
        words = _words(signal, by_kind[kind] > 0, own, other)
        return words if kind in words else f"{words} ({kind})"  # the bar's label

    clauses = [clause(kind) for kind in main[:_CLAUSES]]
    clauses += [f"but {clause(kind)}" for kind in against[:1]]
    return "; ".join(clauses)


def _words(signal: str, is_ahead: bool, own: Contender, other: Contender) -> str:
    """Describe a kind's largest signal, in the signal's own words if it has any."""
    kind = _kind_of(signal)
    if amount := AMOUNTS.get(signal):
        has_more = abs(own.because.get(signal, 0)) > abs(other.because.get(signal, 0))
        return amount[0] if has_more else amount[1]
    if kind == "judge" and own.judge is not None and other.judge is not None:
        return f"the judge gave it {own.judge:g} against {other.judge:g}"
    ahead, behind = UNEDITED if kind == "editing" and not own.is_edit else KINDS[kind]
    words = ahead if is_ahead else behind
    better, worse = (own, other) if is_ahead else (other, own)
    terms = [term for term in worse.broken_terms if term not in better.broken_terms]
    return f"{words} ({', '.join(terms)})" if kind == "terms" and terms else words
