"""What a record hands back to a translator's file, and how the file remembers it.

A file's own states cannot tell MT that we accepted from a text that a person confirmed. So our note
on a unit ends with a mark: the text's review status, the state that we left, and a digest of the
source and the text. What differs from the mark later on is a person's doing.
"""

import re
from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple, Protocol, cast, get_args
from zlib import crc32

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, text_field
from corank_tools.core.states import ACCEPTED, APPROVED, REJECTED, UNREVIEWED, Review
from corank_tools.text.languages import best_matches, language_of

Route = Literal["accept", "edit", "retranslate"]
ROUTES: tuple[Route, ...] = get_args(Route)  # from the most finished to the least

AUTHOR = "corank-tools"  # of the notes, so that a second run replaces the first's
# What became of a record, where it is not one of the routes. REJECTED is another outcome.
UNCHANGED, LOCKED, FINISHED, NO_TEXT = "unchanged", "locked", "finished", "no text"

_KEPT = "the old text is kept, since it may be a person's and only --overwrite replaces it"
_MARK = re.compile(rf"review: ({'|'.join(get_args(Review))}) #([0-2])(\w{{8}})(\w{{8}})(k?)\s*\Z")


class History(NamedTuple):
    """What has become of a unit."""

    review: Review
    is_human: bool  # so its text must not be lost, whatever its state
    is_tracked: bool = True  # false where nothing but its state is known


class UnitText(NamedTuple):
    """A target as its file has it. The texts have no tags."""

    source: str
    text: str
    state: Route  # the route that would have written the file's state
    review: Review  # according to that state alone
    note: str = ""  # ours
    is_by_machine: bool = False

    def history(self, before: "UnitText | None" = None, is_changed: bool = False) -> History:
        """`before` is the unit in the file of --mt, whose note counts if a CAT tool dropped ours.

        `is_changed` says that the text is known to differ from the MT.
        """
        note = self.note or (before.note if before else "")
        mark = _MARK.search(note)
        if mark and mark[3] == _digest(self.source):  # msgmerge copies comments to other messages
            review, is_human = self._since(cast(Review, mark[1]), ROUTES[int(mark[2])], mark[4])
            review = REJECTED if self.review == REJECTED else review
            return History(review, is_human or mark[5] == "k")
        is_withdrawn = self.state == "retranslate" and not (is_changed and self.text.strip())
        # The notes of release 0.2.0 have only the route.
        was_accepted = not mark and note.startswith("route: accept")
        had_text = was_accepted or (before is not None and before.state != "retranslate")
        if had_text and (is_withdrawn or self.review == REJECTED):
            return History(REJECTED, False)
        if was_accepted and self.state == "accept" and not is_changed:
            return History(ACCEPTED, True)
        return History(self.review, self.review == APPROVED, is_tracked=False)

    def _since(self, review: Review, state: Route, digest: str) -> tuple[Review, bool]:
        """Given the fields of its mark: its status now, and whether its text is a person's."""
        if digest != _digest(self.text):
            if not self.text.strip():
                return REJECTED, False
            # A tool may have filled it in, so a draft in an empty unit shows no person yet.
            is_filled_in = self.is_by_machine or self.text == self.source or digest == _digest("")
            return UNREVIEWED if is_filled_in and self.state != "accept" else APPROVED, True
        if ROUTES.index(self.state) > ROUTES.index(state):
            return REJECTED, review == APPROVED
        if self.state == "accept" and state != "accept" and review != ACCEPTED:
            return APPROVED, True
        if review == APPROVED and self.state != "accept":  # we asked for another review
            return UNREVIEWED, True
        return review, review == APPROVED

    def marked(self, note: str, history: History) -> str:
        """The note with a mark for this unit, in place of any old one."""
        words = _MARK.sub("", note).removesuffix("; ") or "route: edit"
        digests = _digest(self.source) + _digest(self.text)
        # A draft's state would hide from the next run that the text may be a person's.
        kept = "k" if history.is_human and history.review != APPROVED else ""
        return f"{words}; review: {history.review} #{ROUTES.index(self.state)}{digests}{kept}"

    def preserving_note(self, before: "UnitText") -> str:
        """The note with which it keeps its review status, after a change to a state it shares."""
        was = before.history()
        return self.note if self.history().review == was.review else self.marked(self.note, was)


def _digest(text: str) -> str:
    """Tools reflow white space, and that is no edit."""
    return f"{crc32(squeezed(text).replace(' ', '').encode()):08x}"


class Delivery(NamedTuple):
    record: Record
    text: str  # empty where the route is "retranslate"
    route: Route
    review: Review
    reasons: tuple[str, ...] = ()
    codes: Any = None  # its `target_codes`
    has_findings: bool = True  # false if the reasons only repeat what the file says
    is_kept: bool = False  # the unit keeps its old text, which may be a person's

    def for_review(self, reason: str) -> "Delivery":
        """Ask for review for a reason that only the file knows, such as its length limit."""
        reasons = self.reasons if reason in self.reasons else (*self.reasons, reason)
        return self._replace(route="edit", reasons=reasons, has_findings=True)

    @property
    def needs_note(self) -> bool:
        """False where the unit's state says all that there is to say."""
        if self.route == "accept":
            return self.review != APPROVED
        return bool(self.reasons) or self.review != UNREVIEWED or "route" in self.record

    def note(self, unit: UnitText) -> str:
        """`unit` is as it has been written."""
        words = "; ".join([f"route: {self.route}", *self.reasons])
        return unit.marked(words, History(self.review, self.is_kept))


class ExistingTarget(NamedTuple):
    """What a job has in the unit that a record is for."""

    history: History
    equals: Callable[[object], bool]
    is_empty: bool  # or a copy of the source, so that there is nothing to lose
    may_be_human: bool
    is_by_machine: bool = False

    def plan(self, delivery: Delivery, overwrite: bool) -> tuple[Delivery, bool] | str:
        """What to write and whether its text is new, or else why to leave the unit alone."""
        record, is_same = delivery.record, self.equals(delivery.text)
        review, is_human, is_tracked = self.history
        needs_state = delivery.route == "accept" and not self.may_be_human
        if is_same and not delivery.has_findings and not needs_state:
            return UNCHANGED
        if review == REJECTED and (is_same or not overwrite):
            return REJECTED
        if review == APPROVED and not overwrite:
            return FINISHED
        if is_same or overwrite or self.is_empty:
            # A tracked unit's state is our own, so it says nothing of who wrote the text.
            is_kept = is_same and (is_human if is_tracked else self.may_be_human)
            return delivery._replace(is_kept=is_kept), not is_same
        if not (self.equals(record.get("mt")) or self.equals(record.get("unrepaired"))):
            # A routed record has the text that the job had, so another is an editor's since then.
            is_routed = record.keys() >= {"file", "state", "predicted_score"}
            # Editors' tools still call a text MT after its tags or spaces were corrected.
            is_newer = is_routed and (is_tracked or not self.is_by_machine)
            return FINISHED if self.may_be_human or is_newer else (delivery, True)
        is_its_edit = delivery.text == record.get("post_edit") and delivery.review == APPROVED
        if self.may_be_human and not is_its_edit:
            return delivery.for_review(_KEPT)._replace(review=UNREVIEWED, is_kept=True), False
        return delivery, True


class Destination(Protocol):
    """A file that records are written into."""

    def unit_of(self, record: Record) -> Hashable:
        """Identify the record's unit, or raise RecordError if the file has none for it."""

    def deliver(self, delivery: Delivery) -> str:
        """Write it, and say what became of it. Nothing changes unless all is well."""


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
