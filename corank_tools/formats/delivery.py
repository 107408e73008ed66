"""What a record hands back to a translator's file: a text, what to do with it, and why."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, cast, get_args

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number, is_usable, text_field
from corank_tools.core.stream.corpus import Corpus
from corank_tools.export.faults import Faulty, announce_faults, row_faults
from corank_tools.export.fields import TARGET, value_of
from corank_tools.export.rows import Rows
from corank_tools.text.languages import best_matches, language_of

Route = Literal["accept", "edit", "retranslate"]  # from the most finished to the least

AUTHOR = "corank-tools"  # of the notes, so that a second run replaces the first's
# The states, in all formats, of a text that its translator has not finished.
UNFINISHED = frozenset(
    {"new", "needs-translation", "initial", "Draft", "unconfirmed", "PartiallyEdited", "fuzzy"}
)
# What became of a record, where it is not one of the routes.
UNCHANGED, LOCKED, FINISHED, NO_TEXT = "unchanged", "locked", "finished", "no text"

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


class Delivery(NamedTuple):
    record: Record
    text: str  # empty where the route is "retranslate"
    route: Route
    note: str  # empty where no command has judged the text
    codes: Any = None  # its `target_codes`


Deliver = Callable[[Delivery], str]  # says what became of it


@dataclass
class Deliveries:
    """The fields are mt-export(1)'s flags."""

    path: str = TARGET
    review_below: float = 0
    _outcomes: Counter[Any] = field(default_factory=Counter, init=False)

    def export(self, corpus: Corpus, rows: Rows, deliver: Deliver) -> None:
        """Hand each record's text to `deliver`, in this process, and say what became of them."""

        def spell(record: Record, _: Record | None) -> None:
            faults = row_faults(record, None, [self.path])
            delivery = self._delivery(record, faults, rows.drop_faults)
            outcome = NO_TEXT if delivery is None else deliver(delivery)
            self._outcomes[outcome] += 1
            if faults and outcome == ("retranslate" if rows.drop_faults else "edit"):
                self._outcomes[Faulty(tuple(faults))] += 1

        # To skip a row would leave the same junk in the job, so its target is emptied instead.
        corpus.jobs = 1
        replace(rows, drop_faults=False).export(corpus, spell, lambda _: None, paths=())
        counts = self._outcomes
        if done := [f"{counts[key]:,} {words}" for key, words in _WRITTEN.items() if counts[key]]:
            corpus.note(", ".join(done))
        for key, words in _LEFT_ALONE.items():
            if counts[key]:
                corpus.note(f"warning: left alone {words}: {counts[key]:,}")
        announce_faults(counts, rows.drop_faults, corpus.note)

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


def source_of(record: Record) -> str:
    """As the job has it, which is not what mt-check --repair made of it."""
    return text_field(record, "unrepaired_source" if "unrepaired_source" in record else "source")


def check_language(record: Record, expected: str | None) -> None:
    """Jobs into several languages have the same ids and sources."""
    stated = record.get("target_lang")
    if not stated or not expected or stated == expected:
        return
    if language_of(stated) and language_of(expected) and not best_matches(stated, [expected]):
        raise RecordError(f"target_lang: the record's is {stated!r}, and the job's {expected!r}")
