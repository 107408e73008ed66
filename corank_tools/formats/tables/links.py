"""Link imported edits to the candidates that they edit."""

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record


def find_original(candidates: list[Record], edit: Record) -> int | None:
    """The candidate that an edit's ``edit_of`` means: by its id, its translator or its text."""
    mention = edit["edit_of"]
    if isinstance(mention, int):  # already found, as the edit was joined from a second table
        return mention
    wanted = squeezed(mention)
    others = [(i, candidate) for i, candidate in enumerate(candidates) if candidate is not edit]
    for index, candidate in others:
        if squeezed(candidate.get("id")) == wanted != "":
            return index
    edited = {i for i, candidate in others if "editor" in candidate or "edit_of" in candidate}
    by_translator = [
        i for i, c in others if i not in edited and squeezed(c.get("translator")) == wanted != ""
    ]
    if len(by_translator) > 1:
        raise RecordError(f"{wanted!r} has several translations here; name one by its id or text")

    def unlikeliness(index: int) -> tuple[bool, bool]:
        named = edit.get("translator")
        return index in edited, named is not None and candidates[index].get("translator") != named

    by_text = (i for i, candidate in others if squeezed(candidate["text"]) == wanted)
    return by_translator[0] if by_translator else min(by_text, key=unlikeliness, default=None)


def link_edits(candidates: list[Record]) -> int:
    """Turn each ``edit_of`` into an id, and return how many name no candidate.

    Candidates with no id get one, but only in a segment whose edits need them.
    """
    edits = [candidate for candidate in candidates if "edit_of" in candidate]
    originals = [find_original(candidates, edit) for edit in edits]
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
