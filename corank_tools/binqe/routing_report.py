"""What routing tells the user: what each risk would accept, and how a job fared."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import get_args

from corank_tools.binqe.returned import Action
from corank_tools.binqe.routing import Outcome, Routing
from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Tally
from corank_tools.formats.delivery import Route

_SHOWN_RISKS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
_BANDS = 20
# The Kolmogorov-Smirnov distance between two sets of scores is clear if it is this large,
_CLEAR_DISTANCE = 0.15
_KS_CRITICAL = 1.63  # and has p < 0.01


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _accepted(routing: Routing) -> str:
    plain = f"{routing.plain.accepted_share:.0%}"
    if routing.judged is None or not routing.accepts_by_judge:
        return plain
    return f"{plain}, or {routing.judged.accepted_share:.0%} where the judge has read them"


def _accepts_any(routing: Routing) -> bool:
    return routing.plain.accept is not None or routing.accepts_by_judge


def offers(outcomes: Sequence[Outcome], routing: Routing, checks: bool) -> Iterator[str]:
    """Lines that say what this risk and others would accept."""

    def at(risk: float) -> Routing:
        return Routing.of(outcomes, risk, routing.accept_hter, checks)

    edited = sum(outcome.hter > routing.accept_hter for outcome in outcomes) / len(outcomes)
    yield (
        f"of {len(outcomes):,} training rows, {edited:.0%} needed more editing than "
        f"HTER {routing.accept_hter:g}. Of rows like them:"
    )
    for risk in sorted({*_SHOWN_RISKS, routing.risk}):
        mark = "  <- chosen" if risk == routing.risk else ""
        yield f"  a risk of {_percent(risk):>3} accepts {_accepted(at(risk))}{mark}"
    if not _accepts_any(routing):
        # A higher risk never accepts less, so the lowest that accepts any is found by halving.
        least = bisect_right(range(100), False, key=lambda whole: _accepts_any(at(whole / 100)))
        offer = "No risk can be promised."
        if least < 100:
            offer = f"The lowest is {least}%, which accepts {_accepted(at(least / 100))}."
        yield (
            f"warning: nothing is accepted, since the training rows cannot support a risk of "
            f"{_percent(routing.risk)}. {offer} A higher --accept-hter, more rows, or scores "
            "from mt-signals or mt-judge may allow more"
        )


@dataclass
class RouteCounts(Tally):
    routes: Counter[Route] = field(default_factory=Counter)
    needed_editing: Counter[bool] = field(default_factory=Counter)

    def count(self, route: Route, hter: float | None, accept_hter: float) -> None:
        self.routes[route] += 1
        if hter is not None:
            self.needed_editing[hter > accept_hter] += 1

    def report(self) -> Record:
        edited = self.needed_editing.total()
        return {
            "routes": {route: self.routes[route] for route in get_args(Route)},
            "accepted_with_post_edit": edited,
            "realised_risk": self.needed_editing[True] / edited if edited else None,
        }


class ScoreShift:
    """Compares a job's scores with the training rows'."""

    def __init__(self, outcomes: Sequence[Outcome], by_judge: bool) -> None:
        """With `by_judge`, only rows that the judge read can be accepted, so only they count."""
        self._by_judge = by_judge
        found = (o.judged_score if by_judge else o.score for o in outcomes)
        scores = sorted(score for score in found if score is not None)
        outcomes = [o for o in outcomes if o.judged_score is not None or not by_judge]
        self._edges = [scores[len(scores) * band // _BANDS] for band in range(1, _BANDS)]
        self._usual, self._new = Counter(map(self._band, scores)), Counter[int]()
        # Rows that repeat a source are no further evidence.
        self._sources = len(
            {-i if o.source is None else o.source for i, o in enumerate(outcomes, 1)}
        )
        self._scores: set[float] = set()

    def _band(self, score: float) -> int:
        return bisect_right(self._edges, score)

    def add(self, plain_score: float, judged_score: float | None) -> None:
        if (score := judged_score if self._by_judge else plain_score) is not None:
            self._new[self._band(score)] += 1
            self._scores.add(score)

    def distance(self) -> tuple[float, bool]:
        """The distance between the two sets of scores, and whether it is clear."""
        rows, usual_rows = self._new.total(), self._usual.total()
        if not rows:
            return 0.0, False
        gaps = (self._new[band] / rows - self._usual[band] / usual_rows for band in range(_BANDS))
        distance = max(map(abs, accumulate(gaps)))
        by_chance = _KS_CRITICAL * math.sqrt(1 / len(self._scores) + 1 / self._sources)
        return distance, distance > max(_CLEAR_DISTANCE, by_chance)


def prospects(drawn: int, expected: int) -> Iterator[str]:
    """Lines that say what an audit should bring."""
    yield (
        f'nothing is accepted yet. Have the {drawn:,} rows with "audit": true edited, '
        "and give them to --audited"
    )
    yield f"if this job is like the training rows, the audit will free about {expected:,} rows"
    if expected < max(drawn, 1):
        yield (
            "warning: the job is too small to repay an audit at this risk; "
            "edit it all, or raise --risk or --accept-hter"
        )


def _unread(actions: Counter[Action]) -> str:
    causes: dict[Action, str] = {
        "missing": "have no returned row with their id and source",
        "unconfirmed": "were neither changed nor confirmed",
    }
    return ", ".join(f"{actions[key]:,} {words}" for key, words in causes.items() if actions[key])


def no_editor(actions: Counter[Action], returned: int) -> str:
    """Why an audit with these actions proves nothing."""
    if not returned:
        cause = "no edited row came back"
    elif actions["unchanged"]:
        cause = 'every post-edit equals its mt; if people did read them, set review to "approved"'
    else:
        cause = _unread(actions) or "none was drawn"
    return f"no audit row shows an editor's work: {cause}"


def outcome(result: Record, actions: Counter[Action], is_proven: bool) -> Iterator[str]:
    """Lines that say what an audit showed."""
    yield (
        f"of {result['drawn']:,} audit rows, {result['needed_editing']:,} needed more editing "
        f"than HTER {result['accept_hter']:g}"
    )
    if result["unread"]:
        yield (
            f"warning: audit rows that came back unread, which count as bad: {result['unread']:,} "
            f"({_unread(actions) or 'they were finished before the draw'})"
        )
    if actions["unchanged"]:
        yield (
            f"audit rows with post_edit equal to mt, taken as confirmed: {actions['unchanged']:,}"
            "; leave post_edit empty where nobody has read the row"
        )
    if not is_proven:
        risk = _percent(result["risk"])
        yield f"warning: nothing is accepted, since the audit cannot support a risk of {risk}"


def findings(report: Record) -> Iterator[str]:
    """Lines that sum up a routed job."""
    yield ", ".join(f"{route} {count:,}" for route, count in report["routes"].items())
    promised = _percent(report["risk"])
    if report["realised_risk"] is not None:
        yield (
            f"of {report['accepted_with_post_edit']:,} accepted rows that have a post-edit, "
            f"{report['realised_risk']:.1%} needed more editing than HTER "
            f"{report['accept_hter']:g}; the stated risk was {promised}"
        )
