"""One segment on the judging page: its texts without authors, and the record to download."""

import random
from base64 import b64encode
from typing import Final

import msgspec

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import canonical
from corank_tools.core.records import Record, candidates_of, is_segment, is_usable
from corank_tools.pages.cards import heading_of, shortened
from corank_tools.pages.render import storage_key

JUDGEMENT: Final = "human"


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
    texts = sorted(indices)
    options = [
        {"text": shortened(candidates[own[0]]["text"]), "indices": own, "key": texts.index(text)}
        for text, own in indices.items()
    ]
    random.Random(f"{seed} {record.get('id')} {list(indices)}").shuffle(options)
    source = record.get("source")
    return heading_of(record) | {
        # A mark compares these texts, whatever their file, id, order or authors.
        "key": storage_key([canonical(source or "").split(), texts]),
        "v1_key": storage_key([record.get("id"), source, [each["text"] for each in candidates]]),
        "options": options,
        "record": _encoded(record),
    }


def _encoded(record: Record) -> str:
    """The record's JSON in pieces, and in base 64 so that no search of the page shows an author.

    Earlier judgements are removed, or they would be mistaken for new ones.
    """
    for item in (*record["candidates"], record.get("selected")):
        if type(item) is dict:
            item.pop(JUDGEMENT, None)
    candidates = record.pop("candidates")
    opening = msgspec.json.encode(record | {"candidates": []}).removesuffix(b"]}")
    pieces = [piece.decode() for piece in (opening, *map(msgspec.json.encode, candidates))]
    return b64encode(msgspec.json.encode(pieces)).decode()
