"""Which language a text is in, by CLD2. It is often wrong about short texts and close languages."""

import re
from functools import cache

import pycld2

from corank_tools.text.languages import base_of

_CLOSE_KIN = ({"bs", "hr", "sr"}, {"id", "ms"})
_LEAST_PERCENT = 80
_SAMPLE_CHARACTERS = 2_000
# CLD2 refuses a text with controls or non-characters.
_REFUSED = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")


def identify(text: str) -> str | None:
    """The base code of the language that nearly all of it is in, where CLD2 is sure."""
    sample = text[:_SAMPLE_CHARACTERS]
    if not sample.isprintable():
        sample = _REFUSED.sub(" ", sample)
    is_sure, _, ((_, code, percent, _), *_) = pycld2.detect(sample, isPlainText=True)
    return base_of(code) if is_sure and percent >= _LEAST_PERCENT else None


def are_one_standard(one: str | None, other: str | None) -> bool:
    """Whether a sentence in one is often right, as it stands, in the other."""
    return one == other or any({one, other} <= group for group in _CLOSE_KIN)


@cache
def identifiable() -> frozenset[str | None]:
    codes = dict(pycld2.LANGUAGES)
    return frozenset(base_of(codes[name]) for name in pycld2.DETECTED_LANGUAGES) - {None}
