"""Turn each record into what a translator's file gets back, and count what became of it."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

from corank_tools.checks.faults import faults_of
from corank_tools.checks.verdict import (
    AS_IT_CAME,
    FAULTS,
    MAYBE_FAULTS,
    UNPROVEN,
    Verdict,
    Verdicts,
)
from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number, field, is_usable
from corank_tools.core.stream.corpus import Corpus
from corank_tools.export.fields import TARGET, value_of
from corank_tools.export.rows import Rows
from corank_tools.export.vetting import announce, verdict_at
from corank_tools.formats.delivery import (
    FINISHED,
    LOCKED,
    NO_TEXT,
    UNCHANGED,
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


_AUDIT = "audit: edit or confirm this one first"
_LEFT_ALONE = {
    LOCKED: "segments that are locked",
    FINISHED: "finished translations, or people's own (see --overwrite)",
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
            verdict = verdict_at(Verdicts(record, self.review_below), record, self.path)
            delivery = self._delivery(record, verdict, rows.drop_faults)
            outcome = NO_TEXT if delivery is None else deliver(delivery)
            counts[outcome] += 1
            if verdict.faults and outcome == ("retranslate" if rows.drop_faults else "edit"):
                faulty[tuple(verdict.faults)] += 1

        # To skip a row would leave the same junk in the job, so its target is emptied instead.
        corpus.jobs = 1
        rows.export(corpus, spell, lambda _: None, paths=())
        if done := [f"{counts[key]:,} {words}" for key, words in _WRITTEN.items() if counts[key]]:
            corpus.note(", ".join(done))
        for key, words in _LEFT_ALONE.items():
            if counts[key]:
                corpus.note(f"warning: left alone {words}: {counts[key]:,}")
        announce(
            faulty,
            "left out {}" if rows.drop_faults else "warning: wrote {}, for review",
            corpus.note,
        )

    def _delivery(self, record: Record, verdict: Verdict, drops_faults: bool) -> Delivery | None:
        text = value_of(record, self.path)
        # A prediction is about a pair's mt, and not about a post-edit of that.
        is_edited = self.path != "mt" and text is not None and text == record.get("post_edit")
        predictions = record if text == record.get("mt", text) and not is_edited else {}
        stated = predictions.get("route")
        if stated is not None and stated not in get_args(Route):
            raise RecordError("route: expected accept, edit or retranslate")
        is_marked = "mt" in record and faults_of(record)
        if stated != "retranslate" and not is_usable(text) and not is_marked:
            return None
        route: Route = "accept" if verdict.status == "finished" and stated != "edit" else "edit"
        if stated == "retranslate" or not is_usable(text) or (verdict.faults and drops_faults):
            route = "retranslate"
        scores = {
            "predicted_score": predictions.get("predicted_score"),
            "confidence": field(record, "selected.confidence", None),
        }
        reasons = [
            *[_AUDIT] * (predictions.get("audit") is True),
            *(
                f"{name.replace('_', ' ')}: {as_number(x, name):.2f}"
                for name, x in scores.items()
                if x is not None
            ),
            *(reason for reason in verdict.reasons if reason != UNPROVEN),
        ]
        note = "; ".join([f"route: {route}", *reasons]) if stated or reasons else ""
        # A file's own text is left as it was, unless some command has found something to say.
        is_judged = stated or "selected" in record or faults_of(record)
        quiet = (AS_IT_CAME,) if is_judged else (AS_IT_CAME, FAULTS, MAYBE_FAULTS)
        is_news = bool(stated) or not all(reason.startswith(quiet) for reason in reasons)
        codes = field(
            record, "selected.target_codes" if "selected" in record else "target_codes", None
        )
        return Delivery(record, "" if route == "retranslate" else text, route, note, codes, is_news)
