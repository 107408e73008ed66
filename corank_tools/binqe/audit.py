"""The audit: draw rows for the editors, match what comes back, and test the job's risk.

The pool is the job's better-scored rows. A row's rank in it starts from 0 for the best.
"""

import random
from collections import Counter, defaultdict
from typing import Literal, NamedTuple, get_args

import numpy as np

from corank_tools.binqe.edit_history import edit_of
from corank_tools.binqe.risk import ERROR_LEVEL, last_to_pass
from corank_tools.core.arrays import Flags, Floats, Ints
from corank_tools.core.derived import forget
from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import digest_of, squeezed
from corank_tools.core.records import Record, check_shared_fields, name_of, text_field
from corank_tools.core.states import (
    APPROVED,
    REJECTED,
    UNREVIEWED,
    has_draft_state,
    has_finished_state,
    has_post_edit,
    is_confirmed,
    is_rejected,
    review_of,
    set_review,
)
from corank_tools.core.stream.corpus import Corpus
from corank_tools.text.languages import base_of
from corank_tools.text.markup import has_markup, tag_remover

AUDIT_ROWS = 400
_STEPS = 20  # the cuts that are tested, at even steps down the pool
# The best few rows are too few to prove anything, so runs of tests start lower down.
_LEVELS = ERROR_LEVEL * np.bincount([4, 9, 9, 14], minlength=_STEPS) / 4
_MIN_POOL = 0.5  # of the rows; the job may be better than the training rows
_REACH = 1.25  # the pool goes down to where the training rows have this many times the risk
_TRIALS, _NEIGHBOURS = 25, 50
_COPIED = ("post_edit", "editor", "state", "review", "seconds", "target_codes")
_COMPARED = ("id", "file", "line", "source", "mt", "target_lang", "markup")

# If a row came back twice, the action listed first wins. "unchanged" is a post-edit equal to the
# mt, in a table or JSONL. These have no states, so it counts only if another row shows an editor.
Action = Literal["rejected", "changed", "confirmed", "unchanged", "unconfirmed", "missing"]


def pool_size(rows: int, drawn: int, is_bad: Flags, risk: float) -> int:
    """A larger pool lets more rows be accepted, but has fewer audit rows above each cut.

    `is_bad` is for the training rows, the best first.
    """
    sizes = np.arange(1, len(is_bad) + 1)
    reach = sizes[np.cumsum(is_bad) <= _REACH * risk * sizes].max(initial=0) / max(len(is_bad), 1)
    return min(rows, max(2 * drawn, round(max(reach, _MIN_POOL) * rows)))


def draw(pool: int, size: int, seed: int) -> Ints:
    """A random sample of the pool's ranks, in order."""
    return np.array(sorted(random.Random(seed).sample(range(pool), min(size, pool))), int)


def proven_cut(ranks: Ints, is_bad: Flags, pool: int, risk: float) -> int:
    """The rank above which the unread rows meet the risk, at the level `ERROR_LEVEL`.

    The test is hypergeometric. Its null hypothesis is that one bad row too many is left unread.
    """
    from scipy.stats import hypergeom

    cuts = np.ceil(pool * np.arange(1, _STEPS + 1) / _STEPS).astype(int)
    read = np.searchsorted(ranks, cuts)
    bad = np.cumsum([0, *is_bad])[read]
    too_many = bad + np.floor(risk * (cuts - read) + 1e-9) + 1
    p_values = hypergeom.cdf(bad, cuts, np.minimum(too_many, cuts), read)
    last = last_to_pass(np.where(read < cuts, p_values, 1), _LEVELS)
    return 0 if last is None else int(cuts[last])


