"""Validate an imported record, so that the next command will accept it."""

from corank_tools.core.limits import MAX_CANDIDATES, MAX_REFERENCES, check_length
from corank_tools.core.lineage import trace_lineage
from corank_tools.core.records import Record, candidates_of, check_shared_fields, is_segment


def validate(record: Record) -> None:
    if not is_segment(record):
        check_shared_fields(record)
    else:
        for candidate in candidates_of(record):
            if "edit_of" in candidate:
                trace_lineage(record["candidates"])
                break
    validate_lengths(record)


def validate_lengths(record: Record) -> None:
    """Enough for records whose fields the importer chose. A long candidate gets a fault later."""
    references = record.get("references") or ()
    if len(record.get("candidates", ())) > MAX_CANDIDATES or len(references) > MAX_REFERENCES:
        candidates_of(record)
    for text in (record.get("mt"), record.get("post_edit"), *references):
        if text:
            check_length(text)
