"""Turn the edits in a segment into pairs."""

from itertools import islice

from corank_tools.core.derived import derived_from
from corank_tools.core.errors import RecordError
from corank_tools.core.lineage import is_edit
from corank_tools.core.records import Record, name_of, references_of, selection_of
from corank_tools.core.states import is_unfinished
from corank_tools.core.stream.corpus import Corpus
from corank_tools.selection.pool import Pool, pool_of

MAX_REWRITES = 16  # more would add nothing but a quadratic amount of text

_SEGMENT_ONLY = frozenset({"id", "candidates", "selected", "graph", "check_digest"})
_CANDIDATE_ONLY = frozenset({"id", "text", "edit_of", "translator", "editor", "because"})
# These describe the edit, but on a pair they would describe its mt.
_ABOUT_THE_EDIT = frozenset({"faults", "unrepaired", *derived_from("source", "terms")}) - {"score"}


def write_pairs(corpus: Corpus, of_winners: bool) -> None:
    def split(record: Record) -> list[Record]:
        pool = pool_of(record).as_written(record)
        made = _winner_pair(record, pool) if of_winners else _edit_pairs(record, pool)
        expected = 1 if of_winners else sum(map(is_edit, record["candidates"]))
        corpus.counts["skipped"] += expected - len(made)
        return made

    corpus.transform(split)
    what = "rejected, blank or orphaned edits"
    if of_winners:
        what = "segments with no winner or no original"
    corpus.warn_if_any(corpus.counts["skipped"], f"skipped {what}")


def _edit_pairs(record: Record, pool: Pool) -> list[Record]:
    return [
        _pair(record, pool, original, edit)
        for edit, original in enumerate(pool.originals)
        if original is not None and not is_unfinished(record["candidates"][pool.indices[edit]])
    ]


def _winner_pair(record: Record, pool: Pool) -> list[Record]:
    """The winner and the raw translation behind it, unless either is missing."""
    selected = selection_of(record)
    if selected["text"] is None:
        return []
    index = selected.get("index")
    winner = pool.indices.index(index) if index in pool.indices else None
    if winner is None or pool.texts[winner] != selected["text"]:
        raise RecordError("selected: it no longer fits the candidates; select again")
    raw = winner
    while (original := pool.originals[raw]) is not None:
        raw = original
    if pool.is_edit[raw]:
        return []
    pair = _pair(record, pool, raw, winner) | {"selected_by": selected.get("by")}
    if "confidence" in selected:
        pair["confidence"] = selected["confidence"]
    return [pair]


def _pair(record: Record, pool: Pool, original: int, edit: int) -> Record:
    candidates = record["candidates"]
    candidate = candidates[pool.indices[edit]]
    pair: Record = {}
    if record.get("id") is not None:
        pair["id"] = f"{record['id']}/{name_of(candidate.get('id')) or pool.indices[edit]}"
        pair["segment_id"] = record["id"]
    pair |= {key: value for key, value in record.items() if key not in _SEGMENT_ONLY}
    own = candidate.keys() - _CANDIDATE_ONLY - _ABOUT_THE_EDIT - pair.keys()
    pair |= {key: value for key, value in candidate.items() if key in own}
    pair |= {"mt": pool.texts[original], "post_edit": pool.texts[edit]}

    translator = pool.translators[edit]
    if translator is not None:  # as it was written, which may be as a number
        spellings = (other.get("translator") for other in (candidate, *candidates))
        pair["translator"] = next(name for name in spellings if name_of(name) == translator)
    if pool.editors[edit] is not None:
        pair["editor"] = candidate["editor"]
    if not references_of(record):
        independent = (
            text
            for text, author, edited, family in zip(
                pool.texts, pool.translators, pool.is_edit, pool.families
            )
            if not edited
            and family != pool.families[edit]
            and (author is None or author != translator)
        )
        pair["rewrites"] = list(islice(independent, MAX_REWRITES))
    return pair