def expected_accepted(
    scores: Floats, ranks: Ints, usual: Floats, is_bad: Flags, risk: float
) -> int:
    """The number of rows that the audit should accept, simulated from similar training rows.

    `scores` are the pool's, and `usual` the training rows', both the best first.
    """
    if not len(ranks) or not len(usual):
        return 0
    rng, nearest = np.random.default_rng(0), np.searchsorted(-usual, -scores[ranks])
    least = np.maximum(nearest - _NEIGHBOURS, 0)
    most = np.minimum(nearest + _NEIGHBOURS, len(usual))
    cuts = [
        proven_cut(ranks, is_bad[rng.integers(least, most)], len(scores), risk)
        for _ in range(_TRIALS)
    ]
    return round(float(np.mean(cuts - np.searchsorted(ranks, cuts))))


class Reply(NamedTuple):
    """What the editors did to one row."""

    action: Action = "missing"
    hter: float | None = None  # of the edit that changed most; None if nobody read the row
    edit: Record | None = None  # the post-edit's fields, where there is just one to copy


def _words(pair: Record, text: object) -> str | None:
    return squeezed(tag_remover(pair)(text)) if type(text) is str else None


def _versions(pair: Record, *fields: str) -> set[str | None]:
    return {_words(pair, pair[name]) for name in fields if name in pair}


def copy_key(pair: Record) -> tuple[int, int]:
    """Digests of the source and the mt, which a row's copies share. An empty mt has 0."""
    source = repr((_words(pair, pair.get("source")), base_of(pair.get("target_lang"))))
    text = _words(pair, pair.get("mt"))
    return digest_of(source), digest_of(text) if text else 0


def is_correction(edit: Record, pair: Record) -> bool:
    """Whether the post-edit differs from the pair's mt. Tags count if both have them."""
    if has_markup(edit) != has_markup(pair):
        return _words(edit, edit["post_edit"]) not in _versions(pair, "mt", "unrepaired")
    originals = pair.get("mt"), pair.get("unrepaired")
    return squeezed(edit["post_edit"]) not in map(squeezed, originals)


def _file(pair: Record) -> str:
    return str(pair.get("file") or "")


def _short_id(pair: Record) -> str | None:
    """An imported id starts with its file's name, which changes on the way to the editor."""
    name = name_of(pair.get("id"))
    return name and name.removeprefix(f"{_file(pair)}:")


def _read(pair: Record) -> Record:
    check_shared_fields(pair)
    if "machine_edit" in pair:
        raise RecordError("machine_edit: a model's edit is no audit; have people edit these rows")
    if pair.get("post_edit") is not None:
        text_field(pair, "post_edit")
    edit = {key: pair[key] for key in (*_COPIED, *_COMPARED) if key in pair}
    if "audit_pool" in pair:  # a routed record with a post-edit added, and not a job's unit
        edit.pop("line", None)
        if not (is_confirmed(edit) or is_rejected(edit)):
            edit.pop("review", None)
    return edit


def _without_old_state(edit: Record, pair: Record) -> Record:
    """Drop the MT's draft state, which a table or a copied record keeps beside the new text."""
    is_stale = "line" not in edit and has_draft_state(edit) and edit["state"] == pair.get("state")
    if is_stale and has_post_edit(edit) and is_correction(edit, pair):
        return {key: x for key, x in edit.items() if key != "state"}
    return edit


def _action(edit: Record, pair: Record) -> Action:
    if is_rejected(edit):
        return "rejected"
    if not has_post_edit(edit):
        return "unconfirmed"
    is_changed = is_correction(edit, pair)
    texts = {"mt": pair.get("mt") if is_changed else edit["post_edit"]}
    if review_of(edit | texts) != APPROVED:
        return "unconfirmed"
    if is_changed:
        return "changed"
    if is_confirmed(edit) or (has_finished_state(edit) and edit["state"] != pair.get("state")):
        return "confirmed"
    # A job's unit comes back with a target whether or not anybody opened it.
    return "unconfirmed" if "line" in edit else "unchanged"


