"""Give each pair of a job its route: before its audit, after it, or on the user's word."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import asdict

from corank_tools.binqe import audit, routing_report
from corank_tools.binqe.languages import is_among
from corank_tools.binqe.prediction import Predicted, Predictor
from corank_tools.binqe.returned import Returned
from corank_tools.binqe.routing import Routing
from corank_tools.binqe.routing_report import JobLog
from corank_tools.checks.verdict import Verdicts
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Record, number_field
from corank_tools.formats.delivery import Route

_DRAW_AGAIN = "give the records that the first run wrote, all of them and unchanged"


class Pool(msgspec.Struct, frozen=True):
    """A record's `audit_pool`, less its rank. It is fixed before any editor sees a row."""

    rows: int
    drawn: int
    risk: float
    accept_hter: float


class Row(NamedTuple):
    predicted: Predicted
    is_foreign: bool
    is_fit: bool  # nothing but its risk stands against it
    pool: Pool | None  # this and the rest are from the first run, and from its audit
    rank: int
    is_drawn: bool
    hter: float | None

    @property
    def merit(self) -> float:
        judged = self.predicted.judged_score
        return self.predicted.plain_score if judged is None else judged


@dataclass
class Router:
    """A subclass decides which rows are accepted."""

    predictor: Predictor
    routing: Routing

    def __post_init__(self) -> None:
        self.rows: list[Row] = []
        by_judge = self.routing.accepts_by_judge and not self.routing.plain.accepted_share
        self.log = JobLog(self.predictor.outcomes, by_judge)

    def row_of(self, pair: Record, predicted: Predicted) -> Row:
        """This may run in another process."""
        is_foreign = not is_among(pair, self.predictor.languages)
        verdict = Verdicts(pair).if_accepted(predicted.faults or [], not isinstance(self, Vouched))
        is_fit = verdict.status == "finished" and not (is_foreign or predicted.is_refused)
        return Row(predicted, is_foreign, is_fit, None, 0, False, None)

    def add(self, row: Row) -> None:
        self.rows.append(row)
        if not row.is_foreign:
            self.log.add(row.predicted.plain_score, row.predicted.judged_score)

    def decide(self) -> Iterator[str]:
        """Once every row has been added. It gives lines for the user."""
        if foreign := sum(row.is_foreign for row in self.rows):
            learnt = " or ".join(
                "-".join(code or "any" for code in each) for each in self.predictor.languages
            )
            yield f"warning: rows not accepted, as the model learnt only {learnt}: {foreign:,}"

    def write(self, position: int, pair: Record) -> None:
        route = self.unproven_route(row := self.rows[position])
        pair["route"] = "edit" if route == "accept" and not self.is_accepted(row) else route

    def is_accepted(self, row: Row) -> bool:
        return False

    def unproven_route(self, row: Row) -> Route:
        """As the training rows have it."""
        found = row.predicted
        if row.is_foreign:
            return "retranslate" if found.faults else "edit"
        if found.is_refused:
            return "retranslate"
        return self.routing.route(found.plain_score, found.judged_score)

    def report(self) -> Record:
        distance, is_shifted = self.log.distance()
        stated = {"risk": self.routing.risk, "accept_hter": self.routing.accept_hter}
        return stated | {"score_distance": round(distance, 4), "shifted": is_shifted}


class Vouched(Router):
    """--no-audit: the job and its editors are like the training rows'."""

    def decide(self) -> Iterator[str]:
        yield from routing_report.offers(
            self.predictor.outcomes, self.routing, self.predictor.checks
        )
        yield from super().decide()
        distance, self._is_shifted = self.log.distance()
        if self._is_shifted:
            yield (
                "warning: nothing is accepted, since these scores are distributed unlike the "
                f"training rows' (distance {distance:.2f}); leave out --no-audit"
            )

    def is_accepted(self, row: Row) -> bool:
        return row.is_fit and not self._is_shifted


