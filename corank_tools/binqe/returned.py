"""The post-edits that came back from an audit, and the rows of the job that they belong to."""

from collections import defaultdict

from corank_tools.binqe.edit_history import edit_of
from corank_tools.core.derived import forget
from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import squeezed
from corank_tools.core.records import Record, check_shared_fields, is_usable, name_of, text_field
from corank_tools.core.states import is_unfinished
from corank_tools.core.stream.corpus import Corpus
from corank_tools.text.languages import base_of
from corank_tools.text.markup import has_markup, tag_remover

_COPIED = ("post_edit", "editor", "state", "seconds", "target_codes")
_COMPARED = ("id", "file", "source", "target_lang", "markup")


def _key(pair: Record) -> str:
    """An imported id starts with its file's name, which changes on the way to the editor."""
    name = name_of(pair.get("id"))
    return (
        squeezed(pair.get("source")) if name is None else name.removeprefix(f"{pair.get('file')}:")
    )


def _read(pair: Record) -> Record | None:
    check_shared_fields(pair)
    if "machine_edit" in pair:
        raise RecordError("machine_edit: a model's edit is no audit; have people edit these rows")
    if pair.get("post_edit") is None or is_unfinished(pair):
        return None
    is_read = is_usable(text_field(pair, "post_edit"))
    return {key: pair[key] for key in (*_COPIED, *_COMPARED) if key in pair} if is_read else None


def _fits(edit: Record, pair: Record) -> bool:
    sources = pair.get("source"), pair.get("unrepaired_source")
    own = {squeezed(tag_remover(pair)(text)) for text in sources if type(text) is str}
    languages = {base_of(each.get("target_lang")) for each in (edit, pair)} - {None}
    is_same = edit.get("source") is None or squeezed(tag_remover(edit)(edit["source"])) in own
    return is_same and len(languages) < 2


class Returned:
    def __init__(self, edited: Corpus) -> None:
        self._edits: dict[str, list[Record]] = defaultdict(list)
        edited.gather(_read, self._add)

    def _add(self, edit: Record | None) -> None:
        if edit is not None:
            self._edits[_key(edit)].append(edit)

    def _edits_of(self, pair: Record) -> list[Record]:
        found = [edit for edit in self._edits.get(_key(pair), ()) if _fits(edit, pair)]
        return [edit for edit in found if edit.get("id") == pair.get("id")] or found

    def hter(self, pair: Record) -> float | None:
        """Of the edit that changed most. None if nobody has read the row."""
        texts = {key: pair.get(key) for key in ("mt", "markup")}
        edits = (edit_of(texts | {"post_edit": each["post_edit"]}) for each in self._edits_of(pair))
        return max((edit.hter for edit in edits if edit is not None), default=None)

    def attach(self, pair: Record) -> None:
        """So that an export has the editor's text, and not the MT that they corrected."""
        edits = self._edits_of(pair)
        is_alike = len(edits) == 1 and has_markup(edits[0]) == has_markup(pair)
        if is_alike and (pair.get("post_edit") is None or "machine_edit" in pair):
            if pair.pop("machine_edit", None) is not None:
                pair.pop("editor", None)
                forget(pair, "post_edit")
            pair.pop("state", None)
            pair |= {key: edits[0][key] for key in _COPIED if key in edits[0]}
