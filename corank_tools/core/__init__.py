"""What everything else stands on: records, errors, limits and the stream of JSONL."""
