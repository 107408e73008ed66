"""Normalize texts for comparison: Unicode's equivalent forms, and invisible characters.

Output always keeps the original text.
"""

import re
from hashlib import blake2b
from unicodedata import is_normalized, normalize

MIXED_FORMS = (
    "some text is not in Unicode's form NFC or has zero-width characters, so words that look "
    "alike may count as different, as they do in sacrebleu"
)

# The soft hyphen, zero-width spaces, and marks of direction.
_UNSEEN = "\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# Joiners and variation selectors. Within a word they matter, as in Persian, Sinhala and emoji.
_SHAPING = "\u034f\u200c\u200d\ufe00-\ufe0f"
_FILLERS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that draw nothing
# Its first character is in one set, which a search finds quickly.
_IGNORED = re.compile(
    rf"[{_UNSEEN}{_SHAPING}](?:(?<=[{_UNSEEN}])|(?<![^\0-\u052f].)|(?!\S)(?<![\u0900-\u0dff].))"
)
_SHOWING = re.compile(rf"[^\s{_UNSEEN}{_SHAPING}{_FILLERS}]")


def canonical(text: str) -> str:
    """NFC without invisible characters. Texts are equal if their canonical forms are."""
    return text if text.isascii() else normalize("NFC", _IGNORED.sub("", text))


def is_blank(text: str) -> bool:
    return not text or text.isspace() or (not text.isascii() and not _SHOWING.search(text))


def has_odd_forms(text: str) -> bool:
    return not text.isascii() and (not is_normalized("NFC", text) or bool(_IGNORED.search(text)))


def squeezed(text: str | None) -> str:
    """Canonical, with white space collapsed as a web form does."""
    return " ".join(canonical(text or "").split())


def digest_of(text: str) -> int:
    """A 64-bit hash, for when there are too many texts to keep in memory."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
