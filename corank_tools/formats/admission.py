"""The limits that an imported record must meet, so that the next command will take it."""

from corank_tools.limits import check_length
from corank_tools.lineage import trace_lineage
from corank_tools.records import Record, candidates_of, check_shared_fields, is_segment


def admit(record: Record) -> None:
    check_shared_fields(record)
    texts = [record.get("mt"), record.get("post_edit"), *record.get("references", ())]
    if is_segment(record):
        trace_lineage(candidates_of(record))  # a candidate may run away: it only loses
    for text in texts:
        check_length(text)
