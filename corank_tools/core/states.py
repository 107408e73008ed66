"""A text's review status, and the states that XLIFF, PO, CAT tools and crowds give it.

`state` is the word that the text's own file had. `review` is written only where more is known than
that word says. Nothing but evidence of a person's action makes a text approved.
"""

from typing import Literal, cast, get_args

from corank_tools.core.records import Record, is_from_scratch, is_segment, is_usable

Review = Literal["approved", "unreviewed", "accepted", "rejected"]
APPROVED: Review = "approved"  # a person wrote or confirmed it
UNREVIEWED: Review = "unreviewed"  # an engine's or a model's text, a draft or a fuzzy match
ACCEPTED: Review = "accepted"  # MT that ships unread, under an audit
REJECTED: Review = "rejected"  # a person refused it
_REVIEWS = frozenset(get_args(Review))

FUZZY = "fuzzy"
FINISHED_STATES = frozenset(
    {"translated", "signed-off", "reviewed", "final", APPROVED}
    | {"Translated", "ApprovedTranslation", "ApprovedSignOff"}
    | {"ManuallyConfirmed", "Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread"}
)
_DRAFT_STATES = frozenset(
    {"new", "initial", "Draft", "Unspecified", "unconfirmed", FUZZY}
    | {"NotStarted", "PartiallyEdited", "PreTranslated", "MachineTranslated"}
    | {"AssembledFromFragments"}
)


def _recorded(item: Record) -> Review | None:
    """Any other value is the user's own field of that name."""
    word = review.strip().lower() if type(review := item.get("review")) is str else None
    return cast(Review, word) if word in _REVIEWS else None


def has_finished_state(item: Record) -> bool:
    return type(state := item.get("state")) is str and state in FINISHED_STATES


def has_draft_state(item: Record) -> bool:
    state = item.get("state")
    return type(state) is str and (state in _DRAFT_STATES or state.startswith("needs-"))


def is_rejected(item: Record) -> bool:
    """Tools write rejected, x-rejected, rejected-grammar, RejectedSignOff and the like."""
    state = item.get("state")
    return (type(state) is str and REJECTED in state.lower()) or _recorded(item) == REJECTED


def is_unfinished(item: Record) -> bool:
    """Whether a pair or a candidate is marked as a draft or as rejected."""
    return has_draft_state(item) or is_rejected(item)


def has_post_edit(item: Record) -> bool:
    return type(text := item.get("post_edit")) is str and is_usable(text)


def review_of(item: Record) -> Review:
    """The status of a candidate, or of a pair's post-edit or else its mt."""
    if not ("review" in item or "state" in item or "post_edit" in item or "route" in item):
        return UNREVIEWED
    recorded = _recorded(item)
    if is_rejected(item):
        return REJECTED
    if recorded == APPROVED:
        return APPROVED
    if "machine_edit" in item:  # the state was that of the text that the model was given
        return UNREVIEWED
    if has_post_edit(item):
        if recorded and item["post_edit"] == item.get("mt", item["post_edit"]):
            return recorded
        return UNREVIEWED if has_draft_state(item) else APPROVED
    if item.get("route") == "accept":  # release 0.2.0 gave a catalogue's raw MT a finished state
        return ACCEPTED
    return recorded or (APPROVED if has_finished_state(item) else UNREVIEWED)


def review_of_mt(pair: Record) -> Review:
    """The status of a pair's mt, whatever has been made of it since."""
    if pair.get("post_edit") is None or (
        pair["post_edit"] == pair.get("mt") and "machine_edit" not in pair
    ):
        return review_of(pair)
    return REJECTED if is_rejected(pair) else review_of({"route": pair.get("route")})


def set_review(item: Record, review: Review) -> None:
    """Record a status, unless the other fields give it already."""
    if review_of(item) != review:
        item["review"] = review


def is_confirmed(item: Record) -> bool:
    """Whether an approval is on record, and not just implied by a state or a post-edit."""
    return _recorded(item) == APPROVED


def was_not_edited(pair: Record) -> bool:
    """Whether a pair says nothing of how much its mt needed editing.

    It was translated from scratch, or its text was rejected or came back unread.
    """
    if is_from_scratch(pair):
        return True
    if is_segment(pair) or "machine_edit" in pair or pair.keys().isdisjoint(("review", "state")):
        return False
    if not has_post_edit(pair):
        return is_rejected(pair)
    return review_of(pair) != APPROVED