@dataclass
class Drawing(Router):
    """The first run, which accepts nothing."""

    size: int
    seed: int

    def decide(self) -> Iterator[str]:
        yield from super().decide()
        risk, rows = self.routing.risk, self.rows
        fit = [
            i
            for i, row in enumerate(rows)
            if row.is_fit and self.unproven_route(row) != "retranslate"
        ]
        fit.sort(key=lambda i: -rows[i].merit)
        outcomes = sorted(
            (o for o in self.predictor.outcomes if not o.is_junk), key=lambda o: -o.score
        )
        usual = np.array([outcome.score for outcome in outcomes])
        is_bad = np.array([outcome.hter > self.routing.accept_hter for outcome in outcomes], bool)
        pool = fit[: audit.pool_size(len(fit), self.size, is_bad, risk)]
        ranks = audit.draw(len(pool), self.size, self.seed)
        self._ranks, self._drawn = dict(zip(pool, count())), set(ranks.tolist())
        scores = np.array([rows[i].merit for i in pool])
        self._expected = audit.expected_freed(scores, ranks, usual, is_bad, risk)
        self._pool = Pool(len(pool), len(ranks), risk, self.routing.accept_hter)
        yield from routing_report.prospects(len(ranks), self._expected)

    def write(self, position: int, pair: Record) -> None:
        super().write(position, pair)
        if (rank := self._ranks.get(position)) is not None:
            pair["audit_pool"] = {"rank": rank, **asdict(self._pool)}
            if rank in self._drawn:
                pair["audit"] = True

    def report(self) -> Record:
        return super().report() | {
            "audit": {"drawn": len(self._drawn), "expected_accepted": self._expected}
        }


@dataclass
class Audited(Router):
    """The second run. `stated` has the risk and the HTER, where flags overrule the first run's."""

    returned: Returned
    stated: dict[str, float]

    def row_of(self, pair: Record, predicted: Predicted) -> Row:
        row = super().row_of(pair, predicted)
        if pair.get("audit_pool") is None:
            return row
        try:
            pool, rank = (
                msgspec.convert(pair["audit_pool"], Pool),
                int(number_field(pair, "audit_pool.rank")),
            )
        except msgspec.ValidationError as error:
            raise RecordError(f"audit_pool: {error}") from None
        is_drawn = pair.get("audit") is True
        hter = self.returned.hter(pair) if is_drawn else None
        return row._replace(pool=pool, rank=rank, is_drawn=is_drawn, hter=hter)

    def decide(self) -> Iterator[str]:
        yield from super().decide()
        pooled = sorted((row for row in self.rows if row.pool), key=lambda row: row.rank)
        drawn = [row for row in pooled if row.is_drawn]
        if not pooled or (pool := pooled[0].pool) is None:
            raise InputError(f"--audited: no audit was drawn from these records; {_DRAW_AGAIN}")
        is_whole = [(row.rank, row.pool) for row in pooled] == [(i, pool) for i in range(pool.rows)]
        if not is_whole or len(drawn) != pool.drawn:
            raise InputError(
                f"--audited: the audit was not drawn from just these rows; {_DRAW_AGAIN}"
            )
        limits = {"risk": pool.risk, "accept_hter": pool.accept_hter} | self.stated
        is_bad = np.array([row.hter is None or row.hter > limits["accept_hter"] for row in drawn])
        ranks = np.array([row.rank for row in drawn])
        self._cut = audit.proven_cut(ranks, is_bad, pool.rows, limits["risk"])
        unread = sum(row.hter is None for row in drawn)
        counts = {
            "drawn": len(drawn),
            "unread": unread,
            "needed_editing": int(is_bad.sum()) - unread,
        }
        self._result = limits | counts
        yield from routing_report.outcome(self._result, self._cut > 0)

    def write(self, position: int, pair: Record) -> None:
        super().write(position, pair)
        if (row := self.rows[position]).pool is not None:
            is_freed = row.rank < self._cut and row.is_fit and not row.is_drawn
            pair["route"] = "accept" if is_freed else "edit"
            pair["audit_pool"] = {"rank": row.rank, **asdict(row.pool)}
            pair |= {"audit": True} if row.is_drawn else {}
            pair |= {"audit_result": self._result} if is_freed or row.is_drawn else {}
        self.returned.attach(pair)

    def report(self) -> Record:
        limits = {key: self._result[key] for key in ("risk", "accept_hter")}
        return super().report() | limits | {"audit": self._result}
