"""Link imported edits to the candidates that they edit."""

from corank_tools.errors import RecordError
from corank_tools.records import Record


def squeezed(text: str | None) -> str:
    """Text as it survives being shown in a form: with its white space collapsed."""
    return " ".join((text or "").split())


def find_original(candidates: list[Record], mention: str) -> int | None:
    """The candidate that a table means by its id, its translator or its text."""
    wanted = squeezed(mention)
    for index, candidate in enumerate(candidates):
        if candidate.get("id") == wanted:
            return index
    unedited = [
        (i, c) for i, c in enumerate(candidates) if "editor" not in c and "edit_of" not in c
    ]
    by_translator = [i for i, c in unedited if c.get("translator") == wanted]
    if len(by_translator) > 1:
        raise RecordError(f"{wanted!r} has several translations here; name one by its id or text")
    by_text = (i for i, c in unedited if squeezed(c["text"]) == wanted)
    return by_translator[0] if by_translator else next(by_text, None)


def link_edits(candidates: list[Record]) -> int:
    """Turn each ``edit_of`` into an id, and return how many name no candidate.

    Candidates with no id get one, but only in a segment whose edits need them.
    """
    edits = [candidate for candidate in candidates if "edit_of" in candidate]
    originals = [find_original(candidates, edit["edit_of"]) for edit in edits]
    taken = {candidate.get(key) for candidate in candidates for key in ("id", "edit_of")}
    for place, candidate in enumerate(candidates if edits else [], 1):
        if "id" not in candidate:
            name = f"c{place}"
            while name in taken:
                name += "'"
            candidates[place - 1] = {"id": name, **candidate}
    edits = [candidate for candidate in candidates if "edit_of" in candidate]
    for edit, original in zip(edits, originals):
        if original is not None:
            edit["edit_of"] = candidates[original]["id"]
            if "translator" in candidates[original]:
                edit.setdefault("translator", candidates[original]["translator"])
    return originals.count(None)
