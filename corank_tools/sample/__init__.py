"""Tiny corpora for trying the commands.

All of their text is model-written, references and mistakes included, and the workers are
invented. They show the record formats; scores on them say nothing about the methods.
"""

from pathlib import Path

CROWD = Path(__file__).with_name("crowd.jsonl")  # segments, Spanish to English
EDITS = Path(__file__).with_name("edits.jsonl")  # pairs, German to English
CRAWL_EN = Path(__file__).with_name("crawl.en")  # a noisy corpus, line by line
CRAWL_DE = Path(__file__).with_name("crawl.de")
