"""JSONL in and out: reading, the ordered parallel map, spooling and side files."""
