"""Give each pair of a job its route: before its audit, after it, or without one."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable

import msgspec
import numpy as np

from corank_tools.binqe import audit
from corank_tools.binqe.audit import Action, Reply, Returned, copy_key, hold_back, is_correction
from corank_tools.binqe.edit_history import edit_of
from corank_tools.binqe.prediction import Predicted, Predictor
from corank_tools.binqe.risk import Routing, sources_of
from corank_tools.checks.verdict import verdict
from corank_tools.core.errors import InputError
from corank_tools.core.records import Json, Record, number_field, struct_field
from corank_tools.core.states import ACCEPTED, APPROVED, REJECTED, Review, has_post_edit, review_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.formats.delivery import ROUTES, Route

_DRAW_AGAIN = "give the records that the first run wrote, all of them and unchanged"
_SHOWN_RISKS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
_BANDS = 20
# The Kolmogorov-Smirnov distance between two sets of scores is clear if it is this large,
_CLEAR_DISTANCE = 0.15
_KS_CRITICAL = 1.63  # and has p < 0.01


class AuditPool(msgspec.Struct, frozen=True):
    """A record's `audit_pool`, less its rank. It is fixed before any editor sees a row."""

    rows: int
    drawn: int
    risk: float
    accept_hter: float


class JobRow(msgspec.Struct):
    predicted: Predicted
    is_foreign: bool  # in other languages than the training rows
    is_eligible: bool  # it could be accepted, if the risk allows
    review: Review  # of its target, as it came in
    is_settled: bool  # its mt was finished or accepted already, so it is not raw MT
    is_corrected: bool  # by a person, before this run
    copy_key: tuple[int, int]
    is_accepted: bool = False  # by this run
    reply: Reply = Reply()
    pool: AuditPool | None = None  # this and the rest are from the audit's draw
    rank: int = 0
    is_drawn: bool = False


