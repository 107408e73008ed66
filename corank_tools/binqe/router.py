"""Give each pair of a job its route: before its audit, after it, or without one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import ClassVar, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import asdict

from corank_tools.binqe import audit, routing_report
from corank_tools.binqe.edit_history import edit_of
from corank_tools.binqe.prediction import Predicted, Predictor
from corank_tools.binqe.returned import (
    CopyKey,
    Returned,
    attach,
    copy_key,
    hold_back,
    is_correction,
)
from corank_tools.binqe.routing import Routing
from corank_tools.binqe.routing_report import ScoreShift
from corank_tools.binqe.rows import is_among
from corank_tools.checks.verdict import verdict
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Record, number_field
from corank_tools.core.states import ACCEPTED, APPROVED, REJECTED, Review, has_post_edit, review_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.formats.delivery import Route

_DRAW_AGAIN = "give the records that the first run wrote, all of them and unchanged"


class AuditPool(msgspec.Struct, frozen=True):
    """A record's `audit_pool`, less its rank. It is fixed before any editor sees a row."""

    rows: int
    drawn: int
    risk: float
    accept_hter: float


class JobRow(NamedTuple):
    predicted: Predicted
    is_foreign: bool
    is_eligible: bool  # nothing but its risk stands against it
    review: Review  # of its target, as it came in
    has_post_edit: bool
    copy_key: CopyKey
    is_corrected: bool  # by a person, before this run
    pool: AuditPool | None = None  # this and the rest are from the first run
    rank: int = 0
    is_drawn: bool = False

    @property
    def rank_score(self) -> float:
        judged = self.predicted.judged_score
        return self.predicted.plain_score if judged is None else judged


@dataclass
class Router:
    """A subclass decides which rows are accepted."""

    predictor: Predictor
    routing: Routing

    IS_AUDITED: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.rows: list[JobRow] = []
        by_judge = self.routing.accepts_by_judge and not self.routing.plain.accepted_share
        self.log = ScoreShift(self.predictor.outcomes, by_judge)

    def row_of(self, pair: Record, predicted: Predicted) -> JobRow:
        """This may run in another process."""
        is_foreign = not is_among(pair, self.predictor.languages)
        as_accepted = pair | {"route": "accept"}
        if self.IS_AUDITED:
            as_accepted["audit_result"] = {}
        found = verdict(as_accepted, "mt", faults=predicted.faults or [])
        is_eligible = found.status == "finished" and not (is_foreign or predicted.is_refused)
        review = review_of(pair | {"route": None})  # an earlier run's route is replaced
        is_edited = has_post_edit(pair)
        is_corrected = is_edited and review == APPROVED and is_correction(pair, pair)
        return JobRow(
            predicted, is_foreign, is_eligible, review, is_edited, copy_key(pair), is_corrected
        )

    def add(self, row: JobRow) -> None:
        self.rows.append(row)
        if not row.is_foreign and not self.is_settled(row):
            self.log.add(row.predicted.plain_score, row.predicted.judged_score)

    def is_settled(self, row: JobRow) -> bool:
        """Whether its text is a person's, or was accepted earlier. Neither is raw MT."""
        return row.review in (APPROVED, ACCEPTED) and not row.has_post_edit

    def decide(self, corpus: Corpus) -> Iterator[str]:
        """Once every row has been added. It gives lines for the user."""
        self._rejected = {row.copy_key for row in self.rows if row.review == REJECTED}
        self._corrected = {row.copy_key for row in self.rows if row.is_corrected}
        if foreign := sum(row.is_foreign for row in self.rows):
            learnt = " or ".join(
                "-".join(code or "any" for code in each) for each in self.predictor.languages
            )
            yield f"warning: rows not accepted, as the model learnt only {learnt}: {foreign:,}"
        if settled := sum(map(self.is_settled, self.rows)):
            yield f"rows that were finished or accepted already, and stay as they are: {settled:,}"

    def is_open(self, row: JobRow) -> bool:
        """Whether it is raw MT that may be accepted."""
        # An editor who emptied a target may have rejected any text for that source.
        is_rejected = not self._rejected.isdisjoint((row.copy_key, CopyKey(row.copy_key.source)))
        return row.is_eligible and not self.is_settled(row) and not is_rejected

    def write(self, position: int, pair: Record) -> None:
        route = self.unproven_route(row := self.rows[position])
        if self.is_settled(row):
            route = "accept" if row.review == ACCEPTED and row.is_eligible else "edit"
        elif route == "accept" and not self.is_accepted(row):
            route = "edit"
        pair["route"] = route
        if row.copy_key in self._rejected and row.review != APPROVED:
            pair |= {"review": REJECTED, "route": "edit" if route == "accept" else route}

    def hold_back_copy(self, position: int, pair: Record) -> None:
        """A text that an editor corrected in another row must not ship unread."""
        is_corrected = self.rows[position].copy_key in self._corrected
        if is_corrected and review_of(pair) not in (APPROVED, REJECTED):
            hold_back(pair)

    def hter_of(self, position: int, pair: Record) -> float | None:
        """How much a person edited the row, if that is known."""
        return edit.hter if "machine_edit" not in pair and (edit := edit_of(pair)) else None

    def is_accepted(self, row: JobRow) -> bool:
        return False

    def unproven_route(self, row: JobRow) -> Route:
        """The route by the training rows' thresholds alone."""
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


