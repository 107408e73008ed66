"""When two texts are the same: Unicode's equivalent forms, and characters that do not show.

This is for comparing. Texts are always written as they came.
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
# Joiners and variation selectors. Within a word they spell, as in Persian, Sinhala and emoji.
_SHAPING = "\u034f\u200c\u200d\ufe00-\ufe0f"
_FILLERS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that draw nothing
# Its first character is in one set, which a search finds quickly.
_IGNORED = re.compile(
    rf"[{_UNSEEN}{_SHAPING}](?:(?<=[{_UNSEEN}])|(?<![^\0-\u052f].)|(?!\S)(?<![\u0900-\u0dff].))"
)
_SHOWING = re.compile(rf"[^\s{_UNSEEN}{_SHAPING}{_FILLERS}]")


def canonical(text: str) -> str:
    """Two texts are the same if this is."""
    return text if text.isascii() else normalize("NFC", _IGNORED.sub("", text))


def is_blank(text: str) -> bool:
    return not text or text.isspace() or (not text.isascii() and not _SHOWING.search(text))


def has_odd_forms(text: str) -> bool:
    return not text.isascii() and (not is_normalized("NFC", text) or bool(_IGNORED.search(text)))


def squeezed(text: str | None) -> str:
    """Text as it survives being shown in a form: with its white space collapsed."""
    return " ".join(canonical(text or "").split())


def digest_of(text: str) -> int:
    """64 bits that stand for a text, where there are too many to hold."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
