"""Rows of JSON, JSONL or Parquet, and the chats and batch results in them."""
