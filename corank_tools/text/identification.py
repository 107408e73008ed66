"""Which language a text is in, by CLD2. It is often wrong about short texts and close languages."""

import re
from functools import cache, lru_cache

import pycld2

from corank_tools.text.languages import base_of

_CLOSE_KIN = ({"bs", "hr", "sr"}, {"id", "ms"})
_LEAST_PERCENT = 80
_SAMPLE_CHARACTERS = 2_000
# CLD2 refuses a text with controls or non-characters.
_REFUSED = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")


def _sample(text: str) -> str:
    sample = text[:_SAMPLE_CHARACTERS]
    return sample if sample.isprintable() else _REFUSED.sub(" ", sample)


def identify(text: str) -> str | None:
    """The base code of the language that nearly all of it is in, where CLD2 is sure."""
    is_sure, _, ((_, code, percent, _), _, _) = pycld2.detect(_sample(text), isPlainText=True)
    return base_of(code) if is_sure and percent >= _LEAST_PERCENT else None


@lru_cache(4)  # the checks and the pair's score both ask
def _guesses(text: str) -> tuple[tuple[str, str, int, float], ...]:
    return pycld2.detect(_sample(text), isPlainText=True, bestEffort=True)[2]  # type: ignore[no-any-return]


def best_guess(text: str) -> str | None:
    """A base code, however short the text is."""
    return base_of(_guesses(text)[0][1])


def best_guesses(text: str) -> list[tuple[str | None, int, float]]:
    """Three base codes, each with its percentage of the text and its score."""
    return [(base_of(code), percent, score) for _, code, percent, score in _guesses(text)]


def could_be(text: str, language: str) -> bool:
    """Whether CLD2 finds any of this language once it is told to expect it."""
    found = pycld2.detect(_sample(text), isPlainText=True, hintLanguage=identifiable()[language])[2]
    return any(
        are_one_standard(base_of(code), language) for _, code, percent, _ in found if percent
    )


@cache
def are_one_standard(one: str | None, other: str | None) -> bool:
    """Whether a sentence in one is often right, as it stands, in the other."""
    return one == other or any({one, other} <= group for group in _CLOSE_KIN)


@cache
def identifiable() -> dict[str | None, str]:
    """CLD2's own code for each language that it knows, by base code."""
    codes = dict(pycld2.LANGUAGES)
    known = (codes[name] for name in reversed(pycld2.DETECTED_LANGUAGES))
    return {base_of(code): code for code in known if base_of(code)}