class Returned:
    """The rows of --audited, and their matches in the job."""

    def __init__(self, edited: Corpus) -> None:
        self._by_id: dict[str | None, list[Record]] = defaultdict(list)
        self._by_source: dict[str | None, list[Record]] = defaultdict(list)
        self._originals: dict[str, list[str]] = {}  # the job's files, by the returned file
        self.edits = list(edited.map(_read))
        for edit in self.edits:
            if (name := _short_id(edit)) is not None:
                self._by_id[name].append(edit)
            if edit.get("source") is not None:
                self._by_source[_words(edit, edit["source"])].append(edit)

    def _edits_of(self, pair: Record) -> list[Record]:
        """By the row's id or, where either side has none, by its source and its mt."""
        sources = _versions(pair, "source", "unrepaired_source")

        def fits(edit: Record) -> bool:
            languages = {base_of(each.get("target_lang")) for each in (edit, pair)} - {None}
            is_same = edit.get("source") is None or _words(edit, edit["source"]) in sources
            is_own = _file(pair) in self._originals.get(_file(edit), [_file(pair)])
            return is_same and is_own and len(languages) < 2

        name, short = name_of(pair.get("id")), _short_id(pair)
        named = [x for key in {name, short} for x in self._by_id.get(key, ()) if fits(x)]
        if named:
            return [edit for edit in named if name_of(edit["id"]) == name] or named
        texts = {None, *_versions(pair, "mt", "unrepaired")}
        return [
            edit
            for source in sources
            for edit in self._by_source.get(source, ())
            if None in (name, _short_id(edit))
            and _words(edit, edit.get("mt")) in texts
            and fits(edit)
        ]

    def replies_to(self, job: Corpus) -> list[Reply]:
        """One for each row of the job."""
        # Files get renamed, and may share ids and sources. So a returned file belongs to the
        # job's file that most of its rows fit.
        fitting: dict[str, Counter[str]] = defaultdict(Counter)
        for file, edits in job.revisit(lambda _, pair: (_file(pair), self._edits_of(pair))):
            for returned in set(map(_file, edits)) - {""}:
                fitting[returned][file] += 1
        for returned, counts in fitting.items():
            best = [file for file, count in counts.items() if count == max(counts.values())]
            self._originals[returned] = [returned] if returned in best else best
        return list(job.revisit(lambda _, pair: self.reply_to(pair)))

    def reply_to(self, pair: Record) -> Reply:
        edits = [_without_old_state(edit, pair) for edit in self._edits_of(pair)]
        actions = [(_action(edit, pair), edit) for edit in edits]
        if not actions:
            return Reply()
        action = min((action for action, _ in actions), key=get_args(Action).index)
        if action in ("rejected", "unconfirmed"):
            return Reply(action, 1.0 if action == "rejected" else None)
        edits = [edit for own, edit in actions if own != "unconfirmed"]
        texts = {key: pair.get(key) for key in ("mt", "markup")}
        found = (edit_of(texts | {"post_edit": each["post_edit"]}) for each in edits)
        hter = max((each.hter for each in found if each is not None), default=None)
        is_alone = len({each["post_edit"] for each in edits}) == 1
        if not is_alone or has_markup(edits[0]) != has_markup(pair):
            return Reply(action, hter)
        return Reply(action, hter, {key: edits[0][key] for key in _COPIED if key in edits[0]})


def attach(pair: Record, reply: Reply) -> None:
    """Copy the editor's work to the pair, so that no export has the corrected or rejected MT."""
    if reply.action == "rejected":
        pair["review"] = REJECTED
    elif reply.action == "unchanged" and not pair.get("audit"):
        return  # nobody was asked to read it, and the column may have been filled with the MT
    elif reply.edit is None:
        if reply.action == "changed" and not has_post_edit(pair):
            hold_back(pair)
    elif not has_post_edit(pair) or "machine_edit" in pair:
        if pair.pop("machine_edit", None) is not None:
            pair.pop("editor", None)
            forget(pair, "post_edit")
        pair.pop("state", None)
        pair.pop("review", None)
        pair |= reply.edit
        set_review(pair, APPROVED)


def hold_back(pair: Record) -> None:
    """Keep a text that an editor has corrected elsewhere out of every corpus."""
    pair["route"] = "edit"
    if not has_draft_state(pair):
        pair["state"] = "needs-review"
    set_review(pair, UNREVIEWED)
