"""What the judging page needs of one segment: its texts, blind, and the record to hand back."""

import random
from base64 import b64encode

import msgspec

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, candidates_of, is_segment, is_usable
from corank_tools.core.sameness import canonical
from corank_tools.pages.cards import heading_of, shortened
from corank_tools.pages.handover import storage_key

JUDGEMENT = "human"


def task_of(record: Record, seed: int) -> Record | None:
    """None where there is nothing to choose between. Candidates with one text are one option."""
    if not is_segment(record) and "mt" in record:
        raise RecordError("--judge compares a segment's candidates, and this is a pair")
    indices: dict[tuple[str, ...], list[int]] = {}
    for index, candidate in enumerate(candidates := candidates_of(record)):
        if is_usable(candidate["text"]):
            indices.setdefault(tuple(canonical(candidate["text"]).split()), []).append(index)
    if len(indices) < 2:
        return None
    options = [
        {"text": shortened(candidates[own[0]]["text"]), "indices": own} for own in indices.values()
    ]
    random.Random(f"{seed} {record.get('id')} {list(indices)}").shuffle(options)
    # The browser keeps the marks under this key, so it holds nothing that a selector changes.
    key = storage_key([record.get("id"), record.get("source"), [c["text"] for c in candidates]])
    return heading_of(record) | {"key": key, "options": options, "record": _sealed(record)}


def _sealed(record: Record) -> str:
    """The record's JSON in pieces, and in base 64 so that no search of the page shows an author.

    Earlier judgements are taken out, since they would pass for the new ones.
    """
    for item in (*record["candidates"], record.get("selected")):
        if type(item) is dict:
            item.pop(JUDGEMENT, None)
    candidates = record.pop("candidates")
    opening = msgspec.json.encode(record | {"candidates": []}).removesuffix(b"]}")
    pieces = [piece.decode() for piece in (opening, *map(msgspec.json.encode, candidates))]
    return b64encode(msgspec.json.encode(pieces)).decode()
