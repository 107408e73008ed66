"""The limits that an imported record must meet, so that the next command will take it."""

from corank_tools.errors import RecordError
from corank_tools.limits import MAX_TOKENS, TOO_MANY_TOKENS
from corank_tools.lineage import trace_lineage
from corank_tools.records import Record, candidates_of, check_shared_fields, is_segment


def check_length(text: str | None) -> None:
    if text and len(text) > 2 * MAX_TOKENS and len(text.split(None, MAX_TOKENS)) > MAX_TOKENS:
        raise RecordError(TOO_MANY_TOKENS)


def admit(record: Record) -> None:
    check_shared_fields(record)
    texts = [record.get("mt"), record.get("post_edit"), *record.get("references", ())]
    if is_segment(record):
        candidates = candidates_of(record)
        trace_lineage(candidates)
        texts += [candidate["text"] for candidate in candidates]
    for text in texts:
        check_length(text)
