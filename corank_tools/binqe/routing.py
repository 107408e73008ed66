"""Send each pair to be accepted, edited or retranslated, by how held-out rows fared."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from corank_tools.binqe.risk import ERROR_LEVEL, majority_cut, safe_cut
from corank_tools.core.stream.models import Stored
from corank_tools.formats.delivery import Route

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Outcome(Stored, array_like=True):
    """One training row: its scores from models that never saw it, and what its editor did."""

    score: float
    judged_score: float | None  # with the judge's help, where the judge read it
    hter: Share
    is_useless: bool
    is_junk: bool  # the checks would refuse it
    source: int | None = None  # rows with one source share it; None is one of its own
    is_by_machine: bool = False  # a model's edit proves nothing about people's


class Thresholds(Stored):
    """On the classifier's scale, where higher is better. None sends no row that way."""

    accept: float | None = None  # this much or more
    retranslate: float | None = None  # this much or less
    accepted_share: Share = 0.0  # of the held-out rows

    def accepts(self, score: float) -> bool:
        return self.accept is not None and score >= self.accept

    def rejects(self, score: float) -> bool:
        return self.retranslate is not None and score <= self.retranslate


class Routing(Stored):
    risk: Share
    accept_hter: Share
    plain: Thresholds
    judged: Thresholds | None = None  # for rows that the judge has read

    @classmethod
    def of(
        cls, outcomes: Sequence[Outcome], risk: float, accept_hter: float, checks: bool
    ) -> "Routing":
        """A new job may have any share of judged rows, so each kind gets its own guarantee."""
        plain = [(outcome.score, outcome) for outcome in outcomes]
        judged = [(o.judged_score, o) for o in outcomes if o.judged_score is not None]
        kinds = [plain, judged] if judged else [plain]
        level = ERROR_LEVEL / len(kinds)
        found = (_thresholds(kind, risk, accept_hter, checks, level) for kind in kinds)
        return cls(risk, accept_hter, *found)

    @property
    def accepts_by_judge(self) -> bool:
        """A few judged rows can prove less than many unjudged ones, however good the judge."""
        return self.judged is not None and self.judged.accepted_share > self.plain.accepted_share

    def route(self, score: float, judged_score: float | None) -> Route:
        """For a pair that passed the checks."""
        if judged_score is None or self.judged is None:
            is_accepted, is_useless = self.plain.accepts(score), self.plain.rejects(score)
        else:
            is_useless = self.judged.rejects(judged_score)
            if self.accepts_by_judge:
                is_accepted = self.judged.accepts(judged_score)
            else:
                is_accepted = self.plain.accepts(score) and judged_score > 0
        return "accept" if is_accepted else "retranslate" if is_useless else "edit"


def _thresholds(
    scored: Sequence[tuple[float, Outcome]],
    risk: float,
    accept_hter: float,
    checks: bool,
    level: float,
) -> Thresholds:
    passed = [(score, outcome) for score, outcome in scored if not (checks and outcome.is_junk)]
    scores = np.array([score for score, _ in passed])
    needs_editing = np.array([outcome.hter > accept_hter for _, outcome in passed])
    retranslate = majority_cut(scores, np.array([outcome.is_useless for _, outcome in passed]))
    sources = np.array([-i if o.source is None else o.source for i, (_, o) in enumerate(passed, 1)])
    by_people = np.array([not outcome.is_by_machine for _, outcome in passed], bool)
    cut = safe_cut(scores[by_people], needs_editing[by_people], risk, level, sources[by_people])
    if cut is None:
        return Thresholds(retranslate=retranslate)
    accepted = int(np.sum(scores >= cut.score))
    return Thresholds(cut.score, retranslate, round(accepted / len(scored), 6))
