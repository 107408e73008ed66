"""A fault in plain words, for a reviewer or a model that is to mend it."""

from corank_tools.checks.faults import context_of
from corank_tools.checks.rules.placeholders import broken_placeholders
from corank_tools.core.records import Record, is_usable

_CAUSES = {
    "copies-source": "repeats the source",
    "wrong-language": "is not in the stated language",
    "chatter": "is a refusal, or has words round the translation",
    "loops": "repeats itself",
    "placeholders": "has lost or changed a placeholder, a tag or an address",
    "numbers": "changes a number of the source",
    "garbled": "has garbled characters or a program's leftovers",
    "too-short": "is far too short",
    "too-long": "is far too long",
    "empty": "is empty",
    "unrelated": "translates some other sentence",
}


def causes(record: Record, text: str, faults: list[str]) -> list[str]:
    """One for each fault. A user's own fault is its own cause."""
    known = _CAUSES
    if "placeholders" in faults and is_usable(text):
        found = [cause for _, cause in broken_placeholders(context_of(record, [text]))]
        known = known | {"placeholders": "; ".join(found) or known["placeholders"]}
    return [known.get(fault, fault) for fault in faults]
