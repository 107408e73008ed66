"""Turn each record into what a translator's file gets back, and count what became of it."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import cast, get_args

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number, is_usable
from corank_tools.core.stream.corpus import Corpus
from corank_tools.export.faults import announce_faults, row_faults
from corank_tools.export.fields import TARGET, value_of
from corank_tools.export.rows import Rows
from corank_tools.formats.delivery import (
    FINISHED,
    LOCKED,
    NO_TEXT,
    UNCHANGED,
    UNFINISHED,
    Deliver,
    Delivery,
    Route,
)

_WRITTEN = {
    "accept": "accepted",
    "edit": "to review",
    "retranslate": "left empty",
    UNCHANGED: "unchanged",
}


_LEFT_ALONE = {
    LOCKED: "segments that are locked",
    FINISHED: "finished translations (see --overwrite)",
    NO_TEXT: "segments whose record has no translation",
}


@dataclass
class Deliveries:
    """The fields are mt-export(1)'s flags."""

    path: str = TARGET
    review_below: float = 0

    def export(self, corpus: Corpus, rows: Rows, deliver: Deliver) -> None:
        """Hand each record's text to `deliver`, in this process, and say what became of them."""

        counts, faulty = Counter[str](), Counter[tuple[str, ...]]()

        def spell(record: Record, _: Record | None) -> None:
            faults = row_faults(record, None, [self.path])
            delivery = self._delivery(record, faults, rows.drop_faults)
            outcome = NO_TEXT if delivery is None else deliver(delivery)
            counts[outcome] += 1
            if faults and outcome == ("retranslate" if rows.drop_faults else "edit"):
                faulty[tuple(faults)] += 1

        # To skip a row would leave the same junk in the job, so its target is emptied instead.
        corpus.jobs = 1
        replace(rows, drop_faults=False).export(corpus, spell, lambda _: None, paths=())
        if done := [f"{counts[key]:,} {words}" for key, words in _WRITTEN.items() if counts[key]]:
            corpus.note(", ".join(done))
        for key, words in _LEFT_ALONE.items():
            if counts[key]:
                corpus.note(f"warning: left alone {words}: {counts[key]:,}")
        announce_faults(faulty, rows.drop_faults, corpus.note)

    def _delivery(self, record: Record, faults: list[str], drops_faults: bool) -> Delivery | None:
        text = value_of(record, self.path)
        if text is not None and type(text) is not str:
            raise RecordError(f"{self.path}: expected a string")
        # All that the commands say of a pair is about its mt, and not about a post-edit of that.
        verdicts = record if text == record.get("mt", text) else {}
        selected = record["selected"] if type(record.get("selected")) is dict else {}
        scores = {
            name: as_number(value, name)
            for name, value in (
                ("predicted_score", verdicts.get("predicted_score")),
                ("confidence", selected.get("confidence")),
            )
            if value is not None
        }
        stated = verdicts.get("route")
        if stated is not None and stated not in get_args(Route):
            raise RecordError("route: expected accept, edit or retranslate")
        if stated != "retranslate" and not is_usable(text) and not ("mt" in record and faults):
            return None
        route: Route
        if stated == "retranslate" or not is_usable(text) or (faults and drops_faults):
            route = "retranslate"
        elif faults:
            route = "edit"
        else:
            route = stated or self._unstated_route(record, text, scores)
        reasons = [f"{name.replace('_', ' ')}: {value:.2f}" for name, value in scores.items()]
        reasons += [f"faults: {', '.join(faults)}"] * bool(faults)
        note = "; ".join([f"route: {route}", *reasons]) if stated or reasons else ""
        text = "" if route == "retranslate" else cast(str, text)
        return Delivery(record, text, route, note, (selected or record).get("target_codes"))

    def _unstated_route(self, record: Record, text: str | None, scores: dict[str, float]) -> Route:
        """A confident winner or a finished post-edit will do. Raw MT needs review."""
        if "confidence" in scores:
            return "accept" if scores["confidence"] >= self.review_below else "edit"
        is_finished = text == record.get("post_edit") and str(record.get("state")) not in UNFINISHED
        return "accept" if is_finished else "edit"
