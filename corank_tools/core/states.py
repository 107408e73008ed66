"""What a text's own file called it, in the words of XLIFF, PO, the CAT tools and the crowds."""

from corank_tools.core.records import Record

FUZZY, REJECTED = "fuzzy", "rejected"
FINISHED_STATES = frozenset(
    {"translated", "signed-off", "reviewed", "final"}
    | {"Translated", "ApprovedTranslation", "ApprovedSignOff"}
    | {"ManuallyConfirmed", "Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread"}
)
_UNREVIEWED = frozenset(
    {"new", "initial", "Draft", "Unspecified", "unconfirmed", FUZZY}
    | {"NotStarted", "PartiallyEdited", "PreTranslated", "MachineTranslated"}
    | {"AssembledFromFragments"}
)


def is_rejected(item: Record) -> bool:
    """Of a pair or a candidate. Trados has RejectedTranslation and RejectedSignOff."""
    return type(state := item.get("state")) is str and state.lower().startswith(REJECTED)


def is_unfinished(item: Record) -> bool:
    """Whether it is fuzzy, unreviewed or rejected."""
    if type(state := item.get("state")) is not str:
        return False
    return state in _UNREVIEWED or state.startswith("needs-") or is_rejected(item)


def is_doubted(item: Record) -> bool:
    """Whether it is worse than unreviewed: a guess from another source, or turned down."""
    return item.get("state") == FUZZY or is_rejected(item)