class Unaudited(Router):
    """--no-audit: the user says that the job and its editors are like those of training."""

    IS_AUDITED = False

    def decide(self, corpus: Corpus) -> Iterator[str]:
        yield from routing_report.offers(
            self.predictor.outcomes, self.routing, self.predictor.checks
        )
        yield from super().decide(corpus)
        distance, self._is_shifted = self.log.distance()
        if self._is_shifted:
            yield (
                "warning: nothing is accepted, since these scores are distributed unlike the "
                f"training rows' (distance {distance:.2f}); leave out --no-audit"
            )

    def is_accepted(self, row: JobRow) -> bool:
        return self.is_open(row) and not self._is_shifted


@dataclass
class Drawing(Router):
    """The first run, which accepts nothing."""

    size: int
    seed: int

    def decide(self, corpus: Corpus) -> Iterator[str]:
        yield from super().decide(corpus)
        risk, rows = self.routing.risk, self.rows
        open_rows = [
            i
            for i, row in enumerate(rows)
            if self.is_open(row) and self.unproven_route(row) != "retranslate"
        ]
        # Rows that are edited already say nothing of the rest. If all are, this is a trial run.
        if not all(row.review == APPROVED for row in rows):
            open_rows = [
                i
                for i in open_rows
                if rows[i].review != APPROVED and rows[i].copy_key not in self._corrected
            ]
        open_rows.sort(key=lambda i: -rows[i].rank_score)
        outcomes = sorted(
            (o for o in self.predictor.outcomes if not o.is_junk), key=lambda o: -o.score
        )
        usual = np.array([outcome.score for outcome in outcomes])
        is_bad = np.array([outcome.hter > self.routing.accept_hter for outcome in outcomes], bool)
        pool = open_rows[: audit.pool_size(len(open_rows), self.size, is_bad, risk)]
        ranks = audit.draw(len(pool), self.size, self.seed)
        self._ranks, self._drawn = dict(zip(pool, count())), set(ranks.tolist())
        scores = np.array([rows[i].rank_score for i in pool])
        self._expected = audit.expected_freed(scores, ranks, usual, is_bad, risk)
        self._pool = AuditPool(len(pool), len(ranks), risk, self.routing.accept_hter)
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

    def row_of(self, pair: Record, predicted: Predicted) -> JobRow:
        row = super().row_of(pair, predicted)
        if pair.get("audit_pool") is None:
            return row
        try:
            pool, rank = (
                msgspec.convert(pair["audit_pool"], AuditPool),
                int(number_field(pair, "audit_pool.rank")),
            )
        except msgspec.ValidationError as error:
            raise RecordError(f"audit_pool: {error}") from None
        return row._replace(pool=pool, rank=rank, is_drawn=pair.get("audit") is True)

    def decide(self, corpus: Corpus) -> Iterator[str]:
        yield from super().decide(corpus)
        pooled = sorted((row for row in self.rows if row.pool), key=lambda row: row.rank)
        drawn = [row for row in pooled if row.is_drawn]
        if not pooled or (pool := pooled[0].pool) is None:
            raise InputError(f"--audited: no audit was drawn from these records; {_DRAW_AGAIN}")
        is_whole = [(row.rank, row.pool) for row in pooled] == [(i, pool) for i in range(pool.rows)]
        if not is_whole or len(drawn) != pool.drawn:
            raise InputError(
                f"--audited: the audit was not drawn from just these rows; {_DRAW_AGAIN}"
            )
        self.returned.match_files(corpus)
        self._replies = list(corpus.revisit(lambda _, pair: self.returned.reply_to(pair)))
        replied = list(zip(self.rows, self._replies))
        self._rejected |= {row.copy_key for row, reply in replied if reply.action == "rejected"}
        self._corrected |= {row.copy_key for row, reply in replied if reply.action == "changed"}
        replies = {row.rank: reply for row, reply in replied if row.is_drawn}
        actions = Counter(reply.action for reply in replies.values())
        if not actions.keys() & {"rejected", "changed", "confirmed"}:
            raise InputError(f"--audited: {routing_report.no_editor(actions, self.returned.rows)}")

        limits = {"risk": pool.risk, "accept_hter": pool.accept_hter} | self.stated
        # A row that a person had finished before the draw is no sample of the MT.
        hters = [None if self.is_settled(row) else replies[row.rank].hter for row in drawn]
        is_bad = np.array([hter is None or hter > limits["accept_hter"] for hter in hters])
        ranks = np.array([row.rank for row in drawn])
        self._cut = audit.proven_cut(ranks, is_bad, pool.rows, limits["risk"])
        unread = hters.count(None)
        counts = {"drawn": len(drawn), "unread": unread}
        self._result = limits | counts | {"needed_editing": int(is_bad.sum()) - unread}
        yield from routing_report.outcome(self._result, actions, self._cut > 0)

    def write(self, position: int, pair: Record) -> None:
        super().write(position, pair)
        row, reply = self.rows[position], self._replies[position]
        if row.pool is not None:
            is_freed = row.rank < self._cut and self.is_open(row) and not row.is_drawn
            pair["route"] = "accept" if is_freed else "edit"
            pair["audit_pool"] = {"rank": row.rank, **asdict(row.pool)}
            if row.is_drawn:
                pair["audit"] = True
            if row.is_drawn and reply.hter is not None and not self.is_settled(row):
                pair["audit_hter"] = reply.hter
            if is_freed or row.is_drawn:
                pair["audit_result"] = self._result
        attach(pair, reply)

    def hter_of(self, position: int, pair: Record) -> float | None:
        own = super().hter_of(position, pair)
        return self._replies[position].hter if own is None else own

    def report(self) -> Record:
        limits = {key: self._result[key] for key in ("risk", "accept_hter")}
        return super().report() | limits | {"audit": self._result}