class Router:
    """Reads a job, and writes it with its routes. A route depends on the whole job: two passes.

    `accept_unaudited`, `draw_audit` or `apply_audit` comes between them, and marks the rows.
    """

    def __init__(self, corpus: Corpus, predictor: Predictor, routing: Routing) -> None:
        self.corpus, self.predictor, self.routing = corpus, predictor, routing
        self.rows: list[JobRow] = []
        self.report: Json = {"risk": routing.risk, "accept_hter": routing.accept_hter}
        self.audit_result: Json | None = None

    def read(self, predict: Callable[[Record], Predicted], no_audit: bool, has_pool: bool) -> None:
        def row_of(pair: Record) -> JobRow:
            row = self._row(pair, predict(pair), no_audit)
            if has_pool and (pool := struct_field(pair, "audit_pool", AuditPool)):
                row.pool, row.rank = pool, int(number_field(pair, "audit_pool.rank"))
                row.is_drawn = pair.get("audit") is True
            return row

        self.corpus.gather(row_of, self.rows.append, spool=True)
        self.rejected = {row.copy_key for row in self.rows if row.review == REJECTED}
        self.corrected = {row.copy_key for row in self.rows if row.is_corrected}
        self.report["score_distance"], self.report["shifted"] = self._score_distance()

    def _row(self, pair: Record, predicted: Predicted, no_audit: bool) -> JobRow:
        is_foreign = not self.predictor.knows_languages(pair)
        as_accepted = pair | {"route": "accept"} | ({} if no_audit else {"audit_result": {}})
        found = verdict(as_accepted, "mt", faults=predicted.faults or [])
        is_eligible = found.status == "finished" and not (is_foreign or predicted.is_refused)
        review = review_of(pair | {"route": None})  # an earlier run's route is replaced
        is_settled = review in (APPROVED, ACCEPTED) and not has_post_edit(pair)
        is_corrected = review == APPROVED and has_post_edit(pair) and is_correction(pair, pair)
        key = copy_key(pair)
        return JobRow(predicted, is_foreign, is_eligible, review, is_settled, is_corrected, key)

    def _score_distance(self) -> tuple[float, bool]:
        """The distance between the job's scores and the training rows', and whether it is clear."""
        rows = [row.predicted for row in self.rows if not (row.is_foreign or row.is_settled)]
        outcomes = self.predictor.outcomes
        usual, new = [o.score for o in outcomes], [row.plain_score for row in rows]
        if self.routing.accepts_by_judge and not self.routing.plain.accepted_share:
            # Only rows that the judge read can be accepted, so only they count.
            usual = [o.judged_score for o in outcomes if o.judged_score is not None]
            new = [row.judged_score for row in rows if row.judged_score is not None]
            outcomes = [o for o in outcomes if o.judged_score is not None]
        if not new:
            return 0.0, False
        edges = np.sort(usual)[len(usual) * np.arange(1, _BANDS) // _BANDS]
        below = [np.searchsorted(np.sort(scores), edges) / len(scores) for scores in (new, usual)]
        distance = float(np.abs(below[0] - below[1]).max())
        sources = len(set(sources_of(outcomes)))  # rows that repeat one are no further evidence
        by_chance = _KS_CRITICAL * math.sqrt(1 / len(set(new)) + 1 / sources)
        return round(distance, 4), distance > max(_CLEAR_DISTANCE, by_chance)

    def note_skipped_rows(self) -> None:
        languages = ("-".join(x or "any" for x in both) for both in self.predictor.languages)
        why = f"rows not accepted, as the model learnt only {' or '.join(languages)}"
        self.corpus.warn_if_any(sum(row.is_foreign for row in self.rows), why)
        if settled := sum(row.is_settled for row in self.rows):
            what = "rows that were finished or accepted already, and stay as they are"
            self.corpus.note(f"{what}: {settled:,}")

    def is_open(self, row: JobRow) -> bool:
        """Whether it is raw MT that may be accepted."""
        # An editor who emptied a target may have rejected any text for that source.
        is_rejected = row.copy_key in self.rejected or (row.copy_key[0], 0) in self.rejected
        return row.is_eligible and not row.is_settled and not is_rejected

    def route_by_score(self, row: JobRow) -> Route:
        """The route by the training rows' thresholds alone."""
        found = row.predicted
        if row.is_foreign:
            return "retranslate" if found.faults else "edit"
        if found.is_refused:
            return "retranslate"
        return self.routing.route(found.plain_score, found.judged_score)

    def _route(self, row: JobRow) -> Route:
        if row.is_accepted or row.pool is not None:
            return "accept" if row.is_accepted else "edit"
        if row.is_settled:
            return "accept" if row.review == ACCEPTED and row.is_eligible else "edit"
        return "retranslate" if self.route_by_score(row) == "retranslate" else "edit"

    def write(self) -> Json:
        """Write the pairs, and return the report."""
        self.corpus.replay(self._routed)
        routes = {route: self.corpus.counter("routes")[route] for route in ROUTES}
        over_limit = self.corpus.counter("over the limit")  # accepted rows that have an edit
        realised = over_limit[True] / edited if (edited := over_limit.total()) else None
        if self.rows:
            self.corpus.note(", ".join(f"{route} {count:,}" for route, count in routes.items()))
        if edited:
            self.corpus.note(
                f"of {edited:,} accepted rows that have a post-edit, {realised:.1%} needed more "
                f"editing than HTER {self.report['accept_hter']:g}; "
                f"the stated risk was {_percent(self.report['risk'])}"
            )
        outcome = {"routes": routes, "accepted_with_post_edit": edited, "realised_risk": realised}
        return self.report | outcome

    def _routed(self, position: int, pair: Record) -> Record:
        row = self.rows[position]
        row.predicted.write_to(pair)
        pair["route"] = route = self._route(row)
        if row.copy_key in self.rejected and row.review != APPROVED:
            pair |= {"review": REJECTED, "route": "edit" if route == "accept" else route}
        if row.pool is not None:
            pair["audit_pool"] = {"rank": row.rank, **msgspec.structs.asdict(row.pool)}
        if row.is_drawn:
            pair["audit"] = True
            if row.reply.hter is not None and not row.is_settled:
                pair["audit_hter"] = row.reply.hter
        if self.audit_result is not None and (row.is_drawn or row.is_accepted):
            pair["audit_result"] = self.audit_result
        audit.attach(pair, row.reply)
        if row.copy_key in self.corrected and review_of(pair) not in (APPROVED, REJECTED):
            hold_back(pair)
        self.corpus.counter("routes")[pair["route"]] += 1
        if pair["route"] == "accept":
            edit = None if "machine_edit" in pair else edit_of(pair)
            if (hter := (edit or row.reply).hter) is not None:
                self.corpus.counter("over the limit")[hter > self.report["accept_hter"]] += 1
        return pair


def accept_unaudited(router: Router) -> None:
    """--no-audit: the user says that the job and its editors are like those of training."""
    _show_risks(router.predictor, router.routing, router.corpus.note)
    router.note_skipped_rows()
    if router.report["shifted"]:
        router.corpus.note(
            "warning: nothing is accepted, since these scores are distributed unlike the "
            f"training rows' (distance {router.report['score_distance']:.2f}); leave out --no-audit"
        )
        return
    for row in filter(router.is_open, router.rows):
        row.is_accepted = router.route_by_score(row) == "accept"


def _show_risks(predictor: Predictor, chosen: Routing, note: Callable[[str], None]) -> None:
    """Say what this risk and others would accept."""
    outcomes, hter = predictor.outcomes, chosen.accept_hter

    def at(risk: float) -> Routing:
        return Routing.of(outcomes, risk, hter, predictor.checks)

    def accepted(risk: float) -> str:
        plain = f"{(routing := at(risk)).plain.accepted_share:.0%}"
        if routing.judged is None or not routing.accepts_by_judge:
            return plain
        return f"{plain}, or {routing.judged.accepted_share:.0%} where the judge has read them"

    edited = sum(outcome.hter > hter for outcome in outcomes) / len(outcomes)
    note(
        f"of {len(outcomes):,} training rows, {edited:.0%} needed more editing than "
        f"HTER {hter:g}. Of rows like them:"
    )
    for risk in sorted({*_SHOWN_RISKS, chosen.risk}):
        mark = "  <- chosen" if risk == chosen.risk else ""
        note(f"  a risk of {_percent(risk):>3} accepts {accepted(risk)}{mark}")
    if not chosen.accepts_any:
        # A higher risk never accepts less, so binary search finds the lowest that accepts any.
        least = bisect_right(range(100), False, key=lambda whole: at(whole / 100).accepts_any)
        offer = "No risk can be promised."
        if least < 100:
            offer = f"The lowest is {least}%, which accepts {accepted(least / 100)}."
        note(
            f"warning: nothing is accepted, since the training rows cannot support a risk of "
            f"{_percent(chosen.risk)}. {offer} A higher --accept-hter, more rows, or scores "
            "from mt-signals or mt-judge may allow more"
        )


def draw_audit(router: Router, size: int, seed: int) -> None:
    """The first run, which draws the audit rows and accepts nothing."""
    router.note_skipped_rows()
    risk, accept_hter, note = router.routing.risk, router.routing.accept_hter, router.corpus.note
    open_rows = filter(router.is_open, router.rows)
    rows = [row for row in open_rows if router.route_by_score(row) != "retranslate"]
    # Rows that are edited already say nothing of the rest. If all are, this is a trial run.
    if not all(row.review == APPROVED for row in router.rows):
        rows = [x for x in rows if x.review != APPROVED and x.copy_key not in router.corrected]
    rows.sort(key=lambda row: -row.predicted.rank_score)
    passed = (outcome for outcome in router.predictor.outcomes if not outcome.is_junk)
    outcomes = sorted(passed, key=lambda outcome: -outcome.score)
    usual = np.array([outcome.score for outcome in outcomes])
    is_bad = np.array([outcome.hter > accept_hter for outcome in outcomes], bool)
    rows = rows[: audit.pool_size(len(rows), size, is_bad, risk)]
    ranks = audit.draw(len(rows), size, seed)
    pool, drawn = AuditPool(len(rows), len(ranks), risk, accept_hter), set(ranks.tolist())
    for rank, row in enumerate(rows):
        row.pool, row.rank, row.is_drawn = pool, rank, rank in drawn
    scores = np.array([row.predicted.rank_score for row in rows])
    expected = audit.expected_accepted(scores, ranks, usual, is_bad, risk)
    router.report["audit"] = {"drawn": pool.drawn, "expected_accepted": expected}
    note(
        f'nothing is accepted yet. Have the {pool.drawn:,} rows with "audit": true edited, '
        "and give them to --audited"
    )
    note(f"if this job is like the training rows, the audit will free about {expected:,} rows")
    if expected < max(pool.drawn, 1):
        note(
            "warning: the job is too small to repay an audit at this risk; "
            "edit it all, or raise --risk or --accept-hter"
        )


def apply_audit(router: Router, returned: Returned, risk: float | None, hter: float | None) -> None:
    """The second run. A `risk` or an `hter` that is given overrules the first run's."""
    router.note_skipped_rows()
    pooled = sorted((row for row in router.rows if row.pool), key=lambda row: row.rank)
    drawn = [row for row in pooled if row.is_drawn]
    if not pooled or (pool := pooled[0].pool) is None:
        raise InputError(f"--audited: no audit was drawn from these records; {_DRAW_AGAIN}")
    is_whole = [(row.rank, row.pool) for row in pooled] == [(i, pool) for i in range(pool.rows)]
    if not is_whole or len(drawn) != pool.drawn:
        raise InputError(f"--audited: the audit was not drawn from just these rows; {_DRAW_AGAIN}")
    for row, reply in zip(router.rows, returned.replies_to(router.corpus)):
        row.reply = reply
    router.rejected |= {row.copy_key for row in router.rows if row.reply.action == "rejected"}
    router.corrected |= {row.copy_key for row in router.rows if row.reply.action == "changed"}
    actions = Counter(row.reply.action for row in drawn)
    _require_editor(actions, returned)

    risk, limit = risk or pool.risk, pool.accept_hter if hter is None else hter
    # A row that a person had finished before the draw is no sample of the MT.
    hters = [None if row.is_settled else row.reply.hter for row in drawn]
    is_bad = np.array([own is None or own > limit for own in hters])
    cut = audit.proven_cut(np.array([row.rank for row in drawn]), is_bad, pool.rows, risk)
    for row in pooled[:cut]:
        row.is_accepted = router.is_open(row) and not row.is_drawn

    unread, note = hters.count(None), router.corpus.note
    limits, edited = {"risk": risk, "accept_hter": limit}, int(is_bad.sum()) - unread
    router.audit_result = limits | {"drawn": pool.drawn, "unread": unread, "needed_editing": edited}
    router.report |= limits | {"audit": router.audit_result}
    note(f"of {pool.drawn:,} audit rows, {edited:,} needed more editing than HTER {limit:g}")
    if unread:
        why = _why_unread(actions) or "they were finished before the draw"
        note(f"warning: audit rows that came back unread, which count as bad: {unread:,} ({why})")
    if unchanged := actions["unchanged"]:
        note(
            f"audit rows with post_edit equal to mt, taken as confirmed: {unchanged:,}; "
            "leave post_edit empty where nobody has read the row"
        )
    if not cut:
        why = f"the audit cannot support a risk of {_percent(risk)}"
        note(f"warning: nothing is accepted, since {why}")


def _require_editor(actions: Counter[Action], returned: Returned) -> None:
    if actions.keys() & {"rejected", "changed", "confirmed"}:
        return
    cause = _why_unread(actions) or "none was drawn"
    if not returned.edits:
        cause = "no edited row came back"
    elif actions["unchanged"]:
        cause = 'every post-edit equals its mt; if people did read them, set review to "approved"'
    raise InputError(f"--audited: no audit row shows an editor's work: {cause}")


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _why_unread(actions: Counter[Action]) -> str:
    causes: dict[Action, str] = {
        "missing": "have no returned row with their id and source",
        "unconfirmed": "were neither changed nor confirmed",
    }
    return ", ".join(f"{actions[key]:,} {words}" for key, words in causes.items() if actions[key])
