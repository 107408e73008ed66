"""The answers that several rounds of one job gave for a segment."""

from itertools import count

from corank_tools.core.records import Record, name_of
from corank_tools.core.sameness import squeezed


def _identity(candidate: Record) -> tuple[str | None, ...] | None:
    """None for a nameless answer, which may be anyone's."""
    names = [name_of(candidate.get(key)) for key in ("translator", "editor")]
    if not any(names) and (name := name_of(candidate.get("id"))) is not None:
        names.append(name)
    original = name_of(candidate.get("edit_of"))
    return (*names, original, squeezed(candidate["text"])) if any(names) else None


def add_answers(known: list[Record], later: list[Record], has_own_ids: bool = False) -> None:
    """An answer that is known already counts once, and takes the later one's fields.

    With `has_own_ids`, the later round's ids mean nothing outside it, so those that clash change.
    """
    if has_own_ids and [c["text"] for c in known] == [c["text"] for c in later[: len(known)]]:
        repeated = {id(new): old for old, new in zip(known, later) if _identity(new) is None}
    else:
        repeated = {}
    by_identity = {_identity(each): each for each in known}
    taken, new_ids = {name_of(each.get("id")) for each in known}, dict[str | None, object]()
    for each in sorted(later, key=lambda candidate: candidate.get("edit_of") is not None):
        if name_of(each.get("edit_of")) in new_ids:
            each["edit_of"] = new_ids[name_of(each["edit_of"])]
        name, identity = name_of(each.get("id")), _identity(each)
        same = repeated.get(id(each)) or (identity and by_identity.get(identity))
        if same and name is not None and same.get("id") is not None:
            each["id"] = new_ids[name] = same["id"]
        elif has_own_ids and name is not None and name in taken:
            free = (x for number in count(2) if (x := f"{name}.{number}") not in taken)
            each["id"] = new_ids[name] = next(free)
        if same:
            repeated[id(each)] = same
            same.pop("state", None)  # a rejection may have been taken back
            same |= each | {"text": same["text"]}
        taken.add(name_of(each.get("id")))
    known += [each for each in later if id(each) not in repeated]
